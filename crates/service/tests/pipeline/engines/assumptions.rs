//! What a policy assumes of keys, filters and names is verified, and a rule that fails closes its table.

use askql_service::setup::run_doctor;
use askql_service::{Code, Principal};
use serde_json::{Value as Json, json};

use super::{On, PATIENT};
use crate::harness::{PLAIN, Served, rows, serve, tenant};

on_every_engine!(
    through_requires_a_unique_parent_key,
    through_refuses_a_key_with_different_types,
    every_through_rule_of_a_table_applies,
    filter_parameters_match_exactly_in_every_accepted_form,
    filter_with_an_inexact_parameter_or_a_mistake_closes_its_table,
    stale_name_closes_only_the_tables_that_it_could_mean,
    tenant_of_the_wrong_type_is_an_error,
);

pub(super) fn serve_policy(url: &str, policy: &str) -> Served {
    serve(url, &format!("{PLAIN}{policy}{PATIENT}"))
}

/// The rows that the tenant `acme` gets, or the rejection's code.
pub(super) async fn query_as_acme(service: &Served, sql: &str) -> Json {
    let answer = service.query_as(&tenant("acme"), sql).await;
    answer.code.map_or_else(|| rows(&answer), |code| json!(code))
}

async fn list_findings(service: &Served) -> String {
    let request = service.open_request(&tenant("acme"), None).await.unwrap();
    request.catalog().findings().iter().map(|finding| format!("{finding}\n")).collect()
}

async fn through_requires_a_unique_parent_key(on: On) {
    let key = if on == On::Trino { "" } else { ", PRIMARY KEY (tenant_id, order_no)" };
    let database = on.database(&format!(
        "CREATE TABLE orders (tenant_id VARCHAR(9), order_no INTEGER {key});
        CREATE TABLE items (order_no INTEGER, label VARCHAR(9));
        CREATE TABLE parcels (tenant_id VARCHAR(9), order_no INTEGER);
        INSERT INTO orders VALUES ('acme', 1), ('globex', 2);
        INSERT INTO items VALUES (1, 'own'), (2, 'CANARY');
        INSERT INTO parcels VALUES ('acme', 1), ('acme', 2), ('globex', 1)"
    ));
    let serve_with_key = |key: &str| {
        let policy = format!(
            "primary_keys = {{ orders = {key} }}
            foreign_keys = {{ 'items.order_no' = 'orders.order_no', 'parcels.order_no' = 'orders.order_no' }}
            tenancy = {{ mode = 'filter', column = 'tenant_id', through = {{ items = 'orders', parcels = 'orders' }} }}"
        );
        serve_policy(&database.url(), &policy)
    };
    let service = serve_with_key("['tenant_id', 'order_no']");
    assert_eq!(query_as_acme(&service, "SELECT label FROM items").await, "unknown_table");
    assert!(list_findings(&service).await.contains("orders (order_no), which is not a unique key"));
    // A child with its own tenant column needs a key that is unique only per tenant.
    assert_eq!(query_as_acme(&service, "SELECT order_no FROM parcels").await, json!([[1]]));

    let service = serve_with_key("['order_no']");
    assert_eq!(query_as_acme(&service, "SELECT label FROM items").await, json!([["own"]]));
}

async fn through_refuses_a_key_with_different_types(on: On) {
    let key = if on == On::Trino { "" } else { "PRIMARY KEY" };
    let database = on.database(&format!(
        "CREATE TABLE orders (code VARCHAR(9) {key}, tenant_id VARCHAR(9));
        CREATE TABLE items (code INTEGER);
        CREATE TABLE notes (code VARCHAR(20));
        INSERT INTO orders VALUES ('07', 'acme'), ('7', 'globex');
        INSERT INTO items VALUES (7);
        INSERT INTO notes VALUES ('07'), ('7')"
    ));
    let policy = "foreign_keys = { 'items.code' = 'orders.code', 'notes.code' = 'orders.code' }
        tenancy = { mode = 'filter', column = 'tenant_id', through = { items = 'orders', notes = 'orders' } }";
    let service = serve_policy(&database.url(), policy);
    assert_eq!(query_as_acme(&service, "SELECT code FROM items").await, "unknown_table");
    assert!(list_findings(&service).await.contains("give both the same type"));
    assert_eq!(query_as_acme(&service, "SELECT code FROM notes").await, json!([["07"]]));
}

async fn every_through_rule_of_a_table_applies(on: On) {
    let database = on.database(
        "CREATE TABLE accounts (id INTEGER, tenant_id VARCHAR(9));
        CREATE TABLE transfers (id INTEGER, from_id INTEGER, to_id INTEGER);
        INSERT INTO accounts VALUES (1, 'acme'), (2, 'globex');
        INSERT INTO transfers VALUES (10, 1, 1), (20, 1, 2), (30, 2, 1)",
    );
    let policy = "primary_keys = { accounts = ['id'] }
        foreign_keys = { 'transfers.from_id' = 'accounts.id', 'transfers.to_id' = 'accounts.id' }
        [sources.shop.tenancy]
        mode = 'filter'
        column = 'tenant_id'
        through = { 'transfers.from_id' = 'accounts', 'transfers.to_id' = 'accounts' }";
    let service = serve_policy(&database.url(), policy);
    assert_eq!(query_as_acme(&service, "SELECT id FROM transfers").await, json!([[10]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn through_leaves_out_child_tables_but_not_partitions() {
    let database = On::Postgres.database(
        "CREATE TABLE orders (id int PRIMARY KEY, tenant_id text);
        CREATE TABLE imported_orders () INHERITS (orders);
        CREATE TABLE items (order_id int REFERENCES orders);
        INSERT INTO orders VALUES (1, 'acme'), (2, 'globex');
        INSERT INTO items VALUES (1), (2);
        INSERT INTO imported_orders VALUES (2, 'acme');
        CREATE TABLE events (id int PRIMARY KEY, tenant_id text) PARTITION BY RANGE (id);
        CREATE TABLE all_events PARTITION OF events DEFAULT;
        CREATE TABLE tags (event_id int REFERENCES events);
        INSERT INTO events VALUES (1, 'acme'), (2, 'globex');
        INSERT INTO tags VALUES (1), (2)",
    );
    let policy = "tenancy = { mode = 'filter', column = 'tenant_id', through = { items = 'orders', tags = 'events' } }";
    let service = serve_policy(&database.url(), policy);
    for sql in ["SELECT order_id FROM items", "SELECT event_id FROM tags"] {
        assert_eq!(query_as_acme(&service, sql).await, json!([[1]]), "{sql}");
    }
}

#[tokio::test]
async fn unique_index_under_a_stricter_collation_is_no_parent_key() {
    let database = On::Sqlite.database(
        "CREATE TABLE orders (code TEXT COLLATE NOCASE, tenant_id TEXT);
        CREATE UNIQUE INDEX by_code ON orders (code COLLATE BINARY);
        CREATE TABLE items (code TEXT REFERENCES orders (code))",
    );
    let policy =
        "tenancy = { mode = 'filter', column = 'tenant_id', through = { items = 'orders' } }";
    let service = serve_policy(&database.url(), policy);
    assert_eq!(query_as_acme(&service, "SELECT code FROM items").await, "unknown_table");
}

/// Tables `t0`, `t1` and so on with the same rows, each under one of `filters`.
fn serve_filters(on: On, filters: &[&str]) -> (askql_testbed::Database, Served) {
    let text_type = match on {
        On::Sqlite => "TEXT COLLATE NOCASE",
        On::Postgres => "citext",
        On::Mysql | On::Trino => "VARCHAR(9)",
    };
    let mut script = if on == On::Postgres { "CREATE EXTENSION citext;" } else { "" }.to_owned();
    script += &format!(
        "CREATE TABLE members (id INTEGER, row_id INTEGER, team {text_type});
        INSERT INTO members VALUES (1, 1, 'acme'), (2, 2, 'ACME');
        CREATE TABLE invites (row_id INTEGER, team {text_type});\n"
    );
    let mut policy = "tenancy = { mode = 'filter', shared = ['members'] }\n".to_owned();
    for (index, filter) in filters.iter().enumerate() {
        script += &format!(
            "CREATE TABLE t{index} (id INTEGER, org {text_type});
            INSERT INTO t{index} VALUES (1, 'acme'), (2, 'ACME'), (3, NULL);\n"
        );
        let filter = filter.replace("SELF", &format!("t{index}"));
        policy += &format!("row_filters.t{index} = '''{filter} '''\n");
    }
    let database = on.database(&script);
    let service = serve_policy(&database.url(), &policy);
    (database, service)
}

async fn filter_parameters_match_exactly_in_every_accepted_form(on: On) {
    let mut filters = vec![
        "(org) = :tenant",
        "((:tenant)) = org",
        "coalesce(org, 'none') = :tenant",
        "org IN ((:tenant), 'other')",
        "NOT org <> :tenant",
        "NOT (org NOT IN (:tenant))",
        "org = CAST(:tenant AS CHAR(2))",
        "id = :tenant OR org = :tenant",
        ":tenant IN (SELECT team FROM members WHERE row_id = SELF.id OR row_id < 0)",
        "org IN (SELECT team FROM members WHERE team = :tenant)",
        "id < 0 OR org = (SELECT team FROM members WHERE team = :tenant)",
        "EXISTS (SELECT 1 FROM members WHERE team = org AND team = :tenant)",
        "EXISTS (SELECT 1 FROM members WHERE row_id > 0 AND org = :tenant)",
        ":tenant = (SELECT max(team) FROM members WHERE row_id = SELF.id)",
    ];
    filters.extend(match on {
        On::Sqlite => &["org IS :tenant", "NOT org IS NOT :tenant"][..],
        On::Postgres => &["org IS NOT DISTINCT FROM :tenant", ":tenant = ANY (ARRAY[org])"],
        On::Mysql => &["org <=> :tenant", "org COLLATE utf8mb4_general_ci = :tenant"],
        On::Trino => &["org IS NOT DISTINCT FROM :tenant"],
    });
    let (_database, service) = serve_filters(on, &filters);
    for (index, filter) in filters.iter().enumerate() {
        let ids = query_as_acme(&service, &format!("SELECT id FROM t{index}")).await;
        assert_eq!(ids, json!([[1]]), "{filter}: {}", list_findings(&service).await);
    }
}

async fn filter_with_an_inexact_parameter_or_a_mistake_closes_its_table(on: On) {
    let cases = [
        ("org LIKE :tenant", "matched exactly"),
        ("org >= :tenant", "matched exactly"),
        ("lower(org) = lower(:tenant)", "matched exactly"),
        ("org IN (SELECT :tenant)", "matched exactly"),
        ("(org, 1) = (:tenant, 1)", "matched exactly"),
        ("CASE org WHEN :tenant THEN 1 END = 1", "matched exactly"),
        ("id IN (SELECT id FROM invites WHERE team = :tenant)", "outer_column"),
        ("id IN (SELECT id FROM invites WHERE team = :tenant AND org <> '')", "outer_column"),
        ("EXISTS (SELECT 1 FROM members WHERE row_id = id AND team = :tenant)", "own column"),
        ("(SELECT count(*) FROM members WHERE row_id = id AND team = :tenant) > 0", "own column"),
        ("id > 0 AND EXISTS (SELECT 1 FROM members WHERE team = :tenant)", "every row"),
        ("org = :tenant_id", "use :tenant or :user"),
        ("org = :tenant AND id <> NULL", "null_comparison"),
        ("renamed = :tenant", "no column"),
    ];
    let (_database, service) = serve_filters(on, &cases.map(|(filter, _)| filter));
    let findings = list_findings(&service).await;
    for (index, (filter, cause)) in cases.iter().enumerate() {
        let ids = query_as_acme(&service, &format!("SELECT id FROM t{index}")).await;
        assert_eq!(ids, "unknown_table", "{filter}");
        let finding = findings.lines().find(|line| line.contains(&format!(".t{index} "))).unwrap();
        assert!(finding.contains(cause), "{finding}");
    }
    assert_eq!(query_as_acme(&service, "SELECT count(*) FROM members").await, json!([[2]]));
}

async fn stale_name_closes_only_the_tables_that_it_could_mean(on: On) {
    let database = on.database(
        "CREATE TABLE orders (id INTEGER);
        CREATE TABLE staff (id INTEGER, pay INTEGER);
        CREATE TABLE _staff_new (id INTEGER, pay INTEGER)",
    );
    let listed = "tables = ['orders', 'staff', 'dropped']\n";
    for (policy, expected_tables) in [
        (format!("{listed}notes = {{ 'orders.gone' = 'x' }}"), &["orders", "staff"][..]),
        ("hidden_columns = ['staff.salary']".to_owned(), &["orders"]),
        (format!("{listed}masked_columns = {{ 'staf.salary' = 'redact' }}"), &["orders"]),
        (format!("{listed}hidden_columns = ['employees.pay']"), &["orders"]),
        (format!("{listed}row_filters = {{ dropped = 'id > 0' }}"), &["orders", "staff"]),
        (format!("{listed}row_filters = {{ employees = 'id > 0' }}"), &[]),
        ("hidden_columns = ['employees.salary']".to_owned(), &[]),
    ] {
        let service = serve_policy(&database.url(), &policy);
        let mut served_tables = Vec::new();
        for table in ["orders", "staff", "_staff_new"] {
            let answer = service.run(&format!("SELECT count(*) FROM {table}")).await;
            served_tables.extend((!answer.rejected).then_some(table));
        }
        assert_eq!(served_tables, expected_tables, "{policy}");
        let findings = run_doctor(&service).await;
        assert!(findings.iter().any(|it| it.message.contains("matches no")), "{policy}");
    }
}

async fn tenant_of_the_wrong_type_is_an_error(on: On) {
    let database = on.database(
        "CREATE TABLE orders (org_id INTEGER);
        CREATE TABLE drafts (org_id INTEGER, author INTEGER)",
    );
    let policy = "row_filters = { drafts = 'author = :user' }
        tenancy = { mode = 'filter', column = 'org_id' }";
    let service = serve_policy(&database.url(), policy);
    let answer = service.query_as(&tenant("org_2abc"), "SELECT count(*) FROM orders").await;
    assert_eq!(answer.code, Some(Code::TenantRequired));
    assert!(answer.text().contains("\"org_2abc\"") && answer.text().contains("an integer"));

    // SQLite does not enforce a declared range.
    let answer = service.query_as(&tenant("2147483648"), "SELECT count(*) FROM orders").await;
    assert_eq!(answer.rejected, on != On::Sqlite);

    let caller = Principal { user: Some("ann".into()), ..tenant("7") };
    assert_eq!(rows(&service.query_as(&caller, "SELECT count(*) FROM orders").await), json!([[0]]));
    let answer = service.query_as(&caller, "SELECT count(*) FROM drafts").await;
    assert!(answer.text().contains("the user \"ann\" cannot match"), "{}", answer.text());
}
