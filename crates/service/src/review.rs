//! Runs the lints on a query, and runs their probes under the caller's policy.

use std::sync::Arc;
use std::time::Duration;

use askql_catalog::{TableId, TableProfile};
use askql_engine::{Rows, Value};
use askql_guard::ast::{ProbeQuery, Query};
use askql_guard::{BoundQuery, Code};
use askql_lint::{LintReport, ProbeRunner, QueryResult, Row, Warning, run_lints};

use crate::executor::{Executor, MAX_PROBE_BYTES};
use crate::profiler::Profiler;
use crate::request::RequestContext;

const PROBE_TIMEOUT: Duration = Duration::from_millis(500);

/// Produces the warnings for one bound query.
pub(crate) struct Reviewer<'a> {
    context: &'a RequestContext,
    query: &'a BoundQuery,
}

impl<'a> Reviewer<'a> {
    pub(crate) fn new(context: &'a RequestContext, query: &'a BoundQuery) -> Self {
        Self { context, query }
    }

    /// The static part of the review. It reads no data.
    pub(crate) fn run_lints(&self) -> LintReport<'a> {
        let list_keys = |table| self.context.index().inferred_links(table).cloned().collect();
        run_lints(self.query.tree(), &list_keys)
    }

    /// The warnings of `report` that hold, given that the query returned `result`.
    pub(crate) async fn confirm(&self, report: LintReport<'_>, result: &Rows) -> Vec<Warning> {
        if report.is_empty() {
            return Vec::new();
        }
        // Boxed, so that a query with no candidate does not carry the probes' state.
        Box::pin(report.confirm(&ResultRows(result), self)).await
    }
}

impl ProbeRunner for Reviewer<'_> {
    fn get_timeout(&self) -> Duration {
        Executor::new(self.context).get_probe_timeout(PROBE_TIMEOUT)
    }

    async fn fetch_row(&self, probe: &ProbeQuery) -> Result<Row, Code> {
        let result = Executor::new(self.context).run_probe(probe, 1, self.get_timeout()).await;
        let rows = result.map_err(|rejection| rejection.code)?;
        Ok(ResultRows(&rows).get_first_row().unwrap_or_default())
    }

    async fn fetch_null_row(&self, subquery: &Query) -> Result<Row, Code> {
        let Some(probe) = self.query.null_probe(subquery, self.context.principal()) else {
            return Ok(Row::new());
        };
        let executor = Executor::new(self.context);
        let result = executor.execute(&probe, self.get_timeout(), MAX_PROBE_BYTES).await;
        let rows = result.map_err(|error| error.rejection.code)?;
        Ok(ResultRows(&rows).get_first_row().unwrap_or_default())
    }

    async fn load_profile(&self, table: TableId) -> Arc<TableProfile> {
        let profiler = Profiler::new(self.context);
        profiler.read_available_profiles(&[table]).await.pop().unwrap_or_default()
    }

    fn get_cached_profile(&self, table: TableId) -> Option<Arc<TableProfile>> {
        self.context.cache().profiles.get(table)
    }

    fn get_cached_row(&self, probe: &ProbeQuery) -> Option<Row> {
        self.context.cache().probes.get(probe)
    }

    fn cache_row(&self, probe: &ProbeQuery, row: Row) {
        self.context.cache().probes.put(probe, row);
    }
}

struct ResultRows<'a>(&'a Rows);

impl QueryResult for ResultRows<'_> {
    fn get_first_row(&self) -> Option<Row> {
        let to_text = |cell: &Value| (!cell.is_null()).then(|| cell.to_string());
        Some(self.0.rows.first()?.iter().map(to_text).collect())
    }

    fn contains_text(&self, column_name: &str, text: &str) -> bool {
        let Rows { columns, rows, .. } = self.0;
        let position = columns.iter().position(|column| column.name == column_name);
        let mut cells = rows.iter().filter_map(|row| row.get(position?));
        cells.any(|cell| matches!(cell, Value::Text(value) if value == text))
    }
}
