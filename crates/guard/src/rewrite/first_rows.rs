//! Finds the tables of which a query reads only the first few rows.
//!
//! MySQL and MariaDB copy all of a table behind a barrier before they use any of it. Where the query's own
//! `LIMIT` can be the barrier, a sample of a large table stays cheap.

use foldhash::HashMap;

use crate::ast::{
    BoundStatement, Distinct, Expr, ExprKind, Joined, Limit, Part, Query, RelationId, SetExpr,
};

pub(super) fn find_row_limits(statement: &BoundStatement) -> HashMap<RelationId, u64> {
    let mut found = HashMap::default();
    if statement.catalog.dialect().features().rewrite.materializes_barriers {
        statement.walk_all(&mut |part| {
            if let Part::Query(query) = part {
                found.extend(get_row_limit(query));
            }
        });
    }
    found
}

fn get_row_limit(query: &Query) -> Option<(RelationId, u64)> {
    let SetExpr::Select(select) = &query.body else { return None };
    let Some(Joined::Relation(relation)) = select.from else { return None };
    let Limit { count: Some(count), offset: None, with_ties: false } = &query.limit else {
        return None;
    };
    let gives_each_row = query.order_by.is_empty()
        && select.distinct == Distinct::No
        && select.filter.is_none()
        && select.having.is_none()
        && !select.is_aggregated()
        && select.outputs.iter().all(|output| reads_one_row(&output.expr));
    gives_each_row.then_some((relation, count.as_count()?))
}

/// A subquery could hold an aggregate of the enclosing query's rows.
fn reads_one_row(expr: &Expr) -> bool {
    !expr.any(&mut |part| {
        part.subquery().is_some()
            || matches!(&part.kind, ExprKind::Call(call) if call.over.is_some())
    })
}
