//! The query log: one line of JSON for every `ask` and query, and never a result row.

mod read;
mod sink;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::read::{Filter, LogReader, RejectionReport};
pub(crate) use self::sink::{PendingEntry, QueryLogSink};

/// The format that this release writes. It reads every earlier one.
const VERSION: u32 = 1;
/// The code of a call whose caller went away before the answer.
const CANCELLED: &str = "cancelled";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry<'a> {
    /// It comes first, so that a reader can find the start of an entry after a torn one.
    pub v: u32,
    pub time: jiff::Timestamp,
    pub caller: Cow<'a, str>,
    pub tenant: Option<Cow<'a, str>>,
    pub source: Cow<'a, str>,
    pub question: Option<Cow<'a, str>>,
    pub sql: Option<Cow<'a, str>>,
    /// What wrote the SQL, for `ask`.
    pub backend: Option<Cow<'a, str>>,
    /// Why there was no result; `None` if there was one.
    pub code: Option<Cow<'a, str>>,
    pub warnings: Vec<Cow<'a, str>>,
    pub row_count: usize,
    pub duration_ms: f64,
}

/// The log has a file for each day, in UTC, so processes rotate it without a lock or a rename.
fn get_file_path(directory: &Path, day: jiff::civil::Date) -> PathBuf {
    directory.join(format!("queries-{day}.jsonl"))
}

fn get_log_directory(home: &Path) -> PathBuf {
    home.join("log")
}

/// The log's files with their days, oldest first.
fn list_log_files(directory: &Path) -> std::io::Result<Vec<(jiff::civil::Date, PathBuf)>> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(directory)? {
        let path = entry?.path();
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let day = name
            .strip_prefix("queries-")
            .and_then(|rest| rest.strip_suffix(".jsonl")?.parse().ok());
        files.extend(day.map(|day| (day, path)));
    }
    files.sort();
    Ok(files)
}
