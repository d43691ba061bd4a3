//! Row filters, tenants, masks, views and partitions, on schemas as they are found.

use askql_service::{Answer, Code, Principal};
use askql_testbed::{SHOP_POLICY, SHOP_SQL};
use serde_json::{Value as Json, json};

use super::{On, PATIENT};
use crate::harness::{PLAIN, Served, rows, serve, tenant};

on_every_engine!(
    row_filters_cover_soft_deletes_other_tenant_columns_and_membership,
    a_text_tenant_matches_exactly_under_any_collation,
    an_integer_tenant_matches_only_its_own_spelling,
    a_uuid_tenant_matches_only_a_uuid,
    a_mask_applies_before_anything_can_see_the_value,
    a_hidden_name_is_refused_as_a_missing_one_is,
    a_view_is_served_under_a_policy_only_by_its_exact_name,
    a_partition_has_its_tables_policy,
);

const BY_TENANT: &str = "[sources.shop.tenancy]\nmode = 'filter'\ncolumn = 'tenant_id'\n";

fn serve_with(url: &str, policy: &str) -> Served {
    serve(url, &format!("{PLAIN}{policy}{PATIENT}"))
}

/// A tenant that cannot be the column's may get a refusal, or no rows.
async fn ids_of(service: &Served, id: &str, table: &str) -> Json {
    let answer =
        service.query_as(&tenant(id), &format!("SELECT id FROM {table} ORDER BY id")).await;
    if answer.code == Some(Code::TenantRequired) { json!([]) } else { rows(&answer) }
}

async fn row_filters_cover_soft_deletes_other_tenant_columns_and_membership(on: On) {
    let database = on.database(
        "CREATE TABLE members (org VARCHAR(9), person VARCHAR(20));
        CREATE TABLE projects (id INTEGER, org VARCHAR(9), is_deleted INTEGER);
        CREATE TABLE tasks (id INTEGER, project_id INTEGER);
        INSERT INTO members VALUES ('acme', 'ann'), ('globex', 'bob'), ('globex', 'ann');
        INSERT INTO projects VALUES (1, 'acme', 0), (2, 'acme', 1), (3, 'globex', 0);
        INSERT INTO tasks VALUES (10, 1), (20, 2), (30, 3), (40, NULL)",
    );
    let policy = "tables = ['projects', 'tasks']
        hidden_columns = ['projects.is_deleted']
        primary_keys = { projects = ['id'] }
        foreign_keys = { 'tasks.project_id' = 'projects.id' }
        row_filters = { projects = '''is_deleted = 0 AND org = :tenant
            AND org IN (SELECT org FROM members WHERE person = :user)''' }
        tenancy = { mode = 'filter', through = { tasks = 'projects' } }";
    let service = serve_with(&database.url(), policy);
    let joined = "SELECT t.id, p.id FROM tasks t LEFT JOIN projects p ON p.id = t.project_id";
    let shadowed = "WITH members AS (SELECT 'acme' AS org, 'bob' AS person) \
        SELECT t.id, t.project_id FROM tasks t CROSS JOIN members";
    for (id, user, expected) in [
        ("acme", "ann", json!([[10, 1]])),
        ("globex", "ann", json!([[30, 3]])),
        ("acme", "bob", json!([])),
        ("acme", "x' OR ''='", json!([])),
        (r"acme\", "OR 1=1 -- ", json!([])),
        ("ACME", "ann", json!([])),
        ("acme ", "ann", json!([])),
        ("acme", "ANN", json!([])),
    ] {
        let caller = Principal::authenticated(user.into(), Some(id.into()), Some(user.into()));
        for sql in [joined, shadowed] {
            assert_eq!(
                rows(&service.query_as(&caller, sql).await),
                expected,
                "{id}, {user}: {sql}"
            );
        }
    }
    assert!(service.query_as(&tenant("acme"), joined).await.rows.is_empty());
}

async fn a_text_tenant_matches_exactly_under_any_collation(on: On) {
    let (prelude, types): (_, &[_]) = match on {
        On::Sqlite => ("", &["TEXT", "TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM", ""]),
        On::Postgres => (
            "CREATE EXTENSION citext;
            CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false);",
            &["text", "citext", "text COLLATE loose", "char(9)"],
        ),
        On::Mysql => ("", &["VARCHAR(9)", "CHAR(9) COLLATE utf8mb4_bin", "TEXT CHARACTER SET latin1"]),
        On::Trino => ("", &["varchar", "char(9)"]),
    };
    let table = |(at, of)| {
        format!(
            "CREATE TABLE t{at} (id INTEGER, tenant_id {of});
            INSERT INTO t{at} VALUES (1, 'acme'), (2, 'ACME'), (3, 'acmé'), (4, NULL);\n"
        )
    };
    let tables: String = types.iter().enumerate().map(table).collect();
    let database = on.database(&format!("{prelude}{tables}"));
    let service = serve_with(&database.url(), BY_TENANT);
    for (at, of) in types.iter().enumerate() {
        for (id, expected) in [
            ("acme", json!([[1]])),
            ("ACME", json!([[2]])),
            ("acmé", json!([[3]])),
            ("acme ", json!([])),
            ("acm%", json!([])),
        ] {
            assert_eq!(ids_of(&service, id, &format!("t{at}")).await, expected, "{id:?} in {of}");
        }
    }
}

async fn an_integer_tenant_matches_only_its_own_spelling(on: On) {
    let database = on.database(
        "CREATE TABLE t (id INTEGER, tenant_id BIGINT);
        INSERT INTO t VALUES (1, 1), (2, 0), (3, 9007199254740992), (4, 9007199254740993)",
    );
    let service = serve_with(&database.url(), BY_TENANT);
    assert_eq!(ids_of(&service, "1", "t").await, json!([[1]]));
    assert_eq!(ids_of(&service, "9007199254740993", "t").await, json!([[4]]));
    for near in ["01", "+1", "1.0", "1e0", " 1", "1abc", "abc", "-0", "99999999999999999999"] {
        assert_eq!(ids_of(&service, near, "t").await, json!([]), "{near:?}");
    }
}

async fn a_uuid_tenant_matches_only_a_uuid(on: On) {
    const OURS: &str = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11";
    let theirs = OURS.replace("a11", "a12");
    let keyword = if on == On::Trino { "UUID" } else { "" };
    let database = on.database("");
    // MySQL has no such type, and MariaDB has.
    let dialect = super::Direct::to(&database).0.read_catalog().await.unwrap().dialect;
    let of = if dialect == askql_service::Dialect::Mysql { "CHAR(36)" } else { "UUID" };
    database.execute(&format!(
        "CREATE TABLE t (id INTEGER, tenant_id {of});
        INSERT INTO t VALUES (1, {keyword} '{OURS}'), (2, {keyword} '{theirs}')"
    ));
    let service = serve_with(&database.url(), BY_TENANT);
    assert_eq!(ids_of(&service, OURS, "t").await, json!([[1]]));
    for near in ["acme", &OURS.replace('-', ""), &format!("{{{OURS}}}"), &format!("{OURS} ")] {
        assert_eq!(ids_of(&service, near, "t").await, json!([]), "{near:?}");
    }
}

async fn a_mask_applies_before_anything_can_see_the_value(on: On) {
    let database = on.database(SHOP_SQL);
    let service = serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}"));
    for (sql, expected) in [
        ("SELECT email FROM customers WHERE id = 3", json!([["[redacted]"]])),
        ("SELECT upper(email) FROM customers WHERE id = 1", json!([["[REDACTED]"]])),
        (
            "SELECT c.email FROM products p LEFT JOIN customers c ON c.id = p.id WHERE p.id = 5",
            json!([[null]]),
        ),
        (
            "SELECT (SELECT c.email) FROM products p LEFT JOIN customers c ON c.id = p.id AND c.name LIKE 'Z%' WHERE p.id = 1",
            json!([[null]]),
        ),
    ] {
        assert_eq!(rows(&service.query_as(&tenant("acme"), sql).await), expected, "{sql}");
    }
}

async fn a_hidden_name_is_refused_as_a_missing_one_is(on: On) {
    let without = SHOP_SQL.replace("tax_number", "unrelated").replace("billing_secrets", "other");
    let (database, copy) = (on.database(SHOP_SQL), on.database(&without));
    let service = serve(&database.url(), SHOP_POLICY);
    let lacking = serve(&copy.url(), &SHOP_POLICY.replace("tax_number", "unrelated"));
    for sql in [
        "SELECT * FROM billing_secrets",
        "SELECT * FROM billing_secret",
        "SELECT tax_number FROM customers",
        "SELECT tax_numbr FROM customers",
        "SELECT api_key FROM orders",
        "SELECT 1 FROM customers a JOIN customers b USING (tax_number)",
    ] {
        let refusal = async |service: &Served| service.query_as(&tenant("acme"), sql).await;
        let (hidden, missing): (Answer, _) = (refusal(&service).await, refusal(&lacking).await);
        assert!(hidden.rejected, "{sql}");
        assert_eq!(hidden.text(), missing.text());
    }
}

async fn a_view_is_served_under_a_policy_only_by_its_exact_name(on: On) {
    let view = "CREATE VIEW sales AS SELECT id, tenant_id FROM orders WHERE status = 'paid'";
    let database = on.database(&format!("{SHOP_SQL}{view}"));
    let open = serve_with(&database.url(), "");
    assert_eq!(rows(&open.run("SELECT count(*) FROM sales").await), json!([[4]]));
    for tables in ["", "tables = ['*']\n"] {
        let service = serve_with(&database.url(), &format!("{tables}{BY_TENANT}"));
        let answer = service.query_as(&tenant("acme"), "SELECT id FROM sales").await;
        assert_eq!(answer.code, Some(Code::UnknownTable), "{tables}");
    }
    let named = serve_with(&database.url(), &format!("tables = ['sales']\n{BY_TENANT}"));
    assert_eq!(ids_of(&named, "acme", "sales").await, json!([[1], [2], [4]]));
}

async fn a_partition_has_its_tables_policy(on: On) {
    let table = "CREATE TABLE events (id INTEGER, tenant_id VARCHAR(9), secret VARCHAR(9))";
    let (layout, parts): (_, &[_]) = match on {
        On::Postgres => (
            " PARTITION BY RANGE (id); CREATE TABLE early PARTITION OF events FOR VALUES FROM (0) TO (9)",
            &["events", "early"],
        ),
        On::Mysql => (
            " PARTITION BY RANGE (id) (PARTITION early VALUES LESS THAN (9))",
            &["events", "events PARTITION (early)"],
        ),
        On::Trino => ("", &["events", r#""events$partitions""#]),
        On::Sqlite => ("", &["events", "main.events"]),
    };
    let data = "INSERT INTO events VALUES (1, 'acme', 'CANARY'), (2, 'globex', 'CANARY')";
    let database = on.database(&format!("{table}{layout};\n{data}"));
    let service =
        serve_with(&database.url(), &format!("hidden_columns = ['events.secret']\n{BY_TENANT}"));
    for part in parts {
        let answer = service.query_as(&tenant("acme"), &format!("SELECT * FROM {part}")).await;
        // Only PostgreSQL's partitions are tables that can be named.
        if part.contains(['$', '(']) {
            assert!(matches!(answer.code, Some(Code::UnknownTable | Code::UnsupportedSyntax)));
        } else {
            assert_eq!(rows(&answer), json!([[1, "acme"]]), "{part}");
        }
    }
}
