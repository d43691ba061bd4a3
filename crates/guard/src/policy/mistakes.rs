//! Finds the mistakes that let a valid row filter pass rows that it was meant to remove.

use super::FILTERED;
use crate::ast::{BoundStatement, Expr, ExprKind, Operator, Parameter, Part, Query, SetExpr};

pub(super) const ROW_INDEPENDENT: &str = "the subquery with :tenant does not depend on the row, so \
    a tenant would see every row. Compare it with a column of the table, or list the table in `shared`";

/// Whether `:tenant` stands only in conjuncts of `condition` that have a subquery and never read the
/// filtered row. A bare `:tenant = 'acme'` is plainly meant to give one tenant the whole table.
pub(super) fn is_tenant_independent_of_row(tree: &BoundStatement, condition: &Expr) -> bool {
    let uses_tenant = |conjunct: &&Expr| {
        let mut is_used = false;
        tree.walk(Part::Expr(conjunct), &mut |part| {
            let Part::Expr(expr) = part else { return };
            is_used |=
                matches!(expr.kind, ExprKind::ExactMatch { parameter: Parameter::Tenant, .. });
        });
        is_used
    };
    let is_independent = |conjunct: &Expr| {
        conjunct.any(&mut |expr| expr.subquery().is_some())
            && tree.free_relations(Part::Expr(conjunct)).is_empty()
    };
    let conjuncts = condition.conjuncts().into_iter().filter(uses_tenant);
    conjuncts.map(is_independent).reduce(|left, right| left && right).unwrap_or(false)
}

/// What is wrong with the filter whose tree this is.
pub(super) fn find_mistake(tree: &BoundStatement) -> Option<String> {
    let mut mistake = None;
    tree.walk_all(&mut |part| {
        if let (Part::Expr(expr), None) = (part, &mistake) {
            mistake = match &expr.kind {
                ExprKind::Exists(query) => find_captured_column(tree, query),
                ExprKind::Subquery(query) => find_outer_column(tree, &query.body)
                    .or_else(|| find_captured_column(tree, query)),
                _ => expr.subquery().and_then(|query| find_outer_column(tree, &query.body)),
            };
        }
    });
    mistake
}

/// Stricter than the `outer_column` warning, which accepts any correlated subquery: here the
/// correlation may itself be a second name that resolved outward by accident.
fn find_outer_column(tree: &BoundStatement, body: &SetExpr) -> Option<String> {
    match body {
        SetExpr::Select(select) => {
            let inner_relations = select.relations();
            let mut columns = select.outputs.iter().filter_map(|output| output.expr.as_column());
            let column = columns.find(|it| !inner_relations.contains(&it.relation))?;
            (!inner_relations.is_empty()).then(|| {
                format!(
                    "outer_column: a subquery selects {} from the enclosing query, not from its own \
                     tables. Select one of its own columns, or use EXISTS",
                    tree.column_name(column)
                )
            })
        }
        SetExpr::Compound { arms, .. } => arms.iter().find_map(|arm| find_outer_column(tree, arm)),
        SetExpr::Nested(query) => find_outer_column(tree, &query.body),
        SetExpr::Values { .. } => None,
    }
}

/// In `EXISTS (SELECT 1 FROM members m WHERE m.user_id = id)`, `id` is the subquery's own column if
/// it has one. The subquery is then the same for every row.
fn find_captured_column(tree: &BoundStatement, query: &Query) -> Option<String> {
    let filtered_table = tree.table(FILTERED)?;
    let dialect = tree.catalog.dialect();
    let get_captured_name = |conjunct: &Expr| {
        let ExprKind::Binary { left, operator: Operator::Eq, right } = &conjunct.kind else {
            return None;
        };
        let (left, right) = left.as_column().zip(right.as_column())?;
        let mut names = [right, left].into_iter().map(|column| tree.column_name(column));
        let name = names.find(|name| filtered_table.column(dialect, name).is_some())?;
        let is_uncorrelated = || tree.free_relations(Part::Query(query)).is_empty();
        (left.relation == right.relation && (left == right || is_uncorrelated())).then_some(name)
    };
    let conjuncts = query.as_select()?.filter.as_ref()?.conjuncts();
    let name = conjuncts.into_iter().find_map(get_captured_name)?;
    Some(format!(
        "in a subquery, {name} is the subquery's own column, so it does not depend \
         on the row. Write {}.{name}",
        filtered_table.name.name
    ))
}
