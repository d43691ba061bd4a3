//! The optimizer behaviour and leakproof rules of MySQL and MariaDB.

use super::Server;
use crate::features::{LeakproofFeatures, RewriteFeatures};

pub(super) const fn build_rewrite_features(server: Server) -> RewriteFeatures {
    RewriteFeatures {
        groups_by_primary_key: false,
        correlates_derived_tables: false,
        materializes_barriers: true,
        pushes_comparisons_below_windows: true,
        miscomputes_correlated_windows: matches!(server, Server::MariaDb),
        miscomputes_merged_subqueries: matches!(server, Server::MariaDb),
        miscomputes_buffered_constants: true,
        miscomputes_merged_laterals: !matches!(server, Server::MariaDb),
    }
}

pub(super) const LEAKPROOF: LeakproofFeatures = LeakproofFeatures {
    comparisons_never_fail: false,
    casts_literals_while_parsing: false,
    checks_collations_at_run_time: false,
    decimal_comparisons_can_overflow: false,
    plans_with_sampled_values: false,
};
