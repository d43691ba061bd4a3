//! Posts JSON to a provider, and tries again while that may help.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use askql_catalog::Secret;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Response, Url, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::ProviderConfigError;
use super::fault::Fault;
use crate::ModelError;

const RETRIES: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REPLY_BYTES: usize = 4 << 20;

/// What differs between providers before any request is made.
pub struct Provider {
    /// Its value in `ASKQL_PROVIDER`.
    pub name: &'static str,
    /// False where a base URL usually names a local server, which needs no key.
    pub expects_key: bool,
    pub key_variable: &'static str,
    pub url_variable: &'static str,
    pub default_url: &'static str,
    /// Appended to the base URL.
    pub(super) path: &'static [&'static str],
    /// The header that carries the key, and what precedes the key in it.
    pub(super) key_header: (&'static str, &'static str),
    pub(super) fixed_headers: &'static [(&'static str, &'static str)],
}

pub(super) struct Endpoint {
    provider: &'static Provider,
    url: Url,
    key: Option<Secret>,
    headers: HeaderMap,
    /// Built on first use, because loading root certificates would slow every start.
    client: OnceLock<Result<Client, Arc<reqwest::Error>>>,
}

impl Endpoint {
    pub fn new(
        provider: &'static Provider,
        base_url: Option<&str>,
        key: Option<Secret>,
    ) -> Result<Self, ProviderConfigError> {
        let url = request_url(base_url.unwrap_or(provider.default_url), provider.path)
            .ok_or(ProviderConfigError::InvalidUrl { variable: provider.url_variable })?;
        let headers = headers(provider, key.as_ref())?;
        Ok(Self { provider, url, key, headers, client: OnceLock::new() })
    }

    pub fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        body: &(impl Serialize + Sync),
        deadline: Instant,
    ) -> Result<T, ModelError> {
        let mut retries = 0;
        loop {
            let fault = match self.post_once(body).await {
                Ok(reply) => return Ok(reply),
                Err(fault) => fault,
            };
            let pause = fault.asked_pause().unwrap_or(FIRST_PAUSE * 2_u32.pow(retries));
            let time_left = deadline.saturating_duration_since(Instant::now());
            if !fault.may_pass() || retries == RETRIES || pause >= time_left {
                return Err(fault.into_error(self.provider, self.key.as_ref()));
            }
            tokio::time::sleep(pause).await;
            retries += 1;
        }
    }

    async fn post_once<T: DeserializeOwned>(&self, body: &impl Serialize) -> Result<T, Fault> {
        let client = self.client.get_or_init(build_client).as_ref();
        let client = client.map_err(|cause| Fault::NoClient(cause.clone()))?;
        let request = client.post(self.url.clone()).headers(self.headers.clone()).json(body);
        let mut response = request.send().await?;
        let bytes = read_body(&mut response).await?;
        if !response.status().is_success() {
            return Err(Fault::of_status(response.status(), response.headers(), &bytes));
        }
        serde_json::from_slice(&bytes).map_err(|_| Fault::NotAReply)
    }
}

fn request_url(base_url: &str, path: &[&str]) -> Option<Url> {
    let mut url =
        Url::parse(base_url).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.path_segments_mut().ok()?.pop_if_empty().extend(path);
    Some(url)
}

fn headers(provider: &Provider, key: Option<&Secret>) -> Result<HeaderMap, ProviderConfigError> {
    let mut headers = HeaderMap::new();
    for (name, value) in provider.fixed_headers {
        headers.insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    if let Some(key) = key {
        let (name, prefix) = provider.key_header;
        let value = HeaderValue::from_str(&format!("{prefix}{}", key.expose())).ok();
        let mut value = value
            .filter(|_| key.expose().is_ascii())
            .ok_or(ProviderConfigError::InvalidKey { variable: provider.key_variable })?;
        value.set_sensitive(true);
        headers.insert(HeaderName::from_static(name), value);
    }
    Ok(headers)
}

fn build_client() -> Result<Client, Arc<reqwest::Error>> {
    // This fails only when a provider is installed already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .user_agent(concat!("askql/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        // A redirect would carry the key and the schema to a host that nobody configured.
        .redirect(redirect::Policy::none())
        .build()
        .map_err(Arc::new)
}

async fn read_body(response: &mut Response) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        if bytes.len() + chunk.len() > MAX_REPLY_BYTES {
            return Err(Fault::NotAReply);
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
