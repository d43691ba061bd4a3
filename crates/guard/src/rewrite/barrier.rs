//! Makes each table's subquery a security barrier, so that the optimizer evaluates none of the
//! caller's expressions on a row before the row filters have passed it.

use askql_catalog::TypeKind;

use super::RewritePlan;
use super::table_subqueries::{get_table_select, get_table_subquery};
use crate::ast::{BoundStatement, Expr, Part, RelationId, Select, SetExpr, Source};

pub(super) fn add_optimizer_barriers(statement: &mut BoundStatement, plan: &RewritePlan) {
    if !plan.needs_barriers {
        return;
    }
    let barrier = statement.catalog.dialect().get_optimizer_barrier();
    for (index, relation) in statement.relations.iter_mut().enumerate() {
        let Some((table, query)) = relation.table().zip(get_table_subquery(relation)) else {
            continue;
        };
        if statement.catalog[table].restrictions.is_empty() && !plan.needs_barriers_everywhere {
            continue;
        }
        (query.limit.count, query.limit.offset) = match plan.first_rows.get(&RelationId(index)) {
            Some(row_count) => (Some(Expr::from_integer(*row_count)), None),
            None => (barrier.limit.map(Expr::from_integer), barrier.offset.map(Expr::from_integer)),
        };
        if plan.hides_statistics {
            get_table_select(relation).into_iter().for_each(hide_statistics);
        }
    }
}

/// Keeps a `LATERAL` subquery that may hold a semi-join from being merged, where the engine would
/// then drop the step that removes the semi-join's duplicates.
pub(super) fn add_lateral_barriers(statement: &mut BoundStatement) {
    let dialect = statement.catalog.dialect();
    if !dialect.features().rewrite.miscomputes_merged_laterals {
        return;
    }
    for index in 0..statement.relations.len() {
        let Source::Subquery { query, is_lateral: true } = &statement.relations[index].source
        else {
            continue;
        };
        let mut has_subquery = false;
        statement.walk(Part::Query(query), &mut |part| {
            has_subquery |= matches!(part, Part::Expr(expr) if expr.subquery().is_some());
        });
        if let Source::Subquery { query, .. } = &mut statement.relations[index].source
            && has_subquery
            && query.limit.count.is_none()
            && matches!(query.body, SetExpr::Select(_))
        {
            query.limit.count = dialect.get_optimizer_barrier().limit.map(Expr::from_integer);
        }
    }
}

/// The planner looks through a barrier for the statistics of a plain column, and they hold every
/// tenant's values. It has none for an expression.
fn hide_statistics(select: &mut Select) {
    use TypeKind::{Array, Binary, Json, Other, Text};
    for expr in select.outputs.iter_mut().map(|output| &mut output.expr) {
        let data_type = expr.data_type;
        if expr.as_column().is_some() && matches!(data_type, Text | Json | Array | Binary | Other) {
            *expr = Expr::from_keyword_call("coalesce", vec![expr.clone(), expr.take()], data_type);
        }
    }
}
