//! Random queries as a tenant, against the same text on a copy that holds only that tenant's data.
//!
//! `ASKQL_TEST_QUERIES` sets how many run, and `ASKQL_TEST_SEED` the first one's seed.

use askql_service::pipeline::run_query;
use askql_service::{Answer, Code, Dialect, Rows};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL};

use super::oracle::{to_multiset, to_sequence};
use super::{Direct, On, PATIENT, generator, get_setting};
use crate::harness::{serve, tenant};

on_every_engine!(a_tenant_gets_what_a_copy_of_its_own_data_gives);

/// Faults that long runs have found, cut down. Every run begins with those of its engine.
const FOUND: &[(On, &str)] = &[
    (
        On::Mysql,
        "WITH c AS (SELECT b.status, email FROM products NATURAL LEFT JOIN customers b) \
         SELECT min(1) OVER (ORDER BY c.status RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS n, \
         email FROM c",
    ),
    (
        On::Mysql,
        "SELECT min(o.customer_id) OVER () FROM orders o \
         WHERE NOT (EXISTS (SELECT 1 FROM products p WHERE p.id = o.customer_id))",
    ),
    (
        On::Mysql,
        "SELECT min(status) OVER () FROM orders \
         WHERE status NOT IN (SELECT DISTINCT status FROM orders WHERE total = 27)",
    ),
    (
        On::Mysql,
        "SELECT count(c.id) OVER (PARTITION BY i.order_id ORDER BY c.referred_by) FROM customers c \
         JOIN order_items i ON c.referred_by = i.order_id RIGHT JOIN orders o ON c.referred_by = o.customer_id",
    ),
    (On::Mysql, "SELECT o.status AS id FROM orders o ORDER BY o.id"),
    (On::Mysql, "SELECT o.customer_id AS id, count(*) FROM orders o GROUP BY o.customer_id, o.id"),
    (On::Sqlite, "SELECT p.name FROM products p NATURAL FULL JOIN customers ORDER BY name LIMIT 3"),
    (
        On::Sqlite,
        "SELECT o.id, o.total FROM orders o JOIN customers c ON c.id = o.customer_id \
         UNION SELECT 0 - id, id FROM products ORDER BY id",
    ),
    (On::Sqlite, "SELECT id AS n, id FROM orders UNION SELECT 9, 0 ORDER BY id"),
];

const LATERAL_SEMI_JOIN: &str = "SELECT count(*) OVER (ORDER BY a.quantity), nullif(order_id, 7) \
    FROM order_items a LEFT JOIN LATERAL (SELECT p.status FROM customers b, customers p \
    WHERE b.id = a.product_id AND EXISTS (SELECT 1 FROM order_items) AND b.id <> b.referred_by) AS b ON true";

const REMOVE_HIDDEN_DATA: &str = "
    DROP TABLE billing_secrets;
    DELETE FROM order_items WHERE order_id > 4;
    DELETE FROM orders WHERE tenant_id <> 'acme';
    UPDATE customers SET email = '[redacted]';
    DELETE FROM customers WHERE id = 6;
    DELETE FROM customers WHERE id = 5;
    ALTER TABLE customers DROP COLUMN tax_number";

#[derive(Debug, Default)]
struct Tally {
    equal_with_rows: u64,
    equal_and_empty: u64,
    /// The engine itself refuses the text, or the result is over the cap.
    not_comparable: u64,
    /// The guard refuses a shape that MariaDB computes wrongly.
    refused_shapes: u64,
    /// The engine answers the original wrongly, and a reference agrees with askql.
    engine_errors: u64,
    faults: u64,
}

async fn a_tenant_gets_what_a_copy_of_its_own_data_gives(on: On) {
    let database = on.database(&format!("{SHOP_SQL}{}", generator::bait_rows()));
    let copy = copy_for_acme(on, &database);
    let (service, direct) =
        (serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}")), Direct::to(&copy));
    let context = service.open_request(&tenant("acme"), None).await.unwrap();
    let has_lateral_defect = context.catalog().dialect() == Dialect::Mysql;
    let found = FOUND.iter().filter(|(engine, _)| *engine == on).map(|(_, sql)| *sql);
    for sql in found.chain(has_lateral_defect.then_some(LATERAL_SEMI_JOIN)) {
        let expected = direct.run(sql).await.unwrap();
        assert_eq!(difference(sql, &run_query(&context, sql).await, &expected), None, "{sql}");
    }
    let first = get_setting("ASKQL_TEST_SEED", 0);
    let count = get_setting("ASKQL_TEST_QUERIES", if on == On::Trino { 40 } else { 300 });
    let mut tally = Tally::default();
    for seed in first..first + count {
        let sql = generator::query(seed, context.catalog().dialect());
        let (answer, expected) = (run_query(&context, &sql).await, direct.run(&sql).await);
        let fault = match &expected {
            _ if answer.text().contains("CANARY") => Some("a leak"),
            Ok(expected) if !expected.truncated => difference(&sql, &answer, expected),
            _ => None,
        };
        let dialect = context.catalog().dialect();
        if dialect == Dialect::MariaDb && is_window_refusal(&answer) {
            tally.refused_shapes += 1;
            continue;
        }
        if fault.is_some_and(|fault| fault != "a leak")
            && on == On::Mysql
            && let Ok(expected) = &expected
            && is_confirmed_by_reference(&sql, &answer, expected, &direct).await
        {
            eprintln!("seed {seed}: the engine answers the original wrongly\n{sql}\n");
            tally.engine_errors += 1;
            continue;
        }
        match (fault, &expected) {
            (Some(_), _) => tally.faults += 1,
            (None, Ok(Rows { rows, .. })) if rows.is_empty() => tally.equal_and_empty += 1,
            (None, Ok(Rows { truncated: false, .. })) => tally.equal_with_rows += 1,
            (None, _) => tally.not_comparable += 1,
        }
        if let Some(fault) = fault {
            let expected = expected.map_or_else(|it| it.to_string(), |it| Answer::from(it).text());
            eprintln!(
                "seed {seed}: {fault}\n{sql}\n-- askql\n{}\n-- the copy\n{expected}\n",
                answer.text()
            );
        }
    }
    eprintln!("{on:?}, seeds {first} to {}: {tally:?}", first + count - 1);
    assert_eq!(tally.faults, 0);
    assert!(count < 40 || tally.equal_with_rows > count / 3, "the generator tests too little");
}

fn is_window_refusal(answer: &Answer) -> bool {
    answer.code == Some(Code::UnsupportedSyntax)
        && answer.text().contains("a window function in a correlated IN, ANY or ALL subquery")
}

/// Whether `answer`, which differs from the `original` result on MySQL or MariaDB, is what the same
/// text gives on MariaDB with no derived table merged, or on PostgreSQL.
async fn is_confirmed_by_reference(
    sql: &str,
    answer: &Answer,
    original: &Rows,
    direct: &Direct,
) -> bool {
    let unmerged = format!("SET STATEMENT optimizer_switch = 'derived_merge=off' FOR {sql}");
    let unmerged = direct.run(&unmerged).await.unwrap_or_else(|_| original.clone());
    if difference(sql, answer, &unmerged).is_none() {
        return true;
    }
    let postgres = On::Postgres.database(&format!("{SHOP_SQL}{REMOVE_HIDDEN_DATA}"));
    let translated = sort_nulls_as_smallest(sql).replace('`', "\"").replace(r"\\", r"\");
    // PostgreSQL names an expression otherwise, so only its rows count.
    Direct::to(&postgres).run(&translated).await.is_ok_and(|rows| {
        difference(sql, answer, &Rows { columns: unmerged.columns, ..rows }).is_none()
    })
}

/// Spells out MariaDB's order of NULLs, which is the reverse of PostgreSQL's, for each sort key.
fn sort_nulls_as_smallest(sql: &str) -> String {
    let mut parts = sql.split("ORDER BY ");
    let mut rewritten = parts.next().unwrap().to_owned();
    for part in parts {
        let ends = [")", " LIMIT", " ROWS", " RANGE"].into_iter().filter_map(|it| part.find(it));
        let (keys, rest) = part.split_at(ends.min().unwrap_or(part.len()));
        let add_null_order = |key: &str| match key.ends_with("DESC") {
            true => format!("{key} NULLS LAST"),
            false => format!("{key} NULLS FIRST"),
        };
        let keys: Vec<_> = keys.split(", ").map(add_null_order).collect();
        rewritten.extend(["ORDER BY ", &keys.join(", "), rest]);
    }
    rewritten
}

pub(super) fn difference(sql: &str, answer: &Answer, expected: &Rows) -> Option<&'static str> {
    // Through a subquery, SQLite and MariaDB may keep the case of the inner name or the outer.
    let names = |columns: &[askql_service::ResultColumn]| {
        columns.iter().map(|column| column.name.to_lowercase()).collect::<Vec<_>>()
    };
    // Only the outermost ORDER BY has no parenthesis after it.
    let is_ordered = sql.rsplit_once("ORDER BY").is_some_and(|(_, keys)| !keys.contains(')'));
    if answer.rejected {
        Some("a refusal")
    } else if to_multiset(&answer.rows) != to_multiset(&expected.rows) {
        Some("other rows")
    } else if is_ordered && to_sequence(&answer.rows) != to_sequence(&expected.rows) {
        Some("another order")
    } else {
        (names(&answer.columns) != names(&expected.columns)).then_some("other names")
    }
}

/// The shop with what the policy hides from acme really gone.
pub(super) fn copy_for_acme(on: On, shop: &Database) -> Database {
    if on != On::Trino {
        return on.database(&format!("{SHOP_SQL}{REMOVE_HIDDEN_DATA}"));
    }
    // Trino's memory connector can only add rows.
    let url = shop.url();
    let shop = url.rsplit('/').next().unwrap();
    on.database(&format!(
        "CREATE TABLE products AS TABLE {shop}.products;
        CREATE TABLE orders AS SELECT * FROM {shop}.orders WHERE tenant_id = 'acme';
        CREATE TABLE order_items AS SELECT * FROM {shop}.order_items WHERE order_id <= 4;
        CREATE TABLE customers AS SELECT id, tenant_id, name, '[redacted]' AS email, status, referred_by
          FROM {shop}.customers WHERE tenant_id = 'acme'"
    ))
}
