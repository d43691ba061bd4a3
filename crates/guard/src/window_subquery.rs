//! A window function in the subquery of `IN`, `ANY` or `ALL`, on MySQL and MariaDB.
//!
//! Both may turn such a comparison into a condition inside the subquery, which is then applied
//! before the window is computed. MariaDB gives wrong rows, and MySQL an error. A derived table
//! around the subquery keeps the comparison outside. MariaDB has no correlated derived tables, so
//! there a correlated subquery is refused.

use askql_catalog::TypeKind;

use crate::Rejection;
use crate::ast::{
    BoundStatement, Distinct, Expr, ExprKind, Literal, Part, PartMut, ProjectionItem, Query,
    Relation, Select, SetExpr, Source,
};
use crate::parse::unsupported;

/// Puts each such subquery inside a derived table.
pub(crate) fn isolate_window_subqueries(statement: &mut BoundStatement) {
    if !statement.catalog.dialect().features().rewrite.pushes_comparisons_below_windows {
        return;
    }
    statement.transform(&mut |part, relations| {
        let PartMut::Expr(expr) = part else { return };
        let Some(query) = find_window_subquery(&expr.kind) else { return };
        let source = Source::Subquery { query: Box::new(query.clone()), is_lateral: false };
        let relation = Relation::add_to(relations, "window#d", source);
        let star = ProjectionItem::new(Expr::new(ExprKind::Word("*"), TypeKind::Other), "");
        let wrapper = Box::new(Select::from_relation(relation, vec![star]).into());
        match &mut expr.kind {
            ExprKind::InQuery { query, .. } => *query = wrapper,
            ExprKind::Prefix { operand, .. } => operand.kind = ExprKind::Subquery(wrapper),
            _ => {}
        }
    });
}

/// The subquery that `node` compares a value with, if it needs a derived table.
fn find_window_subquery(node: &ExprKind) -> Option<&Query> {
    let query = match node {
        ExprKind::InQuery { query, .. } => query,
        ExprKind::Prefix { operator: "ANY" | "ALL", operand } => {
            match &operand.without_parentheses().kind {
                ExprKind::Subquery(query) => query,
                _ => return None,
            }
        }
        _ => return None,
    };
    let mut pending = vec![&query.body];
    while let Some(body) = pending.pop() {
        match body {
            SetExpr::Nested(inner) => pending.push(&inner.body),
            SetExpr::Compound { arms, operators: _ } => pending.extend(arms),
            _ if body.outputs().iter().any(|it| it.expr.has_window_function()) => {
                return Some(query);
            }
            SetExpr::Select(_) | SetExpr::Values { .. } => {}
        }
    }
    None
}

pub(crate) fn check_window_subqueries(tree: &BoundStatement) -> Result<(), Rejection> {
    let dialect = tree.catalog.dialect();
    if !dialect.features().rewrite.miscomputes_correlated_windows {
        return Ok(());
    }
    let mut is_found = false;
    tree.walk_all(&mut |part| {
        if let Part::Expr(expr) = part
            && let Some(query) = find_window_subquery(&expr.kind)
        {
            is_found = is_found || tree.is_correlated(query);
        }
    });
    if !is_found {
        return Ok(());
    }
    let name = dialect.name();
    Err(unsupported(
        &format!("on {name}, a window function in a correlated IN, ANY or ALL subquery"),
        &format!(
            "{name} would return wrong rows. Compute the window in a derived table, partitioned by the \
         correlated column, and correlate outside it: x IN (SELECT w.n FROM (SELECT k, count(*) \
         OVER (PARTITION BY k) AS n FROM t) AS w WHERE w.k = outer_table.k)"
        ),
    ))
}

/// Replaces the window functions that an `EXISTS` selects with a constant. Their values are never
/// read, and with one MariaDB can drop a correlated condition.
pub(crate) fn remove_unread_windows(query: &mut Query) {
    let SetExpr::Select(select) = &mut query.body else { return };
    if select.distinct != Distinct::No && query.limit.offset.is_some() {
        return;
    }
    for output in &mut select.outputs {
        if output.expr.has_window_function() && !output.expr.has_aggregate() {
            output.expr.kind = ExprKind::Literal(Literal::Null);
        }
    }
}
