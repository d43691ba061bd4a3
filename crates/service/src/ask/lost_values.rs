//! A repair may silence `value_not_found` by input something else. The caller must hear of that,
//! because "there are none" may have been the true answer.

use askql_context::shown_literal;
use askql_lint::{Warning, WarningCode, run_lints};

use crate::answer::Answer;
use crate::request::RequestContext;

/// The warnings about values that `earlier` queries did not find and that `chosen` no longer has,
/// each saying what changed.
pub(super) fn build_warnings(
    context: &RequestContext,
    earlier: &[Answer],
    chosen: &Answer,
) -> Vec<Warning> {
    let mut seen: Vec<&Warning> = chosen.warnings.iter().collect();
    let mut kept = Vec::new();
    for answer in earlier {
        for warning in answer.warnings.iter().filter(|w| w.code == WarningCode::ValueNotFound) {
            if !seen.contains(&warning) {
                seen.push(warning);
                let message =
                    format!("{} {}", warning.message, describe_change(context, answer, chosen));
                kept.push(Warning { code: warning.code, message });
            }
        }
    }
    kept
}

fn describe_change(context: &RequestContext, before: &Answer, after: &Answer) -> String {
    let [old, new] = [before, after].map(|answer| list_compared_values(context, answer));
    let only_in = |one: &[String], other: &[String]| {
        Vec::from_iter(one.iter().filter(|value| !other.contains(value)).map(String::as_str))
            .join(", ")
    };
    match (only_in(&old, &new).as_str(), only_in(&new, &old).as_str()) {
        ("", _) => {
            format!("The query was changed from: {}", before.sql.as_deref().unwrap_or_default())
        }
        (gone, "") => format!("The query was changed, and no longer looks for {gone}."),
        (gone, added) => format!("The query was changed to look for {added} in place of {gone}."),
    }
}

/// The literals that a query compares with columns, each as `'paid' in status`.
fn list_compared_values(context: &RequestContext, answer: &Answer) -> Vec<String> {
    let Some(query) = answer.sql.as_ref().and_then(|sql| context.bind(sql).ok()) else {
        return Vec::new();
    };
    let catalog = context.catalog();
    let comparisons = run_lints(query.tree(), &|_| Vec::new()).comparisons;
    let described = comparisons.iter().map(|one| {
        let column = &catalog[one.table].columns[one.column].name;
        format!("{} in {column}", shown_literal(catalog.dialect(), &one.literal))
    });
    described.collect()
}
