//! The command line.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use askql_testbed::{Database, SHOP_SQL};
use serde_json::{Value, json};

use crate::harness::{Askql, binary};

/// The exit status, standard output and standard error.
pub fn run(askql: &Askql, arguments: &[&str]) -> (i32, String, String) {
    let output = askql.run(arguments);
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

pub fn answer(askql: &Askql, arguments: &[&str]) -> Value {
    let (_, out, error) = run(askql, &[arguments, &["--format", "json"]].concat());
    serde_json::from_str(&out).unwrap_or_else(|_| panic!("{arguments:?}: {out}{error}"))
}

#[test]
fn a_library_event_is_printed_on_standard_error_and_a_closed_one_is_ignored() {
    let database = Database::sqlite();
    database.execute("CREATE TABLE staff (id int, salary int); CREATE TABLE news (id int)");
    let askql = Askql::plain(&database, "hidden_columns = ['staff.salery']");
    let arguments = ["query", "SELECT count(*) FROM news"];
    let (status, _, error) = run(&askql, &arguments);
    assert_eq!((status, error.lines().count()), (0, 1), "{error}");
    assert!(error.starts_with("askql: db: policy: ") && error.contains("staff.salery"), "{error}");

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(askql.command(&arguments).stderr(writer).output().unwrap().status.code(), Some(0));
}

#[test]
fn the_demo_is_built_on_first_use_and_says_so() {
    let (status, out, error) = run(&Askql::new(), &["ask", "How many permits are there in total?"]);
    assert!(status == 0 && out.contains("2600") && out.contains("1 row from demo"), "{out}");
    assert!(error.contains("building and using the demo"), "{error}");
}

#[test]
fn the_status_tells_a_rejection_from_a_fault_and_from_misuse() {
    let askql = Askql::new();
    fs::write(
        askql.home().join("notes.txt"),
        "This is not a database, though it is long enough to be one.",
    )
    .unwrap();
    for (arguments, expected, said) in [
        (&["query", "DROP TABLE permits"][..], 3, "not_select"),
        (&["schema", "permit"], 3, "permits"),
        (&["query", "SELECT 1", "--db", "missing.db"], 1, "missing.db"),
        (&["query", "SELECT 1", "--db", "notes.txt"], 1, "notes.txt"),
        (&["query", "SELECT 1", "--config", "missing.toml"], 1, "missing.toml"),
        (&["query", "SELECT 1", "--source", "other"], 1, "the sources are demo"),
        (&["init-db", "notes.txt"], 1, "left alone"),
        (&["query", "--formt"], 2, "no such option"),
        (&["query", "SELECT 1", "--timeout", "soon"], 2, "500ms"),
    ] {
        let (status, out, error) = run(&askql, arguments);
        assert!(
            status == expected && out.is_empty() && error.contains(said),
            "{arguments:?}: {status} {error}"
        );
    }
    assert!(!askql.home().join("missing.db").exists());
}

#[test]
fn jsonl_and_csv_keep_standard_output_for_rows() {
    let (askql, sql) = (
        Askql::new(),
        "-- two\nSELECT id, -id AS id, NULL AS n FROM permits WHERE id < 9 OR fee = NULL ORDER BY 1",
    );
    for (format, expected) in
        [("jsonl", "{\"id\":1,\"id_2\":-1,\"n\":null}\n"), ("csv", "id,id,n\n1,-1,\n")]
    {
        let (_, out, error) = run(&askql, &["query", sql, "--max-rows", "1", "--format", format]);
        assert_eq!(out, expected);
        assert!(
            error.contains("result truncated at max_rows = 1;")
                && error.contains("null_comparison"),
            "{error}"
        );
    }
}

#[test]
fn truncated_csv_and_jsonl_exit_4_and_name_the_limit() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 1500)
         SELECT i, hex(zeroblob(400)) AS body FROM n",
    );
    let sql = "SELECT body FROM t WHERE i > 0";
    // A row counts as 805 bytes, so 1,500 rows are over the default max_bytes.
    for (limits, flags, expected_status, expected_row_count, expected_limit) in [
        ("", &[][..], 4, 1000, Some("max_rows = 1000;")),
        ("max_rows = 2000", &[], 4, 1302, Some("max_bytes = 1048576;")),
        ("", &["--max-bytes", "2000"], 4, 2, Some("max_bytes = 2000;")),
        ("", &["--max-rows", "5"], 0, 5, Some("max_rows = 5;")),
        ("", &["--max-rows", "1500"], 0, 1500, None),
        ("max_bytes = 900", &["--max-rows", "1500"], 0, 1, Some("max_bytes = 900;")),
    ] {
        let askql = Askql::plain(&database, &format!("[limits]\n{limits}"));
        for (format, header_count) in [("csv", 1), ("jsonl", 0)] {
            let (status, out, error) =
                run(&askql, &[&["query", sql, "--format", format], flags].concat());
            let row_count = out.lines().count() - header_count;
            assert_eq!((status, row_count), (expected_status, expected_row_count), "{flags:?}");
            match expected_limit {
                Some(limit) => assert!(error.contains(&format!("truncated at {limit}")), "{error}"),
                None => assert_eq!(error, ""),
            }
        }
    }
    let askql = Askql::plain(&database, "");
    assert_eq!(run(&askql, &["query", sql]).0, 0);
    let expected = json!({"limit": "max_rows", "value": 1000});
    assert_eq!(answer(&askql, &["query", sql])["truncated_at"], expected);
}

#[test]
fn a_named_configuration_without_a_source_does_not_serve_the_demo() {
    let database = Database::sqlite();
    for text in ["", "[limits]\nmax_rows = 5"] {
        for (askql, flags) in [
            (Askql::new(), &["--config", "askql.toml"][..]),
            (Askql::new().with_variable("ASKQL_CONFIG", "askql.toml"), &[]),
        ] {
            let askql = askql.with_config(text);
            for command in [&["query", "SELECT 1"][..], &["serve"]] {
                let (status, _, error) = run(&askql, &[command, flags].concat());
                assert!(status == 1 && error.contains("askql.toml has no source"), "{error}");
            }
            let arguments = ["query", "SELECT 1", "--db", &database.url()];
            assert_eq!(run(&askql, &[&arguments, flags].concat()).0, 0);
        }
    }
}

#[test]
fn sql_comes_from_standard_input_as_an_editor_saved_it() {
    let askql = Askql::new();
    let mut command = askql.command(&["query", "-", "--format", "csv"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all("\u{feff}SELECT 'é' AS e\r\n;\r\n".as_bytes()).unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, "e\né\n".as_bytes());
}

#[test]
fn a_batch_gets_one_verdict_a_line_and_nothing_is_run_or_logged() {
    let askql = Askql::new();
    let lines =
        "{\"sql\": \"SELECT 1\", \"id\": 7}\r\n\r\nnot json\n{\"sql\": \"SELECT * FROM permits\"}";
    fs::write(askql.home().join("batch.jsonl"), lines).unwrap();
    let (status, out, _) = run(&askql, &["check", "--batch", "batch.jsonl"]);
    let codes: Vec<_> = out
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["code"].take())
        .collect();
    assert_eq!((status, json!(codes)), (0, json!([null, "syntax_error", "unbounded_scan"])));
    assert_eq!(answer(&askql, &["rejection-report"])["total_queries"], 0);
}

#[test]
fn the_log_holds_calls_but_no_rows_and_exports_a_question_set() {
    let askql = Askql::new();
    run(&askql, &["ask", "How many permits are there in total?"]);
    let name = answer(&askql, &["query", "SELECT min(business_name) FROM contractors"])["rows"][0]
        [0]
    .take();
    run(&askql, &["query", "DELETE FROM permits"]);
    let entries = answer(&askql, &["log"]);
    assert!(!entries.to_string().contains(name.as_str().unwrap()));
    assert_eq!(
        (&entries[0]["caller"], &entries[2]["code"]),
        (&json!("local"), &json!("not_select"))
    );
    assert_eq!(
        answer(&askql, &["rejection-report"])["rejected_by_reason"],
        json!({"not_select": 1})
    );
    fs::write(
        askql.home().join("asked.csv"),
        run(&askql, &["log", "--export", "--format", "csv"]).1,
    )
    .unwrap();
    assert_eq!(answer(&askql, &["eval", "asked.csv"])["total_questions"], 1);
}

/// From an existing database to a tenant's answer, by uncommenting what `init` drafted.
fn init_leads_to_tenancy(database: &Database) -> (Askql, String) {
    database.execute(SHOP_SQL);
    let (askql, url) = (Askql::new(), database.url());
    fs::write(askql.home().join(".env"), "KEPT=1").unwrap();
    let (status, printed, error) = run(&askql, &["init", "--db", &url]);
    assert!(
        status == 0 && printed.contains("claude mcp add") && printed.contains(&binary()),
        "{printed}{error}"
    );
    assert_eq!(run(&askql, &["init", "--db", &url]).0, 1);
    assert!(fs::read_to_string(askql.home().join(".env")).unwrap().starts_with("KEPT=1"));
    assert_eq!(
        answer(&askql, &["query", "SELECT api_key FROM billing_secrets"])["code"],
        "unknown_table"
    );

    let drafted = fs::read_to_string(askql.home().join("askql.toml")).unwrap();
    let tenancy = drafted
        .lines()
        .skip_while(|line| !line.ends_with(".tenancy]"))
        .take_while(|line| !line.is_empty());
    let tenancy: String = tenancy.map(|line| format!("{}\n", &line[2..])).collect();
    let askql = askql.with_config(&format!("{drafted}{tenancy}"));
    assert_eq!(
        answer(&askql, &["query", "SELECT count(*) FROM order_items", "--tenant", "acme"])["rows"],
        json!([[6]])
    );
    (askql, printed)
}

#[test]
fn init_on_sqlite() {
    let database = Database::sqlite();
    let (status, out, _) = run(&init_leads_to_tenancy(&database).0, &["doctor"]);
    assert!(status == 0 && out.contains("products is hidden"), "{out}");
}

fn the_printed_role_satisfies_doctor(database: Database) {
    let (askql, printed) = init_leads_to_tenancy(&database);
    assert!(
        !fs::read_to_string(askql.home().join("askql.toml")).unwrap().contains(&database.url())
    );
    assert_eq!(run(&askql, &["doctor"]).0, 1);
    let role = askql_testbed::unique_name("reader");
    let sql: String = printed.lines().filter(|line| line.ends_with(';')).collect();
    // MariaDB's anonymous local account would shadow one for any host.
    database.execute(&sql.replace("askql_reader", &role).replace("'%'", "'localhost'"));
    let env = fs::read_to_string(askql.home().join(".env")).unwrap();
    let url = database.url_as(&format!("{role}:choose%20a%20password"));
    fs::write(askql.home().join(".env"), env.replace(&database.url(), &url)).unwrap();
    let (status, out, _) = run(&askql, &["doctor", "--tenant", "acme"]);
    assert_eq!(status, 0, "{out}");
}

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn init_on_postgres() {
    the_printed_role_satisfies_doctor(Database::postgres());
}

#[test]
#[ignore = "needs MariaDB: run scripts/test"]
fn init_on_mariadb() {
    the_printed_role_satisfies_doctor(Database::mysql());
}

#[cfg(unix)]
#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn ctrl_c_stops_the_query_in_the_engine_and_is_logged() {
    use crate::harness::{FOREVER, Process, eventually};
    let (database, askql) = (askql_testbed::PostgresServer::create(), Askql::new());
    database.start(&[]);
    let busy = || {
        database.execute("SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query ~* 'recur[s]ive'")
    };
    let mut process = Process(
        askql
            .command(&["query", FOREVER, "--db", &database.url(), "--timeout", "10m"])
            .spawn()
            .unwrap(),
    );
    eventually("the query to start", || (busy() == "1").then_some(()));
    process.signal("INT");
    assert_eq!(process.wait().code(), Some(130));
    eventually("the query to stop", || (busy() == "0").then_some(()));
    assert_eq!(answer(&askql, &["log"])[0]["code"], "cancelled");
}

#[test]
fn audit_exits_with_1_on_an_unsafe_finding() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, "");
    assert_eq!(run(&askql, &["audit"]).0, 0);

    database.execute("UPDATE orders SET customer_id = 5 WHERE id = 1");
    let (status, out, _) = run(&askql, &["audit"]);
    assert!(status == 1 && out.starts_with("unsafe  shop: orders: the key customer_id"), "{out}");
    let finding = &answer(&askql, &["audit"])["findings"][0];
    assert_eq!([&finding["level"], &finding["table"]], ["unsafe", "orders"]);
}
