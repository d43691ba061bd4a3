use std::time::Duration;

use askql_testbed::{Database, PgBouncer, PostgresServer, VALUE_CASES};
use serde_json::value::RawValue;

use super::{engine_with, reader_of};
use crate::testing::{OPTIONS, json, open, run, run_with};
use crate::{ConnectionSettings, Engine, EngineError, RunOptions, Value};

/// Every default that would change how a query is read or a value printed.
const ODD_SETTINGS: [&str; 6] = [
    "DateStyle = 'German'",
    "IntervalStyle = 'iso_8601'",
    "TimeZone = 'Asia/Kolkata'",
    "extra_float_digits = -3",
    "bytea_output = 'escape'",
    "standard_conforming_strings = off",
];

/// A direct engine and one behind PgBouncer, each with a single session.
fn both_ways(url: &str) -> ([Engine; 2], PgBouncer) {
    let pooler = PgBouncer::start(url);
    ([open(url), open(&pooler.url())], pooler)
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_session_refuses_writes_with_the_guard_bypassed() {
    let (database, _) = engine_with(
        "CREATE TABLE t AS SELECT 1 AS a; CREATE SEQUENCE s;
         CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM t'",
    );
    let before = database.dump();
    let (engines, _pooler) = both_ways(&database.url());
    for engine in &engines {
        // These may pass, but leave nothing behind.
        for sql in [
            "SELECT set_config('default_transaction_read_only', 'off', false)",
            "SET SESSION CHARACTERISTICS AS TRANSACTION READ WRITE",
            "SET TRANSACTION READ WRITE",
            "COMMIT",
            "SELECT lo_create(0)",
        ] {
            run(engine, sql).await.ok();
        }
        for sql in [
            "DELETE FROM t",
            "COMMIT; DELETE FROM t",
            "WITH d AS (DELETE FROM t RETURNING *) SELECT * FROM d",
            "SELECT set_config('transaction_read_only', 'off', true), wipe()",
            "DO $$ BEGIN COMMIT; SET TRANSACTION READ WRITE; DELETE FROM t; COMMIT; END $$",
            "SELECT nextval('s')",
            "SELECT * INTO u FROM t",
            "SELECT * FROM t FOR UPDATE",
            "EXPLAIN ANALYZE DELETE FROM t",
            "DROP TABLE t",
            "VACUUM t",
            "SELECT '\0'",
        ] {
            assert!(matches!(run(engine, sql).await, Err(EngineError::Failed { .. })), "{sql}");
        }
    }
    assert_eq!(database.dump(), before);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn values_are_exact_whatever_the_role_or_another_client_has_set() {
    #[derive(serde::Deserialize)]
    struct Case {
        engine: String,
        sql: String,
        rows: Box<RawValue>,
    }
    /// Whole floats are the same number with or without a point, and so are 1e300 and 1e+300.
    fn normal(rows: &str) -> String {
        Value::json(rows).to_string().replace(".0,", ",").replace("e+", "e")
    }
    let defaults = ODD_SETTINGS.map(|setting| format!("ALTER ROLE READER SET {setting};"));
    let (_database, url) = reader_of(&defaults.concat());
    let (engines, pooler) = both_ways(&url);
    let cases = VALUE_CASES.lines().map(|line| serde_json::from_str::<Case>(line).unwrap());
    let cases: Vec<_> = cases.filter(|case| case.engine == "postgres").collect();
    for engine in &engines {
        pooler.execute(&ODD_SETTINGS.map(|setting| format!("SET {setting};")).concat());
        for Case { sql, rows, .. } in &cases {
            assert_eq!(normal(&json(engine, sql).await), normal(rows.get()), "{sql}");
        }
    }
    // Nothing of askql's is left on the connection that the pooler shares.
    let left =
        pooler.execute("SHOW bytea_output; SHOW statement_timeout; SHOW transaction_read_only");
    assert_eq!(left, "escape\n0\noff");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_timezone_decides_what_a_day_is_but_not_how_a_moment_is_printed() {
    let database = Database::postgres();
    let sql = "SELECT t, t::date, ARRAY[t] FROM (SELECT timestamptz '2024-01-01 03:00+00') v (t)";
    for zone in ["America/New_York", "-03:30"] {
        let timezone = Some(zone.into());
        let settings = ConnectionSettings { timezone, ..ConnectionSettings::new(database.url()) };
        assert_eq!(
            json(&Engine::open(&settings).unwrap(), sql).await,
            r#"[["2024-01-01T03:00:00Z","2023-12-31",["2024-01-01T03:00:00Z"]]]"#
        );
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn arrays_of_any_type_are_lists_from_the_first_query_on() {
    let (_database, engine) = engine_with(
        "CREATE TYPE mood AS ENUM ('so so', 'ok'); CREATE DOMAIN amount AS int;
         CREATE DOMAIN amounts AS amount[]",
    );
    let sql = r#"SELECT 'ok'::mood, '{"so so",NULL}'::mood[], '{7}'::amount[],
                        '{"{1,2}"}'::amounts[], ARRAY[box '(1,1),(0,0)', NULL], ARRAY['{ }'::json]"#;
    for _ in 0..2 {
        assert_eq!(
            json(&engine, sql).await,
            r#"[["ok",["so so",null],[7],[[1,2]],["(1,1),(0,0)",null],[{}]]]"#
        );
    }
    let columns = run(&engine, sql).await.unwrap().columns;
    let names: Vec<_> = columns.iter().map(|column| &column.type_name).collect();
    assert_eq!(names, ["mood", "mood[]", "amount[]", "amounts[]", "box[]", "json[]"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_tenant_setting_never_outlives_its_query() {
    let database = Database::postgres();
    let (engines, pooler) = both_ways(&database.url());
    let read = "SELECT coalesce(current_setting('app.tenant', true), '')";
    let options = RunOptions { settings: &[("app.tenant", r"o'\neil")], ..OPTIONS };
    for engine in &engines {
        let seen = run_with(engine, read, &options).await.unwrap();
        assert_eq!(seen.rows, [[Value::Text(r"o'\neil".into())]]);
        for sql in [read, "SELECT 1 / 0", "SELECT set_config('app.tenant', 'kept', false)"] {
            run_with(engine, sql, &options).await.ok();
            assert_eq!(json(engine, read).await, r#"[[""]]"#, "after {sql}");
            assert_eq!(pooler.execute(read), "");
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn each_query_has_its_own_time_limit_on_the_server() {
    let database = Database::postgres();
    let (engines, _pooler) = both_ways(&database.url());
    let within = |millis| RunOptions { timeout: Duration::from_millis(millis), ..OPTIONS };
    for engine in &engines {
        for (millis, shown) in [(60_000, "1min"), (60_000, "1min"), (45_000, "45s")] {
            let limit = run_with(engine, "SHOW statement_timeout", &within(millis)).await.unwrap();
            assert_eq!(limit.rows, [[Value::Text(shown.into())]]);
        }
        let slow = run_with(engine, "SELECT pg_sleep(600)", &within(50)).await;
        assert_eq!(slow, Err(EngineError::Timeout));
        assert_eq!(json(engine, "SHOW statement_timeout").await, r#"[["1min"]]"#);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn errors_say_whether_they_show_a_stale_catalog_or_quote_data() {
    let (_database, engine) = engine_with("CREATE TABLE t AS SELECT 'secret'::text AS tax_number");
    for (sql, stale, quotes, has_hint) in [
        ("SELECT tax_numbe FROM t", true, false, false),
        ("SELECT * FROM gone", true, false, false),
        ("SELECT tax_number + 1 FROM t", false, false, true),
        ("SELECT tax_number::int FROM t", false, true, false),
    ] {
        let Err(EngineError::Failed { is_stale_catalog, may_quote_data, hint, .. }) =
            run(&engine, sql).await
        else {
            panic!("{sql} did not fail")
        };
        assert_eq!((is_stale_catalog, may_quote_data, hint.is_some()), (stale, quotes, has_hint));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_larger_plan_costs_more() {
    let (_database, engine) = engine_with("");
    let mut costs = Vec::new();
    for rows in [10, 1_000_000] {
        let sql = format!("SELECT * FROM generate_series(1, {rows}) AS \"a..b\"");
        let query = askql_guard::ApprovedQuery::bypassing_the_guard(&sql, 10);
        costs.push(engine.cost(&query, &OPTIONS).await.unwrap().unwrap());
    }
    assert!(costs[0] < 1.0 && costs[1] > 1000.0, "{costs:?}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn text_in_another_encoding_or_in_none_is_read() {
    let server = PostgresServer::create();
    server.start(&[]);
    for (encoding, expected) in [("latin1", "café"), ("sql_ascii", "caf\u{fffd}")] {
        server.execute(&format!(
            r"CREATE DATABASE {encoding} ENCODING {encoding} TEMPLATE template0;
              \connect {encoding}
              CREATE TABLE t AS SELECT E'caf\xe9' AS a; COMMENT ON TABLE t IS E'caf\xe9'"
        ));
        let url = format!("postgres://postgres@127.0.0.1:{}/{encoding}", server.port());
        let (engines, _pooler) = both_ways(&url);
        for engine in &engines {
            let table = engine.read_catalog().await.unwrap().tables.remove(0);
            assert_eq!(table.comment.as_deref(), Some(expected));
            assert_eq!(json(engine, "TABLE t").await, format!(r#"[["{expected}"]]"#));
        }
    }
}
