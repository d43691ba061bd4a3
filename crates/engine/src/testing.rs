//! Runs text on an engine with the guard bypassed, for the tests of every backend.

use std::time::Duration;

use crate::statement::Statement;
use crate::{ConnectionSettings, Engine, EngineError, Rows, RunOptions};

/// Limits that no test reaches by accident, even on a busy machine.
pub const OPTIONS: RunOptions<'static> =
    RunOptions { timeout: Duration::from_secs(60), max_bytes: 1 << 20, settings: &[] };

/// An engine with one session, so that each query meets what the last one left behind.
pub fn open(url: &str) -> Engine {
    Engine::open(&ConnectionSettings { pool_size: 1, ..ConnectionSettings::new(url) }).unwrap()
}

pub async fn run(engine: &Engine, sql: &str) -> Result<Rows, EngineError> {
    run_with(engine, sql, &OPTIONS).await
}

pub async fn run_with(
    engine: &Engine,
    sql: &str,
    options: &RunOptions<'_>,
) -> Result<Rows, EngineError> {
    engine.run_statement(Statement { max_rows: 1000, ..Statement::internal(sql) }, options).await
}

/// The rows of a query that must succeed, as JSON text.
pub async fn json(engine: &Engine, sql: &str) -> String {
    let result = run(engine, sql).await.unwrap_or_else(|error| panic!("{sql}: {error}"));
    serde_json::to_string(&result.rows).unwrap()
}
