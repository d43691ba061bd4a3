//! Copies a compiled row filter into a caller's statement.
//!
//! A filter is bound against a catalog of its own, which hides nothing. So the copy names its tables
//! and columns as they are stored, and takes new relation and CTE ids.

use super::budget::estimate_node_size;
use super::exact_match::ExactMatcher;
use crate::ast::{
    BoundStatement, Cte, Expr, ExprKind, PartMut, Relation, RelationId, SetExpr, Source,
};
use crate::policy::FILTERED;

pub(super) struct InlinedFilter {
    /// In parentheses.
    pub condition: Option<Expr>,
    /// To be appended to the statement's own.
    pub relations: Vec<Relation>,
    pub ctes: Vec<Cte>,
    /// As the size budget counts.
    pub size: usize,
}

/// `scan` is the table being filtered. The filter's other relations and its CTEs get consecutive
/// ids from `first_relation_index` and `first_cte_index`.
pub(super) fn inline_filter(
    filter: &BoundStatement,
    scan: RelationId,
    first_relation_index: usize,
    first_cte_index: usize,
    matcher: &mut ExactMatcher,
) -> InlinedFilter {
    let translate_id = |id: &mut RelationId| {
        *id = if *id == FILTERED { scan } else { RelationId(first_relation_index + id.0 - 1) };
    };
    let (mut copy, mut size) = (filter.clone(), 0);
    copy.transform(&mut |part, _| match part {
        PartMut::Query(query) => query.with.iter_mut().for_each(|id| id.0 += first_cte_index),
        PartMut::Select(..) => {}
        PartMut::Relation(id) => translate_id(id),
        PartMut::Expr(expr) => {
            size += estimate_node_size(expr);
            resolve_names(expr, filter, matcher);
            match &mut expr.kind {
                ExprKind::Column(column) => translate_id(&mut column.relation),
                ExprKind::StoredColumn { relation, .. } | ExprKind::WholeRow(relation) => {
                    translate_id(relation);
                }
                _ => {}
            }
        }
    });
    let mut relations = copy.relations.split_off(1);
    for relation in &mut relations {
        match &mut relation.source {
            Source::Table(id, options) => {
                let name = filter.catalog[*id].name.clone();
                relation.source = Source::Stored(name, std::mem::take(options));
            }
            Source::Cte(id) => id.0 += first_cte_index,
            _ => {}
        }
    }
    let condition = match copy.query.body {
        SetExpr::Select(select) => select.filter,
        _ => None,
    };
    InlinedFilter { condition, relations, ctes: copy.ctes, size }
}

/// Replaces what needs the filter's own catalog to be understood.
fn resolve_names(expr: &mut Expr, filter: &BoundStatement, matcher: &mut ExactMatcher) {
    match &mut expr.kind {
        ExprKind::ExactMatch { operand, parameter, is_array } => {
            let stored = operand.as_column().and_then(|column| filter.stored(column));
            *expr = match stored {
                _ if *is_array => matcher.match_element(operand.take(), *parameter),
                Some(column) => matcher.match_column(operand.take(), column, *parameter),
                None => matcher.match_expression(operand.take(), *parameter),
            };
        }
        ExprKind::Column(column) if filter.table(column.relation).is_some() => {
            let (_, label, _) = filter[column.relation].column(&filter.catalog, column.position);
            expr.kind =
                ExprKind::StoredColumn { relation: column.relation, name: label.to_owned() };
        }
        ExprKind::RowId(relation) => {
            let name = filter.get_rowid_name(*relation).to_owned();
            expr.kind = ExprKind::StoredColumn { relation: *relation, name };
        }
        _ => {}
    }
}
