//! PostgreSQL lets a query that groups by a table's primary key read the table's other columns.
//! A subquery has no primary key, so those columns are added to the `GROUP BY`.

use foldhash::HashSet;

use crate::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, OrderKey, Part, PartMut, RelationId, Select,
};

/// `bound` is the statement before any pass.
pub(super) fn add_dependent_group_keys(statement: &mut BoundStatement, bound: &BoundStatement) {
    let features = bound.catalog.dialect().features();
    if !features.rewrite.groups_by_primary_key || !bound.catalog.hides_anything() {
        return;
    }
    statement.transform(&mut |part, _| {
        if let PartMut::Select(select, order_by) = part {
            let keys = find_dependent_keys(bound, select, order_by).into_iter().cloned();
            select.group_by.extend(keys.collect::<Vec<_>>());
        }
    });
}

/// The keys to add. They are determined by the others, so the groups stay the same.
fn find_dependent_keys<'a>(
    statement: &'a BoundStatement,
    select: &'a Select,
    order_by: &'a [OrderKey],
) -> Vec<&'a Expr> {
    if select.group_by.is_empty() {
        return Vec::new();
    }
    let keys = select.group_by.iter().flat_map(|key| match &key.kind {
        ExprKind::Row(keys) => keys.as_slice(),
        _ => std::slice::from_ref(key),
    });
    let grouped: HashSet<_> = keys.filter_map(|key| select.resolve(key).as_column()).collect();
    let is_determined = |relation: &RelationId| {
        statement.table(*relation).is_some_and(|table| {
            let is_grouped = |position: &usize| {
                grouped.contains(&ColumnRef { relation: *relation, position: *position })
            };
            table.is_restricted()
                && !table.primary_key.is_empty()
                && table.primary_key.iter().all(is_grouped)
        })
    };
    let determined: HashSet<_> = select.relations().into_iter().filter(is_determined).collect();
    if determined.is_empty() {
        return Vec::new();
    }
    let mut seen: HashSet<_> =
        grouped.iter().map(|column| (column.relation, Some(column.position))).collect();
    let mut added = Vec::new();
    let mut note = |expr: &'a Expr| {
        let Some(relation) = expr.relation().filter(|relation| determined.contains(relation))
        else {
            return;
        };
        if seen.insert((relation, expr.as_column().map(|column| column.position))) {
            added.push(expr);
        }
    };
    for expr in select.late_exprs().chain(order_by.iter().map(|key| &key.expr)) {
        expr.walk(&mut |expr| {
            note(expr);
            if let Some(query) = expr.subquery() {
                statement.walk(Part::Query(query), &mut |part| {
                    if let Part::Expr(inner) = part {
                        note(inner);
                    }
                });
            }
            !matches!(&expr.kind, ExprKind::Call(call) if call.is_aggregate())
        });
    }
    added
}
