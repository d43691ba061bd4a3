//! The warning type and its codes.

use std::fmt;

use askql_guard::Code;
use serde::{Deserialize, Serialize};

/// A kind of mistake that lets a query run and give a wrong answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WarningCode {
    ValueNotFound,
    FanOut,
    OffKeyJoin,
    NotInNull,
    NullComparison,
    IntegerDivision,
    UngroupedColumn,
    TimestampRange,
    OuterJoinFiltered,
    OuterJoinCounted,
    OuterColumn,
    ImpossibleFilter,
    TextAddition,
    DateCast,
    RowSecurity,
    CheckIncomplete,
}

impl fmt::Display for WarningCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Why an answer may be wrong, and how to write the query instead.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Warning {
    pub code: WarningCode,
    pub message: String,
}

impl Warning {
    /// Reports that the probe of `check` ended with `failure`, so that silence is not read as a pass.
    pub(crate) fn check_incomplete(check: WarningCode, failure: Code) -> Self {
        let cause = if failure == Code::Timeout { "timed out" } else { "failed" };
        let message = format!(
            "the {check} check did not complete: its probe {cause}. The query itself ran, but that mistake is not ruled out."
        );
        Self { code: WarningCode::CheckIncomplete, message }
    }
}
