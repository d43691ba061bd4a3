//! Conditions that no row can satisfy, so that an empty result says nothing about the data.

use askql_guard::ast::{BoundStatement, ColumnRef, Expr, ExprKind, Literal, Operator, Select};
use foldhash::HashMap;

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::LintContext;
use crate::expressions::{
    as_call, as_equality, as_string, counts_rows, format_column, has_outer_join,
    list_required_conditions,
};

const MAX_NULL_TESTS: usize = 32;

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let find_mistake = |select: &&Select| {
        let conditions = list_required_conditions(select);
        find_conflicting_values(context.tree, &conditions)
            .or_else(|| find_null_after_join(context.tree, select, &conditions))
            .or_else(|| find_empty_group(select))
    };
    let messages = context.selects.iter().filter_map(find_mistake);
    messages.map(|message| CandidateWarning::new(WarningCode::ImpossibleFilter, message)).collect()
}

/// `kind = 'cat' AND kind = 'dog'`.
fn find_conflicting_values(tree: &BoundStatement, conditions: &[&Expr]) -> Option<String> {
    let mut values = HashMap::<ColumnRef, &Expr>::default();
    let sides = conditions.iter().filter_map(|condition| as_equality(condition));
    let (column, _) = sides
        .flat_map(|[left, right]| [(left, right), (right, left)])
        .filter_map(|(side, other)| Some((side.as_column()?, other.as_literal().and(Some(other))?)))
        .find(|(column, value)| {
            values.insert(*column, value).is_some_and(|earlier| are_distinct(earlier, value))
        })?;
    let x = format_column(tree, column);
    Some(format!(
        "no row can have two values of {x} at once. For either value write {x} IN (...). For things that \
         have both, INTERSECT two queries, or group them with HAVING count(DISTINCT {x}) = 2"
    ))
}

/// Whether two literals differ under every collation and conversion.
fn are_distinct(left: &Expr, right: &Expr) -> bool {
    let number = |expr: &Expr| match expr.as_literal()? {
        Literal::Number(text) | Literal::String(text) => text.trim().parse::<f64>().ok(),
        _ => None,
    };
    let word = |expr: &Expr| {
        let text = as_string(expr)
            .filter(|text| text.is_ascii() && text.starts_with(char::is_alphabetic))?;
        Some(text.trim_end().to_ascii_lowercase())
    };
    match (number(left), number(right)) {
        (Some(left), Some(right)) => left != right,
        _ => word(left).zip(word(right)).is_some_and(|(left, right)| left != right),
    }
}

/// `GROUP BY k HAVING count(*) = 0`, though a group has at least one row.
fn find_empty_group(select: &Select) -> Option<String> {
    // A grouping set with no keys makes a group of no rows too.
    let is_set = |key: &Expr| matches!(key.kind, ExprKind::Grouping { .. } | ExprKind::Row(_));
    if select.group_by.is_empty() || select.group_by.iter().any(is_set) {
        return None;
    }
    let is_group_size = |expr: &Expr| {
        as_call(select.resolve(expr)).is_some_and(|call| call.name == "count" && counts_rows(call))
    };
    let mut tests = select.having.iter().flat_map(Expr::conjuncts).filter_map(as_equality);
    let advice = "HAVING count(*) = 0 is never true, because a group has at least one row. To find \
                  things with no match, write NOT EXISTS";
    tests
        .any(|[left, right]| is_group_size(left) && right.as_count() == Some(0))
        .then(|| advice.to_owned())
}

/// `a JOIN b ON b.a_id = a.id WHERE b.id IS NULL`, which was meant to be a `LEFT JOIN`.
fn find_null_after_join(
    tree: &BoundStatement,
    select: &Select,
    conditions: &[&Expr],
) -> Option<String> {
    let nulls = conditions.iter().filter_map(|condition| match &condition.kind {
        ExprKind::IsNull { operand, is_negated: false } => operand.as_column(),
        _ => None,
    });
    let mut nulls = nulls.take(MAX_NULL_TESTS).peekable();
    if nulls.peek().is_none() || select.joins().is_empty() || has_outer_join(select) {
        return None;
    }
    let is_equated = |column: ColumnRef| {
        conditions.iter().any(|condition| match &condition.kind {
            ExprKind::Binary { left, operator: Operator::Eq, right } => {
                [left, right].iter().any(|side| side.as_column() == Some(column))
            }
            _ => false,
        })
    };
    let is_key = |column: ColumnRef| {
        tree.table(column.relation).is_some_and(|table| table.primary_key == [column.position])
    };
    let x = format_column(tree, nulls.find(|column| is_key(*column) || is_equated(*column))?);
    Some(format!(
        "{x} is never NULL after an inner join. To find rows with no match, write LEFT JOIN or NOT EXISTS"
    ))
}
