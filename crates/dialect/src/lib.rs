//! What each SQL dialect accepts, and how it is quoted and evaluated.
//!
//! A [`Dialect`] selects an implementation of [`SqlDialect`], each of which has a directory here.
//! Other crates ask it what the engine does, through its [`features`] and its methods. They never
//! ask which engine it is.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod dialect;
mod equivalents;
mod exact_match;
pub mod features;
mod formats;
mod functions;
mod grants;
mod limits;
mod quoting;
mod sql_dialect;
mod type_kind;

mod mysql;
mod postgres;
mod sqlite;
mod trino;

pub use dialect::Dialect;
pub use equivalents::Operation;
pub use exact_match::{BytewiseComparison, MatchStrategy, MatchedColumn};
pub use formats::{DatePrecision, MismatchTest, TextFormat};
pub use functions::{BuiltinFunction, FunctionKind, FunctionList};
pub use grants::TableGrant;
pub use limits::{OptimizerBarrier, RowCapRules};
pub use quoting::eq_ignore_case;
pub use sql_dialect::SqlDialect;
pub use type_kind::TypeKind;
