//! Work is bounded in rows, bytes and time, and a cut result says so.

use std::time::Duration;

use askql_service::Code;
use askql_service::pipeline::run_query;
use askql_testbed::SHOP_SQL;
use serde_json::json;

use super::{On, PATIENT};
use crate::harness::{PLAIN, rows, serve};

on_every_engine!(
    the_row_cap_holds_however_the_query_ends,
    a_result_is_cut_at_max_bytes_on_a_whole_row,
    a_slow_query_times_out,
    an_abandoned_query_frees_its_connection,
);

/// A sum over eight to the thirteenth rows.
fn slow_query() -> String {
    let tables: Vec<_> = (0..13).map(|at| format!("order_items t{at}")).collect();
    let ids: Vec<_> = (0..13).map(|at| format!("t{at}.id")).collect();
    format!("SELECT sum({}) FROM {}", ids.join(" + "), tables.join(" CROSS JOIN "))
}

async fn the_row_cap_holds_however_the_query_ends(on: On) {
    use On::{Mysql, Postgres, Sqlite, Trino};
    const ALL: &[On] = &[Sqlite, Postgres, Mysql, Trino];
    let database = on.database(SHOP_SQL);
    let service = serve(&database.url(), &format!("{PLAIN}{PATIENT}max_rows = 3"));
    // `#` stands for a query of the ids 6 to 1.
    let cases: &[(&[On], &str, &[i64], bool)] = &[
        (ALL, "#", &[6, 5, 4], true),
        (ALL, "/* LIMIT 1 */ #; -- done", &[6, 5, 4], true),
        (ALL, "# LIMIT 3", &[6, 5, 4], false),
        (ALL, "# LIMIT 4", &[6, 5, 4], true),
        (ALL, "# LIMIT 1000000", &[6, 5, 4], true),
        (ALL, "# LIMIT 0", &[], false),
        (ALL, "WITH t AS (# LIMIT 5) SELECT id FROM t ORDER BY id", &[2, 3, 4], true),
        (
            ALL,
            "SELECT id FROM orders WHERE id < 4 AND status <> 'speed limit' ORDER BY 1",
            &[1, 2, 3],
            false,
        ),
        (
            ALL,
            "SELECT id FROM products UNION SELECT id FROM orders ORDER BY 1 DESC",
            &[6, 5, 4],
            true,
        ),
        (&[Sqlite, Postgres, Mysql], "# LIMIT 2 OFFSET 1", &[5, 4], false),
        (&[Sqlite, Mysql], "# LIMIT 1, 9", &[5, 4, 3], true),
        (&[Sqlite], "# LIMIT -1", &[6, 5, 4], true),
        (&[Sqlite, Postgres], "# LIMIT 2 + 3", &[6, 5, 4], true),
        (&[Postgres, Mysql, Trino], "(# LIMIT 5)", &[6, 5, 4], true),
        (&[Postgres, Trino], "# LIMIT ALL", &[6, 5, 4], true),
        (&[Postgres, Trino], "# OFFSET 2", &[4, 3, 2], true),
        (&[Postgres, Trino], "# FETCH FIRST 2 ROWS ONLY", &[6, 5], false),
        (
            &[Postgres, Trino],
            "SELECT 1 AS n FROM orders ORDER BY n FETCH FIRST 1 ROW WITH TIES",
            &[1, 1, 1],
            true,
        ),
        (&[Sqlite, Postgres, Trino], "VALUES (1), (1), (1), (1)", &[1, 1, 1], true),
    ];
    for (_, sql, ids, is_cut) in cases.iter().filter(|(engines, ..)| engines.contains(&on)) {
        let answer = service.run(&sql.replace('#', "SELECT id FROM orders ORDER BY id DESC")).await;
        let expected: Vec<_> = ids.iter().map(|id| [id]).collect();
        assert_eq!((rows(&answer), answer.truncated), (json!(expected), *is_cut), "{sql}");
    }
}

async fn a_result_is_cut_at_max_bytes_on_a_whole_row(on: On) {
    let database = on.database(SHOP_SQL);
    let service = serve(&database.url(), &format!("{PLAIN}{PATIENT}max_bytes = 30"));
    let answer = service.run("SELECT id, name FROM products ORDER BY id").await;
    assert_eq!(rows(&answer), json!([[1, "Anvil"], [2, "Rope"]]));
    assert_eq!((answer.row_count, answer.truncated), (2, true));
}

async fn a_slow_query_times_out(on: On) {
    let database = on.database(SHOP_SQL);
    let service = serve(&database.url(), &format!("{PLAIN}{PATIENT}"));
    let context = service.open_request(&askql_service::Principal::local(None), None).await.unwrap();
    let hasty = askql_service::Limits { timeout: Duration::from_millis(300), ..*context.limits() };
    assert_eq!(
        run_query(&context.with_limits(hasty), &slow_query()).await.code,
        Some(Code::Timeout)
    );
    assert_eq!(rows(&run_query(&context, "SELECT count(*) FROM orders").await), json!([[6]]));
}

/// That the server stops too is tested with each engine, which has its own way to show it.
async fn an_abandoned_query_frees_its_connection(on: On) {
    let database = on.database(SHOP_SQL);
    let limits = "[limits]\ntimeout = '1h'\nconnections = 1";
    let service = serve(&database.url(), &format!("{PLAIN}{limits}"));
    let count = async || rows(&service.run("SELECT count(*) FROM orders").await);
    count().await;
    let abandoned =
        tokio::time::timeout(Duration::from_millis(500), service.run(&slow_query())).await;
    assert!(abandoned.is_err(), "{abandoned:?}");
    assert_eq!(tokio::time::timeout(Duration::from_secs(60), count()).await, Ok(json!([[6]])));
    service.close().await;
}
