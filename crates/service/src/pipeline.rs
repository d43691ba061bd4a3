//! From proposed SQL to an answer: guard, engine, review. Nothing here is logged:
//! [`Service`](crate::Service) does that.

use askql_guard::{ApprovedQuery, BoundQuery, Bounds, Code, Rejection};

use crate::answer::Answer;
use crate::executor::{Executor, QueryError, retry_on_schema_change};
use crate::profiler::Profiler;
use crate::request::RequestContext;
use crate::review::Reviewer;

#[derive(Clone, Copy)]
enum Mode {
    Run,
    Check { explain: bool },
}

/// An answer, with what the repair loop must know before it shows the answer to a model.
#[derive(Debug, Default)]
pub(crate) struct QueryOutcome {
    pub answer: Answer,
    /// `answer.rejection_reason` is the engine's own message, and may hold a cell's value.
    pub reason_may_quote_data: bool,
}

/// Runs `sql` if the guard approves it.
pub async fn run_query(context: &RequestContext, sql: &str) -> Answer {
    process_query(context, sql, Mode::Run).await.answer
}

/// The guard's verdict and the warnings that need no data, without running `sql`.
pub async fn check_query(context: &RequestContext, sql: &str, explain: bool) -> Answer {
    process_query(context, sql, Mode::Check { explain }).await.answer
}

pub(crate) async fn run_query_with_outcome(context: &RequestContext, sql: &str) -> QueryOutcome {
    process_query(context, sql, Mode::Run).await
}

async fn process_query(context: &RequestContext, sql: &str, mode: Mode) -> QueryOutcome {
    let attempt = |context| async move { run_stages(&context, sql, mode).await };
    let mut result = retry_on_schema_change(context, attempt).await;
    if result.as_ref().is_err_and(|error| error.suggests_stale_catalog)
        && let Some(refreshed) = Box::pin(context.refresh_if_stale()).await
    {
        result = Box::pin(retry_on_schema_change(&refreshed, attempt)).await;
    }
    let reason_may_quote_data = result.as_ref().is_err_and(|error| error.may_quote_data);
    let answer = result.unwrap_or_else(|error| error.rejection.into());
    QueryOutcome { answer: answer.about(context.source_name(), Some(sql)), reason_may_quote_data }
}

async fn run_stages(context: &RequestContext, sql: &str, mode: Mode) -> Result<Answer, QueryError> {
    let bound = context.bind(sql)?;
    let (executor, reviewer) = (Executor::new(context), Reviewer::new(context, &bound));
    let query = approve_query(context, &bound).await?;
    Ok(match mode {
        Mode::Check { explain } => Answer {
            warnings: reviewer.run_lints().into_likely_warnings(),
            sent_sql: explain.then(|| query.sql().to_owned()),
            ..Answer::default()
        },
        Mode::Run => {
            let limits = context.limits();
            let rows = executor.execute(&query, limits.timeout, limits.max_bytes);
            // The lints read only the tree, so they run while the engine works.
            let (rows, report) = tokio::join!(biased; rows, async { reviewer.run_lints() });
            let rows = rows?;
            let warnings = reviewer.confirm(report, &rows).await;
            Answer { warnings, ..rows.into() }
        }
    })
}

/// The part of the verdict that depends on the caller and on the data.
async fn approve_query(
    context: &RequestContext,
    bound: &BoundQuery,
) -> Result<ApprovedQuery, QueryError> {
    let limits = context.limits();
    let large_tables = &Profiler::new(context).find_large_tables(bound.tables_to_size()).await?;
    let bounds = Bounds {
        max_rows: limits.max_rows,
        large_tables,
        large_table_rows: limits.large_table_rows,
    };
    let query = bound.approve(context.principal(), &bounds)?;
    if let Some(max_cost) = limits.max_cost.filter(|_| !query.is_explain())
        && let Some(cost) = Box::pin(Executor::new(context).estimate_cost(&query)).await?
        && cost > max_cost
    {
        // The reason omits `cost`, which counts rows that the caller may not see.
        let reason =
            format!("the engine's plan for this query costs more than the limit of {max_cost}");
        let hint = "filter on a key or an indexed column, or read fewer tables";
        return Err(Rejection::new(Code::TooCostly, reason).with_hint(hint).into());
    }
    Ok(query)
}
