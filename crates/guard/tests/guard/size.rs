//! `unbounded_scan` and `cartesian_join`.

use askql_catalog::Dialect;
use askql_guard::Code;

use crate::shop::Shop;

/// The code for `sql` when every table but `products` is large.
fn verdict(sql: &str) -> Option<Code> {
    let shop = Shop::open(Dialect::Postgres);
    let bound = shop.guard.bind(sql).unwrap();
    let mut large = bound.tables_to_size();
    large.retain(|id| bound.tree().catalog[*id].name.name != "products");
    shop.approve_with_large(sql, &large).err().map(|refusal| refusal.code)
}

#[test]
fn a_large_table_is_not_returned_whole() {
    for sql in [
        "SELECT * FROM orders",
        "SELECT id FROM orders ORDER BY total LIMIT ALL OFFSET 5",
        "SELECT id, sum(total) OVER () FROM orders",
        "SELECT id, (SELECT max(id) FROM orders) FROM orders",
        "SELECT * FROM (SELECT * FROM orders) o",
        "WITH a AS (SELECT * FROM orders), b AS (SELECT * FROM a) SELECT * FROM b",
        "SELECT id FROM products UNION ALL SELECT id FROM orders",
        "SELECT 1 FROM products p JOIN order_items i ON i.product_id = p.id",
        "SELECT 1 FROM orders o LEFT JOIN (SELECT 1 AS id) one ON one.id = o.id",
        "SELECT 1 FROM orders, (SELECT max(id) FROM orders) m",
    ] {
        assert_eq!(verdict(sql), Some(Code::UnboundedScan), "{sql}");
    }
}

#[test]
fn two_large_tables_are_not_multiplied() {
    for sql in [
        "SELECT count(*) FROM orders, customers",
        "SELECT 1 FROM orders o JOIN customers c ON TRUE LIMIT 5",
        "SELECT 1 FROM orders o JOIN customers c ON c.id = c.id WHERE o.status = 'paid'",
        "SELECT count(*) FROM orders o, order_items i, products p WHERE p.id = i.product_id",
        "WITH o AS (SELECT * FROM orders) SELECT (SELECT count(*) FROM o a CROSS JOIN o b)",
    ] {
        assert_eq!(verdict(sql), Some(Code::CartesianJoin), "{sql}");
    }
}

#[test]
fn a_bounded_query_passes() {
    for sql in [
        "SELECT * FROM products",
        "SELECT * FROM orders WHERE total > 1",
        "SELECT * FROM orders FETCH FIRST 5 ROWS ONLY",
        "SELECT DISTINCT status FROM orders",
        "SELECT status FROM orders GROUP BY status",
        "SELECT round(avg(total)) FROM orders",
        "SELECT status FROM orders UNION SELECT status FROM customers",
        "SELECT count(*) FROM (SELECT * FROM orders) o",
        "WITH unused AS (SELECT * FROM orders) SELECT 1",
        "SELECT 1 FROM orders o JOIN customers c ON c.id = o.customer_id AND c.status = 'trial'",
        "SELECT 1 FROM (SELECT id FROM customers LIMIT 3) c JOIN orders o ON o.customer_id = c.id",
        "SELECT count(*) FROM orders, products",
        "SELECT count(*) FROM orders o, customers c WHERE o.total > c.id",
        "SELECT count(*) FROM orders JOIN customers USING (id)",
        "SELECT count(*) FROM orders o, order_items i, products p WHERE p.id = i.id AND p.id = o.id",
        "SELECT count(*) FROM orders o, customers c WHERE c.id = 7",
        "SELECT count(*) FROM orders o, LATERAL (SELECT o.id FROM customers) c",
    ] {
        assert_eq!(verdict(sql), None, "{sql}");
    }
}

#[test]
fn an_ordinary_query_needs_no_sizes() {
    let sql = "SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 1";
    assert_eq!(Shop::open(Dialect::Sqlite).guard.bind(sql).unwrap().tables_to_size(), []);
}
