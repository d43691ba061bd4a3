//! How time grows with the number of tables.

use std::ops::Range;

use askql_testbed::Database;
use serde_json::json;

use crate::harness::Askql;
use crate::timing::{command, engines, is_on_trino, median, print, tool};

const THINGS: [&str; 10] = [
    "invoice", "parcel", "ticket", "visit", "contract", "sensor", "course", "claim", "route",
    "recipe",
];

pub fn run() {
    let mut columns = Vec::new();
    for (engine, database) in engines() {
        let (database, mut made) = (database(), 0);
        for tables in [12, 1000, 10_000] {
            add_tables(&database, made..tables);
            made = tables;
            columns.push((format!("{engine}, {tables}"), measure(&database)));
        }
    }
    print("median, ms, by tables", &columns);
}

fn name(table: usize) -> String {
    format!("{}_{}_{table}", THINGS[table % 10], THINGS[table / 10 % 10])
}

/// Each has eight columns, and nine in ten have a key to the table before.
fn add_tables(database: &Database, tables: Range<usize>) {
    let create = |table: usize| {
        let key = if table.is_multiple_of(10) {
            String::new()
        } else {
            format!(", FOREIGN KEY (parent_id) REFERENCES {} (id)", name(table - 1))
        };
        format!(
            "CREATE TABLE {} (id INTEGER PRIMARY KEY, parent_id INTEGER, title VARCHAR(40), status VARCHAR(10), \
             amount DECIMAL(10, 2), quantity INTEGER, opened_on DATE, closed_on DATE{key});\n",
            name(table)
        )
    };
    // PostgreSQL runs out of locks in a transaction that creates them all.
    for batch in tables.collect::<Vec<_>>().chunks(500) {
        let script: String = batch.iter().copied().map(create).collect();
        database.execute(&if is_on_trino() { script } else { format!("BEGIN;\n{script}COMMIT;") });
    }
}

fn measure(database: &Database) -> Vec<(&'static str, f64)> {
    let (askql, table) = (Askql::plain(database, ""), name(3));
    let mut mcp = askql.mcp(&[]);
    let mut call = |expected: &str, name: &str, arguments: serde_json::Value| {
        median(expected, |_| tool(&mut mcp, name, arguments.clone()))
    };
    let lookup = format!("SELECT title FROM {table} WHERE id = 1");
    vec![
        (
            "`query`, from a cold start",
            median("0 rows", |_| command(&askql, &["query", &lookup], &[])),
        ),
        ("`run_query`", call("0 rows", "run_query", json!({"sql": lookup}))),
        (
            "`run_query`, a misspelt table",
            call("unknown_table", "run_query", json!({"sql": "SELECT 1 FROM vsit_invoice_3"})),
        ),
        (
            "`list_tables`, a search",
            call("visit", "list_tables", json!({"search": "open invoices for each visit"})),
        ),
        ("`list_tables`", call("tables", "list_tables", json!({}))),
        ("`list_schema`", call("tables", "list_schema", json!({}))),
        ("`describe_schema`", call("tables", "describe_schema", json!({}))),
        (
            "`describe_schema`, one table",
            call("opened_on", "describe_schema", json!({"tables": [table]})),
        ),
        (
            "`ask`, offline",
            call("1 row from", "ask", json!({"question": format!("How many {table} are there?")})),
        ),
    ]
}
