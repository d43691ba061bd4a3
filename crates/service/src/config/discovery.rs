//! Finds `askql.toml` and `.env`.

use std::path::{Path, PathBuf};

use super::trust::Trust;
use super::{ConfigError, DEFAULT_FILE, Environment, Overrides, TrustError};

pub(super) struct ConfigLocation {
    pub path: Option<PathBuf>,
    /// `--config` or `ASKQL_CONFIG` gave `path`.
    pub is_named: bool,
    pub trust: Trust,
    /// With the variables of `.env`.
    pub environment: Environment,
}

pub(super) fn locate_config(
    working_directory: &Path,
    process: Environment,
    overrides: &Overrides,
) -> Result<ConfigLocation, ConfigError> {
    let get_directory = |path: &Path| path.parent().unwrap_or(working_directory).to_owned();
    if let Some(name) = overrides.config.as_deref().or(process.get("ASKQL_CONFIG").map(Path::new)) {
        let path = working_directory.join(name);
        let environment = process.with_file_in(&get_directory(&path))?;
        let trust = Trust::Named;
        return Ok(ConfigLocation { path: Some(path), is_named: true, trust, environment });
    }

    let mut environment = process.with_file_in(working_directory)?;
    let name = environment.get("ASKQL_CONFIG").map(str::to_owned);
    let is_named = name.is_some();
    let path = working_directory.join(name.as_deref().unwrap_or(DEFAULT_FILE));
    let path = (is_named || path.exists()).then_some(path);
    // The secrets of one directory are never combined with the hosts that another one chooses.
    if let Some(directory) = path.as_deref().map(get_directory) {
        if is_outside(&directory, working_directory) {
            reject_external_env_file(&directory, &directory)?;
            environment = process.with_file_in(&directory)?;
        } else {
            reject_external_env_file(working_directory, working_directory)?;
            reject_external_env_file(&directory, working_directory)?;
            environment = environment.with_file_in(&directory)?;
        }
    }
    Ok(ConfigLocation { path, is_named, trust: Trust::Discovered, environment })
}

fn reject_external_env_file(directory: &Path, root: &Path) -> Result<(), ConfigError> {
    let path = directory.join(".env");
    if path.is_file() && is_outside(&path, root) {
        return Err(TrustError::ExternalEnvFile { path }.into());
    }
    Ok(())
}

fn is_outside(path: &Path, root: &Path) -> bool {
    let resolved = path.canonicalize().ok().zip(root.canonicalize().ok());
    resolved.is_some_and(|(path, root)| !path.starts_with(root))
}
