//! Writes the policy and the row cap into a bound statement, as passes from tree to tree.
//!
//! Each restricted table becomes a subquery of what the caller may see. That alone is not enough:
//! an optimizer may evaluate the caller's `CAST(note AS int)` on another tenant's row before the row
//! is filtered out, and the error shows it. So unless the whole query is leakproof, each such
//! subquery is made a security barrier, and the leakproof predicates are pushed down into it, where
//! indexes can serve them.

mod barrier;
mod budget;
mod exact_match;
mod first_rows;
mod grouping;
mod inline_filter;
mod leakproof;
mod masks;
mod merging;
mod operators;
mod pushable_predicates;
mod pushdown;
mod row_cap;
mod row_filters;
mod table_subqueries;

use askql_catalog::Principal;
use foldhash::HashMap;

use self::budget::SizeBudget;
pub(crate) use self::exact_match::{decode_bytes, encode_as_bytes, reject_missing_parameter};
use self::pushable_predicates::PushedPredicates;
use crate::Rejection;
use crate::ast::{BoundStatement, Relation, RelationId};
use crate::policy::RowFilters;
use crate::window_subquery::isolate_window_subqueries;

/// A statement with the policy written into it. Only [`rewrite`] makes one, and the printer takes
/// nothing else.
pub(crate) struct RewrittenStatement(BoundStatement);

impl RewrittenStatement {
    pub(crate) fn as_statement(&self) -> &BoundStatement {
        &self.0
    }
}

/// What the rewrite will do to one statement. It is the same for every caller.
#[derive(Debug, Default)]
pub(crate) struct RewritePlan {
    /// Tables with a row filter get an optimizer barrier.
    needs_barriers: bool,
    /// So do tables that only mask or hide columns.
    needs_barriers_everywhere: bool,
    /// The planner would try one of the query's operators on sampled values, and it could fail.
    hides_statistics: bool,
    predicates: HashMap<RelationId, PushedPredicates>,
    /// The tables whose barrier is a `LIMIT` of so many rows.
    first_rows: HashMap<RelationId, u64>,
}

impl RewritePlan {
    pub(crate) fn new(statement: &BoundStatement) -> Self {
        let mut tables = statement.relations.iter().filter_map(Relation::table);
        let has_row_filter = tables.any(|id| !statement.catalog[id].restrictions.is_empty());
        let analysis =
            if has_row_filter { leakproof::analyze(statement) } else { Default::default() };
        let needs_barriers_everywhere = merging::is_merging_unsound(statement);
        if !analysis.may_fail && !needs_barriers_everywhere {
            return Self::default();
        }
        Self {
            needs_barriers: true,
            needs_barriers_everywhere,
            hides_statistics: analysis.may_fail_in_planning,
            predicates: pushable_predicates::find_pushable_predicates(statement),
            first_rows: first_rows::find_row_limits(statement),
        }
    }
}

/// Runs every pass. `row_limit` is the most rows that the engine is asked for.
pub(crate) fn rewrite(
    bound: &BoundStatement,
    plan: &RewritePlan,
    filters: &RowFilters,
    principal: &Principal,
    row_limit: Option<u64>,
) -> Result<RewrittenStatement, Rejection> {
    let (mut statement, mut budget) = (bound.clone(), SizeBudget::default());
    grouping::add_dependent_group_keys(&mut statement, bound);
    table_subqueries::wrap_restricted_tables(&mut statement);
    masks::apply_masks(&mut statement);
    pushdown::push_down_predicates(&mut statement, plan, &mut budget)?;
    operators::qualify_overloaded_operators(&mut statement);
    row_filters::apply_row_filters(&mut statement, filters, principal, &mut budget)?;
    barrier::add_optimizer_barriers(&mut statement, plan);
    barrier::add_lateral_barriers(&mut statement);
    isolate_window_subqueries(&mut statement);
    row_limit.into_iter().for_each(|rows| row_cap::apply_row_cap(&mut statement, rows));
    Ok(RewrittenStatement(statement))
}
