//! When restricted tables get an optimizer barrier, and what is pushed down into it.

use askql_catalog::{Dialect, RowSecurity, TableKind};
use serde_json::json;

use crate::shop::{Shop, catalog, tenant_policy};

fn printed(sql: &str) -> String {
    Shop::of_acme(Dialect::Postgres).printed(sql)
}

/// What stands inside the barrier of the table called `alias`, after its tenant's condition.
fn copied(dialect: Dialect, sql: &str, alias: &str) -> String {
    let printed =
        Shop::of_acme(dialect).printed(sql).replace(" LIMIT 18446744073709551615", " OFFSET 0");
    let (before, _) = printed.split_once(&format!(" OFFSET 0) AS {alias}")).expect(&printed);
    let (_, inside) = before.rsplit_once(&format!(" AS {alias} WHERE ")).expect(&printed);
    inside.split_once(") AND (").map_or(String::new(), |(_, copies)| format!("({copies}"))
}

#[test]
fn a_query_that_cannot_fail_gets_no_barrier() {
    for sql in [
        "SELECT * FROM orders WHERE id = 5 AND status IN ('paid', 'sent') AND note LIKE 'a%'",
        "SELECT c.name, sum(o.total), count(*) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY 1",
        "SELECT id FROM orders WHERE placed_at BETWEEN DATE '2025-01-01' AND now() - interval '7 days' LIMIT 5",
        "SELECT (SELECT count(*) FROM orders o WHERE o.customer_id = c.id) FROM customers c",
        "SELECT upper(name) FROM products",
    ] {
        assert!(!printed(sql).contains("OFFSET 0"), "{sql}");
    }
}

#[test]
fn anything_that_can_fail_puts_a_barrier_on_every_restricted_table() {
    for risk in [
        "o.note::int = 1",
        "1 / o.id = 1",
        "o.id + 1 = 1",
        "-o.id = 1",
        "upper(o.note) = ''",
        "o.note LIKE o.status",
        r"o.note LIKE 'a\'",
        "o.total = '1'::float",
        "o.placed_at > now() - interval '999999 years'",
        "o.id = (SELECT id FROM products)",
        "o.id = (SELECT sum(id) FROM products)",
        "EXISTS (SELECT 1 FROM products LIMIT -1)",
        "EXISTS (SELECT 1 FROM products p WHERE p.name::int = o.id)",
        "EXISTS (SELECT 1 FROM generate_series(1, 2, 0))",
        "EXISTS (SELECT count(*) OVER (ROWS -1 PRECEDING))",
        "EXISTS (SELECT o.total UNION SELECT '1'::float)",
    ] {
        let printed = printed(&format!("SELECT 1 FROM orders o, customers c WHERE {risk}"));
        assert_eq!(printed.matches("OFFSET 0").count(), 2, "{printed}");
    }
}

#[test]
fn reading_a_computed_column_can_fail() {
    let (mut with_virtual, mut with_view) =
        (catalog(Dialect::Postgres), catalog(Dialect::Postgres));
    with_virtual.tables[2].columns[4].is_computed = true;
    with_view.tables[2].kind = TableKind::View;
    for catalog in [with_virtual, with_view] {
        let printed =
            Shop::new(catalog, tenant_policy()).printed("SELECT 1 FROM orders WHERE note = 'x'");
        assert!(printed.contains("(orders.tenant_id = 'acme') OFFSET 0"), "{printed}");
    }
}

#[test]
fn constants_are_copied_through_equalities() {
    let sql = "SELECT upper(c.name) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND o.total > 5 WHERE c.id = 7";
    assert_eq!(copied(Dialect::Postgres, sql, "c"), "(c.id = 7)");
    assert_eq!(copied(Dialect::Postgres, sql, "o"), "(o.total > 5) AND (o.customer_id = 7)");
}

#[test]
fn a_lookup_by_key_narrows_the_tables_joined_to_it() {
    let sql = "SELECT upper(c.name) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.id = 7";
    let among =
        "SELECT o.customer_id FROM public.orders AS o WHERE (o.tenant_id = 'acme') AND (o.id = 7)";
    assert_eq!(copied(Dialect::Postgres, sql, "c"), format!("(c.id IN ({among}))"));
}

#[test]
fn a_correlation_is_copied_where_the_engine_allows_it() {
    let sql =
        "SELECT (SELECT sum(total) FROM orders o WHERE o.customer_id = c.id) FROM customers c";
    assert_eq!(copied(Dialect::Postgres, sql, "o"), "(o.customer_id = c.id)");
    assert_eq!(copied(Dialect::MariaDb, sql, "o"), "");
}

#[test]
fn what_would_change_the_result_is_not_copied() {
    for (alias, rest) in [
        ("o", "LEFT JOIN orders o ON o.customer_id = c.id WHERE o.note IS NULL"),
        ("c", "LEFT JOIN orders o ON o.customer_id = c.id AND c.status = 'trial'"),
        ("c", "LEFT JOIN orders o ON o.customer_id = c.id AND o.customer_id = 1"),
        ("o", "FULL JOIN orders o ON o.customer_id = c.id AND o.id = 1"),
        ("o", "JOIN orders o ON o.id = 1 OR c.id = 1"),
        ("c", "WHERE c.name::int = 1"),
    ] {
        let sql = format!("SELECT upper(c.name) FROM customers c {rest}");
        assert_eq!(copied(Dialect::Postgres, &sql, alias), "", "{sql}");
    }
}

#[test]
fn mysql_copies_only_the_rows_that_a_plain_limit_reads() {
    let is_cut = |sql: &str| {
        let printed = Shop::of_acme(Dialect::MariaDb).printed(sql);
        let is_cut = printed.contains(" LIMIT 2) AS o");
        assert_ne!(is_cut, printed.contains(" LIMIT 18446744073709551615) AS o"), "{printed}");
        is_cut
    };
    assert!(is_cut("SELECT upper(note) FROM orders o LIMIT 2"));
    assert!(is_cut("SELECT max(n) FROM (SELECT upper(note) AS n FROM orders o LIMIT 2) AS few"));
    for sql in [
        "SELECT upper(note) FROM orders o WHERE id + 1 > 3 LIMIT 2",
        "SELECT upper(note) AS n FROM orders o HAVING n > 'A' LIMIT 2",
        "SELECT upper(note) FROM orders o ORDER BY 1 LIMIT 2",
        "SELECT upper(note) FROM orders o GROUP BY 1 LIMIT 2",
        "SELECT upper(note) FROM orders o LIMIT 2 OFFSET 1",
        "SELECT upper(note) FROM orders o JOIN products p ON p.id = o.id LIMIT 2",
        "SELECT DISTINCT upper(note) FROM orders o LIMIT 2",
        "SELECT upper(max(note)) FROM orders o LIMIT 2",
        "SELECT upper(note), count(*) OVER () FROM orders o LIMIT 2",
        "SELECT upper((SELECT max(o.note))) FROM orders o LIMIT 2",
    ] {
        assert!(!is_cut(sql), "{sql}");
    }
}

#[test]
fn a_pattern_that_can_fail_is_kept_from_the_statistics() {
    assert!(
        printed(r"SELECT 1 FROM orders WHERE note LIKE '%x\'")
            .contains("coalesce(orders.note, orders.note) AS note")
    );
    assert!(!printed("SELECT upper(note) FROM orders WHERE note LIKE '%x'").contains("COALESCE"));
}

#[test]
fn a_table_that_row_security_divides_among_tenants_is_not_sampled() {
    let mut secured = catalog(Dialect::Postgres);
    secured.tables[2].row_security = RowSecurity::Applies;
    let shop = Shop::new(secured, json!({ "tenancy": { "mode": "rls" } }));
    let refusal = shop.refusal("SELECT id FROM orders TABLESAMPLE SYSTEM (50) REPEATABLE (1)");
    assert!(refusal.reason.contains("TABLESAMPLE"), "{}", refusal.reason);
}
