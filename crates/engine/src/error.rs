//! Why a database could not be opened, or a query gave no rows.

use std::fmt::Display;

use askql_catalog::truncate_bytes;
use deadpool::managed::PoolError;

/// The most of an engine's message that is kept. A message can quote a value of any size.
const MAX_MESSAGE_BYTES: usize = 2000;

/// The URL or file does not describe a database. The text holds no secret.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct OpenError(pub String);

/// Why the engine gave no result.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    /// The database cannot be reached, or refused the login.
    #[error("{0}")]
    Unavailable(String),
    #[error("the database did not answer in time")]
    Timeout,
    /// The query's `SchemaDependencies` no longer hold, so it gave no result. Read the catalog again.
    #[error("the schema has changed since the catalog was read")]
    SchemaChanged,
    /// The engine refused the query, or failed while running it.
    #[error("{message}")]
    Failed {
        message: String,
        hint: Option<String>,
        /// The engine lacks a table, column or privilege that the catalog lists.
        is_stale_catalog: bool,
        /// The message or the hint may hold a cell's value.
        may_quote_data: bool,
    },
}

impl EngineError {
    /// A failure in askql's own words, which quote no data.
    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed {
            message: message.to_string(),
            hint: None,
            is_stale_catalog: false,
            may_quote_data: false,
        }
    }
}

impl From<PoolError<Self>> for EngineError {
    fn from(error: PoolError<Self>) -> Self {
        match error {
            PoolError::Backend(error) => error,
            other => Self::Unavailable(other.to_string()),
        }
    }
}

/// An engine's `message`, limited to [`MAX_MESSAGE_BYTES`].
pub(crate) fn truncate_message(message: &str) -> String {
    truncate_bytes(message, MAX_MESSAGE_BYTES).into_owned()
}
