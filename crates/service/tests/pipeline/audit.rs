//! `audit`, on real engines.

use askql_service::audit::{Level, run_audit};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL, unique_name};

use crate::harness::{PLAIN, serve};

/// Asserts that the findings other than `ok` are `expected`: a level, a table and part of a message.
async fn assert_findings(url: &str, config: &str, expected: &[(Level, &str, &str)]) {
    let mut findings = run_audit(&serve(url, config)).await;
    assert!(!format!("{findings:?}").contains("CANARY"), "{findings:#?}");
    assert!(!findings.is_empty());
    findings.retain(|finding| finding.level != Level::Ok);
    for (level, table, text) in expected {
        let is_found = findings.iter().any(|finding| {
            finding.level == *level
                && finding.table.as_deref().unwrap_or_default() == *table
                && finding.message.contains(text)
        });
        assert!(is_found, "no {level:?} on {table:?} with {text:?} in {findings:#?}");
    }
    assert_eq!(findings.len(), expected.len(), "{findings:#?}");
}

/// Projects, with tasks and comments owned through them. The keys from children are not declared.
const PROJECTS_SQL: &str = "
    CREATE TABLE projects (id int, tenant_id varchar(9), title varchar(9));
    CREATE TABLE tasks (id int PRIMARY KEY, project_id int);
    CREATE TABLE labels (id int PRIMARY KEY, tenant_id varchar(9));
    CREATE TABLE comments (id int PRIMARY KEY, task_id int, label_id int, body varchar(9));
    INSERT INTO projects VALUES (1, 'acme', 'CANARY'), (2, 'ACME', 'CANARY');
    INSERT INTO tasks VALUES (1, 1), (2, 2);
    INSERT INTO labels VALUES (1, 'acme'), (2, 'ACME');
    INSERT INTO comments VALUES (1, 1, 1, 'CANARY'), (2, 2, 2, 'CANARY'), (3, 2, NULL, 'CANARY');";
const PROJECTS_POLICY: &str = "
    primary_keys = { projects = ['id'] }
    hidden_columns = ['comments.label_id']
    foreign_keys = { 'tasks.project_id' = 'projects.id', 'comments.task_id' = 'tasks.id', 'comments.label_id' = 'labels.id' }
    tenancy = { mode = 'filter', column = 'tenant_id', through = { tasks = 'projects', comments = 'tasks' } }";

async fn check_key_chains(database: &Database) {
    let (url, config) = (database.url(), format!("{PLAIN}{PROJECTS_POLICY}"));
    database.execute(PROJECTS_SQL);
    assert_findings(&url, &config, &[]).await;

    database.execute(
        "INSERT INTO comments VALUES (4, 1, 2, 'CANARY'), (5, NULL, 1, 'CANARY'), (6, 9, 1, 'CANARY');
        INSERT INTO labels VALUES (3, NULL), (4, '')",
    );
    let crossing = "label_id -> labels(id) leads from one tenant's row to another's, such as from \"acme\" to \"ACME\" (references: 1)";
    let expected = [
        (Level::Unsafe, "comments", crossing),
        (Level::Note, "comments", "no tenant owns: 2"),
        (Level::Note, "labels", "no tenant owns: 2"),
    ];
    assert_findings(&url, &config, &expected).await;

    database.execute(
        "DELETE FROM comments WHERE id > 2; DELETE FROM labels WHERE id > 2;
        UPDATE comments SET label_id = NULL; INSERT INTO projects VALUES (1, 'ACME', 'CANARY')",
    );
    let expected = [
        (Level::Unsafe, "projects", "(id) is unique, but it is not (repeated values: 1)"),
        (Level::Unsafe, "tasks", "such as \"ACME\" and \"acme\" (key values: 1)"),
        (Level::Unsafe, "comments", "rows that two tenants can see"),
    ];
    assert_findings(&url, &config, &expected).await;
}

async fn check_row_filters(database: &Database) {
    database.execute(
        "CREATE TABLE users (id int PRIMARY KEY, name varchar(9));
        CREATE TABLE memberships (tenant_id varchar(9), user_id int);
        CREATE TABLE deals (id int PRIMARY KEY, seller varchar(9), buyer varchar(9), is_public int);
        CREATE TABLE notes (tenant_id varchar(9), deal_id int, FOREIGN KEY (deal_id) REFERENCES deals (id));
        INSERT INTO users VALUES (1, 'CANARY'), (2, 'CANARY');
        INSERT INTO memberships VALUES ('acme', 1), ('globex', 2);
        INSERT INTO deals VALUES (1, 'acme', NULL, 0), (2, 'globex', NULL, 0);
        INSERT INTO notes VALUES ('acme', 1), ('globex', 2);",
    );
    let config = format!(
        "{PLAIN}tenancy = {{ mode = 'filter', column = 'tenant_id' }}
        [sources.shop.row_filters]
        users = 'id IN (SELECT user_id FROM memberships WHERE tenant_id = :tenant)'
        deals = 'seller = :tenant OR buyer = :tenant OR is_public = 1'"
    );
    assert_findings(&database.url(), &config, &[]).await;

    database.execute(
        "INSERT INTO memberships VALUES ('globex', 1); INSERT INTO users VALUES (3, 'CANARY');
        UPDATE deals SET buyer = 'initech' WHERE id = 1; INSERT INTO notes VALUES ('acme', 2)",
    );
    let expected = [
        (Level::Note, "users", "shared by membership in memberships"),
        (Level::Note, "users", "no tenant owns: 1"),
        (Level::Unsafe, "deals", "such as \"acme\" and \"initech\": 1"),
        (Level::Unsafe, "notes", "from \"acme\" to \"globex\""),
    ];
    assert_findings(&database.url(), &config, &expected).await;

    database.execute("UPDATE deals SET is_public = 1; DELETE FROM users");
    let expected = [
        (Level::Unsafe, "deals", "even one that does not exist: 2"),
        (Level::Unsafe, "deals", "rows that two tenants can see"),
    ];
    assert_findings(&database.url(), &config, &expected).await;
}

async fn check_shop(database: &Database) {
    database.execute(SHOP_SQL);
    assert_findings(&database.url(), SHOP_POLICY, &[]).await;
    let config = format!(
        "{PLAIN}tenancy = {{ mode = 'filter', column = 'tenant_id', shared = ['customers'] }}"
    );
    let expected = [(Level::Unsafe, "customers", "has the tenant column tenant_id")];
    assert_findings(&database.url(), &config, &expected).await;
}

async fn check_engine(create_database: fn() -> Database) {
    check_shop(&create_database()).await;
    check_key_chains(&create_database()).await;
    check_row_filters(&create_database()).await;
}

#[tokio::test]
async fn leaks_are_found_on_sqlite() {
    check_engine(Database::sqlite).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn leaks_are_found_on_postgres() {
    check_engine(Database::postgres).await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn leaks_are_found_on_mysql() {
    check_engine(Database::mysql).await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_shared_tenant_table_is_found_on_trino() {
    check_shop(&Database::trino()).await;
}

#[tokio::test]
async fn a_key_that_a_collation_conflates_is_found_and_tenants_are_escaped() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE sites (slug text COLLATE NOCASE, tenant_id text);
        CREATE TABLE pages (slug text COLLATE NOCASE);
        INSERT INTO sites VALUES ('canary', 'a' || char(27) || '[2J'), ('CANARY', 'b');
        INSERT INTO pages VALUES ('CANARY');",
    );
    let config = format!(
        "{PLAIN}primary_keys = {{ sites = ['slug'] }}
        foreign_keys = {{ 'pages.slug' = 'sites.slug' }}
        tenancy = {{ mode = 'filter', column = 'tenant_id', through = {{ pages = 'sites' }} }}"
    );
    let expected = [
        (Level::Unsafe, "sites", "(slug) is unique, but it is not"),
        (Level::Unsafe, "pages", r#"such as "a\u{1b}[2J" and "b""#),
    ];
    assert_findings(&database.url(), &config, &expected).await;
}

#[tokio::test]
async fn credentials_without_tenancy_are_unsafe() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let key = "[[auth.keys]]\nname = 'ops'\nkey = 'CANARY-0123456789-0123456789-0123456789'";
    let expected = [(Level::Unsafe, "", "no tenancy, and accepts the key \"ops\"")];
    assert_findings(&database.url(), &format!("{PLAIN}{key}"), &expected).await;
    let expected = [(Level::Note, "", "no credential with a tenant can use it")];
    assert_findings(&database.url(), &format!("{PLAIN}{key}\ntenant = 'acme'"), &expected).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn row_security_policies_are_tried_as_each_tenant() {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "CREATE TABLE tenants (id int PRIMARY KEY); INSERT INTO tenants VALUES (1), (2);
        CREATE TABLE files (id int PRIMARY KEY, tenant_id int, parent_id int REFERENCES files, body text);
        INSERT INTO files VALUES (1, 1, NULL, 'CANARY'), (2, 2, NULL, 'CANARY');
        ALTER TABLE files ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON files USING (tenant_id = current_setting('app.current_tenant')::int);
        CREATE ROLE {role} LOGIN; GRANT SELECT ON tenants, files TO {role}"
    ));
    let (url, config) = (database.url_as(&role), format!("{PLAIN}tenancy = {{ mode = 'rls' }}"));
    let coverage = (Level::Note, "", "only known tenants were compared (2)");
    assert_findings(&url, &config, &[coverage]).await;

    database.execute("INSERT INTO files VALUES (3, 1, 2, 'CANARY')");
    let crossing = (Level::Unsafe, "files", "from \"1\" to \"2\"");
    assert_findings(&url, &config, &[coverage, crossing]).await;

    database.execute(
        "CREATE POLICY lax ON files USING (tenant_id < current_setting('app.current_tenant')::int)",
    );
    let overlap = (Level::Unsafe, "files", "two tenants can see, such as \"1\" and \"2\": 2");
    assert_findings(&url, &config, &[coverage, crossing, overlap]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_check_that_fails_or_times_out_is_not_passed() {
    let database = Database::postgres();
    database.execute(
        "CREATE TABLE raw (body text); INSERT INTO raw VALUES ('CANARY');
        CREATE VIEW failing AS SELECT body::int AS tenant_id FROM raw;
        CREATE VIEW slow AS SELECT length(pg_sleep(600)::text) AS tenant_id;",
    );
    let config = format!(
        "{PLAIN}tables = ['failing', 'slow']
        tenancy = {{ mode = 'filter', column = 'tenant_id' }}
        [limits]\ntimeout = '500ms'"
    );
    let expected = [
        (Level::Failed, "failing", "did not complete: a query ended with query_failed"),
        (Level::Failed, "slow", "did not complete: timed out"),
    ];
    assert_findings(&database.url(), &config, &expected).await;
}

#[tokio::test]
async fn rows_that_differ_only_in_a_hidden_column_are_distinct() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE logins (owner text, password_hash text);
        INSERT INTO logins VALUES ('acme', 'CANARY 1'), ('globex', 'CANARY 2');",
    );
    let config = format!(
        "{PLAIN}hidden_columns = ['logins.owner']
        row_filters = {{ logins = 'owner = :tenant' }}
        tenancy = {{ mode = 'filter' }}"
    );
    assert_findings(&database.url(), &config, &[]).await;
}
