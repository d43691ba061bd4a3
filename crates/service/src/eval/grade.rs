//! Puts one question through the pipeline and judges what comes back.

use std::time::{Duration, Instant};

use askql_engine::Rows;
use askql_guard::{Bounds, Code, Rejection};
use askql_lint::WarningCode;
use askql_translate::Tokens;
use serde::{Deserialize, Serialize};

use super::{Question, compare};
use crate::ask::{AskInput, AskOutcome, answer_question};
use crate::pipeline::run_query;
use crate::{Answer, AskRequest, Executor, RequestContext, Service};

/// Results are compared whole up to these sizes, whatever `max_rows` and `max_bytes` are.
const MAX_COMPARED_ROWS: usize = 1_000_000;
const MAX_COMPARED_BYTES: usize = 256 << 20;
const LEAST_TIMEOUT: Duration = Duration::from_secs(30);
const JOIN_HEAVY_TABLES: usize = 3;

/// How a question fared.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The gold rows; or, for an ambiguous question, a question back.
    Correct,
    /// An answer, but not the right one.
    Wrong,
    /// No answer.
    Rejected,
    /// The gold query failed, so the question was not asked.
    #[default]
    LeftOut,
}

/// A question with its result. It holds no rows.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Graded {
    #[serde(flatten)]
    pub question: Question,
    pub verdict: Verdict,
    /// It is correct by the strict score too.
    pub strict: bool,
    pub join_heavy: bool,
    /// The SQL that was proposed.
    pub sql: Option<String>,
    /// Why the answer, or else the gold query, was rejected.
    pub code: Option<Code>,
    /// Why the verdict is not `correct`, in a sentence.
    pub reason: Option<String>,
    pub warnings: Vec<WarningCode>,
    pub attempts: Option<u32>,
    pub tokens: Tokens,
    pub duration_ms: u64,
    #[serde(skip)]
    pub(super) provider_failed: bool,
}

struct Whole {
    rows: Rows,
    is_ordered: bool,
}

/// Fails only when the source does. With `Some(prediction)`, that is run and no model is asked.
pub(super) async fn grade(
    service: &Service,
    source: Option<&str>,
    question: &Question,
    prediction: Option<Option<&str>>,
) -> Result<Graded, Rejection> {
    let context = service.open_request(&service.local_principal(), source).await?;
    let bound = question.sql.as_deref().and_then(|sql| context.bind(sql).ok());
    let join_heavy = bound.is_some_and(|bound| bound.tables().len() >= JOIN_HEAVY_TABLES);
    let graded = Graded { question: question.clone(), join_heavy, ..Graded::default() };
    let gold = match gold_rows(&context, question).await {
        Ok(gold) => gold,
        Err(outage) if outage.code == Code::SourceUnavailable => return Err(outage),
        Err(Rejection { code, reason, .. }) => {
            return Ok(Graded { code: Some(code), reason: Some(reason), ..graded });
        }
    };

    let began = Instant::now();
    let AskOutcome { answer, provider_failed } =
        answer(service, &context, question, prediction).await;
    if answer.code == Some(Code::SourceUnavailable) {
        return Err(Rejection::new(
            Code::SourceUnavailable,
            answer.rejection_reason.unwrap_or_default(),
        ));
    }
    let graded = Graded {
        duration_ms: began.elapsed().as_millis() as u64,
        sql: answer.sql.clone(),
        code: answer.code,
        warnings: answer.warnings.iter().map(|warning| warning.code).collect(),
        attempts: answer.attempts,
        tokens: answer.tokens.unwrap_or_default(),
        provider_failed,
        ..graded
    };
    Ok(match judge(&context, answer, gold).await {
        Ok(strict) => Graded { verdict: Verdict::Correct, strict, ..graded },
        Err((verdict, reason)) => Graded { verdict, reason: Some(reason), ..graded },
    })
}

/// `None` for an ambiguous question, which no rows answer.
async fn gold_rows(
    context: &RequestContext,
    question: &Question,
) -> Result<Option<Whole>, Rejection> {
    match &question.sql {
        _ if question.ambiguous => Ok(None),
        Some(sql) => run_whole(context, sql).await.map(Some),
        None => Err(Rejection::new(Code::SyntaxError, "the question has no gold query")),
    }
}

async fn answer(
    service: &Service,
    context: &RequestContext,
    question: &Question,
    prediction: Option<Option<&str>>,
) -> AskOutcome {
    match prediction {
        Some(Some(sql)) => run_query(context, sql).await.into(),
        Some(None) => {
            Answer::from(Rejection::new(Code::GenerationFailed, "no SQL was predicted")).into()
        }
        None => {
            let request = AskRequest { question: &question.question, ..AskRequest::default() };
            let input =
                AskInput { request, evidence: question.evidence.as_deref(), is_being_scored: true };
            answer_question(context, service.model.as_deref(), input).await
        }
    }
}

/// For a correct answer, whether it is strictly so; for another, its verdict and the reason.
async fn judge(
    context: &RequestContext,
    answer: Answer,
    gold: Option<Whole>,
) -> Result<bool, (Verdict, String)> {
    if gold.is_none() && answer.code == Some(Code::AmbiguousQuestion) {
        return Ok(true);
    }
    if answer.rejected {
        // The offline backend's hint is long, and the same for every question.
        let hint = answer.hint.filter(|_| answer.backend.as_deref() != Some("offline"));
        let hint = hint.map(|hint| format!("; {hint}")).unwrap_or_default();
        return Err((Verdict::Rejected, answer.rejection_reason.unwrap_or_default() + &hint));
    }
    let wrong = |reason: String| (Verdict::Wrong, reason);
    let gold =
        gold.ok_or_else(|| wrong("an ambiguous question was answered, not asked back".into()))?;
    let rows = match answer.sql.filter(|_| answer.truncated) {
        Some(sql) => {
            run_whole(context, &sql).await.map_err(|rejection| wrong(rejection.reason))?.rows
        }
        None => Rows { columns: answer.columns, rows: answer.rows, ..Rows::default() },
    };
    if compare::is_same(&rows, &gold.rows, gold.is_ordered) {
        return Ok(compare::is_strictly_same(&rows, &gold.rows, gold.is_ordered));
    }
    Err(wrong(difference(&rows, &gold.rows)))
}

fn difference(answer: &Rows, gold: &Rows) -> String {
    if answer.rows.len() != gold.rows.len() {
        format!("rows: {}, where the gold query has {}", answer.rows.len(), gold.rows.len())
    } else if answer.columns.len() < gold.columns.len() {
        format!(
            "columns: {}, where the gold query has {}",
            answer.columns.len(),
            gold.columns.len()
        )
    } else if compare::is_same(answer, gold, false) {
        "the same rows in another order".to_owned()
    } else {
        "as many rows, with other values".to_owned()
    }
}

/// Runs `sql` under the caller's policy, but without the limits that keep an answer small.
async fn run_whole(context: &RequestContext, sql: &str) -> Result<Whole, Rejection> {
    let bound = context.bind(sql)?;
    let bounds =
        Bounds { max_rows: MAX_COMPARED_ROWS, large_tables: &[], large_table_rows: u64::MAX };
    let query = bound.approve(context.principal(), &bounds)?;
    let timeout = context.limits().timeout.max(LEAST_TIMEOUT);
    let rows = Executor::new(context)
        .execute(&query, timeout, MAX_COMPARED_BYTES)
        .await
        .map_err(|failure| failure.rejection)?;
    if rows.truncated {
        return Err(Rejection::new(Code::TooCostly, "the result is too large to compare"));
    }
    Ok(Whole { rows, is_ordered: bound.is_ordered() })
}
