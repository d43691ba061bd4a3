//! What askql says when it gives no result, or doubts the one that it gives.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Why there is no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    SyntaxError,
    MultipleStatements,
    NotSelect,
    ForbiddenFunction,
    UnknownTable,
    UnknownColumn,
    AmbiguousColumn,
    MaskedColumn,
    UnboundedScan,
    CartesianJoin,
    TooCostly,
    TooComplex,
    UnsupportedSyntax,
    Timeout,
    QueryFailed,
    SourceUnavailable,
    AmbiguousQuestion,
    GenerationFailed,
    TenantRequired,
    RateLimited,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A refusal, worded so that a model can act on it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{code}: {reason}")]
pub struct Rejection {
    pub code: Code,
    /// What is wrong, in a sentence. It ends with "(line 1, column 12)" when there is a place.
    pub reason: String,
    /// What to try instead.
    pub hint: Option<String>,
    /// The line and column in the SQL, counted from 1, in characters.
    pub place: Option<(u32, u32)>,
    /// With `rate_limited`, how long to wait.
    pub retry_after: Option<std::time::Duration>,
}

impl Rejection {
    pub fn new(code: Code, reason: impl Into<String>) -> Self {
        Self { code, reason: reason.into(), hint: None, place: None, retry_after: None }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    pub fn at(self, line: u32, column: u32) -> Self {
        let reason = format!("{} (line {line}, column {column})", self.reason);
        Self { reason, place: Some((line, column)), ..self }
    }
}
