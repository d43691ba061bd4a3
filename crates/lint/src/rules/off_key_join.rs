//! A join that equates the keys of different things, such as an order's id and a customer's.

use std::borrow::Cow;

use askql_catalog::{ResolvedForeignKey, TableId, VisibleCatalog};
use askql_guard::ast::{ColumnRef, Expr, ExprKind, ProbeExpr, ProbeQuery, RelationId};

use crate::WarningCode;
use crate::candidate::{CandidateWarning, Confirmation};
use crate::context::LintContext;
use crate::expressions::{
    StoredColumn, as_call, as_equality, as_normalized_column, format_column, resolve_stored_column,
};
use crate::join_path::find_join_conditions;
use crate::sample::{count_matches, has_no_hit, select_non_null};

const MAX_PAIRS: usize = 128;
const MAX_CHECKED_PAIRS: usize = 8;
/// The most keys that are followed from one column.
const MAX_CHAIN: usize = 16;

/// Two columns that the query equates.
struct Pair {
    written: [ColumnRef; 2],
    stored: [StoredColumn; 2],
    /// Neither is inside a cast, a function or a subquery.
    is_plain: bool,
}

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let catalog = &*context.tree.catalog;
    let declared = |table: TableId| Cow::from(&catalog[table].links);
    let pairs = context.exprs.iter().filter_map(|expr| as_pair(context, expr)).take(MAX_PAIRS);
    let (key_joins, other_joins): (Vec<Pair>, Vec<Pair>) = pairs.partition(|pair| {
        shares_key(pair, &declared)
            || shares_key(pair, &|table| context.list_foreign_keys(table).into())
    });
    // Next to a key join of two relations, a second equality is a deliberate filter.
    let is_extra = |pair: &Pair| {
        key_joins
            .iter()
            .any(|right| right.relations() == pair.relations() && !right.has_same_name(catalog))
    };
    let check_pair = |pair: &Pair| {
        let is_named_alike = pair.has_same_name(catalog)
            && pair.stored.iter().all(|column| has_no_foreign_key(catalog, *column));
        if is_named_alike { None } else { check_keys(context, pair) }
            .or_else(|| check_overlap(context, pair))
    };
    other_joins
        .iter()
        .filter(|pair| !is_extra(pair))
        .take(MAX_CHECKED_PAIRS)
        .filter_map(check_pair)
        .collect()
}

fn as_pair(context: &LintContext, expr: &Expr) -> Option<Pair> {
    let [left, right] = match &expr.kind {
        ExprKind::InQuery { operand, query, .. } => [&**operand, &query.outputs().first()?.expr],
        _ => as_equality(expr)?,
    };
    let written = [as_selected_column(left)?, as_selected_column(right)?];
    let stored = [
        resolve_stored_column(context.tree, written[0])?,
        resolve_stored_column(context.tree, written[1])?,
    ];
    let is_plain = left.as_column().is_some() && right.as_column().is_some();
    (written[0].relation != written[1].relation).then_some(Pair { written, stored, is_plain })
}

/// The column that `expr` is, or that it picks one value of, as `(SELECT max(id) FROM t)` does.
fn as_selected_column(expr: &Expr) -> Option<ColumnRef> {
    let ExprKind::Subquery(query) = &expr.without_parentheses().kind else {
        return as_normalized_column(expr);
    };
    let output = &query.outputs().first()?.expr;
    let extreme = as_call(output).filter(|call| matches!(call.name.as_str(), "min" | "max"));
    as_normalized_column(extreme.and_then(|call| call.args.first()).unwrap_or(output))
}

impl Pair {
    fn relations(&self) -> [RelationId; 2] {
        let [left, right] = self.written.map(|column| column.relation);
        [left.min(right), left.max(right)]
    }

    /// Whether both columns have the same specific name, as `tenant_id` is and `id` is not.
    fn has_same_name(&self, catalog: &VisibleCatalog) -> bool {
        let [left, right] = self.stored.map(|(table, position)| &catalog[table].columns[position]);
        left.name.eq_ignore_ascii_case(&right.name)
            && !left.name.eq_ignore_ascii_case("id")
            && left.kind == right.kind
    }
}

fn has_no_foreign_key(catalog: &VisibleCatalog, (table, position): StoredColumn) -> bool {
    catalog[table].links.iter().all(|link| link.columns != [position])
}

/// Whether both columns are, or lead by their keys to, the same column.
fn shares_key<'a>(pair: &Pair, links: &dyn Fn(TableId) -> Cow<'a, [ResolvedForeignKey]>) -> bool {
    let [left, right] = pair.stored.map(|column| follow_foreign_keys(column, links));
    left.iter().any(|column| right.contains(column))
}

/// A column, and then those to which it refers, directly or not.
fn follow_foreign_keys<'a>(
    start: StoredColumn,
    links: &dyn Fn(TableId) -> Cow<'a, [ResolvedForeignKey]>,
) -> Vec<StoredColumn> {
    let mut chain = vec![start];
    for index in 0..MAX_CHAIN {
        let Some(&(table, position)) = chain.get(index) else { break };
        for link in links(table).iter() {
            let parent = link
                .columns
                .iter()
                .position(|column| *column == position)
                .map(|index| (link.parent, link.parent_columns[index]));
            chain.extend(parent.filter(|parent| !chain.contains(parent)));
        }
    }
    chain
}

/// Checks a pair against the primary and foreign keys.
fn check_keys<'a>(context: &LintContext, pair: &Pair) -> Option<CandidateWarning<'a>> {
    let catalog = &*context.tree.catalog;
    let chains = pair.stored.map(|column| {
        follow_foreign_keys(column, &|table| context.list_foreign_keys(table).into())
    });
    let refers = chains.each_ref().map(|chain| chain.len() > 1);
    let tables = pair.stored.map(|(table, _)| table);
    let [left_name, right_name] = pair.written.map(|column| format_column(context.tree, column));
    let fault = match chains.each_ref().map(|chain| find_identified_table(catalog, chain)) {
        [Some(left), Some(right)] if left != right => format!(
            "{left_name} identifies a row of {} and {right_name} one of {}",
            catalog.sql_name(left),
            catalog.sql_name(right)
        ),
        // A key that is joined to the right table, but to the wrong column of it.
        [Some(parent), _] if refers[0] && parent == tables[1] => {
            format!("{left_name} does not refer to {right_name}")
        }
        [_, Some(parent)] if refers[1] && parent == tables[0] => {
            format!("{right_name} does not refer to {left_name}")
        }
        _ => return None,
    };
    // Two tables may share their key without saying so, as `users` and `user_settings` might.
    let path = find_join_conditions(context, tables[0], tables[1]);
    let may_share = match &path {
        None => refers != [true, true],
        Some(steps) => {
            steps.len() > 1 && refers == [false, false] && have_similar_names(catalog, tables)
        }
    };
    let advice = match path {
        Some(steps) => format!("The keys suggest {}", steps.join(" and ")),
        None => "No key relates the two tables".to_owned(),
    };
    let message = format!("{fault}, so equating them matches unrelated rows. {advice}");
    (!may_share).then(|| CandidateWarning::new(WarningCode::OffKeyJoin, message))
}

fn have_similar_names(catalog: &VisibleCatalog, tables: [TableId; 2]) -> bool {
    let [left, right] = tables.map(|table| catalog[table].name.name.to_lowercase());
    left.starts_with(right.trim_end_matches('s')) || right.starts_with(left.trim_end_matches('s'))
}

/// For a pair that the keys do not decide: two columns with no value in common do not join.
fn check_overlap<'a>(context: &LintContext, pair: &Pair) -> Option<CandidateWarning<'a>> {
    let probe =
        count_common_values(&context.tree.catalog, pair.stored).filter(|_| pair.is_plain)?;
    let [left, right] = pair.written.map(|column| format_column(context.tree, column));
    let message = format!(
        "{left} and {right} have no value in common, so equating them matches nothing. Join by the keys in the schema"
    );
    let confirmation =
        Confirmation { is_refuted_by_match: true, ..Confirmation::new(probe, has_no_hit) };
    let candidate = CandidateWarning::new(WarningCode::OffKeyJoin, message);
    Some(candidate.with_confirmation(Some(confirmation)).report_if_inconclusive(false))
}

/// A hit is a value of `left` that `right` holds too. The sample is empty if `right` has no value.
fn count_common_values(
    catalog: &VisibleCatalog,
    [left, (right_table, right_column)]: [StoredColumn; 2],
) -> Option<ProbeQuery> {
    let right_values = select_non_null(catalog, right_table, &[right_column])?;
    let probe = count_matches(catalog, left, |value| value.in_query(right_values.clone()))?;
    Some(probe.filter(ProbeExpr::exists(right_values)))
}

/// The table whose rows the first column of `chain` identifies, if it is a key at all.
fn find_identified_table(catalog: &VisibleCatalog, chain: &[StoredColumn]) -> Option<TableId> {
    let &(table, position) = chain.last()?;
    let stored = &catalog[table];
    let is_key = stored.primary_key == [position]
        || stored.primary_key.is_empty()
            && stored.columns[position].name.eq_ignore_ascii_case("id");
    (chain.len() > 1 || is_key).then_some(table)
}
