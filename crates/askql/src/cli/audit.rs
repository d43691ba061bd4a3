//! `audit`.

use askql_service::Service;
use askql_service::audit::{Finding, Level, run_audit};

use super::arguments::Format;
use super::output::{self, cell};
use super::{Outcome, Status};

pub async fn run(service: &Service, format: Format) -> Outcome {
    let findings = run_audit(service).await;
    let format_level = |finding: &Finding| format!("{:?}", finding.level).to_lowercase();
    match format {
        Format::Json => output::json(&serde_json::json!({ "findings": findings }))?,
        Format::Table => output::lines(findings.iter().map(|finding| {
            let table = finding.table.as_ref().map_or(String::new(), |table| format!("{table}: "));
            format!("{:8}{}: {table}{}", format_level(finding), finding.source, finding.message)
        }))?,
        Format::Jsonl | Format::Csv => {
            let to_row = |finding: &Finding| {
                let Finding { source, table, message, .. } = finding;
                [Some(&format_level(finding)), Some(source), table.as_ref(), Some(message)]
                    .map(cell)
                    .to_vec()
            };
            let rows: Vec<_> = findings.iter().map(to_row).collect();
            output::rows(format, &["level", "source", "table", "message"], &rows)?;
        }
    }
    let has_passed = findings.iter().all(|finding| finding.level < Level::Unsafe);
    Ok(if has_passed { Status::Done } else { Status::CouldNotWork })
}
