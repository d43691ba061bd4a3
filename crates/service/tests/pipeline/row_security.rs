//! Both kinds of tenancy on PostgreSQL, through a pooler whose one connection all tenants share.

use askql_service::{Answer, Code, Principal};
use askql_testbed::{Database, PgBouncer, SHOP_POLICY, SHOP_SQL, unique_name};
use serde_json::json;

use crate::harness::{PLAIN, Served, rows, serve, tenant};

const ORDER_IDS: &str = "SELECT id FROM orders ORDER BY id";
const RLS: &str = "tenancy = { mode = 'rls', shared = ['products'] }";

/// The shop with row security on `orders` and `customers`, and a pooler for a plain role.
fn secured_shop() -> (Database, PgBouncer) {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "{SHOP_SQL}
         ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
         CREATE POLICY own ON orders USING (tenant_id = current_setting('app.current_tenant', true));
         ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
         CREATE POLICY own ON customers
             USING (id::text = current_setting('app.current_user_id', true));
         CREATE VIEW covered WITH (security_invoker) AS SELECT id FROM orders;
         CREATE VIEW as_owner AS SELECT id FROM orders;
         CREATE MATERIALIZED VIEW copied AS SELECT id FROM orders;
         CREATE ROLE {role} LOGIN;
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"
    ));
    let pooler = PgBouncer::start(&database.url_as(&role));
    (database, pooler)
}

/// Two tenants take turns at once, with failing queries in between.
async fn assert_tenants_stay_apart(service: &Served) {
    let turns = async |id, expected| {
        for _ in 0..25 {
            assert_eq!(rows(&service.query_as(&tenant(id), ORDER_IDS).await), expected);
            let failing = "SELECT CAST(status AS integer) FROM orders WHERE id IN (1, 6)";
            let failed = service.query_as(&tenant(id), failing).await;
            assert_eq!(failed.code, Some(Code::QueryFailed));
            assert_eq!(failed.text().contains("CANARY"), id == "globex", "{}", failed.text());
        }
    };
    tokio::join!(turns("acme", json!([[1], [2], [3], [4]])), turns("globex", json!([[5], [6]])));
    for near in ["ACME", "acme ", "acme' OR '1' = '1", r"acme\"] {
        assert_eq!(rows(&service.query_as(&tenant(near), ORDER_IDS).await), json!([]), "{near}");
    }
    assert_eq!(service.run(ORDER_IDS).await.code, Some(Code::TenantRequired));
}

fn warns_of_row_security(answer: &Answer) -> bool {
    answer.warnings.iter().any(|warning| json!(warning)["code"] == "row_security")
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn row_security_keeps_tenants_apart_and_leaves_no_tenant_behind() {
    let (_database, pooler) = secured_shop();
    let service = serve(&pooler.url(), &format!("{PLAIN}{RLS}"));
    assert_tenants_stay_apart(&service).await;
    assert!(!warns_of_row_security(&service.query_as(&tenant("acme"), ORDER_IDS).await));
    assert_eq!(pooler.execute("SELECT count(*) FROM orders"), "0");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn filters_keep_tenants_apart_whatever_another_client_has_set() {
    let database = Database::postgres();
    database.execute(SHOP_SQL);
    let pooler = PgBouncer::start(&database.url());
    pooler.execute("SET standard_conforming_strings = off; SET search_path = nowhere, public");
    assert_tenants_stay_apart(&serve(&pooler.url(), SHOP_POLICY)).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_user_comes_from_the_caller_and_never_from_another_client() {
    let (_database, pooler) = secured_shop();
    pooler.execute("SET app.current_user_id = 5; SET app.current_tenant = globex");
    let service = serve(&pooler.url(), &format!("{PLAIN}{RLS}"));
    let user = Principal::authenticated("2".into(), Some("acme".into()), Some("2".into()));
    let sql = "SELECT id FROM customers";
    assert_eq!(rows(&service.query_as(&user, sql).await), json!([[2]]));
    assert_eq!(rows(&service.query_as(&tenant("acme"), sql).await), json!([]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn what_row_security_does_not_cover_is_hidden_unless_shared() {
    let (_database, pooler) = secured_shop();
    let tables = "tables = ['*', 'covered', 'as_owner', 'copied']";
    let service = serve(&pooler.url(), &format!("{PLAIN}{tables}\n{RLS}"));
    let count = async |table| {
        service.query_as(&tenant("acme"), &format!("SELECT count(*) FROM {table}")).await
    };
    for table in ["order_items", "as_owner", "copied"] {
        assert_eq!(count(table).await.code, Some(Code::UnknownTable), "{table}");
    }
    assert_eq!(rows(&count("covered").await), json!([[4]]));
    assert_eq!(rows(&count("products").await), json!([[5]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_role_that_bypasses_row_security_is_refused() {
    let (database, _pooler) = secured_shop();
    let service = serve(&database.url(), &format!("{PLAIN}{RLS}"));
    let answer = service.query_as(&tenant("acme"), ORDER_IDS).await;
    assert_eq!(answer.code, Some(Code::SourceUnavailable));
    assert!(answer.text().contains("BYPASSRLS"), "{}", answer.text());
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn outside_that_mode_a_silent_zero_comes_with_a_warning() {
    let (_database, pooler) = secured_shop();
    let service = serve(&pooler.url(), PLAIN);
    let answer = service.run("SELECT count(*) FROM orders").await;
    assert_eq!(rows(&answer), json!([[0]]));
    assert!(warns_of_row_security(&answer));
    assert!(!warns_of_row_security(&service.run("SELECT count(*) FROM products").await));
}
