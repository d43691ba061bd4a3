//! A bare date as the upper bound of a timestamp, or compared with one for equality. The date means
//! its first instant, so the rest of that day is lost.

use askql_catalog::{Dialect, TypeKind, VisibleCatalog};
use askql_guard::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, Operator, ProbeExpr, ProbeQuery, ProbeType,
};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation};
use crate::context::LintContext;
use crate::expressions::{StoredColumn, as_call, as_string, format_column, resolve_stored_column};
use crate::sample::{count_matches, count_non_integers, has_hit};

#[derive(Clone, Copy)]
enum Role {
    UpperBound,
    Equal,
}

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let tree = context.tree;
    context
        .exprs
        .iter()
        .filter_map(|expr| {
            check_date_comparison(tree, expr).or_else(|| check_bare_year(tree, expr))
        })
        .collect()
}

/// `placed_at = 2023`, which SQLite and MySQL run as a comparison of something else.
fn check_bare_year<'a>(tree: &BoundStatement, expr: &Expr) -> Option<CandidateWarning<'a>> {
    let (time, year) = match &expr.kind {
        ExprKind::Binary { left, operator, right } if operator.is_comparison() => (left, right),
        ExprKind::Between { operand, high, .. } => (operand, high),
        _ => return None,
    };
    let year = year.as_count().filter(|year| (1000..3000).contains(year))?;
    let column = time
        .as_column()
        .filter(|_| time.data_type.is_timestamp() || time.data_type == TypeKind::Date)?;
    let (table, position) = resolve_stored_column(tree, column)?;
    let x = format_column(tree, column);
    let message = format!(
        "{x} holds whole dates, and {year} is not read as a year. Compare it with dates, as in {x} >= \
         '{year}-01-01' AND {x} < '{}-01-01'",
        year + 1
    );
    // In SQLite a column that is declared as a date may hold just years.
    let probe = match tree.catalog.dialect().features().types.enforces_column_types {
        true => None,
        false => count_non_integers(&tree.catalog, (table, position)),
    };
    Some(build_candidate(message, probe))
}

fn check_date_comparison<'a>(tree: &BoundStatement, expr: &Expr) -> Option<CandidateWarning<'a>> {
    let check = |time: &Expr, date: &Expr, role| check_operands(tree, time, date, role);
    match &expr.kind {
        ExprKind::Binary { left, operator: Operator::LtEq, right } => {
            check(left, right, Role::UpperBound)
        }
        ExprKind::Binary { left, operator: Operator::GtEq, right } => {
            check(right, left, Role::UpperBound)
        }
        ExprKind::Binary { left, operator: Operator::Eq | Operator::NotEq, right } => {
            check(left, right, Role::Equal).or_else(|| check(right, left, Role::Equal))
        }
        ExprKind::Between { operand, high, .. } => check(operand, high, Role::UpperBound),
        ExprKind::InList { operand, list, .. } => check(operand, list.first()?, Role::Equal),
        _ => None,
    }
}

fn check_operands<'a>(
    tree: &BoundStatement,
    time: &Expr,
    date: &Expr,
    role: Role,
) -> Option<CandidateWarning<'a>> {
    let day = describe_bare_date(tree.catalog.dialect(), date)?;
    let column = as_timestamp_column(time)?;
    let (table, position) = resolve_stored_column(tree, column)?;
    let kind = tree.catalog[table].columns[position].kind;
    // SQLite has no type for time, so any text may be a timestamp.
    let may_be_timestamp = !tree.catalog.dialect().features().types.has_temporal_types
        && matches!(kind, TypeKind::Text | TypeKind::Date | TypeKind::Other);
    if !kind.is_timestamp() && !may_be_timestamp {
        return None;
    }
    let x = format_column(tree, column);
    let message = match role {
        Role::UpperBound => format!(
            "{x} has a time of day, so an upper bound of {day} leaves out nearly all of that day. Write {x} < the \
             next day"
        ),
        Role::Equal => format!(
            "{x} has a time of day, so it does not equal {day} all through that day. Write {x} >= that day AND \
             {x} < the next day"
        ),
    };
    let probe = count_times_of_day(&tree.catalog, (table, position));
    Some(build_candidate(message, probe).report_if_inconclusive(kind.is_timestamp()))
}

fn build_candidate<'a>(message: String, probe: Option<ProbeQuery>) -> CandidateWarning<'a> {
    CandidateWarning::new(WarningCode::TimestampRange, message)
        .with_confirmation(probe.map(|probe| Confirmation::new(probe, has_hit)))
}

/// A hit is a timestamp that does not equal its own date.
fn count_times_of_day(catalog: &VisibleCatalog, column: StoredColumn) -> Option<ProbeQuery> {
    let has_temporal_types = catalog.dialect().features().types.has_temporal_types;
    count_matches(catalog, column, |value| match has_temporal_types {
        // SQLite compares text, in which even midnight sorts after the bare date.
        false => value.like(ProbeExpr::string("____-__-_____:%")),
        true => value.clone().not_equals(value.cast(ProbeType::Date)),
    })
}

/// The column whose time of day `expr` still has.
fn as_timestamp_column(mut expr: &Expr) -> Option<ColumnRef> {
    loop {
        expr = match &expr.kind {
            ExprKind::Column(column) => return Some(*column),
            ExprKind::Nested(inner)
            | ExprKind::Binary { left: inner, operator: Operator::Other("AT TIME ZONE"), .. } => {
                inner
            }
            ExprKind::Cast { operand, .. } if expr.data_type.is_timestamp() => operand,
            ExprKind::Call(call) if matches!(call.name.as_str(), "min" | "max" | "datetime") => {
                call.args.first()?
            }
            _ => return None,
        };
    }
}

/// The name of `expr` in a message, if it is a date with no time.
fn describe_bare_date(dialect: Dialect, expr: &Expr) -> Option<String> {
    let inner = match &expr.without_parentheses().kind {
        ExprKind::Cast { operand, .. } => operand,
        _ => expr,
    };
    match as_string(inner) {
        Some(text) => is_iso_date(text).then(|| dialect.string(text)),
        None => {
            let makes_date = as_call(expr)
                .is_some_and(|call| matches!(call.name.as_str(), "date" | "current_date"));
            // In SQLite a column's declared type does not say what it holds.
            let is_date =
                expr.data_type == TypeKind::Date && dialect.features().types.enforces_column_types;
            (makes_date || is_date).then(|| "a date".to_owned())
        }
    }
}

fn is_iso_date(text: &str) -> bool {
    let is_expected = |(index, byte): (usize, u8)| {
        if index == 4 || index == 7 { byte == b'-' } else { byte.is_ascii_digit() }
    };
    text.len() == 10 && text.bytes().enumerate().all(is_expected)
}
