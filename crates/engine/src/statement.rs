//! What a backend is asked to run, and within which limits.

use std::time::Duration;

use askql_guard::{ApprovedQuery, SchemaDependencies};

use crate::engine::CATALOG_TIMEOUT;

/// The limits and settings of one run.
#[derive(Debug, Clone, Copy)]
pub struct RunOptions<'a> {
    /// Covers the wait for a connection too.
    pub timeout: Duration,
    /// The most that the rows may take as JSON.
    pub max_bytes: usize,
    /// Names and values for PostgreSQL's row security. They last for this query only.
    pub settings: &'a [(&'a str, &'a str)],
}

impl RunOptions<'static> {
    /// For the queries that this crate writes.
    pub(crate) const INTERNAL: Self =
        Self { timeout: CATALOG_TIMEOUT, max_bytes: usize::MAX, settings: &[] };
}

/// SQL on its way to a backend. Outside this crate, only an [`ApprovedQuery`] becomes one.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Statement<'a> {
    pub sql: &'a str,
    pub max_rows: usize,
    /// Replaces the names that the engine gives the result's columns.
    pub column_names: Option<&'a [String]>,
    /// What the backend verifies before it returns a row or an error.
    pub dependencies: Option<&'a SchemaDependencies>,
}

impl<'a> Statement<'a> {
    /// Text that this crate wrote itself, with no cap on rows.
    pub fn internal(sql: &'a str) -> Self {
        Self { sql, max_rows: usize::MAX, column_names: None, dependencies: None }
    }

    /// `sql`, which is an `EXPLAIN` of this statement, with the same dependencies.
    pub fn explained_by(self, sql: &'a str) -> Self {
        Self { dependencies: self.dependencies, ..Self::internal(sql) }
    }
}

impl<'a> From<&'a ApprovedQuery> for Statement<'a> {
    fn from(query: &'a ApprovedQuery) -> Self {
        Self {
            sql: query.sql(),
            max_rows: query.max_rows(),
            column_names: query.column_names(),
            dependencies: query.dependencies(),
        }
    }
}
