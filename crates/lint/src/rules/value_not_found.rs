//! A text column is compared with a literal that it does not hold.
//!
//! The cache or the query's result can prove that a value is present. Only a fresh probe can prove
//! that it is absent, since rows change and only the engine knows the column's collation.

use std::collections::BTreeMap;
use std::sync::Arc;

use askql_catalog::{TableId, TableProfile, TypeKind, VisibleCatalog, nearest, truncate_chars};
use askql_context::shown_literal;
use askql_guard::Code;
use askql_guard::ast::{ColumnRef, Expr, ExprKind, Operator, ProbeExpr, ProbeQuery, ProbeType};
use futures_util::future::join_all;

use crate::context::LintContext;
use crate::dependencies::{Dependencies, Fact};
use crate::expressions::{
    as_call, as_string, is_text_normalization, resolve_stored_column, without_casts,
};
use crate::{ProbeRunner, QueryResult, Warning, WarningCode};

const MAX_COMPARISONS: usize = 32;
/// A longer list was copied from data, not guessed.
const MAX_LIST_ITEMS: usize = 16;
/// A `CASE` with more arms maps all that a column could hold, such as every month.
const MAX_EXPECTED_ARMS: usize = 4;
const MAX_PROBED_TABLES: usize = 4;
const MAX_NEAREST: usize = 3;
/// A column with at most this many values has them all listed in the message.
const MAX_LISTED_VALUES: usize = 12;
const MAX_ECHOED_CHARS: usize = 80;

/// A text column, and one literal that the query compares it with. The column is never masked.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Comparison {
    pub table: TableId,
    pub column: usize,
    pub literal: String,
    /// Returns a row if some row of the table satisfies the comparison.
    probe: ProbeQuery,
    /// The query compares the column as it is stored, for equality.
    is_plain: bool,
    /// The literal is a pattern or one arm of a long `CASE`, so it may well be meant to match nothing.
    is_tentative: bool,
    /// Any row that matched the query makes the probe unnecessary.
    pub is_proven_by_match: bool,
}

pub(crate) fn find_comparisons(context: &LintContext) -> Vec<Comparison> {
    let mut found: Vec<Comparison> = Vec::new();
    for expr in &context.exprs {
        let Some(Predicate { operand, operator, literals, is_positive }) = as_predicate(expr)
        else {
            continue;
        };
        for literal in literals.iter().filter(|_| literals.len() <= MAX_LIST_ITEMS) {
            let Some(comparison) = build_comparison(context, operand, operator, literal) else {
                continue;
            };
            let is_proven_by_match =
                is_positive && literals.len() == 1 && context.is_required(expr);
            match found.iter_mut().find(|known| known.probe == comparison.probe) {
                Some(known) => known.is_proven_by_match |= is_proven_by_match,
                None => {
                    let is_mapping = matches!(expr.kind, ExprKind::Case { .. })
                        && literals.len() > MAX_EXPECTED_ARMS;
                    let is_tentative = comparison.is_tentative || is_mapping;
                    found.push(Comparison { is_proven_by_match, is_tentative, ..comparison });
                }
            }
        }
        if found.len() >= MAX_COMPARISONS {
            break;
        }
    }
    if found.iter().any(|comparison| !comparison.is_proven_by_match) && is_lookup(context) {
        found.iter_mut().for_each(|comparison| comparison.is_proven_by_match = true);
    }
    found
}

/// Whether the query fetches one row by its key. Such a query is not worth a second round trip.
fn is_lookup(context: &LintContext) -> bool {
    let select = context.tree.query.as_select().filter(|select| select.filter.is_some());
    select.and_then(|select| Dependencies::of(context, select)).is_some_and(|rules| {
        let known = rules.closure([]);
        let is_fetched = |instance: &_| known.has(Fact::Row(*instance));
        context.selects.len() == 1 && rules.leaves.iter().all(is_fetched)
    })
}

/// An operand, and the values or patterns that it is tested against.
struct Predicate<'a> {
    operand: &'a Expr,
    operator: &'static str,
    literals: Vec<&'a Expr>,
    /// It is true only where the operand matches.
    is_positive: bool,
}

fn as_predicate(expr: &Expr) -> Option<Predicate<'_>> {
    let (operand, operator, literals, is_positive) = match &expr.kind {
        ExprKind::Binary { left, operator, right } => {
            let is_positive = match operator {
                Operator::Eq | Operator::Other("IS NOT DISTINCT FROM" | "<=>") => true,
                Operator::NotEq | Operator::Other("IS DISTINCT FROM") => false,
                _ => return None,
            };
            let (operand, other) =
                if unwrap_literal(left).is_some() { (right, left) } else { (left, right) };
            (operand, "=", list_alternatives(other)?, is_positive)
        }
        ExprKind::InList { operand, list, is_negated } => {
            (operand, "=", list.iter().collect(), !is_negated)
        }
        ExprKind::Case { operand: Some(operand), branches, .. } => {
            (operand, "=", branches.iter().map(|(when, _)| when).collect(), false)
        }
        ExprKind::Like {
            operand,
            operator: operator @ ("LIKE" | "ILIKE"),
            pattern,
            escape: None,
            is_negated,
        } => (operand, *operator, vec![&**pattern], !is_negated),
        _ => return None,
    };
    Some(Predicate { operand, operator, literals, is_positive })
}

/// The items of `ANY (ARRAY[...])`, or else a literal by itself.
fn list_alternatives(expr: &Expr) -> Option<Vec<&Expr>> {
    if let ExprKind::Prefix { operand, .. } = &expr.kind
        && let ExprKind::Array(items) = &without_casts(operand).kind
    {
        return Some(items.iter().collect());
    }
    unwrap_literal(expr).map(|_| vec![expr])
}

fn build_comparison(
    context: &LintContext,
    operand: &Expr,
    operator: &str,
    other: &Expr,
) -> Option<Comparison> {
    let (catalog, dialect) = (&context.tree.catalog, context.tree.catalog.dialect());
    let (text, literal_calls) = unwrap_literal(other)?;
    let (column, column_calls) = unwrap_column(operand)?;
    let (table, position) = resolve_stored_column(context.tree, column)?;
    let stored = &catalog[table].columns[position];
    let is_text = matches!(stored.kind, TypeKind::Text | TypeKind::Enum)
        || !dialect.features().types.enforces_column_types && stored.type_name.is_empty();
    // SQLite and MySQL compare a number with a word without an error.
    let is_word_for_number = (stored.kind.is_numeric() || stored.kind == TypeKind::Boolean)
        && dialect.features().types.coerces_text_to_numbers
        && operator == "="
        && text.trim().parse::<f64>().is_err();
    let is_label = stored.enum_labels.iter().any(|label| label == text) && column_calls.is_empty();
    // `<> ''` guards against a value that may well be absent.
    if !(is_text || is_word_for_number)
        || is_label
        || stored.mask.is_some()
        || text.trim().is_empty()
    {
        return None;
    }
    let mut value = ProbeExpr::column(position);
    if stored.kind == TypeKind::Enum && dialect.features().types.has_strict_enum_types {
        value = value.cast(ProbeType::Text);
    }
    let apply_calls = |inner, calls: &[&str]| {
        calls.iter().rev().fold(inner, |inner, name| ProbeExpr::call(name, [inner]))
    };
    let left = apply_calls(value, &column_calls);
    let right = apply_calls(ProbeExpr::string(text), &literal_calls);
    let condition = match operator {
        "LIKE" => left.like(right),
        "ILIKE" => left.ilike(right),
        _ => left.equals(right),
    };
    Some(Comparison {
        table,
        column: position,
        literal: text.to_owned(),
        probe: ProbeQuery::select_one().from(table).filter(condition).limit(1),
        is_plain: operator == "=" && column_calls.is_empty() && literal_calls.is_empty(),
        is_tentative: operator != "=" && text.contains('%'),
        is_proven_by_match: false,
    })
}

fn unwrap_literal(expr: &Expr) -> Option<(&str, Vec<&str>)> {
    let (inner, calls) = unwrap_normalizations(expr);
    Some((as_string(inner)?, calls))
}

fn unwrap_column(expr: &Expr) -> Option<(ColumnRef, Vec<&str>)> {
    let (inner, calls) = unwrap_normalizations(expr);
    Some((inner.as_column()?, calls))
}

/// What is inside casts to unbounded text and calls such as `lower`, and those calls, outermost first.
fn unwrap_normalizations(mut expr: &Expr) -> (&Expr, Vec<&str>) {
    let mut calls = Vec::new();
    loop {
        expr = match (&expr.without_parentheses().kind, as_call(expr)) {
            (ExprKind::Cast { operand, target, .. }, _)
                if expr.data_type == TypeKind::Text && target.modifiers.arguments.is_empty() =>
            {
                operand
            }
            (_, Some(call)) if is_text_normalization(call) => {
                calls.push(call.name.as_str());
                &call.args[0]
            }
            _ => return (expr, calls),
        };
    }
}

/// Probes for the literals of `comparisons` that are not known to be present: one query a table.
pub(crate) async fn confirm(
    catalog: &VisibleCatalog,
    comparisons: &[Comparison],
    has_match: bool,
    result: &impl QueryResult,
    runner: &impl ProbeRunner,
) -> Vec<Warning> {
    let mut by_table = BTreeMap::<TableId, Vec<&Comparison>>::new();
    for comparison in comparisons {
        let column_name = &catalog[comparison.table].columns[comparison.column].name;
        let is_present = has_match && comparison.is_proven_by_match
            || comparison.is_plain && result.contains_text(column_name, &comparison.literal)
            || is_cached_as_present(comparison, runner);
        if !is_present {
            by_table.entry(comparison.table).or_default().push(comparison);
        }
    }
    let tables = by_table.iter().take(MAX_PROBED_TABLES);
    let probes =
        tables.map(|(table, comparisons)| probe_table(catalog, *table, comparisons, runner));
    let report_failure =
        |failure| vec![Warning::check_incomplete(WarningCode::ValueNotFound, failure)];
    let outcomes = join_all(probes.collect::<Vec<_>>()).await;
    outcomes.into_iter().flat_map(|outcome| outcome.unwrap_or_else(report_failure)).collect()
}

fn is_cached_as_present(comparison: &Comparison, runner: &impl ProbeRunner) -> bool {
    let has_literal = |profile: Arc<TableProfile>| {
        profile.values_of(comparison.column).contains(&comparison.literal)
    };
    runner.get_cached_row(&comparison.probe).is_some()
        || comparison.is_plain
            && runner.get_cached_profile(comparison.table).is_some_and(has_literal)
}

async fn probe_table(
    catalog: &VisibleCatalog,
    table: TableId,
    comparisons: &[&Comparison],
    runner: &impl ProbeRunner,
) -> Result<Vec<Warning>, Code> {
    let mut subqueries = Vec::from_iter(comparisons.iter().map(|it| it.probe.clone()));
    subqueries.push(ProbeQuery::select_one().from(table).limit(1));
    let batch = ProbeQuery::select(subqueries.into_iter().map(ProbeExpr::subquery));
    let mut row = runner.fetch_row(&batch).await?;
    // An empty table holds no value at all, which is no evidence against the literal.
    let has_rows = row.pop().flatten().is_some();
    let mut absent = Vec::new();
    for (comparison, cell) in comparisons.iter().zip(row) {
        match cell {
            Some(_) => runner.cache_row(&comparison.probe, vec![cell]),
            None => absent.extend(has_rows.then_some(*comparison)),
        }
    }
    if absent.is_empty() {
        return Ok(Vec::new());
    }
    let profile = runner.load_profile(table).await;
    Ok(absent.into_iter().filter_map(|it| build_warning(catalog, it, &profile)).collect())
}

/// The warning for an absent literal, if any. It quotes only values that `profile` has.
fn build_warning(
    catalog: &VisibleCatalog,
    comparison: &Comparison,
    profile: &TableProfile,
) -> Option<Warning> {
    let Comparison { table, column, literal, .. } = comparison;
    let (dialect, columns) = (catalog.dialect(), &catalog[*table].columns);
    let labels = &columns[*column].enum_labels;
    let known = if labels.is_empty() { profile.values_of(*column) } else { labels };
    let similar = find_similar_values(comparison, known);
    if comparison.is_tentative && similar.is_empty() {
        return None;
    }

    let name = |index: usize| dialect.identifier(&columns[index].name);
    let list = |lead: &str, values: &[String]| {
        let literals: Vec<String> =
            values.iter().map(|value| shown_literal(dialect, value)).collect();
        format!("{lead} {}.", literals.join(", "))
    };
    let shown = shown_literal(dialect, &truncate_chars(literal, MAX_ECHOED_CHARS));
    let mut sentences = vec![format!(
        "no row of {} has {} matching {shown}.",
        catalog.sql_name(*table),
        name(*column)
    )];
    sentences.extend((!similar.is_empty()).then(|| list("Nearest:", &similar)));
    let is_complete = !labels.is_empty()
        || matches!(profile.values.get(*column), Some(Some(all)) if all.is_complete);
    if (similar.len() + 1..=MAX_LISTED_VALUES).contains(&known.len()) {
        sentences
            .push(list(if is_complete { "Its values are" } else { "Its values include" }, known));
    } else if similar.is_empty() {
        sentences.extend(
            known.get(..MAX_NEAREST).map(|examples| list("Its values look like", examples)),
        );
    }
    let other_column = (0..columns.len())
        .find(|index| index != column && profile.values_of(*index).contains(literal));
    sentences.extend(other_column.map(|other| format!("The column {} does hold it.", name(other))));
    sentences.extend(similar.is_empty().then(|| describe_column(catalog, comparison)).flatten());

    Some(Warning { code: WarningCode::ValueNotFound, message: sentences.join(" ") })
}

/// Why the column is unlikely to hold a word, going by the catalog alone.
fn describe_column(catalog: &VisibleCatalog, comparison: &Comparison) -> Option<String> {
    let table = &catalog[comparison.table];
    match table.links.iter().find(|link| link.columns == [comparison.column]) {
        Some(link) => Some(format!(
            "It is a key to {}: a name is found by joining that table.",
            catalog.sql_name(link.parent)
        )),
        None => table.columns[comparison.column]
            .kind
            .is_numeric()
            .then(|| "It holds numbers.".to_owned()),
    }
}

fn find_similar_values(comparison: &Comparison, known: &[String]) -> Vec<String> {
    if !comparison.is_tentative {
        let similar = nearest(&comparison.literal, known.iter().map(String::as_str), MAX_NEAREST);
        return similar.into_iter().map(str::to_owned).collect();
    }
    // A tentative literal is reported only if a stored value contains it, ignoring case.
    let needle = comparison.literal.trim_matches('%').to_lowercase();
    let is_near_miss = |value: &&String| value.to_lowercase().contains(&needle) && needle.len() > 2;
    known.iter().filter(is_near_miss).take(MAX_NEAREST).cloned().collect()
}
