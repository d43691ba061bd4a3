//! From a question to an answer: a verified question, else a model, else the offline translator.
//! Whichever writes the SQL, it goes through the guard like any other.

mod evidence;
mod feedback;
mod lost_values;
mod offline;
mod prompt;
mod repair;

use askql_guard::{Code, Rejection};
use askql_translate::{Model, Proposal, Turn};

pub use self::offline::suggest_questions;
pub use self::prompt::build_agent_prompt;
use crate::answer::Answer;
use crate::pipeline::{QueryOutcome, run_query_with_outcome};
use crate::request::RequestContext;

const MAX_QUESTION_CHARS: usize = 4000;
const MAX_HISTORY_BYTES: usize = 64 << 10;
const MAX_TURNS: usize = 20;

/// A question in plain language.
#[derive(Debug, Clone, Copy, Default)]
pub struct AskRequest<'a> {
    pub question: &'a str,
    /// The earlier turns of a conversation, oldest first.
    pub history: &'a [Turn],
    pub source: Option<&'a str>,
    /// The caller can write SQL itself, so a question that is declined says how.
    pub caller_is_model: bool,
}

/// A request, with what only an evaluation adds to it.
#[derive(Clone, Copy, Default)]
pub(crate) struct AskInput<'a> {
    pub request: AskRequest<'a>,
    pub evidence: Option<&'a str>,
    /// A verified question that matches must not give the answer away.
    pub is_being_scored: bool,
}

pub(crate) struct AskOutcome {
    pub answer: Answer,
    /// With `generation_failed`: the provider failed, not the model.
    pub provider_failed: bool,
}

impl From<Answer> for AskOutcome {
    fn from(answer: Answer) -> Self {
        Self { answer, provider_failed: false }
    }
}

/// Applies the size limits, and the rate limit for questions.
pub(crate) fn admit_question(
    context: &RequestContext,
    request: AskRequest<'_>,
) -> Result<(), Rejection> {
    check_size(request)?;
    context.source().ask_limiter.admit(context.principal())
}

pub(crate) async fn answer_question(
    context: &RequestContext,
    model: Option<&dyn Model>,
    input: AskInput<'_>,
) -> AskOutcome {
    let question = input.request.question;
    let verified = context.settings().verified.iter().find(|entry| entry.matches(question));
    let verified = verified.filter(|_| !input.is_being_scored).and_then(|entry| entry.proposal());
    let (backend, mut outcome): (_, AskOutcome) = match (verified, model) {
        (Some(proposal), _) => {
            ("verified", execute_proposal(context, proposal).await.answer.into())
        }
        (None, Some(model)) => {
            (model.backend(), repair::run_repair_loop(context, model, input).await)
        }
        (None, None) => ("offline", answer_offline(context, input.request).await.into()),
    };
    outcome.answer.backend = Some(backend.to_owned());
    outcome
}

async fn answer_offline(context: &RequestContext, request: AskRequest<'_>) -> Answer {
    let AskRequest { question, caller_is_model, .. } = request;
    let mut result = offline::propose(context, question, caller_is_model).await;
    // A probe also fails on a column that a migration has dropped since the catalog was loaded.
    if result.as_ref().is_err_and(|rejection| rejection.code != Code::Timeout)
        && let Some(refreshed) = context.refresh_if_stale().await
    {
        result = Box::pin(offline::propose(&refreshed, question, caller_is_model)).await;
    }
    match result {
        Ok(proposal) => execute_proposal(context, proposal).await.answer,
        Err(rejection) => Answer::from(rejection).about(context.source_name(), None),
    }
}

async fn execute_proposal(context: &RequestContext, proposal: Proposal) -> QueryOutcome {
    let rejection = match proposal {
        Proposal::Sql { sql, assumptions } => {
            let mut outcome = run_query_with_outcome(context, &sql).await;
            outcome.answer.assumptions = assumptions;
            return outcome;
        }
        Proposal::Clarify(question) => Rejection::new(Code::AmbiguousQuestion, question)
            .with_hint("ask again, saying which is meant"),
        Proposal::Cannot { reason, hint } => {
            Rejection { hint, ..Rejection::new(Code::GenerationFailed, reason) }
        }
    };
    let answer = Answer::from(rejection).about(context.source_name(), None);
    QueryOutcome { answer, reason_may_quote_data: false }
}

fn check_size(AskRequest { question, history, .. }: AskRequest<'_>) -> Result<(), Rejection> {
    if question.trim().is_empty() {
        return Err(Rejection::new(Code::AmbiguousQuestion, "the question is empty"));
    }
    if question.chars().nth(MAX_QUESTION_CHARS).is_some() {
        let reason = format!("the question is longer than {MAX_QUESTION_CHARS} characters");
        return Err(Rejection::new(Code::TooComplex, reason).with_hint("ask one thing at a time"));
    }
    let texts =
        history.iter().flat_map(|t| [Some(&t.question), t.sql.as_ref(), t.clarification.as_ref()]);
    if history.len() > MAX_TURNS
        || texts.flatten().map(String::len).sum::<usize>() > MAX_HISTORY_BYTES
    {
        let reason =
            format!("the history has more than {MAX_TURNS} turns or {MAX_HISTORY_BYTES} bytes");
        return Err(
            Rejection::new(Code::TooComplex, reason).with_hint("send only the latest turns")
        );
    }
    Ok(())
}
