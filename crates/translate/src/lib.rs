//! Turns a question into proposed SQL, with a model or without one.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod model;
pub mod offline;
mod patterns;
mod prompt;
mod proposal;
mod providers;
mod reasoning;
mod reply;
mod verified;

pub use model::{Completing, Completion, Ending, Message, Model, ModelError, Prompt, Role, Tokens};
pub use patterns::patterns;
pub use prompt::PromptContext;
pub use proposal::{Proposal, Turn};
pub use providers::{Provider, ProviderConfigError, model_from_env, select_provider};
pub use reply::Reply;
pub use verified::{Verified, most_alike, question_key};
