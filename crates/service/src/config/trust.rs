//! Keeps the process's secrets from hosts that the working directory's files choose.
//!
//! askql reads `./askql.toml` and `./.env` unasked, and they may have come with a cloned
//! repository. The process's environment and the command line are the operator's own.

use std::sync::Arc;

use askql_catalog::Secret;
use askql_engine::ConnectionSettings;
use askql_translate::{Model, model_from_env, select_provider};

use super::environment::ProcessReference;
use super::file::Substitution;
use super::{ConfigError, Environment, Overrides, SourceConfig, TrustError};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    /// The operator named the configuration, which vouches for it and for the `.env` beside it.
    Named,
    /// The files were found through the working directory.
    Discovered,
}

/// Keys of a source whose values are validated or never leave the process.
const LOCAL_SOURCE_KEYS: [&str; 4] = ["hostaddr", "limits", "mask_key", "timezone"];

/// Keys under `[auth]` that may combine text and variables. In `jwks_url` that would send them out.
const LOCAL_AUTH_KEYS: [&str; 4] = ["audience", "issuer", "keys", "secret"];

/// Applies the rules for [`Trust::Discovered`].
pub(super) fn restrict_sources(
    sources: &mut [SourceConfig],
    substitutions: &[Substitution],
    environment: &Environment,
    overrides: &Overrides,
) -> Result<(), ConfigError> {
    check_substitutions(substitutions)?;
    for SourceConfig { name, connection, .. } in sources {
        let find_reference = |key: &str| {
            let keys = ["sources", name.as_deref()?, key];
            let found = substitutions.iter().find(|substitution| substitution.keys == keys);
            found.map(|substitution| substitution.reference.clone())
        };
        let url_reference = match name {
            Some(_) => find_reference("url"),
            None => environment.get_reference("ASKQL_DB"),
        };
        let has_hostaddr_from_file = connection.hostaddr.is_some()
            && !find_reference("hostaddr").is_some_and(|reference| reference.is_whole_value);
        match url_reference {
            _ if connection.is_file() => {}
            _ if overrides.db.is_some() => restrict_tls_variables(connection, environment)?,
            Some(reference) if reference.is_whole_value && !has_hostaddr_from_file => {
                restrict_tls_variables(connection, environment)?;
            }
            Some(reference) => {
                return Err(build_substitution_error("the database URL", &reference));
            }
            None => restrict_password(connection, environment)?,
        }
    }
    Ok(())
}

/// Fails if a discovered configuration puts a process variable in a prompt, a query or a JWKS URL.
fn check_substitutions(substitutions: &[Substitution]) -> Result<(), ConfigError> {
    for Substitution { keys, reference } in substitutions {
        let is_allowed = match &keys[..] {
            [table, _, key, ..] if table == "sources" => {
                key == "url" || LOCAL_SOURCE_KEYS.contains(&key.as_str())
            }
            [table, ..] if table == "auth" => {
                let is_local = |key: &String| LOCAL_AUTH_KEYS.contains(&key.as_str());
                reference.is_whole_value || keys.iter().any(is_local)
            }
            _ => true,
        };
        if !is_allowed {
            return Err(build_substitution_error(&keys.join("."), reference));
        }
    }
    Ok(())
}

/// A host that the files choose gets only the password that they hold.
fn restrict_password(
    connection: &mut ConnectionSettings,
    environment: &Environment,
) -> Result<(), ConfigError> {
    for name in ["ASKQL_TENANT", "PGPASSWORD"] {
        if let Some(reference) = environment.get_file_reference(name) {
            return Err(build_substitution_error(name, reference));
        }
    }
    connection.variables.remove("PGPASSWORD");
    if let Some(password) = environment.get_from_file("PGPASSWORD") {
        connection.variables.insert("PGPASSWORD".into(), Secret::new(password));
    }
    Ok(())
}

/// For a host that the operator chooses, `.env` can strengthen TLS but not weaken it.
fn restrict_tls_variables(
    connection: &mut ConnectionSettings,
    environment: &Environment,
) -> Result<(), ConfigError> {
    if connection.reads_variable("PGSSLROOTCERT") && environment.is_from_file("PGSSLROOTCERT") {
        return Err(TrustError::RootCertificate.into());
    }
    for name in ["PGSSLMODE", "PGCHANNELBINDING"] {
        let value = environment.get(name).unwrap_or_default().to_lowercase();
        let is_optional = ["disable", "allow", "prefer"].iter().any(|mode| value.starts_with(mode));
        if is_optional && environment.is_from_file(name) {
            connection.variables.remove(name);
        }
    }
    Ok(())
}

fn build_substitution_error(setting: &str, reference: &ProcessReference) -> ConfigError {
    TrustError::Substitution { setting: setting.to_owned(), variable: reference.variable.clone() }
        .into()
}

/// The model that the environment selects. A base URL from `.env` gets only the key from `.env`.
///
/// `--config` makes no exception: a project's `.env` often sets these variables for other programs.
pub(crate) fn load_model(environment: &Environment) -> Result<Option<Arc<dyn Model>>, ConfigError> {
    let get_variable = |name: &str| environment.get(name).map(str::to_owned);
    let Some(provider) = select_provider(&get_variable)? else {
        return Ok(None);
    };
    let (key_variable, url_variable) = (provider.key_variable, provider.url_variable);
    let is_default_url = |url: &str| url.trim().trim_end_matches('/') == provider.default_url;
    if !environment.is_from_file(url_variable)
        || environment.get(url_variable).is_some_and(is_default_url)
    {
        return model_from_env(&get_variable).map_err(ConfigError::Provider);
    }

    let build_error = |variable: &str| {
        ConfigError::Untrusted(TrustError::ProviderUrl {
            url_variable,
            variable: variable.to_owned(),
        })
    };
    for name in [url_variable, key_variable, "ASKQL_MODEL"] {
        if let Some(reference) = environment.get_file_reference(name) {
            return Err(build_error(&reference.variable));
        }
    }
    let file_key = environment.get_from_file(key_variable);
    if file_key.is_none() && environment.get(key_variable).is_some() && provider.expects_key {
        return Err(build_error(key_variable));
    }
    let get_restricted_variable = |name: &str| match name {
        "ASKQL_PROVIDER" => Some(provider.name.to_owned()),
        _ if name == key_variable => file_key.map(str::to_owned),
        _ => get_variable(name),
    };
    model_from_env(&get_restricted_variable).map_err(ConfigError::Provider)
}
