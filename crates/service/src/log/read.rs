//! Reads the query log.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Entry, VERSION, get_log_directory, list_log_files};
use crate::file_error::FileError;

/// Quotes are escaped inside JSON strings, so these bytes stand only at the start of an entry.
const ENTRY_START: &str = "{\"v\":";

/// Which entries to read.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub tenant: Option<String>,
    pub source: Option<String>,
    pub only_rejected: bool,
}

pub struct LogReader {
    files: Vec<PathBuf>,
    /// Each file holds one day, and the oldest comes first.
    is_by_day: bool,
    filter: Filter,
    /// The lines passed over so far because they were torn, or were not entries at all.
    pub skipped_lines: usize,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct RejectionReport {
    pub total_queries: u64,
    pub rejected: u64,
    pub accepted: u64,
    pub rejection_rate: f64,
    pub rejected_by_reason: BTreeMap<String, u64>,
}

impl LogReader {
    /// Reads `files`, or with none the whole log under `home`.
    pub fn new(home: &Path, mut files: Vec<PathBuf>, filter: Filter) -> io::Result<Self> {
        let is_by_day = files.is_empty();
        if is_by_day && get_log_directory(home).exists() {
            files = list_log_files(&get_log_directory(home))?
                .into_iter()
                .map(|(_, path)| path)
                .collect();
        }
        Ok(Self { files, is_by_day, filter, skipped_lines: 0 })
    }

    pub fn rejection_report(&mut self) -> io::Result<RejectionReport> {
        let mut report = RejectionReport::default();
        self.for_each(|entry| match entry.code {
            Some(code) => *report.rejected_by_reason.entry(code.into_owned()).or_default() += 1,
            None => report.accepted += 1,
        })?;
        report.rejected = report.rejected_by_reason.values().sum();
        report.total_queries = report.accepted + report.rejected;
        report.rejection_rate = report.rejected as f64 / report.total_queries.max(1) as f64;
        Ok(report)
    }

    /// The newest `count` entries, oldest first.
    pub fn latest(&mut self, count: usize) -> io::Result<Vec<Entry<'static>>> {
        let mut latest = VecDeque::new();
        for path in self.files.clone().iter().rev() {
            self.read(path, &mut |entry| {
                // Files from several servers overlap in time.
                let place = latest.partition_point(|kept: &Entry| kept.time <= entry.time);
                latest.insert(place, entry);
                if latest.len() > count {
                    latest.pop_front();
                }
            })?;
            if self.is_by_day && latest.len() == count {
                break;
            }
        }
        Ok(latest.into())
    }

    /// Each distinct question with the SQL that last answered it, in the order first asked.
    pub fn answered_questions(&mut self) -> io::Result<Vec<(String, String)>> {
        let (mut questions, mut places) =
            (Vec::<(String, String)>::new(), foldhash::HashMap::default());
        self.for_each(|entry| {
            let (Some(question), Some(sql), None) = (entry.question, entry.sql, entry.code) else {
                return;
            };
            let place = *places.entry(question.trim().to_lowercase()).or_insert(questions.len());
            match questions.get_mut(place) {
                Some(earlier) => earlier.1 = sql.into_owned(),
                None => questions.push((question.into_owned(), sql.into_owned())),
            }
        })?;
        Ok(questions)
    }

    fn for_each(&mut self, mut visit: impl FnMut(Entry<'static>)) -> io::Result<()> {
        self.files.clone().iter().try_for_each(|path| self.read(path, &mut visit))
    }

    fn read(&mut self, path: &Path, visit: &mut impl FnMut(Entry<'static>)) -> io::Result<()> {
        let add_path = |error: io::Error| io::Error::new(error.kind(), FileError::new(path, error));
        let mut reader = BufReader::with_capacity(1 << 16, File::open(path).map_err(add_path)?);
        let mut line = Vec::new();
        while reader.read_until(b'\n', &mut line).map_err(add_path)? > 0 {
            match parse(&line, &mut self.skipped_lines).map_err(add_path)? {
                Some(entry) if self.filter.admits(&entry) => visit(entry),
                _ => {}
            }
            line.clear();
        }
        Ok(())
    }
}

/// A whole entry may follow a torn one on the same line, or a collector's prefix.
fn parse(line: &[u8], skipped: &mut usize) -> io::Result<Option<Entry<'static>>> {
    let line = String::from_utf8_lossy(line);
    let current =
        |text: &str| serde_json::from_str::<Entry>(text).ok().filter(|entry| entry.v <= VERSION);
    if let Some(entry) = current(&line) {
        return Ok(Some(entry));
    }
    let last = &line[line.rfind(ENTRY_START).unwrap_or(0)..];
    let version =
        last.strip_prefix(ENTRY_START).and_then(|rest| rest.split(',').next()?.parse::<u32>().ok());
    if version.is_some_and(|version| version > VERSION) {
        return Err(io::Error::other("it was written by a newer askql; upgrade to read it"));
    }
    let entry = current(last);
    *skipped += usize::from(entry.is_none() && !line.trim().is_empty());
    Ok(entry)
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        self.tenant.as_deref().is_none_or(|tenant| entry.tenant.as_deref() == Some(tenant))
            && self.source.as_deref().is_none_or(|source| entry.source == source)
            && (!self.only_rejected || entry.code.is_some())
    }
}
