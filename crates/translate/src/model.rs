//! The seam between askql and a language model.

use std::future::Future;
use std::ops::AddAssign;
use std::pin::Pin;
use std::time::Instant;

use serde::{Deserialize, Serialize};

/// A language model. Implement it to plug in another provider: askql trusts nothing it replies.
pub trait Model: Send + Sync {
    /// The name that answers report as their `backend`.
    fn backend(&self) -> &str;

    /// Continues the conversation. The future is dropped at `deadline`, so a wait that would pass
    /// it is better reported at once.
    fn complete<'a>(&'a self, prompt: &'a Prompt, deadline: Instant) -> Completing<'a>;
}

/// A reply on its way from a [`Model`].
pub type Completing<'a> = Pin<Box<dyn Future<Output = Result<Completion, ModelError>> + Send + 'a>>;

/// A conversation to continue.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prompt {
    /// The rules and the tables. It rarely changes between questions, so it is worth caching.
    pub system: String,
    /// Alternating turns that begin and end with the user's.
    pub messages: Vec<Message>,
}

/// One turn of a [`Prompt`], serialised as both providers read it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

/// Who speaks in a [`Message`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
}

/// A model's reply.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// The JSON that the prompt asks for, or bare or fenced SQL, or `AMBIGUOUS: question`.
    pub text: String,
    pub ending: Ending,
    pub tokens: Tokens,
}

impl Completion {
    /// A whole reply, with no count of tokens.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ending: Ending::Finished, tokens: Tokens::default() }
    }
}

/// Why a model stopped writing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Finished,
    /// It was stopped early. The start of a query is often a valid query with another meaning.
    CutOff,
    /// The model or its provider declined to answer.
    Refused,
}

/// Tokens as the provider counted them. `input` includes those read from its cache.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub output: u64,
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        self.input = self.input.saturating_add(other.input);
        self.output = self.output.saturating_add(other.output);
    }
}

/// Why a model gave no reply. Callers see it, so it holds no key.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct ModelError {
    pub reason: String,
    pub hint: Option<String>,
}

impl ModelError {
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), hint: None }
    }

    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}
