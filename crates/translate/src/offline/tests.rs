use std::collections::BTreeMap;

use askql_catalog::{Catalog, Column, ColumnValues, Dialect, Policy, Table, TableName, TypeKind};
use jiff::civil::date;

use super::*;

/// A Wednesday.
const TODAY: Date = date(2024, 3, 13);

fn table(schema: &str, name: &str, columns: &[(&str, TypeKind)]) -> Table {
    let columns = columns.iter().map(|(name, kind)| Column::new(*name, "", *kind)).collect();
    let (name, primary_key) = (TableName::new(schema, name), vec!["id".to_owned()]);
    Table { name, columns, primary_key, ..Table::default() }
}

/// Runs `test` on teams, their players, and an archive of players.
fn with_translator<T>(test: impl FnOnce(&Translator) -> T) -> T {
    use TypeKind::{Date, Integer, Text};
    let players = [
        ("id", Integer),
        ("name", Text),
        ("team_id", Integer),
        ("age", Integer),
        ("Signed On", Date),
    ];
    let tables = vec![
        table("public", "teams", &[("id", Integer), ("name", Text)]),
        table("public", "players", &players),
        table("archive", "players", &players[..2]),
    ];
    let catalog = Catalog { tables, ..Catalog::new(Dialect::Postgres, "public") };
    let catalog = VisibleCatalog::new(catalog, &Policy::default()).unwrap();
    let names =
        ColumnValues { values: vec!["Owls".into(), "OWLS".into(), "OR".into()], is_complete: true };
    let named = TableProfile { values: vec![None, Some(names)], ..TableProfile::default() };
    let unknown = TableProfile::default();
    let profiles = [(TableId(0), &named), (TableId(1), &unknown), (TableId(2), &unknown)];
    test(&Translator::new(&catalog, &SchemaIndex::new(&catalog), &profiles, TODAY))
}

fn translate(question: &str) -> Proposal {
    with_translator(|translator| translator.translate(question))
}

#[track_caller]
fn answer(question: &str) -> (String, String) {
    match translate(question) {
        Proposal::Sql { sql, assumptions } => (sql, assumptions.unwrap()),
        other => panic!("{question}: {other:?}"),
    }
}

#[test]
fn relative_dates_count_from_today() {
    for (when, days) in [
        ("today", "from 2024-03-13 to 2024-03-13"),
        ("yesterday", "from 2024-03-12 to 2024-03-12"),
        ("this week", "from 2024-03-11 to 2024-03-17"),
        ("last month", "from 2024-02-01 to 2024-02-29"),
        ("last quarter", "from 2023-10-01 to 2023-12-31"),
        ("in the last 7 days", "from 2024-03-07 to 2024-03-13"),
        ("in the past year", "from 2023-03-14 to 2024-03-13"),
        ("since 5 May 2020", "on or after 2020-05-05"),
        ("before 2020", "on or before 2019-12-31"),
        ("from 2020 to 2021", "from 2020-01-01 to 2021-12-31"),
    ] {
        let (_, reading) = answer(&format!("How many players signed {when}?"));
        assert_eq!(reading, format!("Count of players where signed on is {days}"));
    }
    for unclear in ["in the last month", "on 30 February 2020", "on 03/04/2020", "in May"] {
        let proposal = translate(&format!("How many players signed {unclear}?"));
        assert!(matches!(proposal, Proposal::Cannot { .. }), "{unclear}: {proposal:?}");
    }
}

#[test]
fn names_and_text_are_quoted_for_the_dialect() {
    let (sql, _) = answer("What is the latest Signed On of players named \"x' OR 1 --\"?");
    let quoted =
        "SELECT max(\"Signed On\") AS maximum_signed_on FROM players WHERE name = 'x'' OR 1 --'";
    assert_eq!(sql, quoted);
}

#[test]
fn a_value_matches_each_of_its_spellings() {
    let (_, reading) = answer("How many players are in the owls?");
    assert_eq!(reading, "Count of players of [teams where name is 'Owls' or 'OWLS']");
}

#[test]
fn a_value_that_is_also_a_little_word_must_be_written_as_stored() {
    assert!(answer("How many players are in OR?").0.contains("'OR'"));
    assert!(matches!(translate("How many players are in or?"), Proposal::Cannot { .. }));
}

#[test]
fn a_table_of_another_schema_is_reached_by_naming_the_schema() {
    assert!(answer("How many players are there?").0.ends_with("FROM players"));
    assert!(answer("How many archive players are there?").0.ends_with("FROM archive.players"));
}

#[test]
fn synonyms_replace_whole_words_outside_quotations_and_only_once() {
    let pairs = [("club", "teams"), ("old club", "archive"), ("teams", "never"), ("", "never")];
    let synonyms: BTreeMap<_, _> = pairs.map(|(a, b)| (a.to_owned(), b.to_owned())).into();
    let reworded = reword("Clubs, the old club's clubhouse and 'club'", &synonyms);
    assert_eq!(reworded, "teams, the archive's clubhouse and 'club'");
}

#[test]
fn only_words_that_nothing_else_explains_are_sought_as_values() {
    let phrases = |question| with_translator(|translator| translator.value_phrases(question));
    assert!(phrases("How many players have an age over 30?").is_empty());
    assert_eq!(phrases("What is the age of Ann Lee?"), ["Ann", "Ann Lee", "Lee"]);
}

#[test]
fn long_and_tangled_questions_are_declined() {
    for question in ["players ".repeat(100), format!("teams{}", " of players of teams".repeat(19))]
    {
        assert!(matches!(translate(&question), Proposal::Cannot { .. }), "{question}");
    }
}

/// The one rule, on random questions. Odd marks among the words show that none causes a panic.
#[test]
fn a_question_with_an_unknown_word_is_never_answered() {
    let parts = "how many|list|the|players|teams|name|age|of|with|no|not|average|oldest|per|each|Owls|\
        over 30|and|or|most|signed|in 2020|by|top 3|'|\"é|’s|,|-|1.|$|İ";
    let parts: Vec<&str> = parts.split('|').collect();
    let mut random = fastrand::Rng::with_seed(8);
    let mut answered = 0;
    with_translator(|translator| {
        let is_answered =
            |words: &[&str]| matches!(translator.translate(&words.join(" ")), Proposal::Sql { .. });
        for _ in 0..3000 {
            let length = random.usize(1..7);
            let mut words = Vec::from_iter((0..length).map(|_| parts[random.usize(..parts.len())]));
            if is_answered(&words) {
                answered += 1;
                words.insert(random.usize(..=length), "loyal");
                assert!(!is_answered(&words), "{words:?}");
            }
        }
    });
    assert!(answered > 50, "{answered}");
}
