//! Why the environment selects no usable provider.

/// It names a variable, and never holds its value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProviderConfigError {
    #[error("ASKQL_PROVIDER must be anthropic, openai or offline")]
    UnknownProvider,
    #[error("ASKQL_PROVIDER={provider} requires {key_variable} or {url_variable}")]
    MissingKeyAndUrl {
        provider: &'static str,
        key_variable: &'static str,
        url_variable: &'static str,
    },
    #[error("{variable} is not an http:// or https:// URL")]
    InvalidUrl { variable: &'static str },
    #[error("{variable} holds a character that no key has")]
    InvalidKey { variable: &'static str },
}
