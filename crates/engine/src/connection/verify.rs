//! Checks as much of a server's certificate as the TLS mode asks for.
//!
//! Databases often have home-made certificates that libpq accepts and the web's rules do not: one
//! that is self-signed, one with the host only in its common name, or one of version 1.

use std::io;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls13_signature_with_raw_key};
use rustls::pki_types::{CertificateDer, ServerName, SubjectPublicKeyInfoDer, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::{TlsMode, certificate};

#[derive(Debug)]
pub(super) struct Verifier {
    mode: TlsMode,
    trusted: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl Verifier {
    pub fn new(
        mode: TlsMode,
        trusted: Vec<CertificateDer<'static>>,
        algorithms: WebPkiSupportedAlgorithms,
    ) -> Self {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        Self { mode, trusted, roots, algorithms }
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        host: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        if self.mode < TlsMode::VerifyCa {
            return Ok(ServerCertVerified::assertion());
        }
        let (parsed, all) = (ParsedCertificate::try_from(end_entity)?, self.algorithms.all);
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &self.roots,
            intermediates,
            now,
            all,
        ) {
            // The dates are checked before this, so an expired certificate never gets here.
            Err(error) if is_caused_by(&error, &webpki::Error::CaUsedAsEndEntity) => {
                if !self.trusted.contains(end_entity) {
                    return Err(CertificateError::UnknownIssuer.into());
                }
            }
            other => other?,
        }
        if self.mode == TlsMode::VerifyFull && !has_only_the_common_name(end_entity, host) {
            verify_server_name(&parsed, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        end_entity: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = read_public_key(end_entity)?;
        let key = webpki::RawPublicKeyEntity::try_from(&key)
            .map_err(|_| CertificateError::BadEncoding)?;
        let schemes = self.algorithms.mapping.iter().filter(|(scheme, _)| *scheme == signed.scheme);
        let is_valid = schemes
            .flat_map(|(_, algorithms)| *algorithms)
            .any(|algorithm| key.verify_signature(*algorithm, message, signed.signature()).is_ok());
        is_valid
            .then(HandshakeSignatureValid::assertion)
            .ok_or(CertificateError::BadSignature.into())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        end_entity: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature_with_raw_key(
            message,
            &read_public_key(end_entity)?,
            signed,
            &self.algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}

fn read_public_key(
    end_entity: &CertificateDer<'_>,
) -> Result<SubjectPublicKeyInfoDer<'static>, Error> {
    Ok(certificate::read_public_key(end_entity).ok_or(CertificateError::BadEncoding)?.into())
}

/// As in libpq, the common name counts only where the certificate lists no DNS name.
fn has_only_the_common_name(end_entity: &CertificateDer<'_>, host: &ServerName<'_>) -> bool {
    let is_host = |name: Vec<u8>| name.eq_ignore_ascii_case(host.to_str().as_bytes());
    certificate::read_common_name(end_entity).is_some_and(is_host)
        && webpki::EndEntityCert::try_from(end_entity)
            .is_ok_and(|end_entity| end_entity.valid_dns_names().count() == 0)
}

fn is_caused_by(error: &Error, cause: &webpki::Error) -> bool {
    matches!(error, Error::InvalidCertificate(CertificateError::Other(other))
        if other.0.downcast_ref() == Some(cause))
}

/// A failed handshake in words that say which check failed, and what to do about it.
pub(crate) fn explain_tls_error(error: io::Error, host: &str) -> io::Error {
    use CertificateError::{BadSignature, NotValidForName, NotValidForNameContext, UnknownIssuer};
    io::Error::other(match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(UnknownIssuer | BadSignature)) => {
            "the server's certificate is not signed by a trusted authority (CA); \
             name the right one in sslrootcert"
                .into()
        }
        Some(Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. })) => {
            format!(
                "the server's certificate is not for the host name \"{host}\"; \
             put its own name in the URL, and the address in hostaddr"
            )
        }
        Some(inner) if is_caused_by(inner, &webpki::Error::UnsupportedCertVersion) => {
            "the server's certificate is X.509 version 1, which cannot be verified; \
             issue it again with a subjectAltName, or use sslmode=require without sslrootcert"
                .into()
        }
        _ => format!("TLS failed: {error}"),
    })
}
