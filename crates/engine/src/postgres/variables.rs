//! libpq's environment variables for TLS. One that asks for a check is applied or refused.

use std::path::PathBuf;

use crate::connection::{TLS_MODES, Tls, TlsDefaults, TlsMode, find_choice};
use crate::{ConnectionSettings, OpenError};

/// Variables for checks that are not implemented, with the values that ask for no check.
const UNSUPPORTED: &[(&str, &[&str])] = &[
    ("PGGSSENCMODE", &["disable", "prefer"]),
    ("PGSSLCERTMODE", &["allow", "disable"]),
    ("PGREQUIREAUTH", &[]),
    ("PGREQUIREPEER", &[]),
];

/// Revocation lists, which libpq reads only when it verifies the certificate.
const REVOCATION_VARIABLES: [&str; 2] = ["PGSSLCRL", "PGSSLCRLDIR"];

/// Whether each minimum version rules out TLS 1.2, the oldest that rustls implements.
const MINIMUM_VERSIONS: &[(&str, bool)] =
    &[("TLSv1", false), ("TLSv1.1", false), ("TLSv1.2", false), ("TLSv1.3", true)];

pub(super) fn read_tls_defaults(settings: &ConnectionSettings) -> Result<TlsDefaults, OpenError> {
    let get_path = |name| settings.get_variable(name).map(PathBuf::from);
    let requires_tls = settings.get_variable("PGREQUIRESSL").is_some_and(|v| v.starts_with('1'));
    let fallback_mode = if requires_tls { TlsMode::Require } else { TlsMode::Prefer };
    let default_root = || {
        let path = std::env::home_dir()?.join(".postgresql/root.crt");
        path.exists().then_some(path)
    };
    Ok(TlsDefaults {
        mode: read_choice(settings, "PGSSLMODE", TLS_MODES)?.unwrap_or(fallback_mode),
        root_certificate: get_path("PGSSLROOTCERT").or_else(default_root),
        certificate: get_path("PGSSLCERT"),
        key: get_path("PGSSLKEY"),
        requires_tls13: read_choice(settings, "PGSSLMINPROTOCOLVERSION", MINIMUM_VERSIONS)?
            == Some(true),
    })
}

pub(super) fn read_choice<T: Copy>(
    settings: &ConnectionSettings,
    name: &str,
    choices: &[(&str, T)],
) -> Result<Option<T>, OpenError> {
    settings.get_variable(name).map(|value| find_choice(name, value, choices)).transpose()
}

pub(super) fn reject_unsupported(
    settings: &ConnectionSettings,
    tls: &Tls,
) -> Result<(), OpenError> {
    let revocation = REVOCATION_VARIABLES.iter().filter(|_| tls.verifies());
    for (name, harmless_values) in
        UNSUPPORTED.iter().copied().chain(revocation.map(|name| (*name, &[][..])))
    {
        if settings.get_variable(name).is_some_and(|value| !harmless_values.contains(&value)) {
            return Err(OpenError(format!(
                "{name} requests a check that askql does not implement; unset it to connect without"
            )));
        }
    }
    Ok(())
}
