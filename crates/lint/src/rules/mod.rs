//! One module for each warning code.

mod date_cast;
mod fan_out;
mod impossible_filter;
mod integer_division;
mod not_in_null;
mod null_comparison;
mod off_key_join;
mod outer_column;
mod outer_join_counted;
mod outer_join_filtered;
mod row_security;
mod text_addition;
mod timestamp_range;
mod ungrouped_column;
pub(crate) mod value_not_found;

use crate::candidate::CandidateWarning;
use crate::context::LintContext;

type Rule = for<'a> fn(&LintContext<'a, '_>) -> Vec<CandidateWarning<'a>>;

/// In the order in which their warnings are reported. `value_not_found` comes before them and is
/// not listed, because it batches the probes of all its candidates.
pub(crate) const RULES: &[Rule] = &[
    row_security::check,
    null_comparison::check,
    off_key_join::check,
    fan_out::check,
    not_in_null::check,
    integer_division::check,
    ungrouped_column::check,
    timestamp_range::check,
    outer_join_filtered::check,
    outer_join_counted::check,
    outer_column::check,
    impossible_filter::check,
    text_addition::check,
    date_cast::check,
];
