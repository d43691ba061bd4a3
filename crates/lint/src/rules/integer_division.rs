//! A ratio or an average of integers, which the engine truncates to an integer.

use askql_catalog::TypeKind;
use askql_guard::ast::{BoundStatement, ColumnRef, Expr, ExprKind, Operator};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation};
use crate::context::LintContext;
use crate::expressions::{as_call, resolve_stored_column};
use crate::sample::{count_non_integers, has_no_hit};

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let tree = context.tree;
    if !tree.catalog.dialect().features().types.divides_integers
        || !context.exprs.iter().any(|expr| as_division(expr).is_some())
    {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    // Each division is visited once: with its parent expression if it has one.
    let mut visited = foldhash::HashSet::default();
    for &outer in context.exprs.iter().filter(|expr| !matches!(expr.kind, ExprKind::Nested(_))) {
        let mut visit = |expr: &Expr, parent| {
            if let Some(operands) =
                as_division(expr).filter(|_| visited.insert(std::ptr::from_ref(expr)))
            {
                candidates.extend(check_division(tree, operands, parent));
            }
        };
        visit(outer, None);
        outer.for_each_child(&mut |child| visit(child.without_parentheses(), Some(outer)));
    }
    candidates
}

fn as_division(expr: &Expr) -> Option<[&Expr; 2]> {
    match &expr.kind {
        ExprKind::Binary { left, operator: Operator::Divide, right } => Some([left, right]),
        _ => None,
    }
}

fn check_division<'a>(
    tree: &BoundStatement,
    [dividend, divisor]: [&Expr; 2],
    parent: Option<&Expr>,
) -> Option<CandidateWarning<'a>> {
    let mut decimals = Vec::new();
    if !is_integer(tree, dividend, &mut decimals) || !is_integer(tree, divisor, &mut decimals) {
        return None;
    }
    let is_intended = match (dividend.as_count(), divisor.as_count()) {
        _ if parent.is_some_and(|parent| expects_integer(parent, divisor)) => true,
        (Some(dividend), Some(divisor)) => {
            parent.is_none() || divisor == 0 || dividend % divisor == 0
        }
        // `year / 10` makes buckets, whereas `sum(n) / 12` is an average.
        (_, Some(divisor)) => {
            divisor <= 1 || !is_total(dividend) && !parent.is_some_and(expects_fraction)
        }
        _ => false,
    };
    let confirmation = match decimals[..] {
        _ if is_intended => return None,
        [] => None,
        [column, ..] if decimals.iter().all(|other| *other == column) => {
            let probe = count_non_integers(&tree.catalog, resolve_stored_column(tree, column)?)?;
            Some(Confirmation::new(probe, has_no_hit))
        }
        _ => return None,
    };
    let dialect = tree.catalog.dialect();
    let message = format!(
        "both sides of / are integers, so {} drops the fraction (7 / 2 is 3). Multiply by 1.0 before \
         dividing: a * 1.0{} / b",
        dialect.name(),
        if dialect.features().types.decimal_division_keeps_scale { "e0" } else { "" }
    );
    let is_likely = confirmation.is_none();
    let candidate = CandidateWarning::new(WarningCode::IntegerDivision, message);
    Some(candidate.with_confirmation(confirmation).report_if_inconclusive(is_likely))
}

/// Whether `expr` is an integer, provided that the columns put in `decimals` hold only integers.
///
/// SQLite has no decimal type: under that name it keeps 12.00 as the integer 12.
fn is_integer(tree: &BoundStatement, expr: &Expr, decimals: &mut Vec<ColumnRef>) -> bool {
    if expr.data_type == TypeKind::Integer
        || tree.catalog.dialect().features().types.has_decimal_type
    {
        return expr.data_type == TypeKind::Integer;
    }
    let mut expr = expr.without_parentheses();
    loop {
        expr = match &expr.kind {
            _ if expr.data_type == TypeKind::Integer => return true,
            ExprKind::Column(column) if expr.data_type == TypeKind::Decimal => {
                break decimals.push(*column);
            }
            ExprKind::Cast { operand, target, .. } if is_decimal_name(target.base_name()) => {
                operand
            }
            ExprKind::Binary { left, operator: Operator::Multiply, right }
                if right.data_type == TypeKind::Integer =>
            {
                left
            }
            ExprKind::Binary { left, operator: Operator::Multiply, right }
                if left.data_type == TypeKind::Integer =>
            {
                right
            }
            ExprKind::Call(call) if matches!(call.name.as_str(), "sum" | "nullif") => {
                match call.args.first() {
                    Some(argument) => argument,
                    None => return false,
                }
            }
            _ => return false,
        }
        .without_parentheses();
    }
    true
}

fn is_decimal_name(type_name: &str) -> bool {
    let name = type_name.to_ascii_lowercase();
    name.starts_with("decimal") || name.starts_with("numeric")
}

/// Whether `expr` is a sum or a count, or a multiple of one.
fn is_total(expr: &Expr) -> bool {
    let is_aggregate = |expr: &Expr| {
        as_call(expr).is_some_and(|call| matches!(call.name.as_str(), "sum" | "count"))
    };
    match &expr.without_parentheses().kind {
        ExprKind::Binary { left, operator: Operator::Multiply, right } => {
            is_aggregate(left) || is_aggregate(right)
        }
        _ => is_aggregate(expr),
    }
}

/// Whether the `parent` of a quotient shows that truncation is intended.
fn expects_integer(parent: &Expr, divisor: &Expr) -> bool {
    match &parent.kind {
        ExprKind::Call(call) => matches!(call.name.as_str(), "floor" | "trunc" | "truncate"),
        ExprKind::Cast { .. } => parent.data_type == TypeKind::Integer,
        ExprKind::Binary { operator: Operator::Modulo, .. } => true,
        ExprKind::Binary { left, operator: Operator::Multiply, right } => {
            left.without_parentheses() == divisor.without_parentheses()
                || right.without_parentheses() == divisor.without_parentheses()
        }
        _ => false,
    }
}

fn expects_fraction(parent: &Expr) -> bool {
    match &parent.kind {
        ExprKind::Call(call) => {
            matches!(call.name.as_str(), "round" | "ceil" | "ceiling" | "avg" | "sum")
        }
        ExprKind::Cast { .. } | ExprKind::Binary { operator: Operator::Multiply, .. } => {
            matches!(parent.data_type, TypeKind::Float | TypeKind::Decimal)
        }
        _ => false,
    }
}
