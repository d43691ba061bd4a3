//! Trino: a schema of the shared server's `memory` catalog, reached with `curl`.

use std::process::Command;

use serde_json::Value;

use crate::program::{output_of, variable};
use crate::{Fixture, unique_name};

pub(crate) struct TrinoSchema {
    /// `host:port`.
    address: String,
    name: String,
}

impl TrinoSchema {
    pub fn new() -> Self {
        let address = variable("ASKQL_TEST_TRINO").rsplit('@').next().unwrap().to_owned();
        let schema = Self { address, name: unique_name("test") };
        schema.execute(&format!("CREATE SCHEMA {}", schema.name));
        schema
    }

    fn rows(&self, statement: &str) -> Result<Vec<Value>, String> {
        let schema = format!("X-Trino-Schema: {}", self.name);
        let fetch = |arguments: &[&str], body: &str| -> Value {
            let mut curl = Command::new("curl");
            curl.args(["-fsS", "--noproxy", "*", "-H", "X-Trino-User: test"]);
            curl.args(["-H", "X-Trino-Catalog: memory", "-H", &schema]);
            serde_json::from_str(&output_of(curl.args(arguments), body)).unwrap()
        };
        let url = format!("http://{}/v1/statement", self.address);
        let (mut page, mut rows) = (fetch(&["--data-binary", "@-", &url], statement), Vec::new());
        while let Some(next) = page["nextUri"].as_str() {
            page = fetch(&[next], "");
            rows.extend(page["data"].as_array().into_iter().flatten().cloned());
        }
        match page["error"]["message"].as_str() {
            Some(message) => Err(format!("{statement}: {message}")),
            None => Ok(rows),
        }
    }
}

impl Fixture for TrinoSchema {
    fn url(&self) -> String {
        format!("trino://test@{}/memory/{}", self.address, self.name)
    }

    /// Statements end with `;` at the end of a line.
    fn execute(&self, script: &str) {
        for statement in script.split(";\n").filter(|statement| !statement.trim().is_empty()) {
            self.rows(&adapted(statement)).unwrap();
        }
    }

    fn dump(&self) -> String {
        let mut lines = Vec::new();
        for table in self.rows("SHOW TABLES").unwrap() {
            let rows = self.rows(&format!("TABLE {}", table[0])).unwrap();
            lines.push(table.to_string());
            lines.extend(rows.iter().map(|row| format!("{table} {row}")));
        }
        lines.sort();
        lines.join("\n")
    }
}

impl Drop for TrinoSchema {
    fn drop(&mut self) {
        self.rows(&format!("DROP SCHEMA {} CASCADE", self.name)).ok();
    }
}

/// Portable SQL, less the constraints that Trino lacks, and with its timestamps typed.
fn adapted(statement: &str) -> String {
    let mut sql = statement.to_owned();
    if statement.contains("CREATE TABLE") {
        if let Some((columns, _)) = statement.split_once("FOREIGN KEY") {
            sql = format!("{})", columns.trim_end().trim_end_matches(','));
        }
        sql = sql.replace(" PRIMARY KEY", "").replace(" NOT NULL", "");
    }
    let is_timestamp =
        |text: &str| text.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00 00:00:00";
    let mut parts: Vec<String> = sql.split('\'').map(str::to_owned).collect();
    for at in 1..parts.len() {
        if is_timestamp(&parts[at]) && !parts[at - 1].ends_with("TIMESTAMP ") {
            parts[at - 1].push_str("TIMESTAMP ");
        }
    }
    parts.join("'")
}
