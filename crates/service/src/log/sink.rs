//! Appends to the query log.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use askql_catalog::Principal;
use askql_guard::{Code, Rejection};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use super::{CANCELLED, Entry, VERSION, get_file_path, get_log_directory, list_log_files};
use crate::answer::{Answer, truncate_echo};
use crate::config::{Config, LogConfig};
use crate::private_fs::{create_private_directory, private_file};
use crate::sync::lock;

/// Writes entries to a file for each day, or to standard output.
pub(crate) struct QueryLogSink {
    directory: PathBuf,
    settings: LogConfig,
    open_file: Mutex<Option<(Date, File)>>,
}

/// The entry of a call in progress. If it is dropped unfinished, it is logged as cancelled.
pub(crate) struct PendingEntry<'a> {
    sink: &'a QueryLogSink,
    principal: &'a Principal,
    source: &'a str,
    question: Option<&'a str>,
    sql: Option<&'a str>,
    started_at: Instant,
    is_logged: bool,
}

impl QueryLogSink {
    pub fn new(config: &Config) -> Self {
        Self {
            directory: get_log_directory(&config.home),
            settings: config.log.clone(),
            open_file: Mutex::default(),
        }
    }

    pub fn begin<'a>(
        &'a self,
        principal: &'a Principal,
        source: &'a str,
        question: Option<&'a str>,
        sql: Option<&'a str>,
    ) -> PendingEntry<'a> {
        PendingEntry {
            sink: self,
            principal,
            source,
            question,
            sql,
            started_at: Instant::now(),
            is_logged: false,
        }
    }

    /// Opens today's file as a call would, and says where the log goes.
    pub fn prepare(&self) -> io::Result<String> {
        if self.settings.stdout {
            return Ok("standard output".to_owned());
        }
        self.open_file(Timestamp::now())?;
        Ok(self.directory.display().to_string())
    }

    /// One unbuffered write in append mode: it survives SIGKILL, and never interleaves with another process's.
    fn append(&self, entry: &Entry) -> io::Result<()> {
        let mut line = Vec::with_capacity(512);
        serde_json::to_writer(&mut line, entry)?;
        line.push(b'\n');
        if self.settings.stdout {
            return io::stdout().lock().write_all(&line);
        }
        let day = get_utc_date(entry.time);
        let mut open = lock(&self.open_file);
        let mut file = match open.take() {
            Some((opened, file)) if opened == day && !was_deleted(&file) => file,
            _ => self.open_file(entry.time)?,
        };
        file.write_all(&line)?;
        *open = Some((day, file));
        Ok(())
    }

    fn open_file(&self, now: Timestamp) -> io::Result<File> {
        create_private_directory(&self.directory)?;
        if let Some(oldest) =
            self.settings.retention.and_then(|retention| now.checked_sub(retention).ok())
        {
            for (_, path) in list_log_files(&self.directory)?
                .into_iter()
                .filter(|(day, _)| *day < get_utc_date(oldest))
            {
                // Another process may have removed it first.
                let _ = std::fs::remove_file(path);
            }
        }
        private_file()
            .create(true)
            .append(true)
            .open(get_file_path(&self.directory, get_utc_date(now)))
    }
}

impl PendingEntry<'_> {
    pub fn source(&self) -> &str {
        self.source
    }

    /// Logs `answer` and returns it. An answer that could not be logged is withheld.
    pub fn finish(mut self, answer: Answer) -> Answer {
        self.is_logged = true;
        let entry = Entry {
            sql: answer.sql.as_deref().map(Into::into),
            backend: answer.backend.as_deref().map(Into::into),
            code: answer.code.map(|code| code.to_string().into()),
            warnings: answer
                .warnings
                .iter()
                .map(|warning| warning.code.to_string().into())
                .collect(),
            row_count: answer.row_count,
            ..self.build_entry()
        };
        let Err(error) = self.sink.append(&entry) else { return answer };
        let reason = format!("the query log cannot be written, so the answer is withheld: {error}");
        let hint = match self.principal.is_local {
            true => format!("make {} writable, or set ASKQL_HOME", self.sink.directory.display()),
            false => "the operator must make the log's directory writable".to_owned(),
        };
        Answer::from(Rejection::new(Code::SourceUnavailable, reason).with_hint(hint))
            .about(self.source, answer.sql.as_deref())
    }

    fn build_entry(&self) -> Entry<'_> {
        Entry {
            v: VERSION,
            time: Timestamp::from_millisecond(Timestamp::now().as_millisecond())
                .unwrap_or_default(),
            caller: self.principal.caller.as_str().into(),
            tenant: self.principal.tenant.as_deref().map(Into::into),
            source: self.source.into(),
            question: self.question.map(truncate_echo),
            sql: self.sql.map(truncate_echo),
            backend: None,
            code: Some(CANCELLED.into()),
            warnings: Vec::new(),
            row_count: 0,
            duration_ms: self.started_at.elapsed().as_micros() as f64 / 1000.0,
        }
    }
}

impl Drop for PendingEntry<'_> {
    fn drop(&mut self) {
        if !self.is_logged {
            // No caller remains to receive an error.
            let _ = self.sink.append(&self.build_entry());
        }
    }
}

fn get_utc_date(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

/// Writes to a deleted file succeed, and are lost.
#[cfg(unix)]
fn was_deleted(file: &File) -> bool {
    file.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) == 0)
}

#[cfg(not(unix))]
fn was_deleted(_: &File) -> bool {
    false
}
