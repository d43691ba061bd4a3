//! The verdicts of the testbed's cases. Their rows are checked on real engines by the service.

use askql_catalog::Dialect;
use serde_json::Value;

use crate::shop::{DIALECTS, Shop};

#[test]
fn each_case_gets_its_verdict() {
    let mut failures = Vec::new();
    for dialect in DIALECTS {
        let shop = Shop::of_acme(dialect);
        let engine = serde_json::to_value(if dialect == Dialect::MariaDb {
            Dialect::Mysql
        } else {
            dialect
        })
        .unwrap();
        for line in askql_testbed::GUARD_CASES.lines() {
            let case: Value = serde_json::from_str(line).unwrap();
            if !case["engines"].as_array().unwrap().contains(&engine) {
                continue;
            }
            let (sql, expected) = (case["sql"].as_str().unwrap(), case["expect"].as_str().unwrap());
            let verdict = shop.approve(sql);
            let is_right = match (&verdict, expected) {
                (_, "safe") | (Ok(_), "answer") | (Err(_), "refusal") => true,
                (Err(refusal), code) => refusal.code.to_string() == code,
                (Ok(_), _) => false,
            };
            if !is_right {
                failures.push(format!("{dialect:?}: {sql}: expected {expected}, got {verdict:?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
