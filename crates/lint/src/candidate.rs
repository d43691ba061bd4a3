//! A warning that a rule proposes, and the probe that confirms or refutes it.

use askql_guard::Code;
use askql_guard::ast::{ProbeQuery, Query};

use crate::{ProbeRunner, Row, Warning, WarningCode};

#[derive(Debug)]
pub(crate) struct CandidateWarning<'a> {
    pub warning: Warning,
    /// Whether it is reported when no probe runs, or the probe is inconclusive or fails.
    pub is_likely: bool,
    pub confirmation: Option<Confirmation<'a>>,
}

/// A probe, and how to interpret its first row.
#[derive(Debug)]
pub(crate) struct Confirmation<'a> {
    pub probe: Probe<'a>,
    /// Whether the row confirms the warning. `None` is inconclusive.
    pub interpret: fn(&Row) -> Option<bool>,
    /// Any row that matched the linted query refutes the warning, and the probe is skipped.
    pub is_refuted_by_match: bool,
}

#[derive(Debug)]
pub(crate) enum Probe<'a> {
    /// Its result is cached, so candidates that share it cost one round trip.
    Query(Box<ProbeQuery>),
    /// Returns a row if this subquery of the linted query yields a NULL. It is never cached.
    NullInSubquery(&'a Query),
}

impl<'a> CandidateWarning<'a> {
    /// A warning that needs no probe.
    pub fn new(code: WarningCode, message: String) -> Self {
        Self { warning: Warning { code, message }, is_likely: true, confirmation: None }
    }

    pub fn with_confirmation(self, confirmation: Option<Confirmation<'a>>) -> Self {
        Self { confirmation, ..self }
    }

    pub fn report_if_inconclusive(self, is_likely: bool) -> Self {
        Self { is_likely, ..self }
    }

    pub fn is_certain(&self) -> bool {
        self.is_likely && self.confirmation.is_none()
    }
}

impl Confirmation<'_> {
    pub fn new(query: ProbeQuery, interpret: fn(&Row) -> Option<bool>) -> Self {
        Self { probe: Probe::Query(Box::new(query)), interpret, is_refuted_by_match: false }
    }

    /// Whether the data confirms the warning. `None` is inconclusive.
    pub async fn evaluate(&self, runner: &impl ProbeRunner) -> Result<Option<bool>, Code> {
        let row = match &self.probe {
            Probe::NullInSubquery(subquery) => runner.fetch_null_row(subquery).await?,
            Probe::Query(query) => match runner.get_cached_row(query) {
                Some(row) => row,
                None => {
                    let row = runner.fetch_row(query).await?;
                    runner.cache_row(query, row.clone());
                    row
                }
            },
        };
        Ok((self.interpret)(&row))
    }
}
