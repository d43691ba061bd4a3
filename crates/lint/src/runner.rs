//! The interfaces through which rules read data.

use std::sync::Arc;
use std::time::Duration;

use askql_catalog::{TableId, TableProfile};
use askql_guard::Code;
use askql_guard::ast::{ProbeQuery, Query};

/// A row's cells as text, with `None` for NULL.
pub type Row = Vec<Option<String>>;

/// The result of the query that is being linted.
pub trait QueryResult: Sync {
    fn get_first_row(&self) -> Option<Row>;

    /// Whether the first column named `column_name` has a text cell equal to `text`.
    fn contains_text(&self, column_name: &str, text: &str) -> bool;
}

/// Runs probes under the policy of the query's caller, and caches their results for that caller.
///
/// A probe that returns no row yields an empty [`Row`]. One that fails yields its error code.
pub trait ProbeRunner: Sync {
    /// The timeout of one probe.
    fn get_timeout(&self) -> Duration;

    /// Runs `probe`, without consulting the cache, and returns its first row.
    fn fetch_row(&self, probe: &ProbeQuery) -> impl Future<Output = Result<Row, Code>> + Send;

    /// Runs the [`null_probe`](askql_guard::BoundQuery::null_probe) of `subquery`, if it has one.
    fn fetch_null_row(&self, subquery: &Query) -> impl Future<Output = Result<Row, Code>> + Send;

    /// The table's profile, which is empty if the table cannot be read.
    fn load_profile(&self, table: TableId) -> impl Future<Output = Arc<TableProfile>> + Send;

    fn get_cached_profile(&self, table: TableId) -> Option<Arc<TableProfile>>;

    fn get_cached_row(&self, probe: &ProbeQuery) -> Option<Row>;

    fn cache_row(&self, probe: &ProbeQuery, row: Row);
}
