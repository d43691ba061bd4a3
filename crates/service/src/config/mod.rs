//! Settings, from the command line, the environment and `askql.toml`, in that order.

mod advice;
mod discovery;
mod env_file;
mod environment;
mod error;
mod file;
mod limits;
mod server;
mod source;
#[cfg(test)]
mod tests;
mod trust;

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::time::Duration;

use askql_catalog::Secret;

use self::discovery::{ConfigLocation, locate_config};
pub use self::environment::Environment;
pub use self::error::{
    ConfigError, EnvSyntaxError, ParseDurationError, SourceError, TomlError, TrustError,
};
pub use self::file::LogConfig;
use self::file::{File, SourceTable};
use self::limits::StatedLimits;
pub use self::limits::{Limits, parse_duration};
pub use self::server::*;
pub use self::source::SourceConfig;
use self::trust::Trust;
pub(crate) use self::trust::load_model;
use crate::{demo, text_file};

/// The configuration that is read from the working folder when none is named.
pub const DEFAULT_FILE: &str = "askql.toml";

/// What the command line says.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub db: Option<Secret>,
    pub config: Option<PathBuf>,
    pub source: Option<String>,
    pub tenant: Option<String>,
    pub timeout: Option<Duration>,
    pub max_rows: Option<NonZeroU32>,
    pub max_bytes: Option<NonZeroUsize>,
    /// Results have no byte limit unless `max_bytes` or the configuration sets one.
    pub disables_default_max_bytes: bool,
}

#[derive(Debug, Clone)]
pub struct Config {
    /// In the order of the file. A call that names none uses the first that its caller may.
    pub sources: Vec<SourceConfig>,
    /// The tenant that the local operator acts as.
    pub tenant: Option<String>,
    /// The folder of the demo database and the query log.
    pub home: PathBuf,
    /// Where the demo database lives, when no other is named.
    pub demo: Option<PathBuf>,
    /// The file that `--config` or `ASKQL_CONFIG` names.
    pub named_file: Option<PathBuf>,
    pub log: LogConfig,
    pub auth: Option<AuthConfig>,
    pub http: HttpConfig,
    pub environment: Environment,
}

impl Config {
    /// Finds and reads the configuration as the `askql` command does.
    pub fn load(overrides: &Overrides) -> Result<Self, ConfigError> {
        Self::load_in(&std::env::current_dir()?, Environment::of_process(), overrides)
    }

    /// Reads the text of an `askql.toml`, whose relative paths start at `folder`.
    pub fn parse(
        text: &str,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Self, ConfigError> {
        let file = File::parse(text, environment)?;
        Self::assemble(
            file,
            folder,
            folder,
            environment.clone(),
            &Overrides::default(),
            Trust::Named,
        )
    }

    /// One database with no policy, as `--db` names it.
    pub fn for_database(
        url: &Secret,
        folder: &Path,
        environment: &Environment,
    ) -> Result<Self, ConfigError> {
        // A URL from ASKQL_DB keeps its origin, which may be `.env`.
        let db = Some(url.clone()).filter(|url| environment.get("ASKQL_DB") != Some(url.expose()));
        let (overrides, environment) =
            (Overrides { db, ..Overrides::default() }, environment.clone());
        Self::assemble(File::default(), folder, folder, environment, &overrides, Trust::Discovered)
    }

    /// The folder of the demo database and the query log, found without reading the configuration.
    pub fn home(overrides: &Overrides) -> Result<PathBuf, ConfigError> {
        let working = std::env::current_dir()?;
        let ConfigLocation { path, environment, .. } =
            locate_config(&working, Environment::of_process(), overrides)?;
        home(path.as_deref().and_then(Path::parent).unwrap_or(&working), &environment)
    }

    fn load_in(
        working: &Path,
        environment: Environment,
        overrides: &Overrides,
    ) -> Result<Self, ConfigError> {
        let ConfigLocation { path, is_named, trust, environment } =
            locate_config(working, environment, overrides)?;
        let Some(path) = path else {
            return Self::assemble(
                File::default(),
                working,
                working,
                environment,
                overrides,
                trust,
            );
        };
        let (text, folder) = (text_file::read(&path)?, path.parent().unwrap_or(working));
        let file = File::parse(&text, &environment)
            .map_err(|source| ConfigError::TomlFile { path: path.clone(), source })?;
        // Otherwise running askql inside a downloaded folder would run that folder's command.
        if overrides.config.is_none()
            && file.sources.values().any(|source| source.password_command.is_some())
        {
            return Err(TrustError::PasswordCommand { path }.into());
        }
        let config = Self::assemble(file, folder, working, environment, overrides, trust)?;
        Ok(Self { named_file: is_named.then_some(path), ..config })
    }

    fn assemble(
        file: File,
        folder: &Path,
        working: &Path,
        environment: Environment,
        overrides: &Overrides,
        trust: Trust,
    ) -> Result<Self, ConfigError> {
        let home = home(folder, &environment)?;
        let db = overrides.db.clone().or(environment.get("ASKQL_DB").map(Secret::new));
        let demo = (db.is_none() && file.sources.is_empty()).then(|| demo::path_in(&home));
        let mut stated = Vec::from_iter(file.sources);
        stated.sort_by_key(|(name, _)| name.span().start);
        let mut tables: Vec<_> = stated
            .into_iter()
            .map(|(name, table)| (Some(name.into_inner()), table, folder))
            .collect();
        match (db, &demo) {
            (Some(_), _) if !tables.is_empty() => {
                return Err(ConfigError::DatabaseConflictsWithSources);
            }
            (Some(url), _) => tables.push((
                None,
                SourceTable { url: Some(url), ..SourceTable::default() },
                working,
            )),
            (None, Some(path)) => {
                tables.push((Some(demo::NAME.to_owned()), demo_table(path)?, working))
            }
            (None, None) => {}
        }
        if let Some(selected_name) = &overrides.source {
            let known_names = tables.iter().filter_map(|(name, ..)| name.clone()).collect();
            tables.retain(|(name, ..)| name.as_ref().is_none_or(|name| name == selected_name));
            if tables.is_empty() {
                return Err(ConfigError::UnknownSource {
                    name: selected_name.clone(),
                    known_names,
                });
            }
        }

        let flags = StatedLimits {
            timeout: overrides.timeout,
            max_rows: overrides.max_rows,
            max_bytes: overrides.max_bytes,
            ..StatedLimits::default()
        };
        let mut defaults = Limits::default();
        if overrides.disables_default_max_bytes {
            defaults.max_bytes = usize::MAX;
        }
        let source = |(name, table, folder): (Option<String>, _, _)| {
            let add_name =
                |source| ConfigError::Source { name: name.clone().unwrap_or_default(), source };
            let limits = file.limits.over(defaults);
            let source = SourceConfig::new(name.clone(), table, folder, limits, &environment)
                .map_err(add_name)?;
            Ok(SourceConfig { limits: flags.over(source.limits), ..source })
        };
        let mut sources =
            tables.into_iter().map(source).collect::<Result<Vec<_>, ConfigError>>()?;
        if trust == Trust::Discovered {
            trust::restrict_sources(&mut sources, &file.substitutions, &environment, overrides)?;
        }
        let tenant =
            overrides.tenant.clone().or(environment.get("ASKQL_TENANT").map(str::to_owned));
        Ok(Self {
            sources,
            tenant,
            home,
            demo,
            named_file: None,
            log: file.log,
            auth: file.auth,
            http: file.http,
            environment,
        })
    }
}

fn home(folder: &Path, environment: &Environment) -> Result<PathBuf, ConfigError> {
    let named = environment.get("ASKQL_HOME").map(|home| folder.join(home));
    let home = named.or_else(|| Some(directories::BaseDirs::new()?.data_dir().join("askql")));
    home.ok_or(ConfigError::NoDataDirectory)
}

fn demo_table(path: &Path) -> Result<SourceTable, ConfigError> {
    let file = File::parse(demo::CONFIG, &Environment::default())?;
    let table = file.sources.into_values().next().unwrap_or_default();
    Ok(SourceTable { url: Some(Secret::new(path.to_string_lossy())), ..table })
}

fn line_of(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
