//! Why a configuration is invalid. No error holds a secret, in its message or in its source.

use std::io;
use std::path::PathBuf;

use askql_engine::OpenError;
use askql_translate::ProviderConfigError;

use super::advice::WINDOWS_PATH;
use crate::demo::DemoError;
use crate::file_error::FileError;

/// Why askql cannot start. The message is for the operator.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Toml(#[from] TomlError),
    #[error("{}, {source}", path.display())]
    TomlFile { path: PathBuf, source: TomlError },
    #[error("{}, line {line}: {source}", path.display())]
    EnvFile { path: PathBuf, line: usize, source: EnvSyntaxError },
    #[error("sources.{name}: {source}")]
    Source { name: String, source: SourceError },
    /// The database that `--db` or `ASKQL_DB` names cannot be opened.
    #[error(transparent)]
    Database(#[from] OpenError),
    #[error(
        "a database is named by --db or ASKQL_DB, but the configuration has sources, whose policy \
         would not apply to it; use --source, or run with another --config"
    )]
    DatabaseConflictsWithSources,
    #[error("there is no source {name:?}; the sources are {}", known_names.join(", "))]
    UnknownSource { name: String, known_names: Vec<String> },
    #[error("this account has no data directory; set ASKQL_HOME")]
    NoDataDirectory,
    #[error(transparent)]
    Untrusted(#[from] TrustError),
    #[error(transparent)]
    Provider(#[from] ProviderConfigError),
    #[error(transparent)]
    Demo(#[from] DemoError),
}

/// An error in `askql.toml`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TomlError {
    /// The parser's own error is not kept, since it may quote a secret.
    #[error("line {line}: {message}")]
    Invalid { line: usize, message: String },
    #[error("line {line}: ${{{name}}} is not set; set it in the environment or in .env")]
    UnsetVariable { line: usize, name: String },
}

/// An error in a line of `.env`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EnvSyntaxError {
    #[error("expected NAME=value")]
    NotAnAssignment,
    #[error("the quotes are curly; write straight ones")]
    CurlyQuotes,
    #[error("a quote is never closed")]
    UnclosedQuote,
    #[error("text follows the closing quote")]
    TextAfterQuote,
}

/// An error in a `[sources.NAME]` table.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SourceError {
    #[error("`url` is missing")]
    MissingUrl,
    #[error("`url` holds a tab or a line break; {WINDOWS_PATH}")]
    ControlCharacterInUrl,
    #[error(
        "a row filter uses :tenant, so the source needs a `tenancy` table with mode = \"filter\""
    )]
    MissingTenancy,
    #[error("the verified question {question:?} needs either `sql` or `clarify`")]
    InvalidVerifiedQuestion { question: String },
    #[error("timezone {name:?} is not known; use a name such as \"Europe/Berlin\"")]
    UnknownTimezone { name: String, source: jiff::Error },
    #[error(transparent)]
    Open(#[from] OpenError),
}

/// A file that was found through the working directory asks for more than such a file may.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrustError {
    #[error("{0} has a password_command, which runs only if you pass --config {0}", path.display())]
    PasswordCommand { path: PathBuf },
    #[error("{} is a link to a file outside its directory; pass --config to use it", path.display())]
    ExternalEnvFile { path: PathBuf },
    #[error(
        "PGSSLROOTCERT in .env cannot choose the certificate authority for a URL from the command \
         line or the environment; export PGSSLROOTCERT, or pass --config"
    )]
    RootCertificate,
    #[error(
        "{setting} uses ${{{variable}}} from the environment, and files in the working directory \
         choose where it is sent; set the variable in .env instead, or pass --config to trust \
         those files"
    )]
    Substitution { setting: String, variable: String },
    #[error(
        "{url_variable} is set in .env, so {variable} from the environment is not sent to it; \
         set both in .env or both in the environment, or set ASKQL_PROVIDER=offline"
    )]
    ProviderUrl { url_variable: &'static str, variable: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("expected a time above zero, such as \"500ms\", \"5s\" or \"90d\"")]
pub struct ParseDurationError;
