//! After a migration, a service with a stale catalog answers as a newly started one does.

use std::time::Duration;

use askql_guard::ast::{ProbeExpr, ProbeQuery};
use askql_service::pipeline::run_query;
use askql_service::{Answer, Code, Executor};
use askql_testbed::{Database, PgBouncer, PostgresServer, unique_name};
use serde_json::json;

use crate::harness::{PLAIN, Served, rows, serve, tenant};

const TABLES: &str = "
    CREATE TABLE orders (id int, tenant_id varchar(20), note varchar(20), author varchar(20),
        pin_code varchar(20));
    CREATE UNIQUE INDEX orders_id ON orders (id);
    INSERT INTO orders VALUES (1, 'acme', 'own', 'acme', 'CANARY'),
        (2, 'globex', 'CANARY', 'acme', 'CANARY'), (3, 'ACME', 'CANARY', 'globex', 'CANARY');
    CREATE TABLE items (order_id int, note varchar(20));
    INSERT INTO items VALUES (1, 'own'), (2, 'CANARY');
    CREATE TABLE grants (document_id int, reader varchar(20), author varchar(20));
    INSERT INTO grants VALUES (1, 'acme', 'acme'), (2, 'globex', 'acme');
    CREATE TABLE documents (id int, note varchar(20));
    INSERT INTO documents VALUES (1, 'own'), (2, 'CANARY');
    CREATE TABLE news (note varchar(20));
    INSERT INTO news VALUES ('own');";

const FILTER_POLICY: &str = "
    hidden_columns = ['orders.pin_code']
    foreign_keys = { 'items.order_id' = 'orders.id' }
    row_filters = { documents = 'id IN (SELECT document_id FROM grants WHERE reader = :tenant)' }
    tenancy = { mode = 'filter', column = 'tenant_id', through = { items = 'orders' }, shared = ['news'] }";

const RENAME_HIDDEN_COLUMN: &str =
    "ALTER TABLE orders DROP COLUMN note; ALTER TABLE orders RENAME COLUMN pin_code TO note";
const RENAME_TENANT_COLUMN: &str = "ALTER TABLE orders RENAME COLUMN tenant_id TO account;
    ALTER TABLE orders RENAME COLUMN author TO tenant_id";

/// The table to query, and a migration after which the old catalog's SQL would return a canary.
const PORTABLE_CASES: [(&str, &str); 2] = [
    ("orders", RENAME_HIDDEN_COLUMN),
    ("news", "DROP TABLE news; CREATE VIEW news AS SELECT note FROM orders"),
];

fn summarize(answer: &Answer) -> serde_json::Value {
    json!([answer.rows, answer.code, answer.rejection_reason])
}

/// Returns the answer after `migrate`, which must equal that of a new service.
async fn query_across_migration(
    url: &str,
    policy: &str,
    sql: &str,
    migrate: impl FnOnce(),
) -> Answer {
    let (config, caller) = (format!("{PLAIN}{policy}"), tenant("acme"));
    let service = serve(url, &config);
    let changes = service.schema_changes();
    assert!(rows(&service.query_as(&caller, sql).await).to_string().contains("own"), "{sql}");
    assert!(!changes.has_changed().unwrap());
    migrate();
    let answer = service.query_as(&caller, sql).await;
    let expected = serve(url, &config).query_as(&caller, sql).await;
    assert_eq!(summarize(&answer), summarize(&expected), "{sql}");
    answer
}

async fn assert_migrations_leak_nothing(create_database: fn() -> Database, cases: &[(&str, &str)]) {
    for (table, migration) in PORTABLE_CASES.iter().chain(cases) {
        let database = create_database();
        database.execute(TABLES);
        let sql = format!("SELECT note FROM {table}");
        let migrate = || database.execute(migration);
        let answer = query_across_migration(&database.url(), FILTER_POLICY, &sql, migrate).await;
        assert!(!answer.text().contains("CANARY"), "{migration}: {}", answer.text());
    }
}

#[tokio::test]
async fn stale_catalog_leaks_nothing_on_sqlite() {
    assert_migrations_leak_nothing(Database::sqlite, &[]).await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn stale_catalog_leaks_nothing_on_mysql() {
    assert_migrations_leak_nothing(Database::mysql, &[]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn stale_catalog_leaks_nothing_on_postgres() {
    let ignore_case = "CREATE COLLATION ignore_case
            (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        ALTER TABLE orders ALTER tenant_id TYPE varchar(20) COLLATE ignore_case";
    let cases = [
        ("orders", ignore_case),
        (
            "items",
            "CREATE EXTENSION citext; ALTER TABLE orders ALTER tenant_id TYPE citext;
            UPDATE items SET order_id = 3 WHERE order_id = 2",
        ),
        ("news", "ALTER TABLE orders INHERIT news"),
    ];
    assert_migrations_leak_nothing(Database::postgres, &cases).await;
}

/// A probe must reload the catalog if and only if the migration changed one of its dependencies.
async fn assert_policy_tables_are_verified(create_database: fn() -> Database, drop_index: &str) {
    let rename_filter_column = "ALTER TABLE grants RENAME COLUMN reader TO recipient;
        ALTER TABLE grants RENAME COLUMN author TO reader";
    for (table, migration, is_dependency) in [
        ("items", RENAME_TENANT_COLUMN, true),
        ("items", drop_index, true),
        ("documents", rename_filter_column, true),
        ("items", rename_filter_column, false),
        (
            "orders",
            "INSERT INTO orders (id) VALUES (4); CREATE INDEX by_note ON orders (note)",
            false,
        ),
    ] {
        let database = create_database();
        database.execute(TABLES);
        let service = serve(&database.url(), &format!("{PLAIN}{FILTER_POLICY}"));
        let (caller, sql) = (tenant("acme"), format!("SELECT note FROM {table}"));
        let context = service.open_request(&caller, None).await.unwrap();
        assert_eq!(rows(&run_query(&context, &sql).await), json!([["own"]]));
        database.execute(migration);
        // The policy may be invalid for the new schema, in which case the probe fails.
        let visible = context.catalog().find(&[table]).unwrap();
        let note = visible.column(context.catalog().dialect(), "note").unwrap();
        let probe = ProbeQuery::select([ProbeExpr::column(note)]).from(visible.id);
        let _ = Executor::new(&context).run_probe(&probe, 10, Duration::from_secs(60)).await;
        let current = service.open_request(&caller, None).await;
        let is_same_catalog = current
            .is_ok_and(|current| std::sync::Arc::ptr_eq(current.catalog(), context.catalog()));
        assert_eq!(is_same_catalog, !is_dependency, "{table}: {migration}");
    }
}

#[tokio::test]
async fn tables_read_only_by_the_policy_are_verified_on_sqlite() {
    assert_policy_tables_are_verified(Database::sqlite, "DROP INDEX orders_id").await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn tables_read_only_by_the_policy_are_verified_on_mysql() {
    assert_policy_tables_are_verified(Database::mysql, "DROP INDEX orders_id ON orders").await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn tables_read_only_by_the_policy_are_verified_on_postgres() {
    assert_policy_tables_are_verified(Database::postgres, "DROP INDEX orders_id").await;
}

/// The migrations are less than `MIN_TIME_BETWEEN_REFRESHES` apart.
async fn assert_harmless_migrations_succeed(database: &Database, url: &str, grant: &str) {
    let limits = "limits = { max_cost = 1e9, timeout = '60s' }";
    let service = serve(url, &format!("{PLAIN}{limits}{FILTER_POLICY}"));
    let sql = "SELECT note FROM orders";
    for index in 0..3 {
        assert_eq!(rows(&service.query_as(&tenant("acme"), sql).await), json!([["own"]]));
        let migration = format!("ALTER TABLE orders ADD COLUMN extra{index} int; {grant}");
        database.execute(&migration.replace('#', &index.to_string()));
    }
    database.execute(RENAME_HIDDEN_COLUMN);
    let answer = service.query_as(&tenant("acme"), sql).await;
    assert!(answer.rejected, "{}", answer.text());
}

#[tokio::test]
async fn harmless_migration_causes_no_error_on_sqlite() {
    let database = Database::sqlite();
    database.execute(TABLES);
    assert_harmless_migrations_succeed(&database, &database.url(), "").await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn harmless_migration_causes_no_error_with_column_grants_on_mysql() {
    let (database, user) = (Database::mysql(), unique_name("reader"));
    database.execute(&format!(
        "{TABLES} CREATE USER {user}; GRANT SELECT (id, tenant_id, note, pin_code) ON orders TO {user};
         GRANT SELECT ON items TO {user}; GRANT SELECT ON grants TO {user};
         GRANT SELECT ON documents TO {user}; GRANT SELECT ON news TO {user}"
    ));
    let grant = format!("GRANT SELECT (extra#) ON orders TO {user}");
    assert_harmless_migrations_succeed(&database, &database.url_as(&user), &grant).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn harmless_migration_causes_no_error_with_column_grants_through_pgbouncer() {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "{TABLES} CREATE DOMAIN label AS text NOT NULL; CREATE DOMAIN short_label AS label;
         ALTER TABLE orders ALTER note TYPE short_label, ALTER tenant_id TYPE text COLLATE \"C\";
         CREATE ROLE {role} LOGIN; GRANT SELECT (id, tenant_id, note, pin_code) ON orders TO {role};
         GRANT SELECT ON items, grants, documents, news TO {role}"
    ));
    let pooler = PgBouncer::start(&database.url_as(&role));
    assert_harmless_migrations_succeed(&database, &pooler.url(), "").await;
}

#[tokio::test]
async fn replaced_sqlite_file_with_the_same_schema_version_is_detected() {
    let (database, replacement) = (Database::sqlite(), Database::sqlite());
    database.execute(&format!("{TABLES} PRAGMA schema_version = 100"));
    replacement.execute(&format!("{TABLES} {RENAME_HIDDEN_COLUMN}; PRAGMA schema_version = 100"));
    let get_path = |database: &Database| database.url().replace("sqlite://", "");
    let replace = || std::fs::rename(get_path(&replacement), get_path(&database)).unwrap();
    let sql = "SELECT note FROM orders";
    assert!(query_across_migration(&database.url(), FILTER_POLICY, sql, replace).await.rejected);
}

const SECURED_TABLES: &str = "
    CREATE ROLE READER LOGIN; CREATE ROLE READER_owner;
    CREATE TABLE orders (tenant_id text, note text) PARTITION BY LIST (tenant_id);
    CREATE TABLE all_orders PARTITION OF orders DEFAULT;
    INSERT INTO orders VALUES ('acme', 'own'), ('globex', 'CANARY');
    CREATE TABLE owned AS TABLE orders; CREATE TABLE unsecured AS TABLE orders;
    ALTER TABLE owned OWNER TO READER; ALTER TABLE owned FORCE ROW LEVEL SECURITY;
    ALTER TABLE orders OWNER TO READER_owner;
    DO $$ DECLARE name text; BEGIN FOREACH name IN ARRAY '{orders,all_orders,owned}'::text[] LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format('CREATE POLICY own ON %I USING (tenant_id = current_setting(%L))',
            name, 'app.current_tenant');
    END LOOP; END $$;
    CREATE TABLE news (topic text, note text) PARTITION BY LIST (note);
    CREATE TABLE drafts (topic, note, author) AS VALUES ('', 'CANARY', '');
    CREATE TABLE own_news PARTITION OF news FOR VALUES IN ('own'); INSERT INTO news VALUES ('', 'own');
    CREATE FUNCTION copy_text(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT $1';
    CREATE VIEW inner_view WITH (security_invoker) AS SELECT copy_text(note) AS note FROM orders;
    CREATE VIEW outer_view WITH (security_invoker) AS SELECT note FROM inner_view;
    GRANT SELECT ON ALL TABLES IN SCHEMA public TO READER";

const RLS_POLICY: &str = "
    tables = ['*', 'outer_view']
    hidden_columns = ['drafts.note']
    tenancy = { mode = 'rls', shared = ['news'] }";

const DISABLE_ROW_SECURITY: &str = "ALTER TABLE orders DISABLE ROW LEVEL SECURITY";

/// A database with [`SECURED_TABLES`], and the role that stands for `READER`.
fn create_secured_database() -> (Database, String) {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(&SECURED_TABLES.replace("READER", &role));
    (database, role)
}

#[track_caller]
fn assert_refused_without_canary(answer: &Answer) {
    assert!(answer.rejected && !answer.text().contains("CANARY"), "{}", answer.text());
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn stale_catalog_leaks_nothing_under_row_security() {
    for (table, migration) in [
        ("orders", DISABLE_ROW_SECURITY),
        ("orders", "ALTER ROLE READER BYPASSRLS"),
        ("orders", "GRANT READER_owner TO READER"),
        ("orders", "ALTER TABLE orders RENAME TO old; ALTER TABLE unsecured RENAME TO orders"),
        ("all_orders", "ALTER TABLE all_orders DISABLE ROW LEVEL SECURITY"),
        ("owned", "ALTER TABLE owned NO FORCE ROW LEVEL SECURITY"),
        ("outer_view", DISABLE_ROW_SECURITY),
        ("outer_view", "ALTER VIEW outer_view SET (security_invoker = off)"),
        ("outer_view", "ALTER VIEW inner_view RESET (security_invoker)"),
        (
            "outer_view",
            "CREATE OR REPLACE RULE \"_RETURN\" AS ON SELECT TO inner_view
            DO INSTEAD SELECT note FROM unsecured",
        ),
        (
            "outer_view",
            "CREATE OR REPLACE FUNCTION copy_text(text) RETURNS text SECURITY DEFINER
            LANGUAGE sql AS 'SELECT string_agg(note, note) FROM orders'",
        ),
        (
            "news",
            "ALTER TABLE drafts DROP author; ALTER TABLE news ATTACH PARTITION drafts DEFAULT",
        ),
    ] {
        let (database, role) = create_secured_database();
        let migrate = || database.execute(&migration.replace("READER", &role));
        let (url, sql) = (database.url_as(&role), format!("SELECT note FROM {table}"));
        let answer = query_across_migration(&url, RLS_POLICY, &sql, migrate).await;
        assert_refused_without_canary(&answer);
    }
}

async fn serve_secured(url: &str) -> Served {
    let service = serve(url, &format!("{PLAIN}limits = {{ timeout = '60s' }}\n{RLS_POLICY}"));
    let answer = service.query_as(&tenant("acme"), "SELECT note FROM orders").await;
    assert_eq!(rows(&answer), json!([["own"]]));
    service
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn query_error_does_not_quote_a_row_that_lost_row_security() {
    for sql in [
        "SELECT CAST(note AS integer) FROM orders WHERE note <> 'own'",
        // This one fails in the planner, before the assertion.
        "SELECT 1 / 0 FROM orders",
    ] {
        let (database, role) = create_secured_database();
        let service = serve_secured(&database.url_as(&role)).await;
        database.execute(DISABLE_ROW_SECURITY);
        assert_eq!(service.query_as(&tenant("acme"), sql).await.code, Some(Code::UnknownTable));
    }
}

/// A statement that returns once `condition` holds for a lock on `orders`.
fn wait_for_lock(condition: &str) -> String {
    format!(
        "DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks
            WHERE relation = 'orders'::regclass AND {condition})
         LOOP PERFORM pg_sleep(0.01); END LOOP; END $$"
    )
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn migration_that_commits_while_the_query_waits_for_its_lock_is_detected() {
    for migration in [DISABLE_ROW_SECURITY, "ALTER ROLE READER BYPASSRLS"] {
        let (database, role) = create_secured_database();
        let database = std::sync::Arc::new(database);
        let service = serve_secured(&database.url_as(&role)).await;
        let script = format!(
            "BEGIN; SET LOCAL statement_timeout = '60s'; LOCK orders; {}; {}; COMMIT",
            wait_for_lock("NOT granted"),
            migration.replace("READER", &role)
        );
        let migrator = std::sync::Arc::clone(&database);
        let migrator = std::thread::spawn(move || migrator.execute(&script));
        database.execute(&wait_for_lock("mode = 'AccessExclusiveLock'"));
        let answer = service.query_as(&tenant("acme"), "SELECT note FROM orders").await;
        migrator.join().unwrap();
        assert_refused_without_canary(&answer);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn losing_row_security_is_detected_on_a_hot_standby() {
    let primary = PostgresServer::create();
    primary.start(&[]);
    primary.execute(&SECURED_TABLES.replace("READER", "reader"));
    let standby = primary.standby();
    standby.start(&["default_transaction_isolation='repeatable read'"]);
    let service = serve_secured(&standby.url().replacen("postgres@", "reader@", 1)).await;
    let sql = "SELECT note FROM outer_view";
    assert_eq!(rows(&service.query_as(&tenant("acme"), sql).await), json!([["own"]]));
    primary.execute("ALTER VIEW inner_view RESET (security_invoker)");
    while standby.execute("SELECT reloptions IS NULL FROM pg_class WHERE relname = 'inner_view'")
        != "t"
    {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_refused_without_canary(&service.query_as(&tenant("acme"), sql).await);
}
