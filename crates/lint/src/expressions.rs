//! Expression matchers and formatters that several rules share.

use askql_catalog::TableId;
use askql_guard::ast::{
    BoundStatement, Call, ColumnRef, Expr, ExprKind, JoinKind, Literal, Operator, Select,
};

/// A column of a stored table, by table and position.
pub(crate) type StoredColumn = (TableId, usize);

/// The conditions of `WHERE` and of every `ON`.
pub(crate) fn list_conditions(select: &Select) -> Vec<&Expr> {
    let ons = select.joins().into_iter().flat_map(|join| &join.on);
    ons.chain(&select.filter).flat_map(Expr::conjuncts).collect()
}

/// The conditions that every row satisfies: those of `WHERE` and, with no outer join, of every `ON`.
pub(crate) fn list_required_conditions(select: &Select) -> Vec<&Expr> {
    if has_outer_join(select) {
        select.filter.iter().flat_map(Expr::conjuncts).collect()
    } else {
        list_conditions(select)
    }
}

pub(crate) fn has_outer_join(select: &Select) -> bool {
    select
        .joins()
        .iter()
        .any(|join| matches!(join.kind, JoinKind::Left | JoinKind::Right | JoinKind::Full))
}

/// The two sides of `a = b`.
pub(crate) fn as_equality(expr: &Expr) -> Option<[&Expr; 2]> {
    match &expr.kind {
        ExprKind::Binary {
            left,
            operator: Operator::Eq | Operator::Other("IS NOT DISTINCT FROM" | "<=>"),
            right,
        } => Some([left, right]),
        ExprKind::InList { operand, list, is_negated: false } if list.len() == 1 => {
            Some([operand, &list[0]])
        }
        _ => None,
    }
}

pub(crate) fn as_call(expr: &Expr) -> Option<&Call> {
    match &expr.without_parentheses().kind {
        ExprKind::Call(call) => Some(call),
        _ => None,
    }
}

/// Whether a `count` takes every row, as `count(*)` does.
pub(crate) fn counts_rows(call: &Call) -> bool {
    let is_constant =
        |argument: &Expr| matches!(argument.kind, ExprKind::Word(_) | ExprKind::Literal(_));
    call.filter.is_none() && call.args.iter().all(is_constant)
}

/// The expression inside any parentheses and casts.
pub(crate) fn without_casts(mut expr: &Expr) -> &Expr {
    while let ExprKind::Nested(inner) | ExprKind::Cast { operand: inner, .. } = &expr.kind {
        expr = inner;
    }
    expr
}

/// The column that `expr` is, apart from casts and changes of case or padding.
pub(crate) fn as_normalized_column(mut expr: &Expr) -> Option<ColumnRef> {
    while let Some(call) = as_call(without_casts(expr)).filter(|call| is_text_normalization(call)) {
        expr = &call.args[0];
    }
    without_casts(expr).as_column()
}

/// Whether a call only changes the case or the padding of its one argument.
pub(crate) fn is_text_normalization(call: &Call) -> bool {
    matches!(call.name.as_str(), "lower" | "upper" | "trim" | "ltrim" | "rtrim")
        && call.args.len() == 1
        && !call.has_prefixed_arguments()
}

pub(crate) fn is_null(expr: &Expr) -> bool {
    without_casts(expr).as_literal() == Some(&Literal::Null)
}

pub(crate) fn as_string(expr: &Expr) -> Option<&str> {
    match expr.as_literal()? {
        Literal::String(text) => Some(text),
        _ => None,
    }
}

/// The columns that `expr` reads outside its subqueries.
pub(crate) fn list_columns(expr: &Expr) -> Vec<ColumnRef> {
    let mut columns = Vec::new();
    expr.walk(&mut |inner| {
        if let ExprKind::Column(column) = inner.kind {
            columns.push(column);
        }
        true
    });
    columns
}

/// The stored column that `column` resolves to, through subqueries and CTEs.
pub(crate) fn resolve_stored_column(
    tree: &BoundStatement,
    column: ColumnRef,
) -> Option<StoredColumn> {
    let origin = tree.origin(column)?;
    Some((tree[origin.relation].table()?, origin.position))
}

/// A column as the query's author would write it.
pub(crate) fn format_column(tree: &BoundStatement, column: ColumnRef) -> String {
    let dialect = tree.catalog.dialect();
    let name = dialect.identifier(tree.column_name(column));
    match tree[column.relation].name.as_str() {
        relation if relation.is_empty() || tree.relations.len() == 1 => name,
        relation => format!("{}.{name}", dialect.identifier(relation)),
    }
}

/// `expr` as its author would write it if it is a column, and otherwise the placeholder `x`.
pub(crate) fn format_operand(tree: &BoundStatement, expr: &Expr) -> String {
    expr.as_column().map_or_else(|| "x".to_owned(), |column| format_column(tree, column))
}
