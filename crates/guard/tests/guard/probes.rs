//! A probe that is built as a tree gets the same checks and the same rewrite as parsed SQL.

use askql_catalog::{Dialect, TableId, VisibleCatalog};
use askql_dialect::TextFormat;
use askql_guard::ast::{JoinKind, Operator, ProbeExpr, ProbeQuery, ProbeRelation, ProbeType};
use askql_guard::{Bounds, Code, Rejection};
use serde_json::json;

use crate::shop::{DIALECTS, Shop, catalog, visible};

/// The SQL that `shop` would send for a probe that refers to `probe_catalog`.
fn print_probe(
    shop: &Shop,
    probe: &ProbeQuery,
    probe_catalog: &VisibleCatalog,
) -> Result<String, Rejection> {
    let bounds = Bounds { max_rows: 100, large_tables: &[], large_table_rows: 500 };
    let approved =
        shop.guard.bind_probe(probe, probe_catalog)?.approve(&shop.principal, &bounds)?;
    Ok(approved.sql().to_owned())
}

#[track_caller]
fn assert_prints_like(shop: &Shop, probe: &ProbeQuery, sql: &str) {
    let printed = print_probe(shop, probe, shop.guard.catalog()).unwrap();
    assert_eq!(printed, shop.approve(sql).unwrap().sql());
}

fn find_column(catalog: &VisibleCatalog, table: &str, column: &str) -> (TableId, ProbeExpr) {
    let table = catalog.find(&[table]).unwrap();
    (table.id, ProbeExpr::column(table.column(catalog.dialect(), column).unwrap()))
}

#[test]
fn probe_is_rewritten_like_equivalent_sql() {
    for dialect in DIALECTS {
        let shop = Shop::of_acme(dialect);
        let (orders, note) = find_column(shop.guard.catalog(), "orders", "note");
        let is_dated = note.clone().cast(ProbeType::Date).is_not_null();
        let lower_case = ProbeExpr::call("lower", [note.clone()]);
        let is_listed = lower_case.in_list([ProbeExpr::string("it's")]);
        let probe = ProbeQuery::select([ProbeExpr::count_rows()])
            .from(orders)
            .filter(ProbeExpr::any([is_dated, is_listed]))
            .filter(note.clone().not_equals(ProbeExpr::string("")));
        let sql = "SELECT count(*) AS c0 FROM orders
            WHERE (CAST(note AS date) IS NOT NULL OR lower(note) IN ('it''s')) AND note <> ''";
        assert_prints_like(&shop, &probe, sql);

        let (items, _) = find_column(shop.guard.catalog(), "order_items", "id");
        let is_own_item = ProbeExpr::column_of(1, 1).equals(ProbeExpr::column(0));
        let probe = ProbeQuery::select([note])
            .distinct()
            .from(orders)
            .join(JoinKind::Left, items, is_own_item)
            .limit(5);
        let sql = "SELECT DISTINCT note FROM orders
            LEFT JOIN order_items ON order_items.order_id = orders.id LIMIT 5";
        assert_prints_like(&shop, &probe, sql);
    }
}

#[test]
fn nested_operators_are_parenthesized() {
    let [one, two] = [1, 2].map(ProbeExpr::integer);
    let difference = two.clone().binary(Operator::Subtract, one);
    let probe = ProbeQuery::select([two.binary(Operator::Multiply, difference)]);
    assert_prints_like(&Shop::open(Dialect::Postgres), &probe, "SELECT 2 * (2 - 1) AS c0");
}

#[test]
fn format_mismatch_uses_the_operator_of_each_dialect() {
    let pattern = "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]";
    for (dialect, condition) in [
        (Dialect::Sqlite, format!("note NOT GLOB '{pattern}*'")),
        (Dialect::Postgres, format!("note !~ '^{pattern}'")),
        (Dialect::MariaDb, format!("note NOT REGEXP '^{pattern}'")),
        (Dialect::Trino, format!("NOT regexp_like(note, '^{pattern}')")),
    ] {
        let shop = Shop::of_acme(dialect);
        let (orders, note) = find_column(shop.guard.catalog(), "orders", "note");
        let probe = ProbeQuery::select_one()
            .from(ProbeRelation::Table(orders))
            .filter(note.mismatches_format(TextFormat::IsoDate));
        assert_prints_like(&shop, &probe, &format!("SELECT 1 AS c0 FROM orders WHERE {condition}"));
    }
}

#[test]
fn probe_from_another_catalog_is_resolved_by_name() {
    let shop = Shop::of_acme(Dialect::Postgres);
    let mut reordered = catalog(Dialect::Postgres);
    reordered.tables.remove(1);
    reordered.tables.iter_mut().for_each(|table| table.columns.reverse());
    let reordered = visible(reordered, json!({}));
    let (orders, note) = find_column(&reordered, "orders", "note");
    assert_ne!((orders, note.clone()), find_column(shop.guard.catalog(), "orders", "note"));
    let printed = print_probe(&shop, &ProbeQuery::select([note]).from(orders), &reordered);
    assert_eq!(printed.unwrap(), shop.approve("SELECT note FROM orders").unwrap().sql());
}

#[test]
fn probe_cannot_bypass_the_policy() {
    let shop = Shop::of_acme(Dialect::Postgres);
    let unrestricted = visible(catalog(Dialect::Postgres), json!({}));
    let filter_on = |table: &str, column: &str| {
        let (table, value) = find_column(&unrestricted, table, column);
        ProbeQuery::select_one().from(table).filter(value.equals(ProbeExpr::string("x")))
    };
    let select = |expr| ProbeQuery::select([expr]);
    let one = || ProbeExpr::integer(1);
    for (probe, expected) in [
        (filter_on("billing_secrets", "tenant_id"), Code::UnknownTable),
        (filter_on("customers", "tax_number"), Code::UnknownColumn),
        (filter_on("customers", "email"), Code::MaskedColumn),
        (ProbeQuery::select_one().from(TableId(99)), Code::UnknownTable),
        (select(ProbeExpr::outer_column_of(0, 0)), Code::UnknownColumn),
        (select(ProbeExpr::call("pg_sleep", [one()])), Code::ForbiddenFunction),
        (select(ProbeExpr::string("a\0b")), Code::UnsupportedSyntax),
        (select(one().binary(Operator::Other("; --"), one())), Code::UnsupportedSyntax),
    ] {
        let rejection = print_probe(&shop, &probe, &unrestricted).unwrap_err();
        assert_eq!(rejection.code, expected, "{probe:?}");
    }
}
