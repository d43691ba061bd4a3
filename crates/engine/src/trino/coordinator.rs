//! Requests to the coordinator: its address, the login, and the protocol's retries.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use askql_catalog::{Secret, format_root_cause};
use reqwest::header::{HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode, Url};
use tokio::sync::{Mutex, OnceCell};
use tokio::time::sleep;

use super::schemas::Schemas;
use crate::connection::{Password, ServerUrl, Tls, TlsMode, is_loopback};
use crate::{ConnectionSettings, EngineError, Inspection, OpenError};

/// The protocol asks for 50 to 100 ms.
const RETRY_DELAY: Duration = Duration::from_millis(100);
const MAX_RETRIES: usize = 10;

pub(super) struct Coordinator {
    origin: Url,
    host: String,
    hostaddr: Option<IpAddr>,
    tls: Tls,
    headers: HeaderMap,
    user: String,
    password: Password,
    /// The password is a bearer token.
    is_token: bool,
    /// The password, kept until the server refuses it.
    secret: Mutex<Option<Secret>>,
    client: OnceCell<Client>,
}

impl Coordinator {
    pub fn new(
        mut url: ServerUrl,
        schemas: &Schemas,
        settings: &ConnectionSettings,
    ) -> Result<Self, OpenError> {
        let is_token = url.take_choice("auth", &[("password", false), ("token", true)])?;
        let tls = take_tls(&mut url, settings)?;
        url.refuse_unknown_options()?;
        let (Some(user), Some(host)) = (url.user, url.host) else {
            return Err(OpenError("write the URL as trino://user@host:port/catalog/schema".into()));
        };
        Ok(Self {
            origin: origin(&host, url.port, &tls)?,
            headers: session_headers(&user, schemas, settings)?,
            host,
            hostaddr: settings.hostaddr,
            tls,
            user,
            password: Password::new(url.password, settings)?,
            is_token: is_token == Some(true),
            secret: Mutex::default(),
            client: OnceCell::new(),
        })
    }

    /// What is known of the link without asking the server.
    pub fn link(&self) -> Inspection {
        Inspection {
            is_encrypted: Some(self.tls.mode != TlsMode::Disable),
            is_verified: self.tls.verifies(),
            is_loopback: is_loopback(&self.host, self.hostaddr),
            ..Inspection::default()
        }
    }

    /// Sends a request, again if the protocol says so, and returns a successful response.
    ///
    /// Only the path and query of `link` are used, so a reply cannot steer the login to another
    /// host or out of TLS. Every request is safe to repeat: a statement does not start until its
    /// first link is followed.
    pub async fn send(
        &self,
        method: Method,
        link: &str,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response, EngineError> {
        let link = self.origin.join(link).map_err(|error| self.unavailable(&error.to_string()))?;
        let mut url = self.origin.clone();
        url.set_path(link.path());
        url.set_query(link.query());
        let mut retries = 0;
        loop {
            let outcome = complete(self.request(method.clone(), url.clone()).await?).send().await;
            let (why, delay) = match outcome {
                Ok(response) if response.status().is_success() => return Ok(response),
                Ok(response) => (refusal(&response), self.retry_delay(&response, retries).await),
                // Anything else may be a kept-alive connection that the server had closed.
                Err(error) => {
                    (format_root_cause(&error), (!error.is_connect()).then_some(RETRY_DELAY))
                }
            };
            sleep(delay.filter(|_| retries < MAX_RETRIES).ok_or_else(|| self.unavailable(&why))?)
                .await;
            retries += 1;
        }
    }

    async fn retry_delay(&self, response: &Response, retries: usize) -> Option<Duration> {
        match response.status().as_u16() {
            429 | 502..=504 => {
                let asked = response.headers().get(RETRY_AFTER);
                let seconds = asked.and_then(|value| value.to_str().ok()?.parse().ok());
                Some(seconds.map_or(RETRY_DELAY, Duration::from_secs))
            }
            // A token that a command printed may have expired.
            401 if retries == 0 && matches!(self.password, Password::Command { .. }) => {
                self.secret.lock().await.take();
                Some(Duration::ZERO)
            }
            _ => None,
        }
    }

    async fn request(&self, method: Method, url: Url) -> Result<RequestBuilder, EngineError> {
        let client = self.client.get_or_try_init(async || self.build_client()).await?;
        let request = client.request(method, url);
        let mut secret = self.secret.lock().await;
        if secret.is_none() {
            *secret = self.password.get().await?;
        }
        Ok(match &*secret {
            Some(token) if self.is_token => request.bearer_auth(token.expose()),
            Some(password) => request.basic_auth(&self.user, Some(password.expose())),
            None => request,
        })
    }

    fn build_client(&self) -> Result<Client, EngineError> {
        let mut builder = Client::builder()
            .tls_backend_preconfigured(self.tls.client_config()?)
            .redirect(Policy::none())
            .no_proxy()
            .default_headers(self.headers.clone());
        if let Some(address) = self.hostaddr {
            builder = builder.resolve(&self.host, SocketAddr::new(address, 0));
        }
        builder.build().map_err(|error| self.unavailable(&format_root_cause(&error)))
    }

    pub fn unavailable(&self, why: &str) -> EngineError {
        let address = self.origin.origin().ascii_serialization();
        EngineError::Unavailable(format!("cannot use Trino at {address}: {why}"))
    }
}

/// A URL with a password, or on port 443, is verified unless it says otherwise.
fn take_tls(url: &mut ServerUrl, settings: &ConnectionSettings) -> Result<Tls, OpenError> {
    let has_password = url.password.is_some() || settings.password_command.is_some();
    let is_secure = has_password || url.port == Some(443);
    let default = if is_secure { TlsMode::VerifyFull } else { TlsMode::Disable };
    let tls = Tls::take(url, &settings.folder, default.into())?;
    if has_password && tls.mode == TlsMode::Disable {
        return Err(OpenError("a password or token is sent to Trino only over TLS".into()));
    }
    Ok(tls)
}

fn origin(host: &str, port: Option<u16>, tls: &Tls) -> Result<Url, OpenError> {
    let (scheme, usual_port) =
        if tls.mode == TlsMode::Disable { ("http", 8080) } else { ("https", 443) };
    let host = if host.contains(':') { format!("[{host}]") } else { host.to_owned() };
    Url::parse(&format!("{scheme}://{host}:{}", port.unwrap_or(usual_port)))
        .map_err(|_| OpenError("the URL's host is not valid".into()))
}

fn session_headers(
    user: &str,
    schemas: &Schemas,
    settings: &ConnectionSettings,
) -> Result<HeaderMap, OpenError> {
    let zone = settings.zone()?;
    let mut headers = HeaderMap::new();
    for (name, value) in [
        ("x-trino-user", Some(user)),
        ("x-trino-source", Some("askql")),
        ("x-trino-catalog", Some(&schemas.default_catalog)),
        ("x-trino-schema", schemas.default_schema.as_deref()),
        ("x-trino-time-zone", zone.iana_name().or(settings.timezone.as_deref())),
        // Without it, times are rounded to milliseconds.
        ("x-trino-client-capabilities", Some("PARAMETRIC_DATETIME")),
    ] {
        let value = value.map(HeaderValue::from_str).transpose();
        let value =
            value.map_err(|_| OpenError(format!("the URL gives no valid {name} header")))?;
        headers.extend(value.map(|value| (reqwest::header::HeaderName::from_static(name), value)));
    }
    Ok(headers)
}

/// The body is left unread: a proxy's page could repeat the request's headers.
fn refusal(response: &Response) -> String {
    match response.status() {
        StatusCode::UNAUTHORIZED => "it refused the login (HTTP 401)".to_owned(),
        StatusCode::FORBIDDEN => "it refused the user, or wants TLS (HTTP 403)".to_owned(),
        status => format!("it answered HTTP {status}"),
    }
}
