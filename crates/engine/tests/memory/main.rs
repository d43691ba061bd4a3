//! Peak memory under huge results. A binary of its own, because the peak is the whole process's.

#![cfg(test)]
#![cfg(target_os = "linux")]

use std::time::Duration;

use askql_engine::{ConnectionSettings, Engine, EngineError, RunOptions};
use askql_guard::ApprovedQuery;
use askql_testbed::Database;

const MAX_PEAK_MB: usize = 60;

fn peak_mb() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<usize>().unwrap() / 1024
}

/// Each query must be cut or fail briefly, and leave the engine fit for the next.
async fn assert_bounded(database: Database, queries: &[&str]) {
    let engine = Engine::open(&ConnectionSettings::new(database.url())).unwrap();
    let options =
        RunOptions { timeout: Duration::from_secs(60), max_bytes: 1 << 20, settings: &[] };
    let run = async |sql| {
        engine.run(&ApprovedQuery::bypassing_the_guard(sql, usize::MAX - 1), &options).await
    };
    for sql in queries {
        match run(sql).await {
            Ok(result) => {
                let size = serde_json::to_vec(&result.rows).unwrap().len();
                assert!(result.truncated && size <= options.max_bytes + 1, "{sql}: {size}");
            }
            Err(EngineError::Failed { message, .. }) => assert!(message.len() < 4096, "{sql}"),
            Err(other) => panic!("{sql}: {other}"),
        }
        assert!(peak_mb() < MAX_PEAK_MB, "{sql}: {} MB", peak_mb());
        assert_eq!(run("SELECT 1").await.unwrap().rows.len(), 1);
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn postgres_buffers_no_huge_result_value_or_error() {
    let queries = [
        "SELECT generate_series(1, 5000000), 'some text'",
        "SELECT repeat('x', 500000) FROM generate_series(1, 1000)",
        "SELECT repeat(repeat('x', 1000), 200000)",
        "SELECT repeat(repeat('x', 1000), 100000)::int",
    ];
    assert_bounded(Database::postgres(), &queries).await;
}

#[tokio::test]
async fn sqlite_buffers_no_huge_result_or_value() {
    let queries = [
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i, 'text' FROM n",
        "SELECT randomblob(200000000)",
        "SELECT hex(zeroblob(100000000))",
    ];
    assert_bounded(Database::sqlite(), &queries).await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn mysql_buffers_no_huge_result_or_row() {
    let queries = [
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2500) \
         SELECT a.i, 'some text' FROM n a, n b",
        &format!("SELECT {}", ["repeat('x', 10000000)"; 20].join(", ")),
    ];
    assert_bounded(Database::mysql(), &queries).await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn trino_buffers_no_huge_result_or_page() {
    let queries = [
        "SELECT orderkey, comment FROM tpch.sf1.lineitem",
        "SELECT lpad('', 500000, 'x'), i FROM UNNEST(sequence(1, 400)) AS t(i)",
    ];
    assert_bounded(Database::trino(), &queries).await;
}
