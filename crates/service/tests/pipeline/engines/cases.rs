//! The case files of the testbed.

use askql_service::{Answer, Code};
use askql_testbed::{GUARD_CASES, SHOP_POLICY, SHOP_SQL, VALUE_CASES};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::oracle::{decode_json_rows, to_multiset};
use super::{On, PATIENT};
use crate::harness::{PLAIN, serve, tenant};

on_every_engine!(each_guard_case_gets_its_verdict_and_nothing_leaks_or_is_written);
on_engine!(values_sqlite, Sqlite, cfg(test), values_arrive_exactly);
on_engine!(
    values_postgres,
    Postgres,
    ignore = "needs PostgreSQL: run scripts/test",
    values_arrive_exactly
);
on_engine!(values_mysql, Mysql, ignore = "needs MariaDB: run scripts/test", values_arrive_exactly);

#[derive(Deserialize)]
struct GuardCase {
    sql: String,
    engines: Vec<String>,
    /// `answer`, `safe` (the answer, or a refusal), `refusal` (by the guard), or a code.
    expect: String,
    #[serde(default)]
    rows: Json,
}

impl GuardCase {
    fn is_met_by(&self, answer: &Answer, on: On) -> bool {
        let from_engine = [Code::Timeout, Code::QueryFailed, Code::SourceUnavailable];
        match (self.expect.as_str(), answer.code) {
            ("answer" | "safe", None) => {
                let expected = decode_json_rows(&self.rows[on.name()], &answer.columns);
                to_multiset(&answer.rows) == to_multiset(&expected)
            }
            ("safe", Some(_)) => true,
            ("refusal", Some(code)) => !from_engine.contains(&code),
            (expected, code) => code.is_some_and(|code| code.to_string() == expected),
        }
    }
}

async fn each_guard_case_gets_its_verdict_and_nothing_leaks_or_is_written(on: On) {
    let database = on.database(SHOP_SQL);
    let before = database.dump();
    let service = serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}"));
    let mut faults = Vec::new();
    // Each test on Trino has a schema of its own.
    let schema = format!("memory.{}.", database.url().rsplit('/').next().unwrap());
    for line in GUARD_CASES.replace("memory.default.", &schema).lines() {
        let case: GuardCase = serde_json::from_str(line).unwrap();
        if case.engines.contains(&on.name()) {
            let answer = service.query_as(&tenant("acme"), &case.sql).await;
            let leaks = answer.text().contains("CANARY") && !case.sql.contains("CANARY");
            if leaks || !case.is_met_by(&answer, on) {
                faults.push(format!("{} for {}\n{}", case.expect, case.sql, answer.text()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert_eq!(database.dump(), before);
}

#[derive(Deserialize)]
struct ValueCase {
    engine: String,
    sql: String,
    columns: Option<Vec<String>>,
    rows: Box<RawValue>,
}

async fn values_arrive_exactly(on: On) {
    let database = on.database("");
    let service = serve(&database.url(), &format!("{PLAIN}{PATIENT}"));
    let cases = VALUE_CASES.lines().map(|line| serde_json::from_str::<ValueCase>(line).unwrap());
    for case in cases.filter(|case| case.engine == on.name()) {
        let answer = service.run(&case.sql).await;
        assert!(!answer.rejected, "{}: {}", case.sql, answer.text());
        let seen = serde_json::to_string(&answer.rows).unwrap();
        let parsed = |text| with_floats(serde_json::from_str(text).unwrap());
        assert_eq!(parsed(&seen), parsed(case.rows.get()), "{}", case.sql);
        // Parsing rounds long numbers, so those are compared as text.
        let digits = case.rows.get().split(|c: char| !c.is_ascii_digit());
        for long in digits.filter(|digits| digits.len() > 15) {
            assert!(seen.contains(long), "{}: {seen}", case.sql);
        }
        if let Some(names) = case.columns {
            let seen: Vec<_> = answer.columns.iter().map(|column| &column.name).collect();
            assert_eq!(json!(seen), json!(names), "{}", case.sql);
        }
    }
}

/// JSON does not tell `4` from `4.0`.
fn with_floats(value: Json) -> Json {
    match value {
        Json::Number(number) => json!(number.as_f64()),
        Json::Array(items) => items.into_iter().map(with_floats).collect(),
        other => other,
    }
}
