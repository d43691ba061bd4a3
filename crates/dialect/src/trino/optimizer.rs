//! The optimizer behaviour and leakproof rules of Trino.

use crate::features::{LeakproofFeatures, RewriteFeatures};

pub(super) const REWRITE: RewriteFeatures = RewriteFeatures {
    groups_by_primary_key: false,
    correlates_derived_tables: false,
    materializes_barriers: false,
    pushes_comparisons_below_windows: false,
    miscomputes_correlated_windows: false,
    miscomputes_merged_subqueries: false,
    miscomputes_buffered_constants: false,
    miscomputes_merged_laterals: false,
};

pub(super) const LEAKPROOF: LeakproofFeatures = LeakproofFeatures {
    comparisons_never_fail: false,
    casts_literals_while_parsing: false,
    checks_collations_at_run_time: false,
    decimal_comparisons_can_overflow: true,
    plans_with_sampled_values: false,
};
