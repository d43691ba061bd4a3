//! What a backend makes of a question, and what a caller may say about earlier ones.

use serde::{Deserialize, Serialize};

/// The outcome of translating a question. SQL in it is untrusted until the guard has seen it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proposal {
    /// A query, and in a sentence what was assumed to write it.
    Sql { sql: String, assumptions: Option<String> },
    /// A question to ask back, because a guess could be wrong.
    Clarify(String),
    /// No query answers the question.
    Cannot { reason: String, hint: Option<String> },
}

/// An earlier question of the same conversation. The caller keeps these; askql keeps no state.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub question: String,
    /// The query that answered it.
    pub sql: Option<String>,
    /// What was asked back instead.
    pub clarification: Option<String>,
}
