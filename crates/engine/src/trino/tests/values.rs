use askql_catalog::{TableKind, TypeKind};

use super::schema_with;
use crate::testing::{json, open, run};
use crate::{ConnectionSettings, Engine};

const CASES: &[(&str, &str)] = &[
    ("9007199254740993", r#""9007199254740993""#),
    ("TINYINT '-7'", "-7"),
    ("1.10", r#""1.10""#),
    ("REAL '1.1'", "1.1"),
    ("0.1e0 + 0.2e0", "0.30000000000000004"),
    ("ARRAY[nan(), -infinity()]", r#"["NaN","-Infinity"]"#),
    ("2 > 1", "true"),
    ("NULL", "null"),
    ("'null'", r#""null""#),
    ("CAST('é' AS char(2))", r#""é ""#),
    ("X'00ff'", r#""\\x00ff""#),
    ("DATE '2024-02-29'", r#""2024-02-29""#),
    ("TIME '01:02:03.456789'", r#""01:02:03.456789""#),
    ("TIMESTAMP '2024-03-10 02:30:00'", r#""2024-03-10T02:30:00""#),
    (
        "TIMESTAMP '2024-01-01 01:00:00.123456789012 +05:30'",
        r#""2023-12-31T19:30:00.123456789012Z""#,
    ),
    ("TIMESTAMP '2024-07-01 01:00 America/New_York'", r#""2024-07-01T05:00:00Z""#),
    ("TIMESTAMP '2024-07-01 01:00 UTC'", r#""2024-07-01T01:00:00Z""#),
    ("TIMESTAMP '2024-11-03 01:30 America/New_York'", r#""2024-11-03 01:30:00 America/New_York""#),
    ("INTERVAL '1' DAY", r#""1 00:00:00.000""#),
    (r#"JSON '{"id": 9007199254740993}'"#, r#"{"id":9007199254740993}"#),
    ("ARRAY[ARRAY[1.5, NULL], NULL]", r#"[["1.5",null],null]"#),
    ("map(ARRAY[X'01'], ARRAY[9007199254740993])", r#"{"\\x01":"9007199254740993"}"#),
    ("CAST(ROW(1, X'02') AS row(z integer, a varbinary))", r#"{"z":1,"a":"\\x02"}"#),
    ("ROW(1, TIMESTAMP '2024-01-01 00:00')", r#"[1,"2024-01-01T00:00:00"]"#),
];

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn values_arrive_exactly() {
    let (_database, engine) = schema_with("");
    let (expressions, expected): (Vec<_>, Vec<_>) = CASES.iter().copied().unzip();
    let result = run(&engine, &format!("SELECT {}", expressions.join(", "))).await.unwrap();
    let seen = result.rows[0].iter().map(|value| serde_json::to_string(value).unwrap());
    assert_eq!(seen.collect::<Vec<_>>(), expected);
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_zone_moves_the_day_but_not_the_instant() {
    let (database, _) = schema_with("");
    let settings = ConnectionSettings::new(database.url());
    let engine =
        Engine::open(&ConnectionSettings { timezone: Some("Asia/Tokyo".into()), ..settings });
    let sql = "SELECT from_unixtime(72000), date(from_unixtime(72000))";
    assert_eq!(json(&engine.unwrap(), sql).await, r#"[["1970-01-01T20:00:00.000Z","1970-01-02"]]"#);
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn the_catalog_holds_only_the_configured_schemas() {
    let (_other, _) = schema_with("CREATE TABLE elsewhere (id integer)");
    let (database, engine) = schema_with(
        "CREATE TABLE t (z char(2) COMMENT 'code', a timestamp(6) with time zone) COMMENT 'things';
        CREATE VIEW v AS SELECT z FROM t",
    );
    let catalog = engine.read_catalog().await.unwrap();
    let [table, view] = &catalog.tables[..] else { panic!("{:?}", catalog.tables) };
    assert_eq!((table.comment.as_deref(), view.kind), (Some("things"), TableKind::View));
    let [z, a] = &table.columns[..] else { panic!("{:?}", table.columns) };
    assert_eq!((z.comment.as_deref(), z.compares_loosely), (Some("code"), true));
    assert_eq!(a.kind, TypeKind::TimestampTz);

    let wider = open(&format!("{}?schemas=tpch.tiny", database.url()));
    let tables = wider.read_catalog().await.unwrap().tables;
    assert_eq!((tables.len(), &*tables[2].name.to_string()), (10, "tpch.tiny.customer"));
}
