//! Queries that MariaDB or MySQL answers wrongly once it has merged a subquery in `FROM` into them.
//! An optimizer barrier stops the merge.

use crate::ast::{BoundStatement, ExprKind, Part};

pub(super) fn is_merging_unsound(statement: &BoundStatement) -> bool {
    let mut tables = statement.relations.iter().filter_map(|relation| relation.table());
    let features = &statement.catalog.dialect().features().rewrite;
    if !(features.miscomputes_merged_subqueries || features.miscomputes_buffered_constants)
        || !tables.any(|id| statement.catalog[id].is_restricted())
    {
        return false;
    }
    let (mut reads_a_mask, mut has_outer_join) = (false, false);
    let (mut has_window, mut has_window_argument, mut has_subquery) = (false, false, false);
    statement.walk_all(&mut |part| match part {
        Part::Select(select) => {
            let mut joins = select.joins().into_iter();
            has_outer_join |= joins.any(|join| join.kind.preserves() != (false, false));
        }
        Part::Expr(expr) => match &expr.kind {
            ExprKind::Column(column) => {
                reads_a_mask |=
                    statement.stored(*column).is_some_and(|column| column.mask.is_some());
            }
            ExprKind::Call(call) if call.over.is_some() => {
                has_window = true;
                has_window_argument |= !call.args.is_empty();
            }
            _ => has_subquery |= expr.subquery().is_some(),
        },
        Part::Query(_) | Part::Relation(_) => {}
    });
    if !features.miscomputes_merged_subqueries {
        return reads_a_mask && has_outer_join && has_window;
    }
    // `min` and `max` see a merged constant even in the rows of NULLs that an outer join adds. And
    // a merged column that a window function takes is misread by `IN`, and never NULL in such rows.
    reads_a_mask && has_outer_join || has_window_argument && (has_subquery || has_outer_join)
}
