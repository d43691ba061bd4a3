//! Where the server is, and how to log in to it.

use std::net::IpAddr;
use std::time::Duration;

use mysql_async::{ClientIdentity, Conn, DriverError, Error, IoError, OptsBuilder, SslOpts};

use super::error::format_client_error;
use crate::connection::{Password, ServerUrl, Tls, TlsMode, explain_tls_error};
use crate::{ConnectionSettings, EngineError, OpenError};

/// The largest row that is read. A larger one is refused at its first header, before any of it is
/// buffered, because this is just under the size at which the protocol splits a packet.
pub(super) const MAX_ROW_BYTES: usize = 0xff_fffe;

/// Keeps idle connections open through NAT, and finds the dead ones.
const KEEPALIVE: Duration = Duration::from_secs(60);

pub(super) struct Server {
    /// A name, an address, or the path of a Unix socket.
    host: String,
    hostaddr: Option<IpAddr>,
    port: u16,
    user: String,
    password: Password,
    pub database: Option<String>,
    pub tls: Tls,
}

impl Server {
    pub fn new(url: &str, settings: &ConnectionSettings) -> Result<Self, OpenError> {
        let mut url = ServerUrl::parse(url)?;
        let tls = Tls::take(&mut url, &settings.folder, TlsMode::Prefer.into())?;
        let socket = url.take("socket");
        // Other clients need this option to get what askql's sessions always use.
        url.take_choice("charset", &[("utf8mb4", ()), ("utf8", ())])?;
        url.refuse_unknown_options()?;
        let (Some(user), 0 | 1) = (url.user, url.path.len()) else {
            return Err(OpenError(
                "write the URL as mysql://user:password@host:port/database".into(),
            ));
        };
        Ok(Self {
            host: socket.or(url.host).unwrap_or_else(|| "localhost".into()),
            hostaddr: settings.hostaddr,
            port: url.port.unwrap_or(3306),
            user,
            password: Password::new(url.password, settings)?,
            database: url.path.pop(),
            tls,
        })
    }

    fn is_socket(&self) -> bool {
        self.host.starts_with('/')
    }

    pub fn is_loopback(&self) -> bool {
        self.is_socket() || crate::connection::is_loopback(&self.host, self.hostaddr)
    }

    /// Logs in. Also says whether the link is encrypted, which is `None` for a Unix socket.
    pub async fn connect(&self) -> Result<(Conn, Option<bool>), EngineError> {
        let plain = self.options().await?;
        if self.tls.mode > TlsMode::Disable && !self.is_socket() {
            // Cloud logins send their token as it is, so that is allowed only inside TLS.
            let secure = plain.clone().ssl_opts(self.tls_options()).enable_cleartext_plugin(true);
            match Conn::new(secure).await {
                Ok(connection) => return Ok((connection, Some(true))),
                Err(error) if self.tls.mode == TlsMode::Prefer && is_tls_failure(&error) => {}
                Err(error) => return Err(self.unavailable(error)),
            }
        }
        let connection = Conn::new(plain).await.map_err(|error| self.unavailable(error))?;
        Ok((connection, (!self.is_socket()).then_some(false)))
    }

    async fn options(&self) -> Result<OptsBuilder, EngineError> {
        let password = self.password.get().await?;
        Ok(OptsBuilder::default()
            .ip_or_hostname(&self.host)
            .resolved_ips(self.hostaddr.map(|address| vec![address]))
            .tcp_port(self.port)
            .socket(self.is_socket().then_some(&self.host))
            .prefer_socket(false)
            .tcp_keepalive(Some(KEEPALIVE))
            .user(Some(&self.user))
            .pass(password.as_ref().map(|password| password.expose()))
            .db_name(self.database.as_ref())
            .stmt_cache_size(0)
            .max_allowed_packet(Some(MAX_ROW_BYTES))
            // Only the library's own pool uses it, and giving it saves a query at each login.
            .wait_timeout(Some(0)))
    }

    /// `verify-ca` checks the name too: the library's switch to skip that has no effect.
    fn tls_options(&self) -> SslOpts {
        let roots = match &self.tls.root_certificate {
            Some(path) => vec![path.clone().into()],
            None if self.tls.verifies() => {
                let system = rustls_native_certs::load_native_certs().certs;
                system.iter().map(|certificate| certificate.to_vec().into()).collect()
            }
            None => Vec::new(),
        };
        let identity = self.tls.identity.clone();
        SslOpts::default()
            .with_root_certs(roots)
            .with_disable_built_in_roots(self.tls.verifies())
            .with_danger_accept_invalid_certs(!self.tls.verifies())
            .with_client_identity(identity.map(|(c, k)| ClientIdentity::new(c.into(), k.into())))
    }

    pub fn unavailable(&self, error: Error) -> EngineError {
        let why = match error {
            Error::Driver(DriverError::NoClientSslFlagFromServer) => {
                "the server does not offer TLS, which sslmode asks for".to_owned()
            }
            // The library does not say which file it could not use.
            _ if let Err(unusable) = self.tls.client_config() => return unusable,
            Error::Io(IoError::Io(cause)) if is_from_rustls(&cause) => {
                explain_tls_error(cause, &self.host).to_string()
            }
            other => format_client_error(&other),
        };
        let port = if self.is_socket() { String::new() } else { format!(":{}", self.port) };
        EngineError::Unavailable(format!("cannot connect to {}{port}: {why}", self.host))
    }
}

fn is_tls_failure(error: &Error) -> bool {
    match error {
        Error::Driver(DriverError::NoClientSslFlagFromServer) | Error::Io(IoError::Tls(_)) => true,
        Error::Io(IoError::Io(error)) => is_from_rustls(error),
        _ => false,
    }
}

fn is_from_rustls(error: &std::io::Error) -> bool {
    error.get_ref().is_some_and(|cause| cause.is::<rustls::Error>())
}
