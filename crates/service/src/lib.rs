//! The askql pipeline: configuration, guard, engine, review and query log.
//!
//! Start from [`Service`]. Each call takes the [`Principal`] that a credential proved, and returns an
//! [`Answer`].

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod answer;
pub mod ask;
pub mod audit;
mod cache;
pub mod config;
pub mod demo;
pub mod eval;
mod executor;
mod file_error;
pub mod log;
pub mod pipeline;
mod private_fs;
mod profiler;
mod request;
mod review;
mod schema;
mod service;
pub mod setup;
mod source;
mod sync;
pub mod text_file;

pub use answer::{Answer, SourceLocation, truncate_echo};
pub use ask::AskRequest;
pub use askql_catalog::{Dialect, Principal, Secret, TypeKind, format_root_cause};
pub use askql_context::{Budget, Mention, SchemaReply};
pub use askql_engine::{ResultColumn, ResultLimit, Rows, Value};
pub use askql_guard::{Code, Rejection};
pub use askql_lint::{Warning, WarningCode};
pub use askql_translate::Turn;
pub use config::{Config, ConfigError, Environment, Limits, Overrides};
pub use executor::Executor;
pub use file_error::FileError;
pub use profiler::Profiler;
pub use request::{RequestContext, RequestId};
pub use schema::{SEARCH_LIMIT, SchemaTools};
pub use service::{CheckRequest, QueryRequest, Service};

/// What it takes to plug in a model with [`Service::with_model`].
pub mod model {
    pub use askql_translate::{
        Completing, Completion, Ending, Message, Model, ModelError, Prompt, Role, Tokens,
    };
}
