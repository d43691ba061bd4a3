use std::fs;
use std::path::Path;
use std::time::Duration;

use askql_catalog::{Table, TypeKind};
use askql_testbed::Database;
use rusqlite::Connection;

use crate::testing::{OPTIONS, json, open, run, run_with};
use crate::{ConnectionSettings, Engine, EngineError, RunOptions};

const FOREVER: &str =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";

fn engine_with(script: &str) -> (Database, Engine) {
    let database = Database::sqlite();
    database.execute(script);
    let engine = open(&database.url());
    (database, engine)
}

async fn tables_of(script: &str) -> Vec<Table> {
    let (_database, engine) = engine_with(script);
    engine.read_catalog().await.unwrap().tables
}

#[tokio::test]
async fn the_session_refuses_writes_with_the_guard_bypassed() {
    let (database, engine) =
        engine_with("CREATE TABLE t (a); CREATE TABLE tree_node (a); INSERT INTO t VALUES (1)");
    let (before, copy) = (database.dump(), format!("{}.copy", database.url()));
    for sql in [
        "PRAGMA query_only = 0",
        "PRAGMA user_version(7)",
        "PRAGMA journal_mode = WAL",
        "DELETE FROM t",
        "INSERT INTO tree_node VALUES (1)",
        "UPDATE t SET a = 2 RETURNING a",
        "SELECT 1; DELETE FROM t",
        "DROP TABLE t",
        "CREATE TEMP TABLE u (a)",
        "BEGIN EXCLUSIVE",
        "ANALYZE",
        "SELECT load_extension('none')",
        &format!("VACUUM INTO '{copy}'"),
        &format!("ATTACH '{copy}' AS other"),
    ] {
        assert!(matches!(run(&engine, sql).await, Err(EngineError::Failed { .. })), "{sql}");
    }
    assert_eq!(database.dump(), before);
    assert!(!fs::exists(copy).unwrap());
}

#[tokio::test]
async fn values_follow_their_storage_class() {
    let (_database, engine) = engine_with(
        "CREATE TABLE t (a INTEGER, b BOOLEAN, c TEXT);
         INSERT INTO t VALUES ('n/a', 1, CAST(x'61ff' AS TEXT))",
    );
    let sql = "SELECT *, x'1F', 9e999, NULL FROM t";
    assert_eq!(
        json(&engine, sql).await,
        "[[\"n/a\",1,\"a\u{fffd}\",\"\\\\x1f\",\"Infinity\",null]]"
    );
    let columns = run(&engine, sql).await.unwrap().columns;
    let types: Vec<_> = columns.iter().map(|column| &column.type_name).collect();
    assert_eq!(types, ["integer", "boolean", "text", "blob", "real", "any"]);
}

#[tokio::test]
async fn math_functions_are_there() {
    let (_database, engine) = engine_with("");
    let sql = "SELECT ceil(1.2), floor(3), floor('-2.5'), sqrt(16), pow(2, 10), log(100),
                      log(2, 8), mod(7, 4), ln(0), sqrt(-1), sqrt('four'), log(1, 5), pow(NULL, 0)";
    assert_eq!(
        json(&engine, sql).await,
        "[[2.0,3,-3.0,4.0,1024.0,2.0,3.0,3.0,null,null,null,null,null]]"
    );
}

#[tokio::test]
async fn double_quotes_make_a_string_only_inside_a_view() {
    let (_database, engine) = engine_with(r#"CREATE VIEW old AS SELECT "paid" AS status"#);
    assert_eq!(engine.read_catalog().await.unwrap().tables.len(), 1);
    assert_eq!(json(&engine, "SELECT status FROM old").await, r#"[["paid"]]"#);
    let error = run(&engine, r#"SELECT "paid""#).await.unwrap_err();
    assert!(matches!(error, EngineError::Failed { is_stale_catalog: true, .. }), "{error:?}");
}

#[tokio::test]
async fn a_slow_query_is_stopped_by_its_limit_or_by_dropping_it() {
    let (_database, engine) = engine_with("");
    let brief = RunOptions { timeout: Duration::from_millis(20), ..OPTIONS };
    assert_eq!(run_with(&engine, FOREVER, &brief).await, Err(EngineError::Timeout));
    let endless = RunOptions { timeout: Duration::MAX, ..OPTIONS };
    tokio::time::timeout(brief.timeout, run_with(&engine, FOREVER, &endless)).await.unwrap_err();
    // The pool's only session is free again.
    assert_eq!(json(&engine, "SELECT 1").await, "[[1]]");
}

#[tokio::test]
async fn large_results_are_cut_and_huge_values_refused() {
    let (_database, engine) = engine_with("");
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n)";
    for (cell, rows) in [("i", 1000), ("hex(zeroblob(150000))", 3)] {
        let result = run(&engine, &format!("{endless} SELECT {cell} FROM n")).await.unwrap();
        assert_eq!((result.rows.len(), result.truncated), (rows, true));
    }
    let error = run(&engine, "SELECT zeroblob(200000000)").await.unwrap_err();
    assert_eq!(error.to_string(), "string or blob too big");
}

#[test]
fn a_path_that_is_no_database_is_an_error_and_creates_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("notes.txt"), "no tables here").unwrap();
    for (url, ending) in [
        ("missing.db", "missing.db does not exist"),
        ("sqlite://notes.txt", "it is not a SQLite database"),
        (".", "it is not a file"),
        ("host=h password=hunter2", "postgres://user:password@host/database"),
    ] {
        let settings =
            ConnectionSettings { folder: folder.path().into(), ..ConnectionSettings::new(url) };
        let error = Engine::open(&settings).err().unwrap().0;
        assert!(error.ends_with(ending), "{error}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_file_that_is_replaced_or_removed_is_noticed() {
    let (old, engine) = engine_with("CREATE TABLE t AS SELECT 'old' AS a");
    let (new, _) = engine_with("CREATE TABLE t AS SELECT 'new' AS a; CREATE TABLE u (a)");
    assert_eq!(json(&engine, "SELECT a FROM t").await, r#"[["old"]]"#);
    fs::rename(new.url(), old.url()).unwrap();
    assert_eq!(json(&engine, "SELECT a FROM t").await, r#"[["new"]]"#);
    fs::remove_file(old.url()).unwrap();
    assert!(matches!(run(&engine, "SELECT 1").await, Err(EngineError::Unavailable(_))));
}

#[tokio::test]
async fn columns_have_their_kind_collation_and_keys() {
    let tables = tables_of(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, code VARCHAR(5) COLLATE nocase UNIQUE,
             day DATE NOT NULL, at DATETIME, ok BOOLEAN, price DECIMAL(9,2), twice AS (price * 2));
         CREATE UNIQUE INDEX partial ON t (day) WHERE ok;
         CREATE UNIQUE INDEX computed ON t (day, abs(price));
         INSERT INTO t (day) VALUES ('2024-01-01');
         CREATE TABLE u (a TEXT, b TEXT, PRIMARY KEY (b, a))",
    )
    .await;
    let [t, u] = &tables[..] else { panic!("{tables:?}") };
    use TypeKind::*;
    let kinds: Vec<_> = t.columns.iter().map(|column| column.kind).collect();
    assert_eq!(kinds, [Integer, Text, Date, Timestamp, Boolean, Decimal, Other]);
    let nullable: Vec<_> = t.columns.iter().map(|column| column.nullable).collect();
    assert_eq!(nullable, [false, true, false, true, true, true, true]);
    assert!(t.columns[1].compares_loosely && !t.columns[2].compares_loosely);
    assert!(t.columns[6].is_computed);
    assert_eq!(t.unique_keys, [["code"]]);
    assert_eq!(t.row_estimate, Some(1));
    assert_eq!(u.primary_key, ["b", "a"]);
    assert!(u.columns[0].nullable);
}

#[tokio::test]
async fn sloppy_foreign_keys_are_resolved_or_dropped() {
    let tables = tables_of(
        "CREATE TABLE Parent (Id INTEGER PRIMARY KEY);
         CREATE TABLE child (a REFERENCES parent, b, c REFERENCES gone, d REFERENCES Parent (no),
             FOREIGN KEY (B) REFERENCES PARENT (ID), FOREIGN KEY (a) REFERENCES Parent (Id))",
    )
    .await;
    let keys = tables[1].foreign_keys.iter();
    let keys: Vec<_> =
        keys.map(|k| format!("{:?} {} {:?}", k.columns, k.parent, k.parent_columns)).collect();
    assert_eq!(keys, [r#"["a"] main.Parent ["Id"]"#, r#"["b"] main.Parent ["Id"]"#]);
}

#[tokio::test]
async fn virtual_tables_are_read_and_broken_objects_left_out() {
    let (_database, engine) = engine_with(
        "CREATE VIRTUAL TABLE docs USING fts5 (body); INSERT INTO docs VALUES ('red fox');
         CREATE VIRTUAL TABLE boxes USING rtree (id, low, high); INSERT INTO boxes VALUES (1, 2, 3);
         CREATE VIEW broken AS SELECT * FROM gone;
         PRAGMA writable_schema = ON;
         INSERT INTO sqlite_schema VALUES ('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING vec0')",
    );
    let tables = engine.read_catalog().await.unwrap().tables;
    let served = tables.iter().filter(|table| !table.is_platform);
    let served: Vec<_> = served.map(|t| (t.name.name.as_str(), t.columns.len())).collect();
    assert_eq!(served, [("boxes", 3), ("docs", 1)]);
    let sql = "SELECT body, boxes.id, value FROM docs('fox'), boxes, json_each('[7]')";
    assert_eq!(json(&engine, sql).await, r#"[["red fox",1,7]]"#);
}

#[tokio::test]
async fn a_file_made_by_another_application_is_read_as_far_as_it_can_be() {
    let (_database, engine) = engine_with(
        "CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE UNIQUE, odd);
         INSERT INTO t VALUES (1, 'a', 2);
         PRAGMA writable_schema = ON;
         UPDATE sqlite_schema SET sql = replace(replace(sql, 'NOCASE', 'LOCALIZED'), 'odd', x'e9')",
    );
    let table = engine.read_catalog().await.unwrap().tables.remove(0);
    let collations: Vec<_> = table.columns.iter().map(|c| c.collation.as_deref()).collect();
    assert_eq!(collations, [None, Some("LOCALIZED")]);
    assert_eq!(json(&engine, "SELECT name FROM t WHERE id = 1").await, r#"[["a"]]"#);
}

/// Runs `script` as the owner would, and closes the connection.
fn write_in_wal_mode(path: &Path, script: &str) {
    let script = format!("PRAGMA journal_mode = WAL; {script}");
    Connection::open(path).unwrap().execute_batch(&script).unwrap();
}

#[tokio::test]
async fn a_replaced_wal_mode_file_gives_its_own_rows() {
    let directory = tempfile::tempdir().unwrap();
    let [path, replacement] = ["a.db", "b.db"].map(|name| directory.path().join(name));
    write_in_wal_mode(&path, "CREATE TABLE t AS SELECT 1 AS a");
    write_in_wal_mode(&replacement, "CREATE TABLE t AS SELECT 4 AS a");
    let engine = open(path.to_str().unwrap());
    assert_eq!(json(&engine, "SELECT a FROM t").await, "[[1]]");
    let owner = Connection::open(&path).unwrap();
    for value in [2, 3] {
        owner.execute("UPDATE t SET a = ?", [value]).unwrap();
        assert_eq!(json(&engine, "SELECT a FROM t").await, format!("[[{value}]]"));
    }
    drop(owner);
    fs::rename(&replacement, &path).unwrap();
    assert_eq!(json(&engine, "SELECT a FROM t").await, "[[4]]");
}

#[tokio::test]
async fn reading_a_wal_mode_file_creates_no_files() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a #1?%41é.db");
    write_in_wal_mode(&path, "CREATE TABLE t AS SELECT 1 AS a");
    let engine = open(path.to_str().unwrap());
    engine.inspect().await.unwrap();
    assert_eq!(engine.read_catalog().await.unwrap().tables.len(), 1);
    assert_eq!(json(&engine, "SELECT a FROM t").await, "[[1]]");
    assert!(run(&engine, "PRAGMA user_version").await.is_err());
    assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 1);
}

#[test]
fn a_wal_mode_read_is_repeated_if_a_writer_arrives_during_it() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("a.db");
    write_in_wal_mode(&path, "CREATE TABLE t AS SELECT 1 AS a; CREATE TABLE u AS SELECT 1 AS a");
    let mut script =
        Some("UPDATE t SET a = 2; UPDATE u SET a = 2; PRAGMA wal_checkpoint(TRUNCATE)");
    let values = super::session::read_unrestricted(&path, |connection| {
        let select = |sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
        let first = select("SELECT a FROM t")?;
        if let Some(script) = script.take() {
            write_in_wal_mode(&path, script);
        }
        Ok((first, select("SELECT a FROM u")?))
    });
    assert_eq!(values, Ok((2, 2)));
}

#[tokio::test]
async fn a_copied_wal_file_without_its_index_is_read() {
    let directory = tempfile::tempdir().unwrap();
    let get_path = |name: &str| directory.path().join(name);
    let owner = Connection::open(get_path("a.db")).unwrap();
    owner.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 1 AS a").unwrap();
    fs::copy(get_path("a.db"), get_path("b.db")).unwrap();
    fs::copy(get_path("a.db-wal"), get_path("b.db-wal")).unwrap();
    assert_eq!(json(&open(get_path("b.db").to_str().unwrap()), "SELECT a FROM t").await, "[[1]]");
}
