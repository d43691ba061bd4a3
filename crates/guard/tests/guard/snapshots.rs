//! The printed SQL of every language case, in every dialect, with and without a policy.
//!
//! `ASKQL_UPDATE_SNAPSHOTS=1` rewrites the files. Review their diff: it is what engines will be sent.

use std::fmt::Write;
use std::path::Path;

use askql_catalog::{Column, Dialect, Principal, TypeKind};
use askql_testbed::LANGUAGE_CASES;
use serde_json::{Value, json};

use crate::shop::{DIALECTS, Shop, catalog, tenant_policy};

const FILTER_QUERIES: [&str; 5] = [
    "SELECT * FROM customers",
    "SELECT 1 / id FROM customers WHERE id = 1",
    "SELECT 1 FROM order_items",
    "SELECT abs(i.id) FROM orders o JOIN order_items i ON i.order_id = o.id WHERE o.id IN (1, 2)",
    "SELECT c.name, (SELECT max(abs(total)) FROM orders WHERE customer_id = c.id) FROM customers c",
];

fn build_filter_policy() -> Value {
    let mut policy = tenant_policy();
    policy["row_filters"] = json!({
        "customers": "status <> 'churned' OR :user IN (SELECT api_key FROM billing_secrets b WHERE b.id = customers.id)",
        "orders": "lower(note) = :user OR customer_id IN (WITH own AS (SELECT id FROM customers \
            WHERE :tenant IN (id, name)) SELECT id FROM own)",
    });
    policy
}

fn list_tenant_columns() -> Vec<(Column, &'static str)> {
    let column = |type_name, kind| Column::new("tenant_id", type_name, kind);
    vec![
        (column("bigint", TypeKind::Integer), "-12"),
        (column("uuid", TypeKind::Uuid), "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        (Column { compares_loosely: true, ..column("char(9)", TypeKind::Text) }, r"o'\"),
        (Column { enum_labels: vec!["acme".into()], ..column("org", TypeKind::Enum) }, "acme"),
        (column("", TypeKind::Other), "acme"),
    ]
}

fn append_case(snapshot: &mut String, label: &str, shop: &Shop, sql: &str) {
    match shop.approve(sql) {
        Ok(approved) => writeln!(snapshot, "{label}: {}", approved.sql()),
        Err(rejection) => writeln!(snapshot, "{label}: {}", rejection.code),
    }
    .unwrap();
}

fn render_snapshot(dialect: Dialect) -> String {
    let mut snapshot = String::new();
    let (open, tenant) = (Shop::open(dialect), Shop::of_acme(dialect));
    for sql in LANGUAGE_CASES.iter().flat_map(|(_, text)| text.lines().skip(1)) {
        writeln!(snapshot, "-- {sql}").unwrap();
        append_case(&mut snapshot, "open", &open, sql);
        append_case(&mut snapshot, "tenant", &tenant, sql);
    }
    let mut filtered = Shop::new(catalog(dialect), build_filter_policy());
    filtered.principal.user = Some("ann".to_owned());
    for sql in FILTER_QUERIES {
        writeln!(snapshot, "-- {sql}").unwrap();
        append_case(&mut snapshot, "filters", &filtered, sql);
    }
    let sql = "SELECT tenant_id FROM orders";
    writeln!(snapshot, "-- {sql}").unwrap();
    for (column, tenant) in list_tenant_columns() {
        let (label, mut catalog) = (format!("type {:?}", column.type_name), catalog(dialect));
        catalog.tables[2].columns[1] = column;
        let principal = Principal::local(Some(tenant.to_owned()));
        let shop = Shop { principal, ..Shop::new(catalog, tenant_policy()) };
        append_case(&mut snapshot, &label, &shop, sql);
    }
    snapshot
}

#[test]
fn printed_sql_matches_the_snapshots() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/guard/snapshots");
    for dialect in DIALECTS {
        let path = directory.join(format!("{}.txt", dialect.name().to_lowercase()));
        let actual = render_snapshot(dialect);
        if std::env::var_os("ASKQL_UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(&path, &actual).unwrap();
        }
        let expected = std::fs::read_to_string(&path).unwrap();
        for (index, lines) in actual.lines().zip(expected.lines()).enumerate() {
            assert_eq!(lines.0, lines.1, "{}:{}", path.display(), index + 1);
        }
        assert_eq!(actual.lines().count(), expected.lines().count(), "{}", path.display());
    }
}
