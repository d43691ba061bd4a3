//! Why the HTTP server cannot start.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error("--http takes an address such as 127.0.0.1:8080: {0}")]
    InvalidAddress(#[source] io::Error),
    #[error("cannot listen on {address}: {source}")]
    Listen { address: String, source: io::Error },
    #[error(
        "anyone who can reach {address} could read the data; add [auth] to the configuration, or \
         listen on 127.0.0.1"
    )]
    PublicAddressWithoutAuth { address: String },
    #[error(
        "with [auth] the tenant comes from each caller's credential; remove --tenant or ASKQL_TENANT"
    )]
    TenantWithAuth,
    #[error("[auth] admits nobody; add [auth.jwt] or [[auth.keys]]")]
    NoCredentials,
    #[error("auth.jwt: {0}")]
    Jwt(#[from] JwtConfigError),
    #[error("auth.keys: {0}")]
    Keys(#[from] KeyConfigError),
    #[error("http.allowed_hosts: {host:?} is not a name such as \"askql.example.com\"")]
    InvalidAllowedHost { host: String },
    #[error("http.allowed_origins: \"*\" needs [auth], or any web page could read the data")]
    WildcardOriginWithoutAuth,
    #[error("http.{setting} takes plain URLs such as \"https://app.example.com\"")]
    InvalidUrl { setting: &'static str },
}

#[derive(Debug, thiserror::Error)]
pub enum JwtConfigError {
    #[error("issuer and audience must not be empty")]
    EmptyIssuerOrAudience,
    #[error("a source has tenants, so set tenant_claim, such as \"tenant_id\"")]
    MissingTenantClaim,
    #[error("secret must have at least {min_bytes} bytes; try `openssl rand -hex 32`")]
    ShortSecret { min_bytes: usize },
    #[error(transparent)]
    InvalidSecret(#[from] jsonwebtoken::errors::Error),
    #[error("jwks_url must be an https URL, or an http one on loopback")]
    InsecureJwksUrl,
    #[error("set either secret or jwks_url")]
    AmbiguousSigner,
}

#[derive(Debug, thiserror::Error)]
pub enum KeyConfigError {
    #[error("the key of {name:?} must be visible ASCII with no spaces")]
    InvalidKey { name: String },
    #[error("the tenant of {name:?} is empty")]
    EmptyTenant { name: String },
    #[error("{first_name:?} and {second_name:?} have the same key")]
    DuplicateKey { first_name: String, second_name: String },
}
