//! Detects the mistakes that let a query run and return a wrong result.
//!
//! [`run_lints`] reads only the bound tree and the catalog, and yields candidate warnings.
//! [`LintReport::confirm`] then checks them against the data through the caller's [`ProbeRunner`],
//! so the crate itself does no I/O. Each warning has one file in `rules/`, which holds its
//! detection, its probe and its message.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod candidate;
mod context;
mod dependencies;
mod expressions;
mod join_path;
mod report;
mod rules;
mod runner;
mod sample;
mod warning;

use askql_guard::ast::BoundStatement;

pub use self::context::InferredKeys;
pub use self::report::{LintReport, run_lints};
pub use self::rules::value_not_found::Comparison;
pub use self::runner::{ProbeRunner, QueryResult, Row};
pub use self::warning::{Warning, WarningCode};

/// The first warning about a row filter that needs no probe, for [`askql_guard::Guard::compile`].
pub fn lint_row_filter(filter: &BoundStatement) -> Option<String> {
    let mut candidates = run_lints(filter, &|_| Vec::new()).candidates.into_iter();
    let certain = candidates.find(|candidate| candidate.is_certain())?;
    Some(format!("{}: {}", certain.warning.code, certain.warning.message))
}
