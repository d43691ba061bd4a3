//! `= NULL` and similar comparisons, which are never true.

use askql_guard::ast::{BoundStatement, Expr, ExprKind, Operator};

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::LintContext;
use crate::expressions::{format_operand, is_null};

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let messages = context.exprs.iter().filter_map(|expr| find_mistake(context.tree, expr));
    messages.map(|message| CandidateWarning::new(WarningCode::NullComparison, message)).collect()
}

fn find_mistake(tree: &BoundStatement, expr: &Expr) -> Option<String> {
    match &expr.kind {
        ExprKind::Binary { left, operator, right } if operator.is_comparison() => {
            let other = if is_null(right) { left } else { is_null(left).then_some(right)? };
            let x = format_operand(tree, other);
            let test = if *operator == Operator::Eq { "IS NULL" } else { "IS NOT NULL" };
            Some(format!("{x} {} NULL is never true. Write {x} {test}", operator.text()))
        }
        ExprKind::InList { operand, list, is_negated: false } if list.iter().any(is_null) => {
            let x = format_operand(tree, operand);
            Some(format!(
                "the NULL in {x} IN (...) matches no row. Write ({x} IN (...) OR {x} IS NULL)"
            ))
        }
        ExprKind::Case { operand: Some(operand), branches, .. }
            if branches.iter().any(|(when, _)| is_null(when)) =>
        {
            let x = format_operand(tree, operand);
            Some(format!("CASE {x} WHEN NULL never matches. Write CASE WHEN {x} IS NULL"))
        }
        _ => None,
    }
}
