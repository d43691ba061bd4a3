//! Times the guard alone: bind and approve, with no database call.
//!
//! `cargo run --release -p askql-guard --example bench -- DIALECT SCHEMA QUERIES`
//!
//! DIALECT is `sqlite` or `postgres`. QUERIES is JSON Lines with `sql`. SCHEMA is a SQLite file, a
//! script of `CREATE TABLE`s, or a folder with a `<db>.sqlite` for each line's `db`.

use std::collections::HashMap;
use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askql_catalog::{
    Catalog, Column, Dialect, Policy, Principal, Table, TableName, TypeKind, VisibleCatalog,
};
use askql_guard::{Bounds, Guard};
use rusqlite::{Connection, OpenFlags};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const RUNS: usize = 21;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [dialect, schema, queries] = arguments.as_slice() else {
        return Err("usage: bench sqlite|postgres SCHEMA QUERIES".into());
    };
    let dialect = if dialect == "sqlite" { Dialect::Sqlite } else { Dialect::Postgres };
    let (mut guards, mut times, mut refused) = (HashMap::new(), Vec::new(), 0);
    for line in std::fs::read_to_string(queries)?.lines() {
        let case: serde_json::Value = serde_json::from_str(line)?;
        let path = match case["db"].as_str().filter(|_| Path::new(schema).is_dir()) {
            Some(name) => Path::new(schema).join(format!("{name}.sqlite")),
            None => schema.into(),
        };
        if !guards.contains_key(&path) {
            guards.insert(path.clone(), guard(dialect, &path)?);
        }
        match time(&guards[&path], case["sql"].as_str().ok_or("a line has no sql")?) {
            Ok(runs) => times.push(runs[RUNS / 2]),
            Err(_) => refused += 1,
        }
    }
    times.sort_unstable();
    let slowest = times.last().ok_or("every query was refused")?;
    let (median, p99) = (times[times.len() / 2], times[times.len() * 99 / 100]);
    println!(
        "{} queries, {refused} refused: median {median:.1?}, p99 {p99:.1?}, slowest {slowest:.1?}",
        times.len()
    );
    scaling(&Guard::new(Arc::new(VisibleCatalog::new(
        Catalog::new(dialect, "main"),
        &Policy::default(),
    )?))?)
}

/// The time for each byte as a query grows. It takes the fastest run, because on a busy machine
/// most long runs are interrupted.
fn scaling(guard: &Guard) -> Result<()> {
    for (shape, start, term) in [
        ("OR", "SELECT 1 WHERE 1 = 1", " OR 12345 = 67890"),
        ("IN", "SELECT 1 WHERE 1 IN (0", ", 1234567"),
        ("UNION", "SELECT 1", " UNION ALL SELECT 12345"),
    ] {
        for terms in [20, 200, 2_000] {
            let sql = [start, &term.repeat(terms), if shape == "IN" { ")" } else { "" }].concat();
            let nanoseconds = time(guard, &sql)?[0].as_nanos() / sql.len() as u128;
            println!("{shape} of {terms} terms: {nanoseconds} ns a byte");
        }
    }
    Ok(())
}

/// The times of several runs, fastest first.
fn time(guard: &Guard, sql: &str) -> Result<[Duration; RUNS]> {
    let principal = Principal::local(None);
    let bounds = Bounds { max_rows: 1_000, large_tables: &[], large_table_rows: 500 };
    let mut times = [Duration::ZERO; RUNS];
    for time in &mut times {
        let start = Instant::now();
        black_box(guard.bind(black_box(sql))?.approve(&principal, &bounds)?);
        *time = start.elapsed();
    }
    times.sort_unstable();
    Ok(times)
}

fn guard(dialect: Dialect, schema: &Path) -> Result<Guard> {
    let connection = if schema.extension().is_some_and(|extension| extension == "sql") {
        let connection = Connection::open_in_memory()?;
        let script = std::fs::read_to_string(schema)?;
        for statement in script.split(';').filter(|it| it.to_lowercase().contains("create table")) {
            connection.execute_batch(statement)?;
        }
        connection
    } else {
        Connection::open_with_flags(schema, OpenFlags::SQLITE_OPEN_READ_ONLY)?
    };
    let mut catalog = Catalog::new(dialect, "main");
    let mut columns = connection.prepare(
        "SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c",
    )?;
    for row in columns.query_map([], |row| <(String, String, String)>::try_from(row))? {
        let (table, column, type_name) = row?;
        if catalog.tables.last().is_none_or(|last| last.name.name != table) {
            catalog.tables.push(Table { name: TableName::new("main", table), ..Table::default() });
        }
        let last = catalog.tables.len() - 1;
        catalog.tables[last].columns.push(Column::new(column, type_name, TypeKind::Other));
    }
    Ok(Guard::new(Arc::new(VisibleCatalog::new(catalog, &Policy::default())?))?)
}
