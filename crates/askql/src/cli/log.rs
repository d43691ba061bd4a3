//! `log` and `rejection-report`.

use std::path::PathBuf;

use askql_service::log::{Entry, Filter, LogReader};
use askql_service::{Config, Value};

use super::arguments::{Flags, Format, Log};
use super::error::CommandError;
use super::output::{self, cell, note};
use super::{Outcome, Status};

pub fn show(arguments: Log, flags: &Flags) -> Outcome {
    let mut reader = reader(arguments.files, arguments.rejected, flags)?;
    if arguments.export {
        let questions = reader.answered_questions()?.into_iter();
        let rows: Vec<_> = questions
            .map(|(question, sql)| vec![Value::Text(question), Value::Text(sql)])
            .collect();
        let format = if flags.format == Format::Table { Format::Jsonl } else { flags.format };
        output::rows(format, &["question", "sql"], &rows)?;
        note(
            "This SQL is what ran, not what is right: check each query before `askql eval` scores against it.",
        );
    } else {
        let entries = reader.latest(arguments.limit)?;
        match flags.format {
            Format::Json => output::json(&entries)?,
            Format::Jsonl => entries.iter().try_for_each(output::json)?,
            Format::Table | Format::Csv => {
                let names =
                    ["time", "caller", "tenant", "source", "question", "sql", "code", "rows", "ms"];
                output::rows(
                    flags.format,
                    &names,
                    &entries.into_iter().map(row).collect::<Vec<_>>(),
                )?;
            }
        }
    }
    finish(&reader)
}

pub fn rejection_report(files: Vec<PathBuf>, flags: &Flags) -> Outcome {
    let mut reader = reader(files, false, flags)?;
    let report = reader.rejection_report()?;
    if let Format::Json | Format::Jsonl = flags.format {
        output::json(&report)?;
        return finish(&reader);
    }
    let mut reasons = Vec::from_iter(&report.rejected_by_reason);
    reasons.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let row = |(code, count): (&String, &u64)| {
        vec![cell(Some(code)), Value::Integer(count.cast_signed())]
    };
    if flags.format == Format::Table {
        let (total, accepted, rejected) = (report.total_queries, report.accepted, report.rejected);
        output::lines([format!(
            "{total} queries: {accepted} accepted, {rejected} rejected ({:.1}%)",
            100.0 * report.rejection_rate
        )])?;
    }
    output::rows(
        flags.format,
        &["reason", "rejected"],
        &reasons.into_iter().map(row).collect::<Vec<_>>(),
    )?;
    finish(&reader)
}

fn reader(
    files: Vec<PathBuf>,
    only_rejected: bool,
    flags: &Flags,
) -> Result<LogReader, CommandError> {
    let filter =
        Filter { tenant: flags.tenant.clone(), source: flags.source.clone(), only_rejected };
    Ok(LogReader::new(&Config::home(&flags.overrides())?, files, filter)?)
}

fn row(entry: Entry) -> Vec<Value> {
    let text = [
        Some(entry.caller),
        entry.tenant,
        Some(entry.source),
        entry.question,
        entry.sql,
        entry.code,
    ];
    let time = cell(Some(format!("{:.0}", entry.time)));
    let figures = [Value::Integer(entry.row_count as i64), Value::Float(entry.duration_ms)];
    [time]
        .into_iter()
        .chain(text.map(|text| cell(Some(text.unwrap_or_default()))))
        .chain(figures)
        .collect()
}

fn finish(reader: &LogReader) -> Outcome {
    if reader.skipped_lines > 0 {
        note(&format!("Passed over {} lines that are not whole entries.", reader.skipped_lines));
    }
    Ok(Status::Done)
}
