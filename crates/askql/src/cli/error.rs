//! Why a command could not do its work.

use std::io;
use std::path::PathBuf;

use askql_service::demo::DemoError;
use askql_service::eval::{DatasetError, EvalError};
use askql_service::setup::InitError;
use askql_service::{ConfigError, FileError};

use crate::serve::ServeError;

#[derive(Debug, thiserror::Error)]
pub enum CommandError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("standard input: {0}")]
    Stdin(#[source] askql_service::text_file::DecodeError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error("{} has no source; add a [sources.NAME] table with a url, or pass --db", path.display())]
    NoSource { path: PathBuf },
    /// `reason` is that of the answer that ended a batch.
    #[error("{reason}")]
    SourceUnavailable { reason: String },
    #[error(transparent)]
    Init(#[from] InitError),
    #[error(transparent)]
    Demo(#[from] DemoError),
    #[error(transparent)]
    Serve(#[from] ServeError),
    #[error(transparent)]
    Eval(#[from] EvalError),
    #[error("{}: {source}", path.display())]
    Dataset { path: PathBuf, source: DatasetError },
    #[error("name a file of questions: the built-in ones are about the demo")]
    MissingQuestions,
    #[error("--results would overwrite {}, which is being read", path.display())]
    ResultsOverwriteInput { path: PathBuf },
    #[error("no question could be scored: every gold query failed")]
    NothingScored,
}

/// An invalid value of an argument, which clap prints after the argument's name.
#[derive(Debug, thiserror::Error)]
pub enum ArgumentError {
    #[error("there is no such option")]
    UnknownOption,
    #[error("expected a share such as 0.8 or 80%")]
    InvalidShare,
}
