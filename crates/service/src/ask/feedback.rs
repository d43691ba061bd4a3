//! What a model is told about its query. This is all that goes from an answer to a provider, and
//! it never reads the answer's rows.

use askql_guard::Code;
use askql_lint::{Warning, WarningCode};

use crate::pipeline::QueryOutcome;

/// For a model that sends a failed query again.
pub(super) const REPEATED_QUERY_FEEDBACK: &str =
    " Do not copy it again: start afresh, with other tables or joins.";

/// What is wrong with `outcome`, if another query could do better.
///
/// Unless `may_show_values`, nothing that could hold a stored value is repeated.
pub(super) fn repair_feedback(outcome: &QueryOutcome, may_show_values: bool) -> Option<String> {
    let answer = &outcome.answer;
    match answer.code {
        None => describe_warnings(&answer.warnings),
        Some(code) if is_repairable(code) => {
            let reason = describe_rejection(outcome, may_show_values);
            Some(format!(
                "That query failed: {reason}\nWrite a different query that corrects this."
            ))
        }
        Some(_) => None,
    }
}

fn is_repairable(code: Code) -> bool {
    !matches!(
        code,
        Code::SourceUnavailable
            | Code::AmbiguousQuestion
            | Code::GenerationFailed
            | Code::TenantRequired
            | Code::RateLimited
    )
}

fn describe_rejection(outcome: &QueryOutcome, may_show_values: bool) -> String {
    let answer = &outcome.answer;
    let reason = answer.rejection_reason.as_deref().unwrap_or_default();
    if !outcome.reason_may_quote_data {
        return answer
            .hint
            .iter()
            .fold(reason.to_owned(), |reason, hint| format!("{reason}\nHint: {hint}"));
    }
    // A failed cast quotes its operand, which could be a whole result joined into one string.
    let words = reason.split(|c: char| !c.is_alphabetic() && c != ' ').next().unwrap_or_default();
    let general = "the database could not use a stored value; check casts, arithmetic and formats";
    if may_show_values { format!("{general} ({}...)", words.trim()) } else { general.to_owned() }
}

/// A warning quotes only values that the schema may show, so with `sample_rows = 0` none.
fn describe_warnings(warnings: &[Warning]) -> Option<String> {
    let repairable = warnings.iter().filter(|warning| {
        !matches!(warning.code, WarningCode::RowSecurity | WarningCode::CheckIncomplete)
    });
    let messages: String = repairable.map(|warning| format!("- {}\n", warning.message)).collect();
    (!messages.is_empty()).then(|| {
        format!(
            "That query ran, but may be wrong:\n{messages}Correct it. If it is right as it is, send it \
             again: no rows can be the true answer, so keep every condition of the question."
        )
    })
}
