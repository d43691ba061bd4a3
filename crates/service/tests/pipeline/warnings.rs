//! The answer checks, on real engines.

use askql_guard::Guard;
use askql_lint::run_lints;
use askql_service::{Answer, CheckRequest, Dialect, Principal, WarningCode};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL, WARNING_CASES, unique_name};
use serde_json::Value;

use crate::harness::{PLAIN, patient_shop, serve, shop, tenant};

fn codes(answer: &Answer) -> Vec<String> {
    let warnings = answer.warnings.iter().map(|warning| warning.code.to_string());
    let mut codes: Vec<String> = warnings.chain(answer.rejection_reason.clone()).collect();
    codes.dedup();
    codes
}

async fn each_form_gets_its_warning_and_no_other(database: Database, engine: &str) {
    database.execute(SHOP_SQL);
    database.execute(include_str!("warnings.sql"));
    let served = serve(&database.url(), PLAIN);
    let caller = Principal::local(None);
    let dialect = served.open_request(&caller, None).await.unwrap().catalog().dialect();
    let (mut heading, mut faults) = (Vec::new(), Vec::new());
    for line in include_str!("warnings.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if line.starts_with('[') {
            heading = line.trim_matches(['[', ']']).split(' ').collect();
        } else if heading.len() == 1 || heading.contains(&engine) {
            let (mut answer, mut expected) = (served.run(line).await, heading[0]);
            // MySQL's default sql_mode refuses an ungrouped column, whatever the rows hold.
            // `check` must then warn of it.
            if dialect == Dialect::Mysql && answer.text().contains("sql_mode=only_full_group_by") {
                let request = CheckRequest { sql: line, ..CheckRequest::default() };
                (answer, expected) = (served.check(&caller, request).await, "ungrouped_column");
            }
            let found = codes(&answer);
            if found != Vec::from_iter(Some(expected).filter(|code| *code != "none")) {
                faults.push(format!("{line}\n  expected {expected}, got {found:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

async fn the_shops_cases_hold_for_a_tenant(database: Database, engine: &str) {
    let served = shop(&database);
    let cases = WARNING_CASES.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    for case in cases.filter(|case| case["engines"].as_array().unwrap().contains(&engine.into())) {
        let right = served.query_as(&tenant("acme"), case["right"].as_str().unwrap()).await;
        assert_eq!(codes(&right), [""; 0], "{}", case["right"]);
        if let Some(sql) = case["wrong"].as_str() {
            let wrong = served.query_as(&tenant("acme"), sql).await;
            assert!(
                codes(&wrong).iter().any(|code| case["warning"] == **code),
                "{sql}: {}",
                wrong.text()
            );
            assert!(!wrong.text().contains("CANARY"), "{}", wrong.text());
        }
    }
}

#[tokio::test]
async fn on_sqlite() {
    each_form_gets_its_warning_and_no_other(Database::sqlite(), "sqlite").await;
    the_shops_cases_hold_for_a_tenant(Database::sqlite(), "sqlite").await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn on_postgres() {
    each_form_gets_its_warning_and_no_other(Database::postgres(), "postgres").await;
    the_shops_cases_hold_for_a_tenant(Database::postgres(), "postgres").await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn on_mariadb() {
    each_form_gets_its_warning_and_no_other(Database::mysql(), "mysql").await;
    the_shops_cases_hold_for_a_tenant(Database::mysql(), "mysql").await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn each_kind_of_probe_runs_on_trino() {
    let database = Database::trino();
    let served = patient_shop(&database);
    for (sql, code) in [
        ("SELECT count(*) FROM orders WHERE status = 'Paid'", "value_not_found"),
        (
            "SELECT sum(c.referred_by) FROM customers c JOIN orders o ON  o.tenant_id = c.tenant_id",
            "fan_out",
        ),
        ("SELECT count(*) FROM products p JOIN order_items i ON i.label = p.name", "off_key_join"),
        (
            "SELECT id FROM customers WHERE id NOT IN (SELECT referred_by FROM customers)",
            "not_in_null",
        ),
        ("SELECT id FROM orders WHERE placed_at <= DATE '2025-01-31'", "timestamp_range"),
    ] {
        assert_eq!(codes(&served.query_as(&tenant("acme"), sql).await), [code], "{sql}");
    }
}

#[tokio::test]
async fn the_manuals_examples_are_wrong_and_right_as_it_says() {
    let database = Database::sqlite();
    let served = shop(&database);
    let mut examples = 0;
    for section in include_str!("../../../../docs/warnings.md").split("\n## `") {
        let Some((_, example)) = section.split_once("-- wrong") else { continue };
        let (wrong, right) = example.split("```").next().unwrap().split_once("-- right").unwrap();
        let code = section.split('`').next().unwrap();
        assert_eq!(codes(&served.query_as(&tenant("acme"), wrong).await), [code]);
        assert_eq!(codes(&served.query_as(&tenant("acme"), right).await), [""; 0], "{code}");
        examples += 1;
    }
    assert_eq!(examples, 14);
}

#[tokio::test]
async fn a_message_says_what_to_write() {
    let database = Database::sqlite();
    let served = shop(&database);
    for (sql, advice) in [
        (
            "SELECT id FROM orders WHERE status = 'Paid'",
            "Nearest: 'paid'. Its values are 'paid', 'refunded'.",
        ),
        ("SELECT id FROM products WHERE name = 'outdoor'", "The column category does hold it."),
        (
            "SELECT 1 FROM orders o JOIN customers c ON o.id = c.id",
            "orders.customer_id = customers.id",
        ),
        (
            "SELECT 1 FROM orders o JOIN products p ON o.id = p.id",
            "order_items.order_id = orders.id and order_items.product_id = products.id",
        ),
        (
            "SELECT sum(total) FROM orders o JOIN order_items i ON order_id = o.id",
            "Aggregate order_items by order_id",
        ),
    ] {
        let text = served.query_as(&tenant("acme"), sql).await.text();
        assert!(text.contains(advice), "{text}");
    }
}

#[tokio::test]
async fn what_a_caller_cannot_see_has_no_effect() {
    let database = Database::sqlite();
    let served = shop(&database);
    let sql = "SELECT count(*) FROM customers WHERE name <> 'CANARY Elm'";
    assert!(served.query_as(&tenant("globex"), sql).await.warnings.is_empty());
    let answer = served.query_as(&tenant("acme"), sql).await;
    assert!(answer.warnings[0].message.contains("name matching 'CANARY Elm'"), "{}", answer.text());
    assert!(!answer.text().contains("Fir"), "{}", answer.text());
    let masked = served
        .query_as(&tenant("acme"), "SELECT id FROM customers WHERE email = 'a@b.example'")
        .await;
    assert!(masked.rejected && masked.warnings.is_empty());
}

#[tokio::test]
async fn no_value_is_quoted_from_a_secret_or_without_sample_rows() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let secret = serve(&database.url(), PLAIN)
        .run("SELECT id FROM billing_secrets WHERE api_key = 'KEY-1'")
        .await;
    assert!(secret.warnings.len() == 1 && !secret.text().contains("CANARY"), "{}", secret.text());

    let config = SHOP_POLICY.replace("[sources.shop]\n", "[sources.shop]\nsample_rows = 0\n");
    let sql = "SELECT id FROM orders WHERE status = 'refund'";
    let answer = serve(&database.url(), &config).query_as(&tenant("acme"), sql).await;
    assert!(answer.warnings.len() == 1 && !answer.text().contains("refunded"), "{}", answer.text());
}

#[tokio::test]
async fn a_value_that_has_just_arrived_is_not_called_absent() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let served = serve(&database.url(), PLAIN);
    let sql = "SELECT count(*) FROM products WHERE category <> 'toys'";
    assert_eq!(codes(&served.run(sql).await), ["value_not_found"]);
    database.execute("INSERT INTO products VALUES (6, 'Kite', 'toys', 9)");
    assert!(served.run(sql).await.warnings.is_empty());
}

#[tokio::test]
async fn check_gives_only_the_warnings_that_need_no_data() {
    let database = Database::sqlite();
    let sql = "SELECT sum(total) FROM orders o JOIN order_items i ON order_id = o.id WHERE status = 'done'";
    let answer = shop(&database)
        .check(&tenant("acme"), CheckRequest { sql, ..CheckRequest::default() })
        .await;
    assert_eq!(codes(&answer), ["fan_out"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_zero_from_row_security_says_so() {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "{SHOP_SQL}; CREATE ROLE {role} LOGIN; GRANT SELECT ON orders, products TO {role};
         ALTER TABLE orders ENABLE ROW LEVEL SECURITY"
    ));
    let served = serve(&database.url_as(&role), PLAIN);
    let answer = served.query_as(&Principal::local(None), "SELECT count(*) FROM orders").await;
    assert_eq!(answer.warnings[0].code, WarningCode::RowSecurity);
    assert!(served.run("SELECT count(*) FROM products").await.warnings.is_empty());
}

#[tokio::test]
async fn lookup_that_returns_rows_needs_no_probe() {
    let database = Database::sqlite();
    let context = shop(&database).open_request(&tenant("acme"), None).await.unwrap();
    let guard = Guard::new(context.catalog().clone()).unwrap();
    for sql in [
        "SELECT * FROM orders WHERE id = 1 AND status <> 'void'",
        "SELECT id FROM customers WHERE name = 'Cedar Labs'",
        "SELECT c.name FROM orders o JOIN customers c ON c.id = o.customer_id WHERE o.status = 'paid'",
    ] {
        let query = guard.bind(sql).unwrap();
        let report = run_lints(query.tree(), &|_| panic!("declared keys suffice for {sql}"));
        assert_eq!(report.candidate_count(), 0, "{sql}");
        assert!(matches!(&report.comparisons[..], [only] if only.is_proven_by_match), "{sql}");
    }
}

#[tokio::test]
async fn a_query_with_a_thousand_mistakes_gets_a_few_warnings() {
    let database = Database::sqlite();
    let terms: Vec<String> = (0..300)
        .map(|n| format!("(status = 'no {n}' OR id = NULL OR placed_at = '{}-01-01')", 2000 + n))
        .collect();
    let sql = format!("SELECT id FROM orders WHERE {}", terms.join(" OR "));
    let answer = shop(&database).query_as(&tenant("acme"), &sql).await;
    assert_eq!(codes(&answer), ["value_not_found", "null_comparison", "timestamp_range"]);
    assert_eq!(answer.warnings.len(), 7);
}
