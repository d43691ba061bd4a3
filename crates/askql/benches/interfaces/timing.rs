//! Times one call through each interface, and lays the figures out.

use std::time::{Duration, Instant};

use askql_testbed::Database;
use serde_json::{Value, json};

use crate::harness::{Askql, Client, Mcp};

pub type NewDatabase = fn() -> Database;

/// Whether `scripts/test --trino` has started one. It would slow the others, so it is timed alone.
pub fn is_on_trino() -> bool {
    std::env::var_os("ASKQL_TEST_TRINO").is_some()
}

pub fn engines() -> &'static [(&'static str, NewDatabase)] {
    if is_on_trino() {
        return &[("Trino", Database::trino)];
    }
    &[
        ("SQLite", Database::sqlite),
        ("PostgreSQL", Database::postgres),
        ("MariaDB", Database::mysql),
    ]
}

/// The median in milliseconds, after one call to warm up. `call` gets a number that never repeats,
/// and returns the reply, which must hold `expected`.
pub fn median(expected: &str, mut call: impl FnMut(usize) -> String) -> f64 {
    let (began, mut times) = (Instant::now(), Vec::new());
    while times.len() < 4 || times.len() < 500 && began.elapsed() < Duration::from_millis(250) {
        let start = Instant::now();
        let reply = call(times.len());
        times.push(start.elapsed());
        assert!(reply.contains(expected), "no {expected} in {reply:.600}");
    }
    times.remove(0);
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// What a command prints. It includes starting, connecting and reading the catalog.
pub fn command(askql: &Askql, arguments: &[&str], flags: &[&str]) -> String {
    String::from_utf8(askql.run(&[arguments, flags].concat()).stdout).unwrap()
}

/// The reply's text, unparsed, so that the driver adds little.
pub fn tool(mcp: &mut Mcp, name: &str, arguments: Value) -> String {
    mcp.send(
        json!({"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}),
    );
    mcp.next_line().expect("the server ended")
}

/// It includes opening a connection.
pub fn http_tool(client: &Client, name: &str, arguments: Value) -> String {
    client.mcp("2025-11-25", "tools/call", json!({"name": name, "arguments": arguments})).body
}

/// Columns of named figures, each column with the same names in the same order.
pub fn print(title: &str, columns: &[(String, Vec<(&str, f64)>)]) {
    let line = |first: &str, cells: Vec<String>| println!("| {first} | {} |", cells.join(" | "));
    println!();
    line(title, columns.iter().map(|(heading, _)| heading.clone()).collect());
    line("---", vec!["---:".to_owned(); columns.len()]);
    for (row, (name, _)) in columns[0].1.iter().enumerate() {
        let figure =
            |ms: f64| format!("{ms:.*}", if ms < 1.0 { 2 } else { usize::from(ms < 10.0) });
        line(name, columns.iter().map(|(_, figures)| figure(figures[row].1)).collect());
    }
}

/// The numbers from 1 to `count`, as a column `n`, in SQL that every engine reads.
pub fn numbers(count: usize) -> String {
    let digit = (0..10).map(|d| format!("SELECT {d} AS d")).collect::<Vec<_>>().join(" UNION ALL ");
    let places = 0..=(count - 1).max(1).ilog10();
    let sum = places
        .clone()
        .map(|place| format!("p{place}.d * {}", 10usize.pow(place)))
        .collect::<Vec<_>>()
        .join(" + ");
    let from = places.map(|place| format!("({digit}) p{place}")).collect::<Vec<_>>().join(", ");
    format!("(SELECT 1 + {sum} AS n FROM {from} WHERE {sum} < {count}) numbers")
}
