//! A probe that fails is reported, and the next call runs it again.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use askql_service::{Answer, AskRequest, Code, Principal, SchemaTools, WarningCode};
use askql_testbed::{Database, unique_name};
use serde_json::json;

use crate::harness::{PLAIN, Served, rows, serve};

const TICKETS: &str = "CREATE TABLE tickets (id int PRIMARY KEY, status varchar(9), opened_on date);
    INSERT INTO tickets VALUES (1, 'open', '2025-01-01'), (2, 'closed', '2025-01-02'), (3, 'closed', '2025-01-03');
    CREATE TABLE ports (id int PRIMARY KEY, city varchar(9)); INSERT INTO ports VALUES (1, 'Oslo');";
const QUESTION: &str = "How many tickets are open?";

async fn ask(served: &Served, question: &str) -> Answer {
    served.ask(&Principal::local(None), AskRequest { question, ..AskRequest::default() }).await
}

/// A `psql` session that holds an exclusive lock on a table until it is dropped.
struct TableLock(Child);

impl TableLock {
    fn acquire(database: &Database, table: &str) -> Self {
        let mut command = Command::new("psql");
        command.args(["-XqAt", &database.url()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut session = command.spawn().unwrap();
        writeln!(session.stdin.as_ref().unwrap(), "BEGIN; LOCK {table}; SELECT 'locked';").unwrap();
        let mut lines = BufReader::new(session.stdout.as_mut().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "locked");
        Self(session)
    }
}

impl Drop for TableLock {
    fn drop(&mut self) {
        // `wait` closes stdin, which ends the session.
        self.0.wait().unwrap();
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_lock_timeout_is_reported_and_not_cached() {
    let database = Database::postgres();
    database.execute(TICKETS);
    let served = serve(&database.url(), &format!("{PLAIN}[limits]\ntimeout = '2s'"));
    let context = served.open_request(&Principal::local(None), None).await.unwrap();

    let lock = TableLock::acquire(&database, "tickets");
    let notice = SchemaTools::new(&context).describe(&[]).await.unwrap().notice.unwrap();
    assert!(notice.contains("reading the values of tickets timed out"), "{notice}");
    let answer = ask(&served, QUESTION).await;
    assert_eq!((answer.code, answer.sql), (Some(Code::Timeout), None));
    assert_eq!(rows(&ask(&served, "How many ports are in Oslo?").await), json!([[1]]));
    drop(lock);

    assert_eq!(rows(&ask(&served, QUESTION).await), json!([[1]]));
}

#[tokio::test]
async fn an_engine_error_is_reported_and_not_cached() {
    let database = Database::sqlite();
    database.execute(TICKETS);
    let served = serve(&database.url(), PLAIN);
    let context = served.open_request(&Principal::local(None), None).await.unwrap();

    database.execute("ALTER TABLE tickets RENAME TO migrating");
    let notice = SchemaTools::new(&context).describe(&[]).await.unwrap().notice.unwrap();
    assert!(notice.contains("reading the values of tickets failed"), "{notice}");
    database.execute("ALTER TABLE migrating RENAME TO tickets");

    assert_eq!(rows(&ask(&served, QUESTION).await), json!([[1]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_failed_probe_passes_neither_a_size_rule_nor_an_answer_check() {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    // The view raises an error on the last row, which only a scan reaches.
    database.execute(&format!(
        "CREATE TABLE switch (divisor int); INSERT INTO switch VALUES (0);
        CREATE TABLE tickets (id int PRIMARY KEY, status text);
        INSERT INTO tickets SELECT n, 'open' FROM generate_series(1, 9) n;
        CREATE VIEW failing AS SELECT id, CASE WHEN id < 9 THEN status
            ELSE (id / (SELECT divisor FROM switch))::text END AS status FROM tickets WHERE CASE WHEN id < 9 THEN true
            ELSE id / (SELECT divisor FROM switch) > 0 END;
        CREATE ROLE {role} LOGIN; GRANT SELECT ON failing TO {role};"
    ));
    let config = format!("{PLAIN}[limits]\nmax_rows = 2\nlarge_table_rows = 8");
    let served = serve(&database.url_as(&role), &config);
    let misspelt = "SELECT id FROM failing WHERE id = 1 AND status = 'opne'";
    let get_codes = |answer: Answer| Vec::from_iter(answer.warnings.iter().map(|one| one.code));

    assert_eq!(served.run("SELECT id FROM failing").await.code, Some(Code::QueryFailed));
    assert_eq!(get_codes(served.run(misspelt).await), [WarningCode::CheckIncomplete]);

    database.execute("UPDATE switch SET divisor = 1");
    assert_eq!(served.run("SELECT id FROM failing").await.code, Some(Code::UnboundedScan));
    assert_eq!(get_codes(served.run(misspelt).await), [WarningCode::ValueNotFound]);
}

#[tokio::test]
async fn a_probe_of_a_dropped_column_is_retried_on_a_new_catalog() {
    let database = Database::sqlite();
    database.execute(TICKETS);
    let served = serve(&database.url(), PLAIN);
    served.open_request(&Principal::local(None), None).await.unwrap();

    database.execute("ALTER TABLE ports DROP COLUMN city");
    assert_eq!(rows(&ask(&served, "How many ports are there?").await), json!([[1]]));
}
