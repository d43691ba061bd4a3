//! Questions with no model: the SQL that is printed, run on each engine.

use std::fmt::Write;

use askql_service::{Answer, AskRequest, Principal, demo};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL};
use serde_json::json;

use crate::harness::{PLAIN, Served, rows, serve, shop, tenant};

async fn ask(served: &Served, principal: &Principal, question: &str) -> Answer {
    served.ask(principal, AskRequest { question, ..AskRequest::default() }).await
}

fn cases(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.split_once(" => ").unwrap())
}

/// An answer as the case files spell it. Engines differ in the decimals that they print.
fn outcome(answer: &Answer) -> String {
    let cell = |cell: String| cell.parse::<f64>().map_or(cell, |number| number.to_string());
    let row =
        |row: &Vec<_>| Vec::from_iter(row.iter().map(ToString::to_string).map(cell)).join(", ");
    match json!(answer.code).as_str() {
        None if answer.warnings.is_empty() => {
            Vec::from_iter(answer.rows.iter().map(row)).join(" | ")
        }
        Some("generation_failed") => "declined".to_owned(),
        Some("ambiguous_question") => "ambiguous".to_owned(),
        _ => answer.text(),
    }
}

/// Asks every question of a file, and fails with all that went wrong.
async fn check(served: &Served, principal: &Principal, file: &str) {
    let mut faults = String::new();
    for (question, expected) in cases(file) {
        let answer = ask(served, principal, question).await;
        let (got, is_query) = (outcome(&answer), expected.starts_with("SELECT"));
        let expected =
            if is_query { outcome(&served.run(expected).await) } else { expected.into() };
        let mut both = [&got, &expected].map(|rows| Vec::from_iter(rows.split(" | ")));
        if is_query || !answer.sql.as_ref().is_some_and(|sql| sql.contains("ORDER BY")) {
            both.iter_mut().for_each(|rows| rows.sort_unstable());
        }
        if both[0] != both[1] {
            writeln!(faults, "{question}\n  {:?}\n  got {got}, not {expected}", answer.sql)
                .unwrap();
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

async fn check_shop(database: &Database) {
    check(&shop(database), &tenant("acme"), include_str!("offline/shop.txt")).await;
}

async fn check_fleet(database: &Database) {
    database.execute(include_str!("offline/fleet.sql"));
    let served = serve(&database.url(), PLAIN);
    check(&served, &Principal::local(None), include_str!("offline/fleet.txt")).await;
}

#[tokio::test]
async fn masked_label_is_shown_but_not_used_as_a_sort_key() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let served = serve(&database.url(), &SHOP_POLICY.replace("customers.email", "customers.name"));
    let file =
        "total of orders per customer => [redacted], 617 | [redacted], 27 | [redacted], 8.25";
    check(&served, &tenant("acme"), file).await;
}

#[tokio::test]
async fn answers_are_right_on_sqlite() {
    check_shop(&Database::sqlite()).await;
    check_fleet(&Database::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn answers_are_right_on_postgres() {
    check_shop(&Database::postgres()).await;
    check_fleet(&Database::postgres()).await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn answers_are_right_on_mysql() {
    check_shop(&Database::mysql()).await;
    check_fleet(&Database::mysql()).await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn answers_are_right_on_trino() {
    check_shop(&Database::trino()).await;
}

#[tokio::test]
async fn the_demo_misleads_it_nowhere() {
    let folder = tempfile::tempdir().unwrap();
    let path = demo::path_in(folder.path());
    demo::build(&path).unwrap();
    let config = demo::CONFIG.replacen("[sources.demo]", "[sources.demo]\nurl = '${SHOP_URL}'", 1);
    let served = serve(path.to_str().unwrap(), &config);
    check(&served, &Principal::local(None), include_str!("offline/demo.txt")).await;
}

#[tokio::test]
async fn an_answer_says_how_the_question_was_read() {
    let database = Database::sqlite();
    let question = "How many paid orders does each customer have?";
    let answer = ask(&shop(&database), &tenant("acme"), question).await;
    assert_eq!(answer.backend.as_deref(), Some("offline"));
    let reading = "Count of orders where status is 'paid', by name in customers";
    assert_eq!(answer.assumptions.as_deref(), Some(reading));
}

#[tokio::test]
async fn a_decline_names_the_word_and_says_what_would_work() {
    let (database, acme) = (Database::sqlite(), tenant("acme"));
    let served = shop(&database);
    let question = "How many loyal customers are there?";
    let answer = ask(&served, &acme, question).await;
    assert!(answer.rejection_reason.unwrap().contains("\"loyal\""));
    let hint = answer.hint.unwrap();
    assert!(hint.contains("ANTHROPIC_API_KEY"), "{hint}");
    let suggestions: Vec<&str> = hint.split('"').skip(1).step_by(2).collect();
    assert_eq!(suggestions.len(), 3, "{hint}");
    for suggestion in suggestions {
        assert!(!ask(&served, &acme, suggestion).await.rejected, "{suggestion}");
    }

    let customer = Principal::authenticated("ann".into(), acme.tenant.clone(), None);
    let hint = ask(&served, &customer, question).await.hint.unwrap();
    assert!(hint.contains("such as") && !hint.contains("ANTHROPIC_API_KEY"), "{hint}");

    let request = AskRequest { question, caller_is_model: true, ..AskRequest::default() };
    let hint = served.ask(&acme, request).await.hint.unwrap();
    assert!(hint.contains("run_query") && hint.contains("referred_by"), "{hint}");
    assert!(!hint.contains("CANARY") && !hint.contains("tax_number"), "{hint}");
}

#[tokio::test]
async fn another_tenants_value_is_as_unknown_as_one_that_does_not_exist() {
    let database = Database::sqlite();
    let served = shop(&database);
    let question = "How many orders does CANARY Elm have?";
    assert_eq!(rows(&ask(&served, &tenant("globex"), question).await), json!([[1]]));
    let theirs = ask(&served, &tenant("acme"), question).await.text();
    let nobodys = ask(&served, &tenant("acme"), &question.replace("Elm", "Oak")).await.text();
    assert_eq!(theirs.replace("Elm", "Oak"), nobodys);
}

#[tokio::test]
async fn synonyms_stand_for_a_table_a_column_a_value_or_a_phrase() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let synonyms = r#"
        [sources.shop.synonyms]
        buyer = "customers"
        spend = "orders.total"
        settled = "paid"
        "loyal buyer" = "customers with at least 2 orders"
    "#;
    let served = serve(&database.url(), &format!("{SHOP_POLICY}{synonyms}"));
    let file = "How many Buyers are there? => 4\n\
        What is the highest spend? => 480\n\
        What was spend in January 2025? => 617\n\
        What was spend in 2025? => 652.25\n\
        Spend by status => paid, 644 | refunded, 8.25\n\
        Top 2 buyers by spend => Alder Works, 617 | Cedar Labs, 27\n\
        How many settled orders are there? => 3\n\
        List the loyal buyers => Alder Works";
    check(&served, &tenant("acme"), file).await;
}

#[tokio::test]
async fn a_rare_value_of_a_large_table_is_found_among_a_thousand_tables() {
    let database = Database::sqlite();
    let mut script = "BEGIN;
        CREATE TABLE depots (id INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE parcels (id INTEGER PRIMARY KEY, depot_id INTEGER, sender TEXT, courier TEXT);
        INSERT INTO depots VALUES (1, 'Harbour'), (2, 'Hill');
        WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)
        INSERT INTO parcels SELECT i, 1, 'sender ' || i, 'courier ' || i FROM n;
        INSERT INTO parcels VALUES (12001, 2, 'Ada Quill', 'Max Vane'), (12002, 2, 'Max Vane', '');"
        .to_owned();
    for number in 0..1000 {
        write!(script, "CREATE TABLE ledger_{number} (id INTEGER PRIMARY KEY, name TEXT);")
            .unwrap();
    }
    database.execute(&(script + "COMMIT;"));
    let file = "How many parcels are from Ada Quill? => 1\n\
        How many parcels are from Max Vane? => ambiguous\n\
        How many parcels are from Ada Vane? => declined\n\
        How many parcels are in Hill? => 2";
    check(&serve(&database.url(), PLAIN), &Principal::local(None), file).await;
}

/// 11,000 rows, so that the rows which a test appends lie beyond every sample.
fn create_parcels(database: &Database) {
    let format_row = |id: u32| {
        format!("({id}, '{id}', '{id}', '2024-01-01', '2024-01-01', 'closed', 'y', NULL, 'x')")
    };
    database.execute(&format!(
        "CREATE TABLE parcels (id int PRIMARY KEY, weight varchar(9), height varchar(9),
            opened_on varchar(10), packed_on varchar(10), status varchar(9), is_insured varchar(3),
            width varchar(9), note varchar(9));
        INSERT INTO parcels VALUES {};
        INSERT INTO parcels VALUES
            (11001, '5', 'n/a', '2025-01-01', '03/04/2024', 'open', 'Y', '100', ''),
            (11002, '7', '7', '2025-01-02', '2025-01-02', 'open', 'n', '20', NULL);",
        Vec::from_iter((1..=11_000).map(format_row)).join(", ")
    ));
}

async fn check_unsampled_values(database: &Database) {
    create_parcels(database);
    let served = serve(&database.url(), &format!("{PLAIN}[limits]\ntimeout = '1m'"));
    let file = "What is the highest weight? => 11000\n\
        How many parcels have a weight over 9999? => 1001\n\
        What is the id of the parcel with the highest weight? => 11000\n\
        List the widths of parcels with an id over 11000 sorted by width => 20 | 100\n\
        What is the average height? => declined\n\
        List the ids of parcels with an id over 11000 sorted by height => declined\n\
        How many parcels were opened in 2025? => 2\n\
        How many parcels were packed in 2024? => declined\n\
        How many parcels are open? => 2\n\
        How many parcels are insured? => 11001\n\
        How many parcels have no note? => 2";
    check(&served, &Principal::local(None), file).await;
}

#[tokio::test]
async fn unsampled_values_are_verified_on_sqlite() {
    check_unsampled_values(&Database::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn unsampled_values_are_verified_on_postgres() {
    check_unsampled_values(&Database::postgres()).await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn unsampled_values_are_verified_on_mysql() {
    check_unsampled_values(&Database::mysql()).await;
}

#[tokio::test]
async fn sqlite_declared_types_are_verified_with_or_without_samples() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE orders (id integer PRIMARY KEY, shipped_at DATETIME, paid_on DATE NOT NULL,
            total REAL, is_rush BOOLEAN, status TEXT, refund_date TEXT);
        INSERT INTO orders VALUES (1, NULL, '2024-01-01', 1, NULL, 'new', '03/04/2024'),
            (2, NULL, '2024-01-01', 2, NULL, 'new', '01/05/2025'),
            (3, NULL, '2025-01-01', 3, NULL, 'new', NULL),
            (4, 1710000000, '2025-01-01', '', 't', 'paid', NULL);",
    );
    let operator = Principal::local(None);
    for settings in ["", "sample_rows = 0"] {
        let served = serve(&database.url(), &format!("{PLAIN}{settings}"));
        let file = "How many orders were paid in 2024? => 2\n\
            How many orders are rush? => 1\n\
            How many orders are there in 2024? => declined";
        check(&served, &operator, file).await;
        for (question, expected) in [
            (
                "How many orders were shipped in 2024?",
                "shipped_at holds a value that is not an ISO",
            ),
            ("What is the average total?", "orders.total holds a value that is not a number"),
            ("List the ids of orders sorted by refund date", "does not sort by value"),
        ] {
            let text = ask(&served, &operator, question).await.text();
            assert!(text.contains(expected), "{question}: {text}");
        }
    }
}
