//! Lookups and joins by key use their indexes under tenancy, with or without a barrier.

use askql_engine::Value;
use askql_service::CheckRequest;
use askql_testbed::{SHOP_POLICY, SHOP_SQL};

use super::{Direct, On};
use crate::harness::{serve, tenant};

on_engine!(sqlite, Sqlite, cfg(test), no_table_is_scanned_for_a_key);
on_engine!(
    postgres,
    Postgres,
    ignore = "needs PostgreSQL: run scripts/test",
    no_table_is_scanned_for_a_key
);
on_engine!(mysql, Mysql, ignore = "needs MariaDB: run scripts/test", no_table_is_scanned_for_a_key);

/// About 10,000 rows in each table, all the tenant's, so that only a key narrows anything.
const GROWTH: &str = "
    CREATE TABLE numbers AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 99)
      SELECT 100 + a.i * 100 + b.i AS i FROM n a, n b;
    INSERT INTO customers SELECT i, 'acme', 'name', NULL, NULL, 'active', NULL FROM numbers;
    INSERT INTO orders SELECT i, 'acme', i, 'paid', '1', 1, '2025-01-01 00:00:00' FROM numbers;
    INSERT INTO order_items SELECT i, i, 1, 1, 'plain' FROM numbers;
    CREATE INDEX by_customer ON orders (customer_id);
    CREATE INDEX by_order ON order_items (order_id);";

/// `?` is a test that cannot fail, and then one that can, which calls for the barrier.
const QUERIES: &[&str] = &[
    "SELECT o.total FROM orders o WHERE o.id = 500 AND ?",
    "SELECT o.total FROM orders o WHERE o.id IN (500, 501) AND ?",
    "SELECT o.total FROM orders o WHERE o.id BETWEEN 500 AND 510 AND ?",
    "SELECT c.name FROM customers c JOIN orders o ON o.customer_id = c.id WHERE c.id = 500 AND ?",
    "SELECT c.name FROM orders o JOIN customers c ON o.customer_id = c.id WHERE o.id = 500 AND ?",
    "SELECT i.label FROM orders o LEFT JOIN order_items i ON i.order_id = o.id WHERE o.id = 500 AND ?",
    "SELECT (SELECT count(*) FROM orders o WHERE o.customer_id = c.id AND ?) FROM customers c WHERE c.id = 500",
];

async fn no_table_is_scanned_for_a_key(on: On) {
    let analyze =
        if on == On::Mysql { "ANALYZE TABLE customers, orders, order_items" } else { "ANALYZE" };
    let database = on.database(&format!("{SHOP_SQL}{GROWTH}{analyze}"));
    let (service, direct) = (serve(&database.url(), SHOP_POLICY), Direct::to(&database));
    let mut faults = Vec::new();
    for query in QUERIES {
        for test in ["o.status = 'paid'", "100 / o.total > abs(o.customer_id - 500)"] {
            let sql = query.replace('?', test);
            let request = CheckRequest { sql: &sql, source: None, explain: true };
            let answer = service.check(&tenant("acme"), request).await;
            let sent = answer.sent_sql.as_ref().unwrap_or_else(|| panic!("{}", answer.text()));
            if let Some(scan) = scan_in_plan(on, &direct, sent).await {
                faults.push(format!("{sql}\n{sent}\n{scan}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// A line of the plan that reads a whole table.
async fn scan_in_plan(on: On, direct: &Direct, sql: &str) -> Option<String> {
    let explain = match on {
        On::Sqlite => "EXPLAIN QUERY PLAN",
        On::Mysql => "EXPLAIN FORMAT=TRADITIONAL",
        _ => "EXPLAIN",
    };
    let plan = direct.run(&format!("{explain} {sql}")).await.unwrap();
    let text = |row: &Vec<Value>| row.iter().map(Value::to_string).collect::<Vec<_>>().join(" ");
    let lines: Vec<_> = plan.rows.iter().map(text).collect();
    // SQLite also says SCAN of a subquery's result, once for each that it has built.
    let count = |word: &str| lines.iter().filter(|line| line.contains(word)).count();
    let scans_a_table = |rest: &str| {
        let name = rest.split(' ').next().unwrap();
        let [scans, routines, stored] =
            ["SCAN", "CO-ROUTINE", "MATERIALIZE"].map(|verb| count(&format!(" {verb} {name}")));
        scans > routines + stored
    };
    let rows_at = plan.columns.iter().position(|column| column.name == "rows");
    let is_scan = |(line, row): &(&String, &Vec<Value>)| match rows_at {
        Some(at) => row[at].to_string().parse().is_ok_and(|rows: u64| rows > 1000),
        None if on == On::Sqlite => {
            line.split_once(" SCAN ").is_some_and(|(_, rest)| scans_a_table(rest))
        }
        None => line.contains("Seq Scan"),
    };
    lines.iter().zip(&plan.rows).find(is_scan).map(|(line, _)| line.clone())
}
