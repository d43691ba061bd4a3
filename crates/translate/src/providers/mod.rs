//! Clients for hosted and local models, chosen from the environment.

mod anthropic;
mod config_error;
mod endpoint;
mod fault;
mod openai;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use askql_catalog::Secret;

use crate::Model;
use anthropic::Anthropic;
pub use config_error::ProviderConfigError;
use endpoint::Endpoint;
pub use endpoint::Provider;
use openai::OpenAi;

/// In order of precedence.
static PROVIDERS: [&Provider; 2] = [&anthropic::PROVIDER, &openai::PROVIDER];

/// The provider that `ASKQL_PROVIDER` names, else the first with a base URL, else the first with a
/// key. `None` stands for the offline backend.
pub fn select_provider(
    get: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<&'static Provider>, ProviderConfigError> {
    let has_key = |provider: &&Provider| get_trimmed(get, provider.key_variable).is_some();
    let has_url = |provider: &&Provider| get_trimmed(get, provider.url_variable).is_some();
    let Some(name) = get_trimmed(get, "ASKQL_PROVIDER").map(|name| name.to_lowercase()) else {
        // ANTHROPIC_BASE_URL alone is usually another program's setting, with a login of its own.
        let is_usable = |p: &Provider| has_key(&p) || has_url(&p) && !p.expects_key;
        let selected = PROVIDERS.into_iter().filter(|provider| is_usable(provider)).find(has_url);
        let with_key = PROVIDERS.into_iter().find(has_key);
        let overriding = with_key.and(PROVIDERS.into_iter().find(has_url));
        return Ok(selected.or(overriding).or(with_key));
    };
    match PROVIDERS.into_iter().find(|provider| provider.name == name) {
        Some(provider) if has_key(&provider) || has_url(&provider) => Ok(Some(provider)),
        Some(&Provider { name: provider, key_variable, url_variable, .. }) => {
            Err(ProviderConfigError::MissingKeyAndUrl { provider, key_variable, url_variable })
        }
        None if name == "offline" => Ok(None),
        None => Err(ProviderConfigError::UnknownProvider),
    }
}

/// The model of the provider that [`select_provider`] returns.
///
/// `get` reads a variable. An empty one counts as unset. Nothing is sent until the first question.
pub fn model_from_env(
    get: &dyn Fn(&str) -> Option<String>,
) -> Result<Option<Arc<dyn Model>>, ProviderConfigError> {
    let Some(provider) = select_provider(get)? else { return Ok(None) };
    let key = get_trimmed(get, provider.key_variable).map(Secret::new);
    let endpoint =
        Endpoint::new(provider, get_trimmed(get, provider.url_variable).as_deref(), key)?;
    let name =
        |default: &str| get_trimmed(get, "ASKQL_MODEL").unwrap_or_else(|| default.to_owned());
    Ok(Some(match provider.name == anthropic::PROVIDER.name {
        true => Arc::new(Anthropic::new(endpoint, name(anthropic::DEFAULT_MODEL))),
        false => Arc::new(OpenAi::new(endpoint, name(openai::DEFAULT_MODEL))),
    }))
}

fn get_trimmed(get: &dyn Fn(&str) -> Option<String>, name: &str) -> Option<String> {
    get(name).map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
