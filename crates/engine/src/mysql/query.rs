//! One query on one session: prepare it, read rows up to the limits, and check for truncated values.

use std::time::Duration;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error, Statement as Prepared};
use mysql_common::named_params::ParsedNamedParams;
use tokio::time::timeout;

use super::error::{VALUE_TRUNCATED, engine_error, is_connection_lost, is_row_too_large};
use super::fingerprint::Verifier;
use super::session::{PooledConnection, ReleaseAction, Session};
use super::value::{decode_row, least_size, result_column};
use crate::rows::RowCollector;
use crate::statement::Statement;
use crate::{EngineError, ResultColumn, Rows, RunOptions};

/// How long the rest of a truncated result is read and discarded, to keep the session.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(50);

pub(super) enum Attempt {
    Done(Result<Rows, EngineError>),
    /// The connection was closed while idle in the pool. Nothing has run, so another can be tried.
    StaleConnection,
}

/// How reading a result ended.
enum End {
    Complete,
    /// The server has more to send.
    Abandoned,
}

pub(super) async fn attempt(
    pooled: &mut PooledConnection<'_>,
    verifier: &Verifier,
    statement: Statement<'_>,
    options: &RunOptions<'_>,
) -> Attempt {
    if let Err(error) = check_sent_unchanged(statement.sql) {
        pooled.release_action = ReleaseAction::Reuse;
        return Attempt::Done(Err(error));
    }
    let prepared = prepare(pooled, verifier, statement, options.timeout).await;
    let is_stale = pooled.was_idle() && prepared.as_ref().is_err_and(is_connection_lost);
    let outcome = match prepared {
        Ok(Some(prepared)) => run(pooled, prepared, statement, options).await,
        Ok(None) => {
            pooled.release_action = ReleaseAction::Reuse;
            Ok(Err(EngineError::SchemaChanged))
        }
        Err(error) => Err(error),
    };
    let result = outcome.unwrap_or_else(|error| {
        pooled.release_action =
            if is_connection_lost(&error) { ReleaseAction::Close } else { ReleaseAction::Reuse };
        Err(engine_error(&error))
    });
    if statement.dependencies.is_some() && pooled.release_action == ReleaseAction::Reuse {
        // An idle session must not hold metadata locks, so it is reused only after the ROLLBACK.
        pooled.release_action = ReleaseAction::Close;
        if let Ok(session) = pooled.session()
            && session.connection.query_drop("ROLLBACK").await.is_ok()
        {
            pooled.release_action = ReleaseAction::Reuse;
        }
    }
    if is_stale { Attempt::StaleConnection } else { Attempt::Done(result) }
}

/// The library turns `:name` into `?`, and loses track of a quote that directly follows `-` or `/`.
fn check_sent_unchanged(sql: &str) -> Result<(), EngineError> {
    match ParsedNamedParams::parse(sql.as_bytes()) {
        Ok(parsed) if parsed.params().is_empty() => Ok(()),
        _ => Err(EngineError::failed(
            "the MySQL client would read part of the query as a :parameter",
        )),
    }
}

/// Only a prepared statement is sure to be one statement: the library lets text hold several.
///
/// `None` if the statement's dependencies have changed.
async fn prepare(
    pooled: &mut PooledConnection<'_>,
    verifier: &Verifier,
    statement: Statement<'_>,
    timeout: Duration,
) -> Result<Option<Prepared>, Error> {
    let session = pooled.session()?;
    session.set_limits(timeout).await?;
    if let Some(dependencies) = statement.dependencies
        && !verifier.lock_and_verify(&mut session.connection, dependencies).await?
    {
        return Ok(None);
    }
    session.connection.prep(statement.sql).await.map(Some)
}

/// The outer error is the library's, and leaves `release_action` to the caller.
async fn run(
    pooled: &mut PooledConnection<'_>,
    prepared: Prepared,
    statement: Statement<'_>,
    options: &RunOptions<'_>,
) -> Result<Result<Rows, EngineError>, Error> {
    // A read-only session still obeys SET and INTO OUTFILE. Neither has columns, but nor have
    // EXPLAIN and SHOW until they run.
    let describes = ["EXPLAIN ", "SHOW "].iter().any(|word| statement.sql.starts_with(word));
    if prepared.num_columns() == 0 && !describes {
        pooled.release_action = ReleaseAction::Close;
        return Ok(Err(EngineError::failed("the session is READ ONLY, and runs only queries")));
    }
    let session = pooled.session()?;
    let mut rows = RowCollector::new(statement.max_rows, options.max_bytes);
    let read = read_rows(session, &prepared, &mut rows).await;
    if let Ok((columns, End::Abandoned)) = read {
        return Ok(rows.finish(columns, statement));
    }
    let has_warnings = session.connection.get_warnings() > 0;
    let closed = session.connection.close(prepared).await;
    let (columns, _) = read?;
    closed?;
    let truncation =
        if has_warnings { find_truncation_error(&mut session.connection).await? } else { None };
    pooled.release_action = ReleaseAction::Reuse;
    Ok(truncation.map_or_else(|| rows.finish(columns, statement), Err))
}

async fn read_rows(
    session: &mut Session,
    prepared: &Prepared,
    rows: &mut RowCollector,
) -> Result<(Vec<ResultColumn>, End), Error> {
    let mut result = session.connection.exec_iter(prepared, ()).await?;
    let columns = result.columns_ref().iter().map(result_column).collect();
    loop {
        let row = match result.next().await {
            Ok(Some(row)) => row,
            Ok(None) => return Ok((columns, End::Complete)),
            Err(error) if is_row_too_large(&error) => {
                rows.truncate_before_large_row(super::server::MAX_ROW_BYTES);
                return Ok((columns, End::Abandoned));
            }
            Err(error) => return Err(error),
        };
        if !(rows.admits(least_size(&row)) && rows.push(decode_row(row, &session.zone))) {
            let is_drained =
                matches!(timeout(DRAIN_TIMEOUT, result.drop_result()).await, Ok(Ok(())));
            return Ok((columns, if is_drained { End::Complete } else { End::Abandoned }));
        }
    }
}

/// The server only warns when it truncates a value, or returns NULL for one that is too long.
async fn find_truncation_error(connection: &mut Conn) -> Result<Option<EngineError>, Error> {
    let warnings: Vec<(String, u16, Vec<u8>)> = connection.query("SHOW WARNINGS").await?;
    let is_truncated = warnings.iter().any(|(_, code, _)| VALUE_TRUNCATED.contains(code));
    Ok(is_truncated
        .then(|| EngineError::failed("the query builds a value too long for the server")))
}
