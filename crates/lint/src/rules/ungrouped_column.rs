//! A column that the grouping does not determine. SQLite and MySQL fill it from any row of the group,
//! where other engines refuse the query.

use askql_dialect::features::UngroupedColumns;
use askql_guard::ast::{Call, ColumnRef, Expr, ExprKind, Select};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation};
use crate::context::LintContext;
use crate::dependencies::{Dependencies, Fact};
use crate::expressions::{as_call, as_normalized_column, format_column, list_columns};
use crate::sample::{count_duplicates, has_hit};

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    if context.tree.catalog.dialect().features().evaluation.ungrouped_columns
        == UngroupedColumns::Rejected
    {
        return Vec::new();
    }
    let grouped = context.selects.iter().filter(|select| select.is_aggregated());
    grouped.flat_map(|select| check_select(context, select)).flatten().collect()
}

fn check_select<'a>(
    context: &LintContext<'a, '_>,
    select: &'a Select,
) -> Option<Vec<CandidateWarning<'a>>> {
    let tree = context.tree;
    let keys: Vec<&Expr> =
        select.group_by.iter().map(|key| select.resolve(key).without_parentheses()).collect();
    let (mut bare, mut extremes) = (Vec::new(), Vec::new());
    let unread = if is_under_exists(context, select) { select.outputs.len() } else { 0 };
    for expr in select.late_exprs().skip(unread).chain(context.list_sort_keys(select)) {
        collect_bare_columns(expr, &keys, &mut bare, &mut extremes);
    }
    // With a single min or max, SQLite guarantees the row that holds it.
    let ungrouped_columns = tree.catalog.dialect().features().evaluation.ungrouped_columns;
    let is_defined = ungrouped_columns == UngroupedColumns::FromExtremeRow
        && extremes.first().is_some_and(|first| extremes.iter().all(|other| other == first));
    if bare.is_empty() || is_defined {
        return None;
    }

    let rules = Dependencies::of(context, select)?;
    let grouped = keys.iter().flat_map(|key| match key.kind {
        ExprKind::Grouping { .. } | ExprKind::Row(_) => list_columns(key),
        _ => Vec::from_iter(as_normalized_column(key)),
    });
    let known = rules.closure(grouped.filter_map(|column| rules.cell(0, column)));
    let check_column = |column: ColumnRef| {
        let cell: Fact = rules.cell(0, column).filter(|cell| !known.has(*cell))?;
        let x = format_column(tree, column);
        let message = format!(
            "{x} is neither grouped nor aggregated, so it comes from an arbitrary row. Add it to GROUP BY, or aggregate it"
        );
        // What is grouped may identify the row, though no constraint says so.
        let table = tree[column.relation].table();
        let grouped_columns = known.list_known_columns(cell.instance());
        let probe =
            table.and_then(|table| count_duplicates(&tree.catalog, table, &grouped_columns));
        let candidate = CandidateWarning::new(WarningCode::UngroupedColumn, message);
        Some(candidate.with_confirmation(probe.map(|probe| Confirmation::new(probe, has_hit))))
    };
    Some(bare.into_iter().filter_map(check_column).collect())
}

/// Finds the columns outside all keys and aggregates, and the calls of `min` and `max`.
fn collect_bare_columns<'a>(
    expr: &'a Expr,
    keys: &[&Expr],
    bare: &mut Vec<ColumnRef>,
    extremes: &mut Vec<&'a Call>,
) {
    expr.walk(&mut |inner| {
        if let Some(call) =
            as_call(inner).filter(|call| call.is_aggregate() || call.name == "any_value")
        {
            extremes.extend(Some(call).filter(|call| matches!(call.name.as_str(), "min" | "max")));
            return false;
        }
        let is_key = keys.contains(&inner);
        if let (ExprKind::Column(column), false) = (&inner.kind, is_key) {
            bare.push(*column);
        }
        !is_key
    });
}

fn is_under_exists(context: &LintContext, select: &Select) -> bool {
    context.exprs.iter().any(|expr| match &expr.kind {
        ExprKind::Exists(query) => query.as_select().is_some_and(|body| std::ptr::eq(body, select)),
        _ => false,
    })
}
