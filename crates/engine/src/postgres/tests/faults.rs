use std::time::Duration;

use askql_testbed::{Database, PgBouncer, PostgresServer, Relay};
use tokio::time::sleep;

use crate::testing::{OPTIONS, json, open, run, run_with};
use crate::{ConnectionSettings, Engine, EngineError, RunOptions};

const SLEEP: &str = "SELECT pg_sleep(600)";
const SLEEPERS: &str =
    "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";

/// Waits until a query gives `true`.
async fn until(observer: &Engine, condition: &str) {
    for _ in 0..1000 {
        if json(observer, &format!("SELECT {condition}")).await == "[[true]]" {
            return;
        }
        sleep(Duration::from_millis(20)).await;
    }
    panic!("never true: {condition}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_server_that_is_down_is_unavailable_and_a_restart_goes_unnoticed() {
    let server = PostgresServer::create();
    let engine = Engine::open(&ConnectionSettings::new(server.url())).unwrap();
    let down = engine.read_catalog().await.unwrap_err();
    assert!(matches!(&down, EngineError::Unavailable(why) if why.contains("refused")), "{down}");

    server.start(&[]);
    let one = || json(&engine, "SELECT 1");
    tokio::join!(one(), one(), one());
    // All three sessions die while idle: first with a word from the server, then without.
    server.execute(
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE application_name = 'askql'",
    );
    assert_eq!(tokio::join!(one(), one(), one()).2, "[[1]]");
    server.stop();
    server.start(&[]);
    assert_eq!(one().await, "[[1]]");

    server.stop();
    assert!(matches!(run(&engine, "SELECT 1").await, Err(EngineError::Unavailable(_))));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn dropping_a_query_stops_it_on_the_server() {
    let database = Database::postgres();
    let (pooler, observer) = (PgBouncer::start(&database.url()), open(&database.url()));
    let (started, stopped) =
        (format!("count(*) = 1 {SLEEPERS}"), format!("count(*) = 0 {SLEEPERS}"));
    for url in [database.url(), pooler.url()] {
        let engine = open(&url);
        tokio::select! {
            result = run(&engine, SLEEP) => panic!("{result:?}"),
            () = until(&observer, &started) => {}
        }
        engine.close().await;
        until(&observer, &stopped).await;
        assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_query_that_an_administrator_stops_is_not_run_again() {
    let database = Database::postgres();
    let (engine, observer) = (open(&database.url()), open(&database.url()));
    for verb in ["cancel", "terminate"] {
        let stop = format!("bool_or(pg_{verb}_backend(pid)) {SLEEPERS}");
        let (result, ()) = tokio::join!(run(&engine, SLEEP), until(&observer, &stop));
        let message = result.unwrap_err().to_string();
        assert!(message.contains("due to"), "{message}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_server_that_hangs_ends_in_a_timeout() {
    let database = Database::postgres();
    let relay = Relay::to(&database.url());
    let engine = open(&relay.url());
    assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
    relay.freeze();
    let brief = RunOptions { timeout: Duration::from_millis(50), ..OPTIONS };
    // On the session that was open, then while opening another.
    for _ in 0..2 {
        assert_eq!(run_with(&engine, "SELECT 1", &brief).await, Err(EngineError::Timeout));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_query_that_a_standby_cancels_for_recovery_is_tried_once_more() {
    let primary = PostgresServer::create();
    primary.start(&[]);
    primary.execute("CREATE TABLE t AS SELECT 600 AS seconds");
    let standby = primary.standby();
    standby.start(&["max_standby_streaming_delay=0"]);
    let (engine, observer) = (open(&standby.url()), open(&standby.url()));
    // Replaying the lock cancels whatever is reading the table.
    let conflict = async |next: u32| {
        until(&observer, &format!("count(*) = 1 {SLEEPERS}")).await;
        primary.execute(&format!("BEGIN; LOCK t; UPDATE t SET seconds = {next}; COMMIT"));
        until(&observer, &format!("seconds = {next} FROM t")).await;
    };
    let sql = "SELECT seconds FROM t WHERE pg_sleep(seconds) IS NOT NULL";

    let twice = async {
        conflict(500).await;
        conflict(400).await;
    };
    let error = tokio::join!(run(&engine, sql), twice).0.unwrap_err();
    assert!(error.to_string().contains("conflict with recovery"), "{error}");

    assert_eq!(tokio::join!(json(&engine, sql), conflict(0)).0, "[[0]]");
}
