//! What `doctor` finds.

use askql_service::setup::{Level, run_doctor};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL, unique_name};

use crate::harness::{PLAIN, Served, serve, serve_as};

async fn findings(service: &Served, level: Level) -> String {
    let found = run_doctor(service).await.into_iter().filter(|finding| finding.level == level);
    found
        .map(|finding| format!("{} ({})\n", finding.message, finding.fix.unwrap_or_default()))
        .collect()
}

#[tokio::test]
async fn it_says_what_tenancy_hides_and_what_looks_secret() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let service = serve(
        &database.url(),
        &format!("{PLAIN}tenancy = {{ mode = 'filter', column = 'tenant_id' }}"),
    );
    let notes = findings(&service, Level::Note).await;
    for expected in [
        "main.products is hidden",
        "main.order_items is hidden",
        "`through`",
        "billing_secrets.api_key",
    ] {
        assert!(notes.contains(expected), "{expected} in {notes}");
    }
    assert_eq!(
        findings(&service, Level::Unsafe).await + &findings(&service, Level::Failed).await,
        ""
    );
}

#[tokio::test]
async fn a_typo_in_the_policy_or_a_verified_question_fails() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    for (setting, expected) in [
        ("hidden_columns = ['customers.tax_numbr']", "did you mean \"tax_number\""),
        (
            "verified = [{ question = 'Sales?', sql = 'SELECT amount FROM orders' }]",
            "unknown_column",
        ),
    ] {
        let failed =
            findings(&serve(&database.url(), &format!("{PLAIN}{setting}")), Level::Failed).await;
        assert!(failed.contains(expected), "{failed}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_role_that_can_write_is_unsafe_and_a_reader_is_not() {
    let (database, reader) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "{SHOP_SQL} CREATE ROLE {reader} LOGIN; GRANT SELECT ON orders TO {reader}"
    ));
    assert!(
        findings(&serve(&database.url(), PLAIN), Level::Unsafe)
            .await
            .contains("GRANT SELECT ON public.orders")
    );
    assert_eq!(findings(&serve(&database.url_as(&reader), PLAIN), Level::Unsafe).await, "");
}

#[tokio::test]
async fn it_says_whether_the_tenant_has_rows() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    for (tenant, level, expected) in [
        ("", Level::Note, "doctor --tenant ID"),
        ("ACME", Level::Note, "the tenant \"ACME\" has no rows"),
        ("acme", Level::Ok, "the tenant \"acme\" has rows in 3 of 3 tables"),
    ] {
        let found = findings(&serve_as(&database.url(), SHOP_POLICY, tenant), level).await;
        assert!(found.contains(expected), "{found}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn it_notices_row_security_that_reads_another_setting() {
    let (database, reader) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "{SHOP_SQL} CREATE ROLE {reader} LOGIN; GRANT SELECT ON orders TO {reader};
         ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
         CREATE POLICY own ON orders USING (tenant_id = current_setting('app.org', true))"
    ));
    for (setting, is_noted) in [("", true), (", setting = 'app.org'", false)] {
        let config = format!("{PLAIN}tenancy = {{ mode = 'rls'{setting} }}");
        let service = serve_as(&database.url_as(&reader), &config, "acme");
        assert_eq!(findings(&service, Level::Note).await.contains("`setting`"), is_noted);
    }
}
