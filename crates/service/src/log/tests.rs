use std::fs;

use askql_catalog::Principal;
use askql_guard::{Code, Rejection};

use super::*;
use crate::private_fs::create_private_directory;
use crate::{Answer, Config, Environment};

/// A line as the first release wrote it. Every later one must read it whole.
const VERSION_1: &str = r#"{"v":1,"time":"2027-01-03T10:00:00.123Z","caller":"ann","tenant":"acme","source":"shop","question":"How many?","sql":"SELECT 1","backend":"offline","code":null,"warnings":["fan_out"],"row_count":1,"duration_ms":0.25}"#;

fn log_in(home: &Path, settings: &str) -> QueryLogSink {
    let environment = Environment::from_iter([("ASKQL_HOME", home.to_str().unwrap())]);
    QueryLogSink::new(&Config::parse(settings, home, &environment).unwrap())
}

fn record(log: &QueryLogSink, answer: Answer) -> Answer {
    log.begin(&Principal::local(None), "shop", None, Some("SELECT 1")).finish(answer)
}

fn reader(home: &Path) -> LogReader {
    LogReader::new(home, Vec::new(), Filter::default()).unwrap()
}

#[test]
fn the_first_format_reads_whole() {
    let entry: Entry = serde_json::from_str(VERSION_1).unwrap();
    assert_eq!(serde_json::to_string(&entry).unwrap(), VERSION_1);
}

#[test]
fn answered_rejected_and_cancelled_calls_are_all_counted() {
    let home = tempfile::tempdir().unwrap();
    let (one, other) = (log_in(home.path(), ""), log_in(home.path(), ""));
    record(&one, Answer::default());
    record(&other, Rejection::new(Code::NotSelect, "no").into());
    record(&one, Answer::default());
    drop(other.begin(&Principal::local(None), "shop", None, Some("SELECT 2")));
    let report = reader(home.path()).rejection_report().unwrap();
    let rejected_by_reason = [("cancelled".to_owned(), 1), ("not_select".to_owned(), 1)].into();
    assert_eq!(
        report,
        RejectionReport {
            total_queries: 4,
            rejected: 2,
            accepted: 2,
            rejection_rate: 0.5,
            rejected_by_reason
        }
    );
    assert_eq!(reader(home.path()).latest(1).unwrap()[0].sql.as_deref(), Some("SELECT 2"));
}

#[test]
fn a_torn_line_loses_no_other_entry() {
    let home = tempfile::tempdir().unwrap();
    let (path, torn) = (home.path().join("copy.jsonl"), &VERSION_1[..60]);
    fs::write(&path, format!("{VERSION_1}\r\n{torn}{VERSION_1}\n\n{torn}")).unwrap();
    let mut reader = LogReader::new(home.path(), vec![path.clone()], Filter::default()).unwrap();
    assert_eq!((reader.rejection_report().unwrap().accepted, reader.skipped_lines), (2, 1));
    assert_eq!(
        reader.answered_questions().unwrap(),
        [("How many?".to_owned(), "SELECT 1".to_owned())]
    );
    fs::write(&path, "{\"v\":2,\"other\":1}").unwrap();
    assert!(reader.rejection_report().unwrap_err().to_string().contains("newer askql"));
}

#[test]
fn the_latest_entries_come_from_as_few_days_as_hold_them() {
    let home = tempfile::tempdir().unwrap();
    let day = |day| get_file_path(&get_log_directory(home.path()), jiff::civil::date(2020, 1, day));
    record(&log_in(home.path(), ""), Answer::default());
    fs::write(day(1), "not an entry").unwrap();
    fs::write(day(2), VERSION_1.replace("2027-01-03", "2020-01-02")).unwrap();
    let mut reader = reader(home.path());
    let callers: Vec<_> = reader.latest(2).unwrap().into_iter().map(|it| it.caller).collect();
    assert_eq!((callers.len(), &*callers[0], reader.skipped_lines), (2, "ann", 0));
    assert_eq!((reader.latest(3).unwrap().len(), reader.skipped_lines), (2, 1));
}

#[test]
fn old_files_are_deleted_only_under_a_retention() {
    let home = tempfile::tempdir().unwrap();
    let old = get_file_path(&get_log_directory(home.path()), jiff::civil::date(2020, 1, 1));
    create_private_directory(old.parent().unwrap()).unwrap();
    fs::write(&old, VERSION_1).unwrap();
    record(&log_in(home.path(), ""), Answer::default());
    assert!(old.exists());
    record(&log_in(home.path(), "[log]\nretention = '30d'"), Answer::default());
    assert_eq!(
        (old.exists(), reader(home.path()).rejection_report().unwrap().accepted),
        (false, 2)
    );
}

#[test]
fn an_answer_that_cannot_be_logged_is_withheld() {
    let home = tempfile::tempdir().unwrap();
    fs::write(get_log_directory(home.path()), "a file at the log directory's path").unwrap();
    let answer =
        record(&log_in(home.path(), ""), Answer { rows: vec![vec![]], ..Answer::default() });
    assert!(
        answer.rows.is_empty()
            && answer.rejection_reason.unwrap().contains("query log cannot be written")
    );
}

#[cfg(unix)]
#[test]
fn the_file_is_private_and_comes_back_if_deleted() {
    use std::os::unix::fs::PermissionsExt;
    let home = tempfile::tempdir().unwrap();
    let log = log_in(home.path(), "");
    record(&log, Answer::default());
    fs::remove_dir_all(get_log_directory(home.path())).unwrap();
    record(&log, Answer::default());
    let (_, path) = list_log_files(&get_log_directory(home.path())).unwrap().remove(0);
    assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o600);
}
