//! The example that the multi-tenant guide walks through.

use std::path::Path;
use std::process::Command;

use askql_testbed::Database;
use serde_json::{Value, json};

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn the_help_desk_gives_each_tenant_its_own_answers() {
    let database = Database::postgres();
    let binaries = Path::new(env!("CARGO_BIN_EXE_askql")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap());
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/multi-tenant/run.sh");
    let output = Command::new(script).arg(database.url()).env_clear().env("PATH", path).output();
    let output = output.unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let printed = String::from_utf8(output.stdout).unwrap();
    let answers = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let outcomes: Value = answers.map(|answer| json!([answer["rows"], answer["code"]])).collect();
    let expected = json!([[[[2]], null], [[[1]], null], [[[3]], null], [[], "unknown_column"]]);
    assert_eq!(outcomes, expected);
}
