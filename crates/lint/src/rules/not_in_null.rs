//! `NOT IN` over a set with a NULL in it, which no row passes.

use askql_guard::ast::{BoundStatement, Expr, ExprKind, Operator, Query};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation, Probe};
use crate::context::LintContext;
use crate::expressions::{format_operand, has_outer_join, is_null, list_required_conditions};

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    context.exprs.iter().filter_map(|expr| check_expr(context, expr)).collect()
}

fn check_expr<'a>(context: &LintContext<'a, '_>, expr: &'a Expr) -> Option<CandidateWarning<'a>> {
    let (test, is_inverted) = match &expr.kind {
        ExprKind::Not(inner) => (inner.without_parentheses(), true),
        _ => (expr, false),
    };
    let subquery = match &test.kind {
        ExprKind::InList { list, is_negated, .. }
            if *is_negated != is_inverted && list.iter().any(is_null) =>
        {
            let message = "NOT IN with a NULL in its list is never true. Take the NULL out, and add IS NOT NULL if need be";
            return Some(CandidateWarning::new(WarningCode::NotInNull, message.to_owned()));
        }
        ExprKind::InQuery { query, is_negated, .. } if *is_negated != is_inverted => query,
        ExprKind::Binary { operator: Operator::NotEq, right, .. } if !is_inverted => {
            match &right.kind {
                ExprKind::Prefix { operator, operand } if operator.trim() == "ALL" => {
                    operand.without_parentheses().subquery()?
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    let [output] = subquery.outputs() else { return None };
    if is_never_null(context.tree, subquery, &output.expr) {
        return None;
    }
    let x = format_operand(context.tree, &output.expr);
    let message = format!(
        "the subquery under NOT IN yields a NULL, so NOT IN is true for no row. Add WHERE {x} IS NOT NULL \
         to the subquery, or use NOT EXISTS"
    );
    let confirmation = Confirmation {
        probe: Probe::NullInSubquery(subquery),
        interpret: |row| Some(!row.is_empty()),
        // With a NULL, a required NOT IN passes no row.
        is_refuted_by_match: context.is_required(expr),
    };
    let candidate = CandidateWarning::new(WarningCode::NotInNull, message);
    Some(candidate.with_confirmation(Some(confirmation)).report_if_inconclusive(false))
}

/// Whether the catalog or the subquery's own conditions rule a NULL out, which saves a probe.
fn is_never_null(tree: &BoundStatement, subquery: &Query, output: &Expr) -> bool {
    let (Some(select), Some(column)) = (subquery.as_select(), output.as_column()) else {
        return false;
    };
    let is_declared = tree.table(column.relation).is_some_and(|table| {
        !table.columns[column.position].nullable || table.primary_key == [column.position]
    });
    let rejects_null = |condition: &&Expr| match &condition.kind {
        ExprKind::IsNull { operand, is_negated: true } => operand.as_column() == Some(column),
        ExprKind::Binary { left, operator, right } if operator.is_comparison() => {
            [left, right].iter().any(|side| side.as_column() == Some(column))
        }
        _ => false,
    };
    is_declared && !has_outer_join(select)
        || list_required_conditions(select).iter().any(rejects_null)
}
