//! Whatever derives from a hidden or masked column is concealed with it, and so are credentials.

use askql_service::setup::run_doctor;
use askql_testbed::unique_name;
use serde_json::json;

use super::On;
use super::assumptions::{query_as_acme, serve_policy};
use crate::harness::{Served, rows, tenant};

on_every_engine!(
    copy_of_a_table_takes_its_column_rules,
    credentials_are_hidden_under_tenancy_unless_listed_as_visible,
);
on_engine!(sqlite_generated, Sqlite, cfg(test), generated_column_is_hidden_with_its_source);
on_engine!(
    postgres_generated,
    Postgres,
    ignore = "needs PostgreSQL: run scripts/test",
    generated_column_is_hidden_with_its_source
);
on_engine!(
    mysql_generated,
    Mysql,
    ignore = "needs MariaDB: run scripts/test",
    generated_column_is_hidden_with_its_source
);

/// The table's columns as `acme` sees them, or nothing if it is not served.
async fn list_columns(service: &Served, table: &str) -> Vec<String> {
    let principal = service.config().sources[0].policy.tenancy.as_ref().map(|_| "acme".to_owned());
    let context =
        service.open_request(&askql_service::Principal::local(principal), None).await.unwrap();
    let columns = context.catalog().find(&[table]).into_iter().flat_map(|table| &table.columns);
    columns.map(|column| column.name.clone()).collect()
}

async fn generated_column_is_hidden_with_its_source(on: On) {
    // PostgreSQL does not let one generated column read another.
    let source = if on == On::Postgres { "tax" } else { "tax_trimmed" };
    let database = on.database(&format!(
        "CREATE TABLE c (id INTEGER, email VARCHAR(30), tax VARCHAR(30),
            email_upper VARCHAR(30) GENERATED ALWAYS AS (upper(EMAIL)) STORED,
            tax_trimmed VARCHAR(30) GENERATED ALWAYS AS (trim(tax)) STORED,
            tax_lower VARCHAR(30) GENERATED ALWAYS AS (lower({source})) STORED,
            email_length INTEGER GENERATED ALWAYS AS (length(email)) STORED,
            next_id INTEGER GENERATED ALWAYS AS (id + 1) STORED);
        INSERT INTO c (id, email, tax) VALUES (1, 'CANARY', 'CANARY')"
    ));
    let policy = "hidden_columns = ['c.tax']
        masked_columns = { 'c.email' = 'redact' }
        visible_columns = ['c.email_length']";
    let service = serve_policy(&database.url(), policy);
    assert_eq!(rows(&service.run("SELECT * FROM c").await), json!([[1, "[redacted]", 6, 2]]));
}

async fn copy_of_a_table_takes_its_column_rules(on: On) {
    let database = on.database(
        "CREATE TABLE customers (id INTEGER, tax VARCHAR(9), email VARCHAR(9));
        INSERT INTO customers VALUES (1, 'CANARY', 'CANARY');
        CREATE TABLE snapshot AS SELECT 0 AS extra, customers.* FROM customers;
        CREATE TABLE _customers_gho AS SELECT id, tax FROM customers;
        CREATE TABLE customers_backup_2025 AS SELECT * FROM customers;
        CREATE TABLE customers_20250101 AS SELECT id, tax FROM customers;
        CREATE TABLE customers_before_merge AS SELECT * FROM customers;
        CREATE TABLE invoices (id INTEGER, tax VARCHAR(9))",
    );
    let policy = "hidden_columns = ['customers.tax']
        masked_columns = { 'customers.email' = 'redact' }\n";
    let service = serve_policy(&database.url(), policy);
    assert_eq!(rows(&service.run("SELECT * FROM snapshot").await), json!([[0, 1, "[redacted]"]]));
    assert_eq!(list_columns(&service, "_customers_gho").await, ["id"]);
    assert_eq!(list_columns(&service, "customers_20250101").await, ["id"]);
    assert_eq!(list_columns(&service, "invoices").await, ["id", "tax"]);

    let service = serve_policy(&database.url(), "row_filters = { customers = 'id > 1' }");
    for copy in ["customers_backup_2025", "customers_20250101", "customers_before_merge"] {
        assert_eq!(list_columns(&service, copy).await, [""; 0], "{copy}");
    }
}

async fn credentials_are_hidden_under_tenancy_unless_listed_as_visible(on: On) {
    let database = on.database(
        "CREATE TABLE users (tenant_id VARCHAR(9), reset_token VARCHAR(9), maps_api_key VARCHAR(9));
        CREATE TABLE api_keys (tenant_id VARCHAR(9), name VARCHAR(9), value VARCHAR(9));
        CREATE TABLE api_keys_old AS SELECT * FROM api_keys;
        CREATE TABLE settings AS SELECT * FROM api_keys",
    );
    let policy = "visible_columns = ['users.maps_api_key']
        tenancy = { mode = 'filter', column = 'tenant_id' }";
    let service = serve_policy(&database.url(), policy);
    assert_eq!(list_columns(&service, "users").await, ["tenant_id", "maps_api_key"]);
    assert_eq!(list_columns(&service, "api_keys").await, ["tenant_id", "name"]);
    assert_eq!(list_columns(&service, "api_keys_old").await, ["tenant_id", "name"]);
    assert_eq!(list_columns(&service, "settings").await, ["tenant_id", "name", "value"]);
    let findings = run_doctor(&service).await;
    assert!(findings.iter().any(|it| it.message.contains("users.reset_token is concealed")));

    assert_eq!(list_columns(&serve_policy(&database.url(), ""), "users").await.len(), 3);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn column_with_a_restricted_tables_row_type_is_hidden() {
    let database = On::Postgres.database(
        "CREATE TABLE c (id int, tax text); CREATE TABLE plain (label text);
        CREATE DOMAIN c_row AS c; CREATE TYPE change AS (before c_row, day date);
        CREATE TABLE history (id int, old c, versions c[], change change, other plain);
        CREATE TABLE archive (entry history, day date)",
    );
    let service = serve_policy(&database.url(), "hidden_columns = ['c.tax']");
    assert_eq!(list_columns(&service, "history").await, ["id", "other"]);
    assert_eq!(list_columns(&service, "archive").await, ["day"]);
    let service = serve_policy(&database.url(), "row_filters = { c = 'id > 0' }");
    assert_eq!(list_columns(&service, "history").await, ["id", "other"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn hidden_column_need_not_be_readable_by_the_role() {
    let role = unique_name("reader");
    let database = On::Postgres.database(&format!(
        "CREATE TABLE c (id int, tax text, tax_upper text GENERATED ALWAYS AS (upper(tax)) STORED);
        CREATE ROLE {role} LOGIN; GRANT SELECT (id, tax_upper) ON c TO {role}"
    ));
    let service = serve_policy(&database.url_as(&role), "hidden_columns = ['c.tax']");
    assert_eq!(list_columns(&service, "c").await, ["id"]);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn merge_table_and_default_expression_do_not_bypass_the_policy_on_mysql() {
    let database = On::Mysql.database(
        "CREATE TABLE c (id INT, tax VARCHAR(9)) ENGINE = MyISAM;
        CREATE TABLE merged (number INT, code VARCHAR(9)) ENGINE = MERGE UNION = (c);
        CREATE TABLE d (tax VARCHAR(20), initial VARCHAR(20) DEFAULT (left(tax, 3)), day DATE)",
    );
    let service = serve_policy(&database.url(), "hidden_columns = ['*.tax']");
    assert_eq!(list_columns(&service, "merged").await, ["number"]);
    assert_eq!(list_columns(&service, "d").await, ["day"]);
    let service = serve_policy(&database.url(), "row_filters = { c = 'id > 0' }");
    assert_eq!(list_columns(&service, "merged").await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn enum_tenant_column_shows_no_other_label() {
    let role = unique_name("reader");
    let database = On::Postgres.database(&format!(
        "CREATE TYPE org AS ENUM ('acme', 'CANARY'); CREATE DOMAIN org_alias AS org;
        CREATE TYPE size AS ENUM ('small', 'large');
        CREATE TABLE u (id int, owner org, partners org[], size size);
        INSERT INTO u VALUES (1, 'acme', '{{acme}}', 'small'), (2, 'CANARY', NULL, 'small');
        ALTER TABLE u ENABLE ROW LEVEL SECURITY;
        CREATE POLICY p ON u USING (owner::text = current_setting('app.current_tenant') AND size <> 'large');
        CREATE ROLE {role} LOGIN; GRANT SELECT ON u TO {role}"
    ));
    for (url, policy) in [
        (database.url(), "tenancy = { mode = 'filter', column = 'owner' }"),
        (database.url(), "tenancy.mode = 'filter'\nrow_filters.u = 'owner = :tenant'"),
        (database.url_as(&role), "tenancy.mode = 'rls'"),
    ] {
        let service = serve_policy(&url, policy);
        for (sql, expected) in [
            ("SELECT owner, partners FROM u", json!([["acme", ["acme"]]])),
            ("SELECT 1 / id FROM u WHERE owner = 'no such tenant'", json!([])),
            ("SELECT enum_range(size) FROM u", json!([[["small", "large"]]])),
            ("SELECT enum_range(owner) FROM u", json!("query_failed")),
            ("SELECT enum_last(partners[1]) FROM u", json!("query_failed")),
            ("SELECT enum_range(NULL::org)", json!("unsupported_syntax")),
            ("SELECT enum_range(coalesce(NULL::org_alias, NULL))", json!("unsupported_syntax")),
        ] {
            assert_eq!(query_as_acme(&service, sql).await, expected, "{policy}: {sql}");
        }
        let context = service.open_request(&tenant("acme"), None).await.unwrap();
        assert!(!format!("{:?}", context.catalog().tables()[0].columns).contains("CANARY"));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn wildcard_does_not_share_a_table_with_a_column_that_row_security_reads() {
    let role = unique_name("reader");
    let database = On::Postgres.database(&format!(
        "CREATE TABLE orgs (id text PRIMARY KEY); CREATE TABLE orders (org_id text);
        ALTER TABLE orgs ENABLE ROW LEVEL SECURITY; ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
        CREATE POLICY p ON orgs USING (id = current_setting('app.current_tenant'));
        CREATE POLICY p ON orders USING (org_id = current_setting('app.current_tenant'));
        CREATE TABLE ref_units (id text); CREATE TABLE ref_custom (org_id text);
        CREATE ROLE {role} LOGIN; GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}"
    ));
    let policy = "tenancy = { mode = 'rls', shared = ['ref_*'] }";
    let service = serve_policy(&database.url_as(&role), policy);
    assert_eq!(list_columns(&service, "ref_units").await, ["id"]);
    assert_eq!(list_columns(&service, "ref_custom").await, [""; 0]);
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn enum_or_set_tenant_column_shows_no_other_label_on_mysql() {
    let database = On::Mysql.database(
        "CREATE TABLE a (tenant_id ENUM('acme', 'CANARY')); CREATE TABLE b (tenant_id SET('acme', 'CANARY'))",
    );
    let service =
        serve_policy(&database.url(), "tenancy = { mode = 'filter', column = 'tenant_id' }");
    let request = service.open_request(&tenant("acme"), None).await.unwrap();
    for table in request.catalog().tables() {
        assert!(!format!("{:?}", table.columns).contains("CANARY"), "{}", table.name);
    }
    assert!(service.query_as(&tenant("other"), "SELECT count(*) FROM a").await.rejected);
}
