//! Ranks tables for a question and renders a schema for a model.
//!
//! Nothing here reads a database: what is known of a caller's rows is passed in.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod describe;
#[cfg(test)]
mod fixture;
mod links;
mod mentions;
mod rank;
pub mod words;

pub use describe::{
    Budget, ColumnInfo, Detail, KeyInfo, RowCount, SchemaReply, TableInfo, one_line, shown_literal,
};
pub use links::inferred_links;
pub use mentions::{Mention, Question};
pub use rank::SchemaIndex;
