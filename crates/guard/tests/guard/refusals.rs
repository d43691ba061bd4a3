//! A refusal has the right code, and says what to write instead.

use askql_catalog::Dialect;
use serde_json::json;

use crate::shop::{DIALECTS, Shop, catalog, tenant_policy};

/// A line is an engine, a code, a query, and a part of the reason or the hint.
const CASES: &str = include_str!("refusals.tsv");

#[test]
fn each_refusal_has_its_code_and_wording() {
    let mut failures = Vec::new();
    for dialect in DIALECTS {
        let shop = Shop::of_acme(dialect);
        let own = json!(if dialect == Dialect::MariaDb { Dialect::Mysql } else { dialect });
        for line in CASES.lines() {
            let [engine, code, sql, wording] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            if engine != "all" && own != engine {
                continue;
            }
            let said = match shop.approve(sql) {
                Ok(approved) => approved.sql().to_owned(),
                Err(refusal) => {
                    format!("{refusal}; {}", refusal.hint.as_deref().unwrap_or_default())
                }
            };
            if !said.starts_with(code) || !said.contains(wording) {
                failures.push(format!("{dialect:?}: {sql}\n    {said}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_hidden_name_is_refused_exactly_as_a_missing_one() {
    for dialect in DIALECTS {
        let mut without = catalog(dialect);
        without.tables.retain(|table| table.name.name != "billing_secrets");
        without
            .tables
            .iter_mut()
            .for_each(|table| table.columns.retain(|column| column.name != "tax_number"));
        let mut policy = tenant_policy();
        policy["hidden_columns"] = json!([]);
        let (hiding, lacking) = (Shop::of_acme(dialect), Shop::new(without, policy));
        for sql in [
            "SELECT * FROM billing_secrets",
            "SELECT * FROM billing_secret",
            "SELECT billing_secrets.id FROM orders",
            "SELECT api_key FROM orders",
            "SELECT tax_number FROM customers",
            "SELECT tax_numbr FROM customers",
            "SELECT tax_number FROM orders",
            "SELECT 1 FROM customers a JOIN customers b USING (tax_number)",
            "SELECT 1 FROM customers c (a, b, c, d, e, f, g)",
        ] {
            assert_eq!(hiding.refusal(sql), lacking.refusal(sql));
        }
    }
}

#[test]
fn a_place_counts_lines_and_characters() {
    let refusal = Shop::open(Dialect::Sqlite).refusal("SELECT 'é',\n  'ü', nope FROM orders");
    assert_eq!(refusal.place, Some((2, 8)));
}

#[test]
fn a_long_name_is_cut_short_in_the_refusal() {
    let shop = Shop::open(Dialect::Sqlite);
    let name = "n".repeat(100_000);
    for sql in
        ["SELECT @", "SELECT @()", "SELECT 1 FROM @", "SELECT x FROM orders @", "SELECT 1 a @"]
    {
        let refusal = shop.refusal(&sql.replace('@', &name));
        assert!(refusal.reason.len() + refusal.hint.unwrap_or_default().len() < 1_000, "{sql}");
    }
}
