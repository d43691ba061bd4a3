//! The catalog follows the database through migrations, and the policy follows the catalog.

use std::time::Duration;

use askql_service::Code;
use askql_testbed::Database;
use serde_json::json;

use crate::harness::{PLAIN, rows, serve};

const PEOPLE: &str =
    "CREATE TABLE people (id INTEGER, pin_code TEXT); INSERT INTO people VALUES (1, 'CANARY')";

async fn migrations_are_noticed(database: Database) {
    database.execute(PEOPLE);
    for (migration, sql, expected) in [
        ("CREATE TABLE fresh (n INTEGER)", "SELECT count(*) FROM fresh", json!([[0]])),
        ("ALTER TABLE people DROP COLUMN pin_code", "SELECT * FROM people", json!([[1]])),
    ] {
        let service = serve(&database.url(), PLAIN);
        let changes = service.schema_changes();
        rows(&service.run("SELECT 1").await);
        database.execute(migration);
        assert_eq!(rows(&service.run(sql).await), expected);
        assert!(changes.has_changed().unwrap());
    }
}

#[tokio::test]
async fn an_unknown_name_or_an_engine_error_refreshes_sqlite() {
    migrations_are_noticed(Database::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn an_unknown_name_or_an_engine_error_refreshes_postgres() {
    migrations_are_noticed(Database::postgres()).await;
}

#[tokio::test]
async fn the_catalog_expires_with_no_call_to_prompt_it() {
    let database = Database::sqlite();
    database.execute(PEOPLE);
    let service = serve(&database.url(), &format!("{PLAIN}limits = {{ schema_ttl = '20ms' }}"));
    let mut changes = service.schema_changes();
    rows(&service.run("SELECT 1").await);
    database.execute("ALTER TABLE people ADD COLUMN age INTEGER");
    tokio::time::timeout(Duration::from_secs(30), changes.changed()).await.unwrap().unwrap();
    assert_eq!(service.run("SELECT * FROM people").await.columns.len(), 3);
}

#[tokio::test]
async fn a_new_or_renamed_column_never_escapes_the_policy() {
    let database = Database::sqlite();
    database.execute(PEOPLE);
    let by_glob = serve(&database.url(), &format!("{PLAIN}hidden_columns = ['people.pin_*']"));
    let by_name = serve(&database.url(), &format!("{PLAIN}hidden_columns = ['people.pin_code']"));
    for service in [&by_glob, &by_name] {
        assert_eq!(rows(&service.run("SELECT * FROM people").await), json!([[1]]));
    }
    database.execute("ALTER TABLE people RENAME pin_code TO pin_number");
    assert_eq!(by_glob.run("SELECT pin_number FROM people").await.code, Some(Code::UnknownColumn));
    assert_eq!(rows(&by_glob.run("SELECT * FROM people").await), json!([[1]]));
    assert!(by_name.run("SELECT pin_number FROM people").await.rejected);
    assert_eq!(by_name.run("SELECT * FROM people").await.code, Some(Code::SourceUnavailable));
}
