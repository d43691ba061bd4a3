//! `eval`: scores a question set.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use askql_service::eval::{
    self, DatasetError, Evaluation, Graded, Progress, Question, Report, Verdict,
};
use askql_service::{Config, FileError, Service, Value, demo, text_file};
use clap::Args;
use indicatif::{ProgressBar, ProgressFinish};
use serde::Serialize;

use super::arguments::{Flags, Format};
use super::error::{ArgumentError, CommandError};
use super::output::{self, cell, note};
use super::{Outcome, Status};

#[derive(Args)]
pub struct Eval {
    /// JSON Lines or CSV with question and sql, and optionally db, difficulty, evidence and ambiguous [default: the demo's]
    file: Option<PathBuf>,
    /// Find each question's db as DIR/<db>.sqlite
    #[arg(long, value_name = "DIR", requires = "file")]
    databases: Option<PathBuf>,
    /// Score the SQL in this file instead of asking: records with sql, or a query on each line
    #[arg(long, value_name = "FILE")]
    predictions: Option<PathBuf>,
    /// Write each question's result to this file, as JSON Lines
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    /// Exit with status 3 if accuracy is below this, as in 0.8 or 80%
    #[arg(long, value_name = "SHARE", value_parser = parse_share)]
    min_accuracy: Option<f64>,
    /// How many questions to ask at once
    #[arg(long, value_name = "N", default_value = "4")]
    concurrency: NonZeroUsize,
    /// Start again instead of resuming an interrupted run
    #[arg(long)]
    restart: bool,
}

pub async fn run(arguments: Eval, flags: &Flags) -> Outcome {
    let mut config = Config::load(&flags.overrides())?;
    let questions = match (&arguments.file, &config.demo) {
        (Some(path), _) => read(path, eval::read_questions)?,
        (None, Some(_)) => eval::read_questions(demo::QUESTIONS)
            .map_err(|source| CommandError::Dataset { path: demo::NAME.into(), source })?,
        (None, None) => {
            return Err(CommandError::MissingQuestions);
        }
    };
    if let Some(folder) = &arguments.databases {
        config = eval::with_databases(config, folder, &questions)?;
    }
    let score =
        async |service: &Service| score(service, &questions, &arguments, flags.format).await;
    super::with_config(config, score).await
}

async fn score(
    service: &Service,
    questions: &[Question],
    arguments: &Eval,
    format: Format,
) -> Outcome {
    let predictions = arguments.predictions.as_ref();
    let predictions = predictions
        .map(|path| read(path, |text| eval::read_predictions(text, questions)))
        .transpose()?;
    // Opened now, so that a bad path is reported before a model has been paid for.
    let results_file =
        arguments.results.as_ref().map(|path| create_results(path, arguments)).transpose()?;

    let Eval { concurrency, restart, .. } = *arguments;
    let evaluation =
        Evaluation { questions, predictions: predictions.as_deref(), concurrency, restart };
    let bar = ProgressBar::new(questions.len() as u64).with_finish(ProgressFinish::AndClear);
    bar.tick();
    let results =
        eval::run_evaluation(service, evaluation, move |progress| show_progress(&bar, progress))
            .await?;

    if let Some(mut file) = results_file {
        results.iter().try_for_each(|graded| output::write_json(&mut file, graded))?;
        file.flush()?;
    }
    results
        .iter()
        .filter(|graded| graded.verdict == Verdict::LeftOut)
        .for_each(|graded| note(&failure(graded)));
    let report = Report::new(&results).ok_or(CommandError::NothingScored)?;
    print(&report, &results, format)?;
    if let Some(least) = arguments.min_accuracy.filter(|least| report.accuracy < *least) {
        note(&format!("askql: accuracy is {}, below {}", percent(report.accuracy), percent(least)));
        return Ok(Status::Rejected);
    }
    Ok(Status::Done)
}

fn read<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, DatasetError>,
) -> Result<T, CommandError> {
    parse(&text_file::read(path)?)
        .map_err(|source| CommandError::Dataset { path: path.to_owned(), source })
}

fn create_results(path: &Path, arguments: &Eval) -> Result<BufWriter<File>, CommandError> {
    let mut inputs = arguments.file.iter().chain(&arguments.predictions);
    if path.exists() && inputs.any(|input| input.canonicalize().ok() == path.canonicalize().ok()) {
        return Err(CommandError::ResultsOverwriteInput { path: path.to_owned() });
    }
    File::create(path).map(BufWriter::new).map_err(|error| FileError::new(path, error).into())
}

fn show_progress(bar: &ProgressBar, progress: Progress) {
    match progress {
        Progress::Resumed(done) => {
            bar.suspend(|| {
                note(&format!("Resuming after {done} questions; --restart asks them again."))
            });
            bar.inc(done as u64);
        }
        Progress::Graded => bar.inc(1),
    }
}

fn print(report: &Report, results: &[Graded], format: Format) -> io::Result<()> {
    #[derive(Serialize)]
    struct WithFailures<'a> {
        #[serde(flatten)]
        report: &'a Report,
        failures: Vec<&'a Graded>,
    }
    let failures = results.iter().filter(|graded| graded.verdict != Verdict::Correct);
    match format {
        Format::Json => output::json(&WithFailures { report, failures: failures.collect() }),
        Format::Jsonl => results.iter().try_for_each(output::json),
        Format::Csv => print_results(results),
        Format::Table => {
            output::lines(
                failures.filter(|graded| graded.verdict != Verdict::LeftOut).map(failure),
            )?;
            print_groups(report)?;
            output::lines(summary(report))
        }
    }
}

fn failure(graded: &Graded) -> String {
    let warnings = graded.warnings.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let details = [
        ("why", graded.reason.as_ref()),
        ("warned", Some(&warnings).filter(|warnings| !warnings.is_empty())),
        ("sql", graded.sql.as_ref()),
        ("gold", graded.question.sql.as_ref()),
    ];
    let line = |(label, text): (&str, Option<&String>)| {
        Some(format!("  {label:<7}{}\n", text?.replace('\n', "\n         ")))
    };
    let details: String = details.into_iter().filter_map(line).collect();
    format!("{}: {}\n{details}", verdict_name(graded.verdict), graded.question.question)
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Correct => "correct",
        Verdict::Wrong => "wrong",
        Verdict::Rejected => "rejected",
        Verdict::LeftOut => "left out",
    }
}

fn print_results(results: &[Graded]) -> io::Result<()> {
    let row = |graded: &Graded| {
        let Question { question, sql: gold, .. } = &graded.question;
        let (verdict, reason) =
            (cell(Some(verdict_name(graded.verdict))), cell(graded.reason.as_ref()));
        vec![cell(Some(question)), verdict, reason, cell(graded.sql.as_ref()), cell(gold.as_ref())]
    };
    let rows: Vec<_> = results.iter().map(row).collect();
    output::rows(Format::Csv, &["question", "verdict", "reason", "sql", "gold_sql"], &rows)
}

fn print_groups(report: &Report) -> io::Result<()> {
    let mut difficulties = Vec::from_iter(&report.by_difficulty);
    let rank = |name: &str| ["easy", "medium", "hard"].iter().position(|known| *known == name);
    difficulties.sort_by_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
    let row = |(name, group): (&String, &eval::Group)| {
        let [correct, total] =
            [group.correct, group.total].map(|count| Value::Integer(count as i64));
        vec![cell(Some(name)), correct, total, Value::Decimal(percent(group.accuracy))]
    };
    let rows: Vec<_> = difficulties.into_iter().chain(&report.by_join_heaviness).map(row).collect();
    output::rows(Format::Table, &["questions", "correct", "of", "accuracy"], &rows)
}

fn summary(report: &Report) -> Vec<String> {
    let Report { total_questions, correct, wrong, rejected, left_out, latency_ms, tokens, .. } =
        report;
    let [low, high] = report.accuracy_interval.map(percent);
    let (accuracy, strict) = (percent(report.accuracy), percent(report.strict_accuracy));
    let reasons = report.rejected_by_reason.iter().map(|(code, count)| format!(", {count} {code}"));
    vec![
        format!(
            "correct   {correct} of {total_questions}: {accuracy} (95% interval {low} to {high}); strictly {strict}"
        ),
        format!("wrong     {wrong}, {} of them with no warning", report.wrong_without_warning),
        format!("rejected  {rejected}{}", reasons.collect::<String>().replacen(',', ":", 1)),
        format!("left out  {left_out}"),
        format!("latency   median {} ms, 95th percentile {} ms", latency_ms.median, latency_ms.p95),
        format!("tokens    {} in, {} out", tokens.input, tokens.output),
    ]
}

fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn parse_share(text: &str) -> Result<f64, ArgumentError> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.parse::<f64>().map(|percent| percent / 100.0),
        None => text.parse(),
    };
    share.ok().filter(|share| (0.0..=1.0).contains(share)).ok_or(ArgumentError::InvalidShare)
}
