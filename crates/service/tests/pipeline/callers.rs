//! Who may use which source, and how much.

use askql_service::{CheckRequest, Code, Principal, QueryRequest};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL};
use serde_json::json;

use crate::harness::{PLAIN, rows, serve, shop, tenant};

const COUNT: &str = "SELECT count(*) FROM orders";

fn remote(tenant: &str) -> Principal {
    Principal::authenticated("ann".into(), Some(tenant.into()), Some("ann".into()))
}

#[tokio::test]
async fn tenancy_needs_a_tenant_and_a_tenant_needs_tenancy() {
    let database = Database::sqlite();
    assert_eq!(shop(&database).run(COUNT).await.code, Some(Code::TenantRequired));
    let answer = serve(&database.url(), PLAIN).query_as(&tenant("acme"), COUNT).await;
    assert_eq!(answer.code, Some(Code::SourceUnavailable));
    let shared = serve(&database.url(), &format!("{PLAIN}tenancy = {{ mode = 'shared' }}"));
    assert_eq!(rows(&shared.query_as(&tenant("acme"), COUNT).await), json!([[6]]));
    assert_eq!(rows(&shared.run(COUNT).await), json!([[6]]));
}

#[tokio::test]
async fn a_source_closed_to_a_caller_is_refused_as_a_missing_one_is() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let service =
        serve(&database.url(), &format!("[sources.staff]\nurl = '${{SHOP_URL}}'\n{SHOP_POLICY}"));
    let text = async |source| {
        let request = QueryRequest { sql: COUNT, question: None, source: Some(source) };
        service.query(&remote("acme"), request).await.text().replace(source, "NAME")
    };
    assert_eq!(text("staff").await, text("other").await);
    assert_eq!(service.query_as(&remote("acme"), COUNT).await.source, "shop");
    assert_eq!(service.run(COUNT).await.source, "staff");
}

#[tokio::test]
async fn a_source_that_is_down_stops_no_other_and_keeps_its_address_from_remote_callers() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let down = format!(
        "[sources.down]\nurl = 'postgres://u:hunter2@127.0.0.1:{port}/d'\ntenancy = {{ mode = 'shared' }}\n"
    );
    let service = serve(&database.url(), &format!("{SHOP_POLICY}\n{down}"));
    let request = QueryRequest { sql: "SELECT 1", question: None, source: Some("down") };
    let (local, far) = (
        service.query(&tenant("acme"), request).await,
        service.query(&remote("acme"), request).await,
    );
    assert_eq!(
        (local.code, far.code),
        (Some(Code::SourceUnavailable), Some(Code::SourceUnavailable))
    );
    assert!(
        !local.text().contains("hunter2") && !far.text().contains("127.0.0.1"),
        "{}",
        far.text()
    );
    assert_eq!(rows(&service.query_as(&remote("acme"), COUNT).await), json!([[4]]));
}

#[tokio::test]
async fn a_table_is_large_by_the_callers_own_rows() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let service = serve(&database.url(), &format!("{SHOP_POLICY}\n[limits]\nlarge_table_rows = 2"));
    let code = async |id| service.query_as(&tenant(id), "SELECT * FROM orders").await.code;
    assert_eq!(
        [code("acme").await, code("globex").await, code("acme").await],
        [Some(Code::UnboundedScan), None, Some(Code::UnboundedScan)]
    );
}

#[tokio::test]
async fn a_caller_past_its_rate_is_told_when_to_return() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let service = serve(&database.url(), &format!("{SHOP_POLICY}\n[limits]\ncalls_per_minute = 1"));
    assert_eq!(rows(&service.query_as(&remote("acme"), COUNT).await), json!([[4]]));
    let answer = service.query_as(&remote("acme"), COUNT).await;
    assert_eq!((answer.code, answer.retry_after.is_some()), (Some(Code::RateLimited), true));
    assert_eq!(rows(&service.query_as(&remote("globex"), COUNT).await), json!([[2]]));
}

#[tokio::test]
async fn only_the_operator_sees_the_rewritten_sql() {
    let database = Database::sqlite();
    let service = shop(&database);
    let request = CheckRequest { sql: COUNT, source: None, explain: true };
    assert!(service.check(&tenant("acme"), request).await.sent_sql.unwrap().contains("'acme'"));
    assert_eq!(service.check(&remote("acme"), request).await.sent_sql, None);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_plan_past_max_cost_is_refused() {
    let database = Database::postgres();
    database.execute("CREATE TABLE events AS SELECT g AS id FROM generate_series(1, 50000) g; CREATE INDEX ON events (id); ANALYZE");
    let service = serve(&database.url(), &format!("{PLAIN}limits = {{ max_cost = 100 }}"));
    assert_eq!(service.run("SELECT sum(id) FROM events").await.code, Some(Code::TooCostly));
    assert_eq!(rows(&service.run("SELECT id FROM events WHERE id = 7").await), json!([[7]]));
}
