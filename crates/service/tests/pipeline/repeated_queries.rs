//! On PostgreSQL, a repeated query gets the answer that a first one would.

use askql_service::Principal;
use askql_testbed::{Database, unique_name};
use serde_json::json;

use crate::harness::{PLAIN, rows, serve};

const ONE_SESSION: &str = "limits = { connections = 1 }\n";

/// Only the staff may read the note.
const NOTES: &str = "
    CREATE ROLE STAFF; CREATE ROLE READER LOGIN;
    CREATE TABLE notes (id int PRIMARY KEY, owner text); INSERT INTO notes VALUES (1, 'acme');
    CREATE TABLE marks (id int REFERENCES notes); INSERT INTO marks VALUES (1);
    ALTER TABLE notes ENABLE ROW LEVEL SECURITY; CREATE POLICY staff ON notes TO STAFF USING (true);
    CREATE VIEW shown WITH (security_invoker) AS TABLE notes;
    CREATE FUNCTION f(numeric) RETURNS int LANGUAGE sql AS 'SELECT 1';
    GRANT SELECT ON notes, marks, shown TO READER";

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn relative_timestamp_is_reevaluated_on_each_call() {
    let database = Database::postgres();
    let service = serve(&database.url(), &format!("{PLAIN}{ONE_SESSION}"));
    for _ in 0..3 {
        assert_eq!(rows(&service.run("SELECT TIMESTAMPTZ 'now' = now()").await), json!([[true]]));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn role_or_function_change_applies_to_the_next_query() {
    let member = "GRANT STAFF TO READER";
    let (leave, rls) = ("REVOKE STAFF FROM READER", "tenancy = { mode = 'rls' }");
    let overload = "CREATE FUNCTION f(int) RETURNS int LANGUAGE sql AS 'SELECT 2'";
    let through = "tenancy = { mode = 'filter', column = 'owner', through = { marks = 'notes' } }";
    let filtered = "row_filters = { marks = 'id IN (SELECT id FROM notes)' }";
    for (before, config, sql, change) in [
        (member, rls, "SELECT id FROM notes WHERE id = 1", leave),
        (member, "", "SELECT id FROM notes WHERE id = 1", leave),
        (member, "", "SELECT id FROM shown WHERE id = 1", leave),
        (member, through, "SELECT id FROM marks WHERE id = 1", leave),
        (member, filtered, "SELECT id FROM marks WHERE id = 1", leave),
        (
            "ALTER ROLE READER BYPASSRLS",
            "",
            "SELECT id FROM notes WHERE id = 1",
            "ALTER ROLE READER NOBYPASSRLS",
        ),
        ("", "functions = ['public.f']", "SELECT f(id) FROM marks WHERE id = 1", overload),
    ] {
        let (database, reader) = (Database::postgres(), unique_name("reader"));
        let execute = |script: &str| {
            database.execute(&script.replace("STAFF", "READER_staff").replace("READER", &reader));
        };
        execute(&format!("{NOTES}; {before}"));
        let service = serve(&database.url_as(&reader), &format!("{PLAIN}{ONE_SESSION}{config}"));
        let caller = Principal::local(config.contains("tenancy").then(|| "acme".to_owned()));
        let run = async || rows(&service.query_as(&caller, sql).await);
        assert_eq!(run().await, json!([[1]]), "{sql}");
        execute(change);
        assert_ne!(run().await, json!([[1]]), "{sql} with {config:?} after {change}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn revoked_schema_usage_applies_to_the_next_query() {
    let (database, reader) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!(
        "CREATE SCHEMA hr; CREATE TABLE hr.pay AS SELECT 1 AS id;
         CREATE ROLE {reader}_staff; CREATE ROLE {reader} LOGIN IN ROLE {reader}_staff;
         GRANT USAGE ON SCHEMA hr TO {reader}_staff; GRANT SELECT ON hr.pay TO {reader}"
    ));
    let service = serve(&database.url_as(&reader), &format!("{PLAIN}{ONE_SESSION}"));
    let sql = "SELECT id FROM hr.pay WHERE id < 5";
    assert_eq!(rows(&service.run(sql).await), json!([[1]]));
    database.execute(&format!("REVOKE {reader}_staff FROM {reader}"));
    assert!(service.run(sql).await.rejected);
}
