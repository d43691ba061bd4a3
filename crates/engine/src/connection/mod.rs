//! Where a database is and how to log in: the parts that all engines share.

#[cfg(feature = "tls")]
pub(crate) mod certificate;
mod password;
#[cfg(feature = "tls")]
mod tls;
mod url;
#[cfg(feature = "tls")]
mod verify;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;

use askql_catalog::Secret;
use jiff::tz::TimeZone;

use crate::OpenError;
use crate::registry::{BACKENDS, find_backend};

pub(crate) use password::Password;
#[cfg(feature = "tls")]
pub(crate) use tls::{TLS_MODES, Tls, TlsDefaults, TlsMode};
pub(crate) use url::{ServerUrl, find_choice, split_scheme};
#[cfg(feature = "tls")]
pub(crate) use verify::explain_tls_error;

/// How to reach one database.
#[derive(Debug, Clone)]
pub struct ConnectionSettings {
    /// A URL, or the path of a SQLite file.
    pub url: Secret,
    /// The base of relative paths.
    pub folder: PathBuf,
    /// The most sessions that are open at once.
    pub pool_size: usize,
    /// The session's zone, which decides what "today" means. The default is UTC.
    pub timezone: Option<String>,
    /// A program and its arguments. It prints the password, and runs for each new connection.
    pub password_command: Option<Vec<String>>,
    /// The address to connect to. The URL's host is then only the name on the certificate.
    pub hostaddr: Option<IpAddr>,
    /// libpq's environment variables, such as `PGPASSWORD` and `PGSSLMODE`. The URL overrides them.
    pub variables: BTreeMap<String, Secret>,
}

impl ConnectionSettings {
    /// The defaults for `url`, with the process's variables and paths relative to its directory.
    pub fn new(url: impl Into<String>) -> Self {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            let name = name.into_string().ok().filter(|name| Self::is_client_variable(name))?;
            Some((name, Secret::new(value.into_string().ok()?)))
        });
        Self {
            url: Secret::new(url),
            folder: PathBuf::new(),
            pool_size: 8,
            timezone: None,
            password_command: None,
            hostaddr: None,
            variables: variables.collect(),
        }
    }

    /// Whether the environment variable `name` belongs in [`variables`](Self::variables).
    pub fn is_client_variable(name: &str) -> bool {
        BACKENDS.iter().any(|backend| backend.reads_variable(name))
    }

    /// Whether the backend that `url` selects reads the environment variable `name`.
    pub fn reads_variable(&self, name: &str) -> bool {
        find_backend(self.url.expose()).is_ok_and(|(backend, _)| backend.reads_variable(name))
    }

    /// Whether `url` names a file, as opposed to a server.
    pub fn is_file(&self) -> bool {
        find_backend(self.url.expose()).is_ok_and(|(backend, _)| backend.is_file)
    }

    /// An empty variable counts as unset.
    pub(crate) fn get_variable(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(Secret::expose).filter(|value| !value.is_empty())
    }

    /// The session's zone, from a name such as `Europe/Paris` or an offset.
    pub(crate) fn zone(&self) -> Result<TimeZone, OpenError> {
        let Some(name) = &self.timezone else { return Ok(TimeZone::UTC) };
        let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(name);
        zone.map_err(|_| OpenError(format!("unknown timezone {name:?}")))
    }
}

/// Whether a connection to `host`, or to `hostaddr` if there is one, stays on this machine.
pub(crate) fn is_loopback(host: &str, hostaddr: Option<IpAddr>) -> bool {
    let address = hostaddr.or_else(|| host.parse().ok());
    address.map_or(host == "localhost", |address| address.is_loopback())
}
