//! A condition in `WHERE` that drops the rows that an outer join was written to keep.

use askql_guard::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, Join, JoinKind, Joined, Operator, PostfixOperator,
    RelationId,
};
use askql_guard::with_stack;

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::LintContext;
use crate::expressions::format_column;

/// Functions that yield NULL for a NULL, in every dialect that has them.
const STRICT: &[&str] = &[
    "abs",
    "ceil",
    "date",
    "date_format",
    "date_part",
    "date_trunc",
    "datetime",
    "day",
    "extract",
    "floor",
    "julianday",
    "length",
    "lower",
    "month",
    "round",
    "strftime",
    "substr",
    "substring",
    "to_char",
    "trim",
    "upper",
    "year",
];

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let mut candidates = Vec::new();
    for select in &context.selects {
        let Some(filter) = &select.filter else { continue };
        candidates.extend(
            select.joins().into_iter().filter_map(|join| check_join(context.tree, join, filter)),
        );
    }
    candidates
}

fn check_join<'a>(
    tree: &BoundStatement,
    join: &Join,
    filter: &Expr,
) -> Option<CandidateWarning<'a>> {
    let find_rejected = |side: &Joined| find_null_rejected_column(filter, &side.relations());
    let (name, column) = match join.kind {
        JoinKind::Left => ("LEFT", find_rejected(&join.right)?),
        JoinKind::Right => ("RIGHT", find_rejected(&join.left)?),
        JoinKind::Full => {
            ("FULL", find_rejected(&join.left).or_else(|| find_rejected(&join.right))?)
        }
        JoinKind::Comma | JoinKind::Cross | JoinKind::Inner => return None,
    };
    let message = format!(
        "the WHERE condition on {} drops the unmatched rows that the {name} JOIN keeps. Move it into that \
         join's ON, or write a plain JOIN if they should go",
        format_column(tree, column)
    );
    Some(CandidateWarning::new(WarningCode::OuterJoinFiltered, message))
}

/// A column of `side` that keeps `condition` from being true when all of `side` is NULL.
///
/// `IS NOT NULL` does not count: whoever writes that means to drop those rows.
fn find_null_rejected_column(condition: &Expr, side: &[RelationId]) -> Option<ColumnRef> {
    with_stack(|| match &condition.without_parentheses().kind {
        ExprKind::And(terms) => terms.iter().find_map(|term| find_null_rejected_column(term, side)),
        ExprKind::Or(terms) => terms.iter().try_fold(None, |first, term| {
            Some(first.or(Some(find_null_rejected_column(term, side)?)))
        })?,
        ExprKind::InQuery { operand, is_negated: false, .. } => {
            find_null_propagating_column(operand, side)
        }
        ExprKind::Postfix {
            operand,
            operator: PostfixOperator::TruthTest("IS TRUE" | "IS FALSE"),
        } => find_null_propagating_column(operand, side),
        _ => find_null_propagating_column(condition, side),
    })
}

/// A column of `side` that makes `expr` NULL when it is NULL itself.
fn find_null_propagating_column(expr: &Expr, side: &[RelationId]) -> Option<ColumnRef> {
    with_stack(|| match &expr.kind {
        ExprKind::Column(column) => side.contains(&column.relation).then_some(*column),
        ExprKind::Nested(operand)
        | ExprKind::Not(operand)
        | ExprKind::Cast { operand, .. }
        | ExprKind::InList { operand, .. }
        | ExprKind::Like { operand, .. }
        | ExprKind::Between { operand, .. } => find_null_propagating_column(operand, side),
        ExprKind::Binary { operator: Operator::Other(_) | Operator::Concat, .. } => None,
        ExprKind::Binary { left, right, .. } => find_null_propagating_column(left, side)
            .or_else(|| find_null_propagating_column(right, side)),
        ExprKind::Call(call) if STRICT.contains(&call.name.as_str()) => {
            call.args.iter().find_map(|argument| find_null_propagating_column(argument, side))
        }
        _ => None,
    })
}
