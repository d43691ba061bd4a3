//! The commands that need no database server, with a query log of a million lines.

use std::fs;

use crate::harness::Askql;
use crate::timing::{command, median, print};

pub fn run() {
    let askql = Askql::new();
    askql.run(&["ask", "How many permits are there in total?"]);
    let path = fs::read_dir(askql.home().join("log")).unwrap().next().unwrap().unwrap().path();
    fs::write(&path, fs::read(&path).unwrap().repeat(1_000_000)).unwrap();
    let time = |expected, arguments: &[&str]| median(expected, |_| command(&askql, arguments, &[]));
    let figures = vec![
        ("`rejection-report`", time("1000000 queries", &["rejection-report"])),
        ("`log`", time("permits", &["log"])),
        ("`log --export`", time("permits", &["log", "--export"])),
        ("`query`, which appends", time("2600", &["query", "SELECT count(*) FROM permits"])),
        ("`eval`", time("total_questions", &["eval", "--format=json"])),
        ("`init-db`", time("12 tables", &["init-db", "copy.db"])),
    ];
    print("median, ms", &[("the demo, and 1,000,000 lines of log".to_owned(), figures)]);
}
