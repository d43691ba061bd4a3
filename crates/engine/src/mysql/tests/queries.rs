use std::time::Duration;

use askql_testbed::SHOP_SQL;

use super::database_with;
use crate::cancels::Cancels;
use crate::statement::Statement;
use crate::testing::{OPTIONS, json, open, run, run_with};
use crate::{ConnectionSettings, Engine, EngineError, RunOptions};

/// Eight to the twelfth rows, with no use of the disk.
fn endless(select: &str) -> String {
    let tables: Vec<_> = (0..12).map(|at| format!("order_items t{at}")).collect();
    format!("SELECT {select} FROM {}", tables.join(", "))
}

/// Waits until this many queries on the shop are running in the engine's database.
async fn until_running(watcher: &Engine, count: usize) {
    let running = "SELECT count(*) FROM information_schema.processlist \
        WHERE db = database() AND info LIKE '%order_items t1%' AND id <> connection_id()";
    for _ in 0..1000 {
        if json(watcher, running).await == format!("[[{count}]]") {
            return;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("there were never {count} queries running");
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn the_session_refuses_writes_without_the_guard() {
    let (database, engine) = database_with(&format!(
        "{SHOP_SQL}\nDELIMITER //\nCREATE FUNCTION wipe() RETURNS INT DETERMINISTIC \
         BEGIN DELETE FROM billing_secrets; RETURN 1; END //"
    ));
    let before = database.dump();
    for sql in [
        "SELECT wipe()",
        "SET SESSION TRANSACTION READ WRITE",
        "DELETE FROM billing_secrets",
        "DELETE FROM billing_secrets RETURNING id",
        "SET STATEMENT tx_read_only = 0 FOR DELETE FROM billing_secrets RETURNING id",
        "BEGIN NOT ATOMIC SET SESSION TRANSACTION READ WRITE; DELETE FROM billing_secrets; END",
        "SELECT 1; DELETE FROM billing_secrets",
        "DROP TABLE billing_secrets",
        "TRUNCATE billing_secrets",
        "CREATE TEMPORARY TABLE t (i INT)",
        "SELECT 1 INTO OUTFILE 'askql-test'",
        "SELECT * FROM orders FOR UPDATE",
    ] {
        assert!(matches!(run(&engine, sql).await, Err(EngineError::Failed { .. })), "{sql}");
    }
    assert_eq!(database.dump(), before);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn the_server_itself_ends_a_slow_query() {
    let (database, _) = database_with(SHOP_SQL);
    // Unlike an engine, the backend has no deadline of its own.
    let url = database.url().replace("mysql://", "");
    let mysql = crate::mysql::open(&url, &ConnectionSettings::new(""), Cancels::default()).unwrap();
    let options = RunOptions { timeout: Duration::from_millis(100), ..OPTIONS };
    let sql = endless("sum(t0.id + t11.id)");
    assert_eq!(mysql.run(Statement::internal(&sql), &options).await, Err(EngineError::Timeout));
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn dropping_a_query_stops_it_in_the_server() {
    let (database, engine) = database_with(SHOP_SQL);
    let (watcher, sql) = (open(&database.url()), endless("sum(t0.id + t11.id)"));
    tokio::select! {
        result = run(&engine, &sql) => panic!("it ended by itself: {result:?}"),
        () = until_running(&watcher, 1) => {}
    }
    until_running(&watcher, 0).await;
    assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn an_endless_result_is_cut_and_its_query_stopped() {
    let (database, engine) = database_with(SHOP_SQL);
    for (max_bytes, rows) in [(1 << 20, 1000), (40, 10)] {
        let options = RunOptions { max_bytes, ..OPTIONS };
        // Without the hint, MySQL builds a hash table before it sends a row.
        let result = run_with(&engine, &endless("/*+ NO_BNL() */ 1"), &options).await.unwrap();
        assert_eq!((result.rows.len(), result.truncated), (rows, true));
        until_running(&open(&database.url()), 0).await;
    }
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_row_too_large_to_read_cuts_the_result() {
    let (_database, engine) = database_with(SHOP_SQL);
    let large = "repeat('x', IF(id = 3, 9000000, 1))";
    let sql = format!("SELECT {large} AS a, {large} AS b FROM products ORDER BY id");
    let result = run(&engine, &sql).await.unwrap();
    assert_eq!((result.columns.len(), result.rows.len(), result.truncated), (2, 2, true));
    assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_failure_says_what_kind_it_is_and_keeps_the_session() {
    let (_database, engine) = database_with(SHOP_SQL);
    let session = json(&engine, "SELECT connection_id()").await;
    for (sql, expected) in [
        ("SELECT gone FROM orders", (true, false)),
        ("SELECT (SELECT id FROM orders)", (false, false)),
        ("SELECT 9223372036854775805 + id FROM orders", (false, true)),
    ] {
        let Err(EngineError::Failed { is_stale_catalog, may_quote_data, .. }) =
            run(&engine, sql).await
        else {
            panic!("{sql} did not fail");
        };
        assert_eq!((is_stale_catalog, may_quote_data), expected, "{sql}");
    }
    let closed = "SHOW SESSION STATUS WHERE Variable_name = 'Com_stmt_close'";
    assert_eq!(json(&engine, closed).await, r#"[["Com_stmt_close","3"]]"#);
    assert_eq!(json(&engine, "SELECT connection_id()").await, session);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_product_costs_more_than_a_lookup() {
    let (_database, engine) = database_with(SHOP_SQL);
    let cost = async |sql: &str| {
        let query = askql_guard::ApprovedQuery::bypassing_the_guard(sql, 1);
        engine.cost(&query, &OPTIONS).await.unwrap().unwrap()
    };
    assert!(cost("SELECT * FROM orders WHERE id = 1").await < 10.0);
    assert!(cost(&format!("SELECT 1 UNION {}", endless("t0.id + t11.id"))).await > 1000.0);
}
