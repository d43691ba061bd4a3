//! The `[auth]` and `[http]` tables, which only `serve --http` reads.

use std::num::NonZeroUsize;
use std::time::Duration;

use askql_catalog::Secret;
use serde::{Deserialize, Deserializer};

use super::limits::duration;

const CLIENT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_CONNECTIONS: NonZeroUsize = NonZeroUsize::new(1000).unwrap();

/// The credentials that callers may present.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuthConfig {
    pub jwt: Option<JwtConfig>,
    pub keys: Vec<KeyConfig>,
}

/// Tokens, signed with either `secret` or a key at `jwks_url`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct JwtConfig {
    pub issuer: String,
    pub audience: String,
    pub secret: Option<Secret>,
    pub jwks_url: Option<String>,
    /// When set, every token must name a tenant in this claim.
    pub tenant_claim: Option<String>,
}

/// A static key, which stands for the caller `name`.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct KeyConfig {
    pub name: String,
    pub key: Secret,
    pub tenant: Option<String>,
}

/// Who may reach the server, and how patient it is with them.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HttpConfig {
    /// The URL that callers use, when a proxy stands in between.
    pub public_url: Option<String>,
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
    /// How long a client may take to send its headers or its body, or to go on reading.
    #[serde(deserialize_with = "client_timeout")]
    pub client_timeout: Duration,
    pub max_connections: NonZeroUsize,
}

impl Default for HttpConfig {
    fn default() -> Self {
        Self {
            public_url: None,
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            client_timeout: CLIENT_TIMEOUT,
            max_connections: MAX_CONNECTIONS,
        }
    }
}

fn client_timeout<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    Ok(duration(deserializer)?.unwrap_or(CLIENT_TIMEOUT))
}
