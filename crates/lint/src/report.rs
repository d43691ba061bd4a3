//! Runs the rules, and turns their candidates into warnings.

use std::time::Instant;

use askql_catalog::VisibleCatalog;
use askql_context::one_line;
use askql_guard::Code;
use askql_guard::ast::{BoundStatement, Select};

use crate::candidate::CandidateWarning;
use crate::context::LintContext;
use crate::rules::{RULES, value_not_found};
use crate::{Comparison, InferredKeys, ProbeRunner, QueryResult, Warning};

/// The most candidates of one query whose probes are run.
const MAX_PROBED_CANDIDATES: usize = 32;
const MAX_WARNINGS_PER_CODE: usize = 3;

/// The result of static analysis of one query.
#[derive(Debug)]
pub struct LintReport<'a> {
    catalog: &'a VisibleCatalog,
    pub(crate) candidates: Vec<CandidateWarning<'a>>,
    /// The literals that the query compares with columns: the candidates of `value_not_found`.
    pub comparisons: Vec<Comparison>,
    /// The query returns one row even if no input row matches, as `SELECT count(*)` does.
    is_scalar_aggregate: bool,
}

/// Runs every rule on `tree`. It reads no data.
pub fn run_lints<'a>(tree: &'a BoundStatement, inferred_keys: InferredKeys) -> LintReport<'a> {
    let context = LintContext::new(tree, inferred_keys);
    let is_single_group = |select: &Select| select.is_aggregated() && select.group_by.is_empty();
    LintReport {
        catalog: &tree.catalog,
        candidates: RULES.iter().flat_map(|check| check(&context)).collect(),
        comparisons: value_not_found::find_comparisons(&context),
        is_scalar_aggregate: tree.query.as_select().is_some_and(is_single_group),
    }
}

impl LintReport<'_> {
    /// The number of candidate warnings, not counting [`Self::comparisons`].
    pub fn candidate_count(&self) -> usize {
        self.candidates.len()
    }

    /// Whether [`Self::confirm`] would have nothing to do.
    pub fn is_empty(&self) -> bool {
        self.candidates.is_empty() && self.comparisons.is_empty()
    }

    /// The warnings to report when the query is not run.
    pub fn into_likely_warnings(self) -> Vec<Warning> {
        let likely = self.candidates.into_iter().filter(|candidate| candidate.is_likely);
        normalize_warnings(likely.map(|candidate| candidate.warning).collect())
    }

    /// Checks the candidates against the data, given the query's `result`.
    ///
    /// A failed probe proves nothing. Its candidate is kept if it is likely, and is otherwise
    /// reported as `check_incomplete`.
    pub async fn confirm(
        self,
        result: &impl QueryResult,
        runner: &impl ProbeRunner,
    ) -> Vec<Warning> {
        let has_match = self.has_matching_row(result);
        let mut warnings =
            value_not_found::confirm(self.catalog, &self.comparisons, has_match, result, runner)
                .await;
        let started = Instant::now();
        // Sequential, because candidates often share a probe, and the later ones hit the cache.
        for (index, candidate) in self.candidates.into_iter().enumerate() {
            let CandidateWarning { warning, is_likely, confirmation } = candidate;
            let is_within_budget =
                index < MAX_PROBED_CANDIDATES && started.elapsed() < runner.get_timeout();
            let outcome = match confirmation {
                None => Ok(None),
                Some(confirmation) if has_match && confirmation.is_refuted_by_match => {
                    Ok(Some(false))
                }
                Some(confirmation) if is_within_budget => confirmation.evaluate(runner).await,
                Some(_) => Err(Code::Timeout),
            };
            warnings.extend(match outcome {
                Ok(is_confirmed) => is_confirmed.unwrap_or(is_likely).then_some(warning),
                Err(_) if is_likely => Some(warning),
                Err(failure) => Some(Warning::check_incomplete(warning.code, failure)),
            });
        }
        normalize_warnings(warnings)
    }

    /// Whether `result` proves that some row satisfied the query's conditions.
    fn has_matching_row(&self, result: &impl QueryResult) -> bool {
        // An aggregate over no rows is zero or NULL. A non-numeric cell may be a constant.
        let is_nonzero = |cell: &Option<String>| {
            cell.as_ref().is_some_and(|text| text.parse().is_ok_and(|number: f64| number != 0.0))
        };
        let first_row = result.get_first_row();
        first_row.is_some_and(|row| !self.is_scalar_aggregate || row.iter().all(is_nonzero))
    }
}

/// Escapes each message to one line, removes duplicates, and keeps `MAX_WARNINGS_PER_CODE` of a code.
fn normalize_warnings(warnings: Vec<Warning>) -> Vec<Warning> {
    let mut kept: Vec<Warning> = Vec::new();
    for Warning { code, message } in warnings {
        let warning = Warning { code, message: one_line(&message) };
        let same_code_count = kept.iter().filter(|other| other.code == code).count();
        if same_code_count < MAX_WARNINGS_PER_CODE && !kept.contains(&warning) {
            kept.push(warning);
        }
    }
    kept
}
