//! Parses, binds, polices and prints untrusted SQL.
//!
//! [`Guard::bind`] parses a query and resolves it to a [`ast`] that holds only what is permitted.
//! [`BoundQuery::approve`] prints that tree for one caller, with the policy written into it. The
//! crate does no I/O.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod approved;
pub mod ast;
mod bind;
mod dependencies;
mod functions;
mod guard;
mod limits;
mod masked;
mod parse;
mod policy;
mod print;
mod rewrite;
mod size;
mod verdict;
mod window_subquery;

pub use approved::ApprovedQuery;
pub use dependencies::{SchemaDependencies, TableDependency};
pub use guard::{BoundQuery, Bounds, FilterLint, Guard};
pub use limits::{MAX_SQL_BYTES, with_stack};
pub use verdict::{Code, Rejection};
