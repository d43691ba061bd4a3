//! `askql eval`.

use std::fs;

use askql_service::demo;
use serde_json::{Value, json};

use crate::cli::{answer, run};
use crate::harness::Askql;

#[test]
fn the_demos_gold_queries_score_as_their_own_predictions() {
    let askql = Askql::new();
    fs::write(askql.home().join("gold.jsonl"), demo::QUESTIONS).unwrap();
    let arguments = ["eval", "--predictions", "gold.jsonl"];
    let report = answer(&askql, &arguments);
    // No SQL answers the one ambiguous question.
    assert_eq!([&report["total_questions"], &report["correct"]], [25, 24]);
    assert_eq!(
        report["by_join_heaviness"]["join_heavy"],
        json!({"total": 8, "correct": 8, "accuracy": 1.0})
    );
    assert_eq!(report["failures"][0]["ambiguous"], true);
    for (least, status) in [("0.96", 0), ("97%", 3), ("97", 2)] {
        assert_eq!(run(&askql, &[&arguments[..], &["--min-accuracy", least]].concat()).0, status);
    }
}

#[test]
fn each_question_finds_its_database_and_a_failure_is_shown_beside_the_gold_query() {
    let askql = Askql::new();
    for name in ["sets/north.sqlite", "sets/south side.sqlite"] {
        assert_eq!(run(&askql, &["init-db", name]).0, 0);
    }
    let set = "\u{feff}Question;SQL;db\r\nOne?;SELECT 1;north\r\nTwo?;SELECT 2;south side\r\nBad?;SELECT x;north\r\n";
    fs::write(askql.home().join("set.csv"), set).unwrap();
    fs::write(askql.home().join("sql.txt"), "SELECT 1\nSELECT -2\nSELECT 3\n").unwrap();
    let scoring = ["eval", "set.csv", "--predictions", "sql.txt"];
    let with = |more: &[&str]| run(&askql, &[&scoring, more].concat());

    let (status, out, error) = with(&["--databases", "sets", "--results", "results.jsonl"]);
    assert!(status == 0 && error.contains("left out: Bad?"), "{error}");
    assert!(
        out.contains("  sql    SELECT -2\n  gold   SELECT 2\n") && out.contains("1 of 2: 50.0%"),
        "{out}"
    );
    let results = fs::read_to_string(askql.home().join("results.jsonl")).unwrap();
    let verdict = |line| serde_json::from_str::<Value>(line).unwrap()["verdict"].clone();
    assert_eq!(results.lines().map(verdict).collect::<Vec<_>>(), ["correct", "wrong", "left_out"]);

    for (more, said) in [
        (&[][..], "--databases DIR"),
        (&["--databases", "elsewhere"], "north.sqlite"),
        (&["--databases", "sets", "--db", "sets/north.sqlite"], "cannot stand beside"),
        (&["--databases", "sets", "--results", "set.csv"], "would overwrite"),
    ] {
        let (status, _, error) = with(more);
        assert!(status == 1 && error.contains(said), "{more:?}: {error}");
    }
}
