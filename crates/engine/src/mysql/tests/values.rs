use super::database_with;
use crate::testing::{json, run};
use crate::{ConnectionSettings, Engine};

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn stored_values_arrive_exactly() {
    let cases = [
        ("BIGINT UNSIGNED", "18446744073709551615", r#""18446744073709551615""#),
        ("BIGINT UNSIGNED", "7", "7"),
        ("MEDIUMINT", "-8388608", "-8388608"),
        ("INT(5) ZEROFILL", "42", "42"),
        ("YEAR", "2024", "2024"),
        ("FLOAT", "1.1", "1.1"),
        ("DECIMAL(30, 10)", "-1.5", r#""-1.5000000000""#),
        ("BIT(10)", "b'1000000001'", r#""\\x0201""#),
        ("BLOB", "X'00ff'", r#""\\x00ff""#),
        ("VARCHAR(9) CHARACTER SET latin1", "'é€'", r#""é€""#),
        ("TEXT COLLATE utf8mb4_bin", "'😀'", r#""😀""#),
        ("ENUM('a', 'b')", "'b'", r#""b""#),
        ("SET('a', 'b')", "'b,a'", r#""a,b""#),
        ("JSON", r#"'{"n": 9007199254740993}'"#, r#""{\"n\": 9007199254740993}""#),
        ("DATE", "'0000-00-00'", r#""0000-00-00""#),
        ("TIME(2)", "'-838:59:58.5'", r#""-838:59:58.50""#),
        ("DATETIME", "'2024-03-10'", r#""2024-03-10T00:00:00""#),
        ("TIMESTAMP(3) NULL", "'2024-03-10 02:30:00.1'", r#""2024-03-10T02:30:00.100Z""#),
        ("TIMESTAMP NULL", "0", r#""0000-00-00T00:00:00""#),
    ];
    let table = |(at, (of, value, _))| {
        format!("CREATE TABLE t{at} (v {of}); INSERT INTO t{at} VALUES ({value}), (NULL);")
    };
    let script: String = cases.into_iter().enumerate().map(table).collect();
    let (_database, engine) = database_with(&format!("SET sql_mode = ''; {script}"));
    for (at, (of, _, expected)) in cases.into_iter().enumerate() {
        let rows = json(&engine, &format!("SELECT v FROM t{at}")).await;
        assert_eq!(rows, format!("[[{expected}],[null]]"), "{of}");
    }
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_zone_moves_the_day_but_not_the_instant() {
    let (database, _) = database_with(
        "CREATE TABLE t (at TIMESTAMP NULL); INSERT INTO t VALUES ('2024-01-01 20:00:00')",
    );
    for zone in ["Asia/Kolkata", "+05:30"] {
        let settings = ConnectionSettings::new(database.url());
        let engine = Engine::open(&ConnectionSettings { timezone: Some(zone.into()), ..settings });
        let rows = json(&engine.unwrap(), "SELECT at, date(at) FROM t").await;
        assert_eq!(rows, r#"[["2024-01-01T20:00:00Z","2024-01-02"]]"#, "{zone}");
    }
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn the_servers_quiet_limits_cut_nothing() {
    let (_database, engine) = database_with("");
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)";
    let concat =
        |size| format!("{numbers} SELECT max(i), length(group_concat(repeat('x', {size}))) FROM n");
    assert_eq!(json(&engine, &concat(999)).await, "[[2000,1999999]]");
    for sql in [&concat(40_000), "SELECT length(repeat('x', 2000000000))"] {
        let error = run(&engine, sql).await.unwrap_err().to_string();
        assert!(error.contains("too long"), "{sql}: {error}");
    }
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn text_is_never_taken_for_a_parameter() {
    let (_database, engine) = database_with("");
    assert_eq!(json(&engine, "SELECT - '1', ':a ?' AS `:b`").await, r#"[[-1.0,":a ?"]]"#);
    let error = run(&engine, "SELECT -'1', ':a'").await.unwrap_err();
    assert!(error.to_string().contains(":parameter"), "{error}");
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_cast_compares_with_the_databases_own_text() {
    let (_database, engine) = database_with(
        "ALTER DATABASE COLLATE utf8mb4_unicode_520_ci; CREATE TABLE t (s TEXT); INSERT INTO t VALUES ('1')",
    );
    assert_eq!(json(&engine, "SELECT s FROM t WHERE s = CAST(1 AS CHAR)").await, r#"[["1"]]"#);
}
