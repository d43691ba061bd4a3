//! `ask`, `query` and `check`.

use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use askql_service::{
    Answer, AskRequest, CheckRequest, Code, QueryRequest, Rejection, Service, text_file,
};
use indicatif::ProgressBar;
use serde::Deserialize;

use super::arguments::{Check, Flags, Format};
use super::error::CommandError;
use super::output::{self, note};
use super::{Outcome, Status};

/// Far past what the guard accepts, so longer SQL gets its refusal without being read to the end.
const MAX_SQL_BYTES: u64 = 16 << 20;

pub async fn ask(service: &Service, question: &str, flags: &Flags) -> Outcome {
    // It draws only on a terminal, and only once the answer is slow in coming.
    let spinner = ProgressBar::new_spinner()
        .with_message("Asking…")
        .with_finish(indicatif::ProgressFinish::AndClear);
    let spin = async {
        loop {
            tokio::time::sleep(Duration::from_millis(100)).await;
            spinner.tick();
        }
    };
    let principal = service.local_principal();
    let answer = tokio::select! {
        answer = service.ask(&principal, AskRequest { question, ..AskRequest::default() }) => answer,
        never = spin => never,
    };
    drop(spinner);
    print_result(&answer, flags)
}

pub async fn query(service: &Service, sql: &str, flags: &Flags) -> Outcome {
    let request = QueryRequest { sql, ..QueryRequest::default() };
    print_result(&service.query(&service.local_principal(), request).await, flags)
}

/// `csv` and `jsonl` cannot mark a truncated result, so the exit status does, unless the caller
/// asked for a row limit.
fn print_result(answer: &Answer, flags: &Flags) -> Outcome {
    let status = print(answer, flags.format)?;
    let is_rows_only = matches!(flags.format, Format::Csv | Format::Jsonl);
    let is_incomplete = answer.truncated && is_rows_only && flags.max_rows.is_none();
    Ok(if is_incomplete { Status::Truncated } else { status })
}

pub enum CheckInput {
    One(String),
    /// The text of a JSON Lines file.
    Batch(String),
}

impl CheckInput {
    pub fn read(arguments: &Check) -> Result<Self, CommandError> {
        Ok(match &arguments.batch {
            Some(path) if path == Path::new("-") => Self::Batch(read_stdin(u64::MAX)?),
            Some(path) => Self::Batch(text_file::read(path)?),
            None => Self::One(read_sql(arguments.sql.clone().unwrap_or_default())?),
        })
    }
}

pub async fn check(service: &Service, input: CheckInput, explain: bool, format: Format) -> Outcome {
    let principal = service.local_principal();
    let judge = async |sql: &str| {
        service.check(&principal, CheckRequest { sql, source: None, explain }).await
    };
    let lines = match input {
        CheckInput::One(sql) => return print_verdict(&judge(&sql).await, format),
        CheckInput::Batch(lines) => lines,
    };
    #[derive(Deserialize)]
    struct Line {
        #[serde(alias = "SQL", alias = "Sql")]
        sql: String,
    }
    let mut out = output::stdout();
    for (number, line) in (1..).zip(lines.lines()).filter(|(_, line)| !line.trim().is_empty()) {
        let answer = match serde_json::from_str::<Line>(line) {
            Ok(line) => judge(&line.sql).await,
            Err(error) => {
                let reason =
                    format!("line {number} is not a JSON object with a string `sql`: {error}");
                let source = service.source_names(&principal).first().copied().unwrap_or_default();
                Answer::from(Rejection::new(Code::SyntaxError, reason)).about(source, None)
            }
        };
        if answer.code == Some(Code::SourceUnavailable) {
            out.flush()?;
            return Err(CommandError::SourceUnavailable {
                reason: answer.rejection_reason.unwrap_or_default(),
            });
        }
        output::write_json(&mut out, &answer)?;
        // Judging seldom waits for anything, and Ctrl-C is noticed only between polls.
        tokio::task::coop::consume_budget().await;
    }
    out.flush()?;
    Ok(Status::Done)
}

/// The argument itself, or standard input for `-`.
pub fn read_sql(argument: String) -> Result<String, CommandError> {
    if argument == "-" { read_stdin(MAX_SQL_BYTES) } else { Ok(argument) }
}

fn read_stdin(limit: u64) -> Result<String, CommandError> {
    let mut bytes = Vec::new();
    io::stdin().take(limit).read_to_end(&mut bytes)?;
    text_file::decode(&bytes).map_err(CommandError::Stdin)
}

pub fn print(answer: &Answer, format: Format) -> Outcome {
    match format {
        Format::Json => output::json(answer)?,
        _ if answer.rejected => note(&answer.text()),
        Format::Table => {
            let reading = answer.assumptions.iter().map(|reading| format!("Reading: {reading}"));
            let sql = answer.backend.iter().zip(&answer.sql).map(|(_, sql)| format!("SQL: {sql}"));
            output::lines(reading.chain(sql).chain(warnings(answer)))?;
            output::rows(format, &names(answer), &answer.rows)?;
            let by = written_by(answer).map(|by| format!(" ({by})")).unwrap_or_default();
            let footer = format!("{} from {}{by}", answer.rows_in_words(), answer.source);
            output::lines([footer].into_iter().chain(answer.truncation_notice()))?;
        }
        Format::Jsonl | Format::Csv => {
            output::rows(format, &names(answer), &answer.rows)?;
            warnings(answer).chain(answer.truncation_notice()).for_each(|line| note(&line));
        }
    }
    Ok(Status::of(answer.code))
}

/// The backend, and what a model's answer took.
fn written_by(answer: &Answer) -> Option<String> {
    let backend = answer.backend.clone()?;
    let Some((attempts, tokens)) = answer.attempts.zip(answer.tokens) else { return Some(backend) };
    Some(format!(
        "{backend}; attempts: {attempts}; tokens: {} in, {} out",
        tokens.input, tokens.output
    ))
}

fn print_verdict(answer: &Answer, format: Format) -> Outcome {
    match format {
        Format::Json | Format::Jsonl => output::json(answer)?,
        _ if answer.rejected => note(&answer.text()),
        Format::Table | Format::Csv => {
            let verdict = [format!("accepted for {}", answer.source)].into_iter();
            output::lines(verdict.chain(warnings(answer)).chain(answer.sent_sql.clone()))?;
        }
    }
    Ok(Status::of(answer.code))
}

fn warnings(answer: &Answer) -> impl Iterator<Item = String> {
    answer.warnings.iter().map(|warning| format!("warning {}: {}", warning.code, warning.message))
}

fn names(answer: &Answer) -> Vec<&str> {
    answer.columns.iter().map(|column| column.name.as_str()).collect()
}
