use std::time::Duration;

use askql_guard::ApprovedQuery;
use askql_testbed::{Relay, unique_name};

use super::schema_with;
use crate::cancels::Cancels;
use crate::statement::Statement;
use crate::testing::{OPTIONS, json, open, run, run_with};
use crate::{ConnectionSettings, Engine, EngineError, RunOptions};

/// Six billion rows, which the connector makes up as they are read.
const HUGE: &str = "tpch.sf1000.lineitem";

/// Waits until the query that begins with `SELECT marker` is in this state.
async fn until(watcher: &Engine, marker: &str, state: &str) {
    let sql = format!(
        "SELECT coalesce(error_code, state) FROM system.runtime.queries \
         WHERE query LIKE 'SELECT ''{marker}''%'"
    );
    for _ in 0..300 {
        if json(watcher, &sql).await == format!(r#"[["{state}"]]"#) {
            return;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    panic!("{marker} is not {state}, but {}", json(watcher, &sql).await);
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn the_transaction_refuses_writes_without_the_guard() {
    let (database, engine) = schema_with("CREATE TABLE t AS SELECT 1 AS id");
    let before = database.dump();
    for sql in [
        "INSERT INTO t VALUES (2)",
        "CREATE TABLE u AS SELECT 1 AS id",
        "CREATE VIEW v AS SELECT 1 AS id",
        "ALTER TABLE t RENAME TO u",
        "DROP TABLE t",
        "EXPLAIN ANALYZE INSERT INTO t VALUES (2)",
    ] {
        let error = run(&engine, sql).await.unwrap_err();
        assert!(error.to_string().contains("read-only"), "{sql}: {error}");
    }
    assert_eq!(database.dump(), before);
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn the_server_itself_ends_a_slow_query() {
    let (database, _) = schema_with("");
    // Unlike an engine, the backend has no deadline of its own.
    let url = database.url().replace("trino://", "");
    let trino = crate::trino::open(&url, &ConnectionSettings::new(""), Cancels::default()).unwrap();
    let options = RunOptions { timeout: Duration::from_millis(300), ..OPTIONS };
    let sql = format!("SELECT max(comment) FROM {HUGE}");
    assert_eq!(trino.run(Statement::internal(&sql), &options).await, Err(EngineError::Timeout));
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn dropping_a_query_stops_it_in_the_server() {
    let (database, engine) = schema_with("");
    let (watcher, marker) = (open(&database.url()), unique_name("query"));
    let sql = format!("SELECT '{marker}', max(comment) FROM {HUGE}");
    tokio::select! {
        result = run(&engine, &sql) => panic!("it ended by itself: {result:?}"),
        () = until(&watcher, &marker, "RUNNING") => {}
    }
    until(&watcher, &marker, "USER_CANCELED").await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn pages_are_followed_to_the_end_or_to_the_cap() {
    let (_database, engine) = schema_with("");
    let several_pages = Statement::internal("SELECT * FROM tpch.tiny.lineitem");
    let options = RunOptions { max_bytes: usize::MAX, ..OPTIONS };
    assert_eq!(engine.run_statement(several_pages, &options).await.unwrap().rows.len(), 60_175);
    let empty = run(&engine, "SELECT 1 AS n WHERE false").await.unwrap();
    assert_eq!((&*empty.columns[0].name, empty.rows.len()), ("n", 0));

    let marker = unique_name("query");
    let cut = run(&engine, &format!("SELECT '{marker}', orderkey FROM {HUGE}")).await.unwrap();
    assert_eq!((cut.rows.len(), cut.truncated), (1000, true));
    until(&engine, &marker, "USER_CANCELED").await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_page_too_large_to_read_gives_the_rows_that_fit() {
    let (_database, engine) = schema_with("");
    let sql = r#"SELECT lpad('', 400000, '"]\'), i FROM UNNEST(sequence(1, 100)) AS t(i)"#;
    let result = run(&engine, sql).await.unwrap();
    assert_eq!((result.columns.len(), result.rows.len(), result.truncated), (2, 1, true));
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_failure_says_what_kind_it_is() {
    let (_database, engine) = schema_with("");
    for (sql, expected) in [
        ("SELECT * FROM gone", (true, false)),
        ("SELECT 1 + 'a'", (false, false)),
        ("SELECT CAST(name AS integer) FROM tpch.tiny.nation", (false, true)),
    ] {
        let Err(EngineError::Failed { message, is_stale_catalog, may_quote_data, .. }) =
            run(&engine, sql).await
        else {
            panic!("{sql} did not fail");
        };
        assert_eq!((is_stale_catalog, may_quote_data), expected, "{sql}");
        assert!(!message.starts_with("line"), "{message}");
    }
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn the_cost_is_the_rows_to_be_read() {
    let (_database, engine) = schema_with("");
    let query = ApprovedQuery::bypassing_the_guard("SELECT max(comment) FROM tpch.tiny.orders", 1);
    assert_eq!(engine.cost(&query, &OPTIONS).await, Ok(Some(15_000.0)));
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_closed_connection_goes_unnoticed_and_a_hung_one_times_out() {
    let (database, _) = schema_with("");
    let relay = Relay::to(&database.url());
    let engine = open(&relay.url());
    json(&engine, "SELECT 1").await;
    relay.cut();
    assert_eq!(json(&engine, "SELECT 2").await, "[[2]]");
    relay.freeze();
    let options = RunOptions { timeout: Duration::from_millis(50), ..OPTIONS };
    assert_eq!(run_with(&engine, "SELECT 1", &options).await, Err(EngineError::Timeout));
}
