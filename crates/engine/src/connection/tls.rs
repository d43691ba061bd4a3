//! libpq's TLS options, which every server engine takes, and the client that honours them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::crypto::ring;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::ServerUrl;
use super::verify::Verifier;
use crate::{EngineError, OpenError};

static TLS13_ONLY: &[&rustls::SupportedProtocolVersion] = &[&rustls::version::TLS13];

/// How much is asked of the link, from least to most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TlsMode {
    Disable,
    /// Encrypted if the server offers it.
    Prefer,
    Require,
    /// The certificate comes from a trusted authority.
    VerifyCa,
    /// It also bears the host's name.
    VerifyFull,
}

/// libpq's words, then MySQL's and node-postgres's.
pub(crate) const TLS_MODES: &[(&str, TlsMode)] = &[
    ("disable", TlsMode::Disable),
    ("allow", TlsMode::Prefer),
    ("prefer", TlsMode::Prefer),
    ("require", TlsMode::Require),
    ("verify-ca", TlsMode::VerifyCa),
    ("verify-full", TlsMode::VerifyFull),
    ("disabled", TlsMode::Disable),
    ("preferred", TlsMode::Prefer),
    ("required", TlsMode::Require),
    ("verify-identity", TlsMode::VerifyFull),
    ("no-verify", TlsMode::Require),
];

/// The settings that apply where the URL has none.
#[derive(Debug, Clone)]
pub(crate) struct TlsDefaults {
    pub mode: TlsMode,
    /// A PEM file, or `system`.
    pub root_certificate: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
    pub requires_tls13: bool,
}

impl From<TlsMode> for TlsDefaults {
    fn from(mode: TlsMode) -> Self {
        Self { mode, root_certificate: None, certificate: None, key: None, requires_tls13: false }
    }
}

/// The TLS options of a URL.
#[derive(Debug, Clone)]
pub(crate) struct Tls {
    pub mode: TlsMode,
    /// The authorities to trust, as PEM. `None` means the system's.
    pub root_certificate: Option<PathBuf>,
    /// The client's certificate and its key, as PEM.
    pub identity: Option<(PathBuf, PathBuf)>,
    requires_tls13: bool,
}

impl Tls {
    /// Takes `sslmode`, `ssl`, `sslrootcert` (or `ssl-ca`), `sslcert` and `sslkey` out of `url`.
    pub fn take(
        url: &mut ServerUrl,
        directory: &Path,
        defaults: TlsDefaults,
    ) -> Result<Self, OpenError> {
        let url_mode = take_mode(url)?;
        let is_system = |root: &PathBuf| root.as_os_str() == "system";
        let url_root = url.take("sslrootcert").or(url.take("ssl-ca")).map(PathBuf::from);
        let url_root =
            url_root.map(|root| if is_system(&root) { root } else { directory.join(root) });
        let has_url_root = url_root.is_some();
        let root = url_root.or(defaults.root_certificate);
        let mode = match (url_mode.unwrap_or(defaults.mode), &root) {
            // A default never disables the verification that the URL's sslrootcert asks for.
            (TlsMode::Disable, _) if url_mode.is_some() || !has_url_root => TlsMode::Disable,
            // Anyone can get a certificate from a public authority, so only the name proves much.
            (_, Some(root)) if is_system(root) => TlsMode::VerifyFull,
            // As in libpq, a default authority does not make TLS mandatory.
            (mode, Some(_)) if has_url_root || mode >= TlsMode::Require => {
                mode.max(TlsMode::VerifyCa)
            }
            (mode, _) => mode,
        };
        let mut take_path = |name| url.take(name).map(|path| directory.join(path));
        let certificate = take_path("sslcert").or(defaults.certificate);
        let identity = match (certificate, take_path("sslkey").or(defaults.key)) {
            (Some(certificate), Some(key)) => Some((certificate, key)),
            (None, None) => None,
            _ => {
                return Err(OpenError(
                    "sslcert (PGSSLCERT) and sslkey (PGSSLKEY) must be set together".into(),
                ));
            }
        };
        let root_certificate = root.filter(|root| !is_system(root));
        Ok(Self { mode, root_certificate, identity, requires_tls13: defaults.requires_tls13 })
    }

    pub fn verifies(&self) -> bool {
        self.mode >= TlsMode::VerifyCa
    }

    /// Reads the certificates, so a file that was renewed counts from the next connection.
    pub fn client_config(&self) -> Result<ClientConfig, EngineError> {
        #[allow(deprecated, reason = "the provider with post-quantum keys is a large C build")]
        let provider = Arc::new(ring::default_provider());
        let verifier =
            Verifier::new(self.mode, self.roots()?, provider.signature_verification_algorithms);
        let versions = if self.requires_tls13 { TLS13_ONLY } else { rustls::DEFAULT_VERSIONS };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(versions)
            .map_err(|error| EngineError::Unavailable(error.to_string()))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let Some((certificate, key_path)) = &self.identity else {
            return Ok(builder.with_no_client_auth());
        };
        let key = PrivateKeyDer::from_pem_file(key_path).map_err(unusable("sslkey", key_path))?;
        builder
            .with_client_auth_cert(read_certificates("sslcert", certificate)?, key)
            .map_err(unusable("sslcert", certificate))
    }

    fn roots(&self) -> Result<Vec<CertificateDer<'static>>, EngineError> {
        match &self.root_certificate {
            _ if !self.verifies() => Ok(Vec::new()),
            Some(path) => read_certificates("sslrootcert", path),
            None => Ok(rustls_native_certs::load_native_certs().certs),
        }
    }
}

/// `ssl=true` verifies the certificate and the host name in pgJDBC, node-postgres and Trino's
/// clients. As there, `sslmode` overrides it, but here it may not make encryption optional.
fn take_mode(url: &mut ServerUrl) -> Result<Option<TlsMode>, OpenError> {
    let switch = [("true", TlsMode::VerifyFull), ("false", TlsMode::Disable)];
    match (url.take_choice("sslmode", TLS_MODES)?, url.take_choice("ssl", &switch)?) {
        (Some(TlsMode::Disable | TlsMode::Prefer), Some(TlsMode::VerifyFull)) => Err(OpenError(
            "the URL has ssl=true and an sslmode that allows no TLS; remove one of them".into(),
        )),
        (mode, switch) => Ok(mode.or(switch)),
    }
}

fn read_certificates(
    option: &str,
    path: &Path,
) -> Result<Vec<CertificateDer<'static>>, EngineError> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .map_err(unusable(option, path))?;
    if certificates.is_empty() {
        return Err(unusable(option, path)("it holds no PEM certificate"));
    }
    Ok(certificates)
}

fn unusable<E: Display>(option: &str, path: &Path) -> impl FnOnce(E) -> EngineError {
    move |error| {
        EngineError::Unavailable(format!("cannot use {option} {}: {error}", path.display()))
    }
}
