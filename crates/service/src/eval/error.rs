//! Why an evaluation could not be read or completed.

use askql_guard::Rejection;

use crate::{ConfigError, FileError};

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EvalError {
    #[error(
        "--databases cannot stand beside --db or configured sources, whose policy would not apply to it"
    )]
    DatabasesConflictWithSources,
    #[error("--databases needs a `db` for the question {question:?}")]
    MissingDatabase { question: String },
    #[error(
        "a question's db is {db:?}, but the sources are {}; --databases DIR reads DIR/{db}.sqlite",
        source_names.join(", ")
    )]
    UnknownDatabase { db: String, source_names: Vec<String> },
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Checkpoint(#[from] FileError),
    #[error("{}", .0.reason)]
    SourceRejected(#[from] Rejection),
    /// `reason` is that of the last answer.
    #[error("the evaluation stopped: {reason}")]
    ProviderUnavailable { reason: String },
}

/// An error in a file of questions or predictions.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DatasetError {
    #[error(
        "this is neither JSON Lines nor CSV with a header that names the columns question and sql"
    )]
    UnknownFormat,
    #[error("this is not JSON Lines: {0}")]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
    #[error("line {line} is not a JSON object")]
    NotAnObject { line: u64 },
    #[error("line {line} has two values for \"{name}\"")]
    DuplicateField { line: u64, name: String },
    #[error(
        "line {line} has more cells than the header; put a cell that holds {delimiter:?} in double quotes"
    )]
    TooManyCells { line: u64, delimiter: char },
    #[error("a double quote on line {line} is never closed")]
    UnclosedQuote { line: u64 },
    #[error("line {line} has no question")]
    MissingQuestion { line: u64 },
    #[error("line {line}: \"ambiguous\" is {value:?}; write true or false")]
    InvalidAmbiguous { line: u64, value: String },
    #[error("no question has its gold query in the field \"sql\"")]
    NoGoldQueries,
    #[error("it has SQL for none of the questions")]
    NoMatchingPredictions,
    #[error(
        "it has {query_count} queries for {question_count} questions; give one for each, or name each one's question"
    )]
    PredictionCountMismatch { query_count: usize, question_count: usize },
}
