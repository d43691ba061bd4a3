//! Runs a batch of probes concurrently, under one deadline.

use std::time::{Duration, Instant};

use askql_catalog::{TableId, VisibleCatalog};
use askql_context::one_line;
use askql_engine::Rows;
use askql_guard::ast::ProbeQuery;
use askql_guard::{Code, Rejection};
use futures_util::{StreamExt, stream};

use super::Profiler;

/// Few enough to leave connections for queries.
const MAX_CONCURRENT_PROBES: usize = 4;
/// The timeout of one probe. A batch of them has twice that.
const PROBE_TIMEOUT: Duration = Duration::from_secs(1);

/// A query on one table, and the most rows to read from it.
pub(super) struct Probe {
    pub table: TableId,
    pub query: ProbeQuery,
    pub max_rows: usize,
}

/// How long the caller waits for a probe.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Priority {
    /// The reply is useful without it, so it gets `PROBE_TIMEOUT`.
    Optional,
    /// The answer depends on it, so it gets the source's `timeout`.
    Required,
}

impl Profiler<'_> {
    /// Runs a batch of probes under one deadline, and gives their results in order.
    ///
    /// A result is `Ok(None)` where there is no probe, and always with `sample_rows = 0`.
    pub(super) async fn run_batch(
        &self,
        probes: Vec<Option<Probe>>,
        priority: Priority,
    ) -> Vec<Result<Option<Rows>, Rejection>> {
        let probe_timeout = match priority {
            Priority::Optional => self.executor.get_probe_timeout(PROBE_TIMEOUT),
            Priority::Required => self.context.limits().timeout,
        };
        let started = Instant::now();
        let results = stream::iter(probes).map(|probe| async move {
            let Some(probe) = probe.filter(|_| self.context.settings().sample_rows > 0) else {
                return Ok(None);
            };
            let remaining = probe_timeout.saturating_mul(2).saturating_sub(started.elapsed());
            let result = match remaining.min(probe_timeout) {
                Duration::ZERO => Err(Rejection::new(Code::Timeout, "batch deadline exceeded")),
                timeout => self.executor.run_probe(&probe.query, probe.max_rows, timeout).await,
            };
            result
                .map(Some)
                .map_err(|error| describe_probe_failure(self.context.catalog(), probe.table, error))
        });
        results.buffered(MAX_CONCURRENT_PROBES).collect().await
    }
}

/// Names the table of a failed probe. The engine's message is dropped, since it may quote a cell.
pub(crate) fn describe_probe_failure(
    catalog: &VisibleCatalog,
    table: TableId,
    failure: Rejection,
) -> Rejection {
    let (cause, hint) = match failure.code {
        Code::Timeout => {
            ("timed out", "try again: the table may be locked, or too large to scan within timeout")
        }
        Code::QueryFailed => ("failed", "query the table directly to see the database's error"),
        _ => return failure,
    };
    let reason = format!("reading the values of {} {cause}", one_line(&catalog.sql_name(table)));
    Rejection::new(failure.code, reason).with_hint(hint)
}
