//! `init`, `doctor` and `init-db`.

use std::path::{Path, PathBuf};

use askql_service::config::DEFAULT_FILE;
use askql_service::setup::{self, Finding, Level, Started};
use askql_service::{Config, Environment, Secret, Service, demo};

use super::arguments::{Flags, Format};
use super::output::{self, cell, note};
use super::{Outcome, Status};

pub async fn init(flags: &Flags) -> Outcome {
    let environment = Environment::of_process().with_file_in(Path::new("."))?;
    let Some(url) = flags.db.as_deref().or(environment.get("ASKQL_DB")) else {
        note("askql: name the database, as in: askql init --db postgres://user:password@host/shop");
        return Ok(Status::Usage);
    };
    let path = flags.config.as_deref().unwrap_or(Path::new(DEFAULT_FILE));
    let started = setup::init(&Secret::new(url), path, &std::env::current_exe()?).await?;
    match flags.format {
        Format::Json | Format::Jsonl => output::json(&started)?,
        Format::Table | Format::Csv => output::lines(next_steps(&started))?,
    }
    if environment.get("ASKQL_DB").is_some() {
        note("Now unset ASKQL_DB: it cannot stand beside a configured source.");
    }
    Ok(Status::Done)
}

fn next_steps(started: &Started) -> Vec<String> {
    let mut lines = vec![format!(
        "Wrote {} for {} tables and views. Read it, then run `askql doctor`.",
        started.config.display(),
        started.tables
    )];
    if let Some((file, variable)) = &started.secret {
        lines.push(format!(
            "The URL is {variable} in {}. Keep that file out of version control.",
            file.display()
        ));
    }
    lines.extend(
        started.role_sql.iter().map(|sql| {
            format!("\nMake a role that can only read, and put it in that URL:\n\n{sql}")
        }),
    );
    lines.extend(
        started
            .hosts
            .iter()
            .map(|host| format!("\nFor {}, in {}:\n{}", host.host, host.place, host.snippet)),
    );
    lines.push("\nIf you turn tenancy on, add --tenant ID to those arguments.".to_owned());
    lines
}

pub async fn doctor(service: &Service, format: Format) -> Outcome {
    let mut findings = setup::run_doctor(service).await;
    findings.extend(crate::http::examine(service));
    let level = |finding: &Finding| format!("{:?}", finding.level).to_lowercase();
    let is_sound = findings.iter().all(|finding| finding.level < Level::Unsafe);
    match format {
        Format::Json => output::json(&serde_json::json!({ "ok": is_sound, "findings": findings }))?,
        Format::Table => output::lines(findings.iter().map(|finding| {
            let fix = finding.fix.as_ref().map(|fix| format!("\nfix: {fix}")).unwrap_or_default();
            let fix = fix.replace('\n', "\n        ");
            format!("{:8}{}: {}{fix}", level(finding), finding.subject, finding.message)
        }))?,
        Format::Jsonl | Format::Csv => {
            let row = |one: &Finding| {
                [Some(&level(one)), Some(&one.subject), Some(&one.message), one.fix.as_ref()]
                    .map(cell)
                    .to_vec()
            };
            output::rows(
                format,
                &["level", "subject", "message", "fix"],
                &findings.iter().map(row).collect::<Vec<_>>(),
            )?;
        }
    }
    Ok(if is_sound { Status::Done } else { Status::CouldNotWork })
}

pub fn init_db(path: Option<PathBuf>, flags: &Flags) -> Outcome {
    let path = match path.or(flags.db.as_ref().filter(|db| !db.contains("://")).map(PathBuf::from))
    {
        Some(path) => path,
        None => demo::path_in(&Config::home(&flags.overrides())?),
    };
    let demo::Summary { tables, rows } = demo::build(&path)?;
    match flags.format {
        Format::Json | Format::Jsonl => {
            output::json(&serde_json::json!({ "path": path, "tables": tables, "rows": rows }))?
        }
        Format::Table | Format::Csv => {
            output::lines([format!("Built {}: {tables} tables, {rows} rows.", path.display())])?
        }
    }
    Ok(Status::Done)
}
