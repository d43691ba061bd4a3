//! Runs approved queries and probes on a request's engine.

use std::time::Duration;

use askql_catalog::{Principal, TenancyMode};
use askql_engine::{EngineError, Rows, RunOptions};
use askql_guard::ast::ProbeQuery;
use askql_guard::{ApprovedQuery, BoundQuery, Bounds, Code, Rejection};
use tracing::Instrument;

use crate::request::RequestContext;

/// The setting from which row security policies read the token's subject.
const USER_SETTING: &str = "app.current_user_id";
/// Probes return little, and must work whatever the operator's `max_bytes`.
pub(crate) const MAX_PROBE_BYTES: usize = 4 << 20;
/// On an engine that takes seconds to start any query, a probe may use the whole `timeout`.
const SLOW_STARTUP_PROBE_TIMEOUT: Duration = Duration::from_secs(30);
/// The first retry may use a catalog that another call loaded before the migration.
const MAX_SCHEMA_CHANGE_RETRIES: usize = 2;

/// A rejection, with the engine's classification of it.
#[derive(Debug, thiserror::Error)]
#[error("{rejection}")]
pub(crate) struct QueryError {
    pub rejection: Rejection,
    pub suggests_stale_catalog: bool,
    /// The engine's schema assertion failed, so the catalog is certainly stale.
    pub is_schema_change: bool,
    /// The reason is the engine's own message, and may hold a cell's value.
    pub may_quote_data: bool,
}

impl From<Rejection> for QueryError {
    fn from(rejection: Rejection) -> Self {
        let suggests_stale_catalog =
            matches!(rejection.code, Code::UnknownTable | Code::UnknownColumn);
        Self { rejection, suggests_stale_catalog, is_schema_change: false, may_quote_data: false }
    }
}

/// A request's only way to the engine. Each query holds a permit of the caller's tenant.
#[derive(Clone, Copy)]
pub struct Executor<'a> {
    context: &'a RequestContext,
}

impl<'a> Executor<'a> {
    pub fn new(context: &'a RequestContext) -> Self {
        Self { context }
    }

    pub(crate) async fn execute(
        &self,
        query: &ApprovedQuery,
        timeout: Duration,
        max_bytes: usize,
    ) -> Result<Rows, QueryError> {
        let source = self.context.source();
        let _permit = source.concurrency_limiter.acquire(self.context.principal(), timeout).await?;
        let options = RunOptions { timeout, max_bytes, settings: &self.build_session_settings() };
        let result = source.engine.run(query, &options).instrument(self.context.span().clone());
        result.await.map_err(|error| self.convert_error(error, timeout))
    }

    /// The planner's estimate for `query`, on engines that give one.
    pub(crate) async fn estimate_cost(
        &self,
        query: &ApprovedQuery,
    ) -> Result<Option<f64>, QueryError> {
        let (source, timeout) = (self.context.source(), self.context.limits().timeout);
        let _permit = source.concurrency_limiter.acquire(self.context.principal(), timeout).await?;
        let settings = &self.build_session_settings();
        let options = RunOptions { timeout, max_bytes: MAX_PROBE_BYTES, settings };
        source
            .engine
            .cost(query, &options)
            .await
            .map_err(|error| self.convert_error(error, timeout))
    }

    /// Runs `probe` through the guard, under the caller's policy. Its table ids and column
    /// positions refer to the request's catalog.
    pub async fn run_probe(
        &self,
        probe: &ProbeQuery,
        max_rows: usize,
        timeout: Duration,
    ) -> Result<Rows, Rejection> {
        let attempt = |context: RequestContext| async move {
            let bound = context.bind_probe(probe, self.context.catalog())?;
            Executor::new(&context).execute_probe(&bound, max_rows, timeout).await
        };
        retry_on_schema_change(self.context, attempt).await.map_err(|error| error.rejection)
    }

    /// [`Self::run_probe`], for a caller that is itself inside [`retry_on_schema_change`].
    pub(crate) async fn run_probe_once(
        &self,
        probe: &ProbeQuery,
        max_rows: usize,
        timeout: Duration,
    ) -> Result<Rows, QueryError> {
        let bound = self.context.bind_probe(probe, self.context.catalog())?;
        self.execute_probe(&bound, max_rows, timeout).await
    }

    async fn execute_probe(
        &self,
        probe: &BoundQuery,
        max_rows: usize,
        timeout: Duration,
    ) -> Result<Rows, QueryError> {
        let large_table_rows = self.context.limits().large_table_rows;
        let bounds = Bounds { max_rows, large_tables: &[], large_table_rows };
        let query = probe.approve(self.context.principal(), &bounds)?;
        self.execute(&query, timeout, MAX_PROBE_BYTES).await
    }

    /// The timeout for a probe that most engines complete well within `default_timeout`.
    pub(crate) fn get_probe_timeout(&self, default_timeout: Duration) -> Duration {
        let is_slow = self.context.catalog().dialect().features().evaluation.has_slow_query_startup;
        let max_timeout = if is_slow { SLOW_STARTUP_PROBE_TIMEOUT } else { default_timeout };
        self.context.limits().timeout.min(max_timeout)
    }

    /// The settings from which row security policies read the caller.
    fn build_session_settings(&self) -> Vec<(&'a str, &'a str)> {
        let Principal { tenant, user, .. } = self.context.principal();
        match &self.context.settings().policy.tenancy {
            Some(tenancy) if tenancy.mode == TenancyMode::Rls => vec![
                (&tenancy.setting, tenant.as_deref().unwrap_or_default()),
                (USER_SETTING, user.as_deref().unwrap_or_default()),
            ],
            _ => Vec::new(),
        }
    }

    fn convert_error(&self, error: EngineError, timeout: Duration) -> QueryError {
        match error {
            EngineError::Unavailable(_) | EngineError::SchemaChanged => {
                let is_schema_change = error == EngineError::SchemaChanged;
                let (source, principal) = (self.context.source(), self.context.principal());
                let rejection = source.reject_unavailable(principal, &error);
                QueryError { is_schema_change, ..rejection.into() }
            }
            EngineError::Timeout => {
                let reason =
                    format!("the query was stopped after {}", humantime::format_duration(timeout));
                let hint = "narrow it: filter on a key or a shorter range of dates, join fewer tables, or aggregate before joining";
                Rejection::new(Code::Timeout, reason).with_hint(hint).into()
            }
            EngineError::Failed { message, hint, is_stale_catalog, may_quote_data } => QueryError {
                rejection: Rejection { hint, ..Rejection::new(Code::QueryFailed, message) },
                suggests_stale_catalog: is_stale_catalog,
                is_schema_change: false,
                may_quote_data,
            },
        }
    }
}

/// Runs `attempt`, and again on a newer snapshot if the engine's schema assertion fails.
pub(crate) async fn retry_on_schema_change<T, F: Future<Output = Result<T, QueryError>>>(
    context: &RequestContext,
    attempt: impl Fn(RequestContext) -> F,
) -> Result<T, QueryError> {
    let mut replacement = None;
    for _ in 0..MAX_SCHEMA_CHANGE_RETRIES {
        let current = replacement.as_ref().unwrap_or(context);
        match attempt(current.clone()).await {
            Err(error) if error.is_schema_change => {}
            result => return result,
        }
        replacement = Some(Box::pin(current.replace_snapshot()).await?);
    }
    attempt(replacement.unwrap_or_else(|| context.clone())).await
}
