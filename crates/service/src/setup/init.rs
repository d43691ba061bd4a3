//! Writes a first configuration for a database.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use askql_catalog::{PolicyError, Principal, Secret};
use askql_engine::ConnectionSettings;
use askql_guard::Rejection;
use serde::Serialize;

use super::draft::Draft;
use super::hosts::{HostSnippet, snippets};
use super::role::format_role_sql;
use crate::private_fs::private_file;
use crate::{Config, ConfigError, Environment, FileError, Service};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum InitError {
    #[error("{} exists already; move it, or name another file with --config", path.display())]
    ConfigExists { path: PathBuf },
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("{}", .0.reason)]
    SourceRejected(#[from] Rejection),
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

/// What `init` wrote, and what is left for the operator to do.
#[derive(Debug, Serialize)]
pub struct Started {
    pub config: PathBuf,
    /// The `.env` file that holds the URL, and the variable's name there.
    pub secret: Option<(PathBuf, String)>,
    pub tables: usize,
    pub role_sql: Option<String>,
    pub hosts: Vec<HostSnippet>,
}

/// Reads the database at `url` and writes a configuration for it to `path`, which must be new.
pub async fn init(url: &Secret, path: &Path, program: &Path) -> Result<Started, InitError> {
    let path = std::path::absolute(path)?;
    let add_path = |error: io::Error| FileError::new(&path, error);
    if path.exists() {
        return Err(InitError::ConfigExists { path });
    }
    let working = std::env::current_dir()?;
    let environment = Environment::of_process().with_file_in(&working)?;
    let service = Service::new(Config::for_database(url, &working, &environment)?)?;
    let context = service.open_request(&Principal::local(None), None).await?;
    let (catalog, source) = (context.catalog(), source_name(context.source_name()));
    let draft = Draft::new(catalog);
    let [as_written, with_row_rules] = draft.apply()?;

    let (url_setting, secret) = if ConnectionSettings::new(url.expose()).is_file() {
        let file = url.expose().strip_prefix("sqlite://").unwrap_or(url.expose());
        (working.join(file).to_string_lossy().into_owned(), None)
    } else {
        let (env_file, variable) = store_url(path.parent().unwrap_or(&working), &source, url)?;
        (format!("${{{variable}}}"), Some((env_file, variable)))
    };
    let mut file = std::fs::File::create_new(&path).map_err(add_path)?;
    let text = draft.render(&source, &url_setting, &with_row_rules);
    file.write_all(text.as_bytes()).map_err(add_path)?;
    let role_sql = format_role_sql(&[&as_written, &with_row_rules], context.source_name());
    let hosts = snippets(program, &path);
    Ok(Started { config: path, secret, tables: as_written.listed().count(), role_sql, hosts })
}

/// A name that needs no quotes in TOML and can start a variable's name.
fn source_name(label: &str) -> String {
    let stem = label.split('.').next().unwrap_or(label).to_lowercase();
    let name: String =
        stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("db{name}") }
}

/// Adds the URL to `folder/.env` under a name that is free, and leaves the rest of the file alone.
fn store_url(directory: &Path, source: &str, url: &Secret) -> Result<(PathBuf, String), InitError> {
    let (path, known) =
        (directory.join(".env"), Environment::of_process().with_file_in(directory)?);
    let mut variable = format!("{}_URL", source.to_uppercase());
    while known.get(&variable).is_some_and(|taken| taken != url.expose()) {
        variable.insert_str(0, "ASKQL_");
    }
    let before = if path.exists() { crate::text_file::read(&path)? } else { String::new() };
    if !before.lines().any(|line| line.starts_with(&format!("{variable}="))) {
        let separator = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
        let line = format!(
            "{separator}{variable}='{}'\n",
            url.expose().replace('\'', "%27").replace('\\', "%5C")
        );
        // Appending UTF-8 would spoil a file that was saved as UTF-16, so a whole new one takes its place.
        let replacement = directory.join(".env.askql-new");
        private_file()
            .write(true)
            .create_new(true)
            .open(&replacement)?
            .write_all((before + &line).as_bytes())?;
        std::fs::rename(&replacement, std::fs::canonicalize(&path).unwrap_or(path.clone()))?;
    }
    Ok((path, variable))
}
