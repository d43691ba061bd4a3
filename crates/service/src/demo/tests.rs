use std::collections::BTreeSet;

use rusqlite::Connection;
use rusqlite::types::Value;
use serde::Deserialize;
use tempfile::TempDir;

use super::*;

fn demo() -> (Connection, Summary, TempDir) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/demo.sqlite");
    let summary = build(&path).unwrap();
    (Connection::open(path).unwrap(), summary, folder)
}

fn rows(demo: &Connection, sql: &str) -> Vec<Vec<Value>> {
    let mut statement = demo.prepare(sql).unwrap();
    let width = statement.column_count();
    let rows = statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect());
    rows.unwrap().map(Result::unwrap).collect()
}

fn number(demo: &Connection, sql: &str) -> i64 {
    demo.query_row(sql, [], |row| row.get(0)).unwrap()
}

fn texts(demo: &Connection, sql: &str) -> Vec<String> {
    let mut statement = demo.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn tables(demo: &Connection) -> Vec<String> {
    texts(demo, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
}

fn tables_with(demo: &Connection, column: &str) -> Vec<String> {
    let columns = "sqlite_schema t, pragma_table_info(t.name) c";
    texts(demo, &format!("SELECT t.name FROM {columns} WHERE c.name = '{column}' ORDER BY 1"))
}

#[test]
fn has_the_documented_shape() {
    let (demo, summary, _folder) = demo();
    assert_eq!(summary, Summary { tables: 12, rows: 8664 });
    let count = |table| number(&demo, &format!("SELECT count(*) FROM {table}"));
    assert_eq!(tables(&demo).into_iter().map(count).sum::<i64>(), summary.rows as i64);
    assert_eq!(count("permits".into()), 2600);
    assert_eq!(number(&demo, "SELECT count(DISTINCT business_name) FROM contractors"), 50);
    let shares = "FROM (SELECT count(*) AS n FROM permits GROUP BY contractor_id)";
    assert_eq!(number(&demo, &format!("SELECT count(*) {shares}")), 50);
    assert!(number(&demo, &format!("SELECT max(n) / min(n) {shares}")) >= 10);
    assert_eq!(tables_with(&demo, "status"), ["complaints", "licenses", "permits", "violations"]);
    assert_eq!(tables_with(&demo, "type"), ["inspections", "licenses", "permits", "properties"]);
}

/// Published scores on the demo hold only while its rows stay the same.
#[test]
fn rows_never_change() {
    let (demo, _, _folder) = demo();
    let mut fnv1a = 0xcbf2_9ce4_8422_2325_u64;
    for table in tables(&demo) {
        let columns = texts(&demo, &format!("SELECT name FROM pragma_table_info('{table}')"));
        let sql = format!("SELECT concat_ws('|', {}) FROM {table} ORDER BY id", columns.join(","));
        for byte in texts(&demo, &sql).join("\n").bytes() {
            fnv1a = (fnv1a ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    assert_eq!(fnv1a, 1_895_475_694_294_522_109);
}

#[test]
fn records_agree_with_each_other() {
    let (demo, _, _folder) = demo();
    for contradictions in include_str!("contradictions.sql").split_terminator(";\n") {
        assert_eq!(rows(&demo, contradictions).first(), None, "{contradictions}");
    }
}

#[test]
fn replaces_an_earlier_demo() {
    let (demo, summary, folder) = demo();
    demo.execute("DELETE FROM payments", []).unwrap();
    drop(demo);
    let path = folder.path().join("new/demo.sqlite");
    assert_eq!(build(&path).unwrap(), summary);
    assert!(number(&Connection::open(path).unwrap(), "SELECT count(*) FROM payments") > 0);
}

#[test]
fn leaves_any_other_file_alone() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    Connection::open(path("own.sqlite")).unwrap().execute("CREATE TABLE t (x)", []).unwrap();
    fs::write(path("notes.txt"), format!("{:68}askq", "")).unwrap();
    fs::write(path("empty"), "").unwrap();
    fs::create_dir(path("folder")).unwrap();
    for name in ["own.sqlite", "notes.txt", "empty", "folder"] {
        let before = fs::read(path(name)).ok();
        assert!(matches!(build(&path(name)), Err(DemoError::NotOurs(_))), "{name}");
        assert_eq!(fs::read(path(name)).ok(), before);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 4, "no draft is left behind");
}

#[test]
fn concurrent_builds_each_see_a_whole_file() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("demo.sqlite");
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                build(&path).unwrap();
                let demo = Connection::open(&path).unwrap();
                assert_eq!(number(&demo, "SELECT count(*) FROM permits"), 2600);
            });
        }
    });
}

#[test]
fn notes_and_verified_questions_fit_the_database() {
    let (demo, _, _folder) = demo();
    let config: toml::Table = CONFIG.parse().unwrap();
    let source = &config["sources"]["demo"];
    let notes = source["notes"].as_table().unwrap();
    assert!(tables(&demo).iter().all(|table| notes.contains_key(table)));
    for (table, column) in notes.keys().filter_map(|name| name.split_once('.')) {
        assert!(tables_with(&demo, column).contains(&table.to_owned()), "{table}.{column}");
    }
    let verified = source["verified"].as_array().unwrap().iter();
    let sizes: Vec<_> =
        verified.filter_map(|v| v.get("sql")?.as_str()).map(|sql| rows(&demo, sql).len()).collect();
    assert_eq!(sizes, [48]);
}

#[derive(Deserialize)]
struct Question {
    difficulty: String,
    sql: Option<String>,
    #[serde(default)]
    ambiguous: bool,
}

fn questions() -> Vec<Question> {
    QUESTIONS.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn questions_have_the_documented_mix() {
    let (demo, _, _folder) = demo();
    let (questions, tables) = (questions(), tables(&demo));
    let count = |test: &dyn Fn(&Question) -> bool| questions.iter().filter(|q| test(q)).count();
    assert_eq!(["easy", "medium", "hard"].map(|d| count(&|q| q.difficulty == d)), [8, 10, 7]);
    assert_eq!(count(&|q| q.ambiguous), 1);
    assert_eq!(count(&|q| q.ambiguous == q.sql.is_none()), 25);
    let tables_read = |sql: &str| {
        let words: BTreeSet<_> = sql.split(' ').collect();
        tables.iter().filter(|table| words.contains(table.as_str())).count()
    };
    assert_eq!(count(&|q| q.sql.as_deref().map(tables_read) >= Some(3)), 8);
}

#[test]
fn each_gold_query_has_one_right_result() {
    let (demo, _, _folder) = demo();
    for sql in questions().into_iter().filter_map(|question| question.sql) {
        let result = rows(&demo, &sql);
        assert!(!matches!(result[0][0], Value::Null | Value::Integer(0)), "{sql}");
        assert!(!sql.contains("'now'") && !sql.to_lowercase().contains("current_"), "{sql}");
        if sql.contains(" LIMIT ") {
            // A tie would come out differently when broken one way and then the other.
            for tie_break in [", 1 ASC LIMIT ", ", 1 DESC LIMIT "] {
                assert_eq!(rows(&demo, &sql.replace(" LIMIT ", tie_break)), result, "{sql}");
            }
        }
    }
}
