//! Probes over a sample of a table: its first rows with no NULL in the probed columns.
//!
//! Each returns one row of two counts: the rows sampled, and the hits among them. A builder
//! returns `None` for a masked column, which no probe may read.

use askql_catalog::{TableId, VisibleCatalog};
use askql_guard::ast::{Operator, ProbeExpr, ProbeQuery};

use crate::Row;
use crate::expressions::StoredColumn;

const MAX_SAMPLE_ROWS: u64 = 20_000;

/// Whether the table has a hit. It is `None` if the sample has none, and is empty or partial.
pub(crate) fn has_hit(row: &Row) -> Option<bool> {
    let parse_count = |index: usize| row.get(index)?.as_ref()?.parse::<u64>().ok();
    let (row_count, hit_count) = (parse_count(0)?, parse_count(1)?);
    (hit_count > 0 || (1..MAX_SAMPLE_ROWS).contains(&row_count)).then_some(hit_count > 0)
}

/// The negation of [`has_hit`].
pub(crate) fn has_no_hit(row: &Row) -> Option<bool> {
    has_hit(row).map(|has_hit| !has_hit)
}

/// A hit is a value of `column` that satisfies the condition which `build_condition` returns.
pub(crate) fn count_matches(
    catalog: &VisibleCatalog,
    (table, column): StoredColumn,
    build_condition: impl FnOnce(ProbeExpr) -> ProbeExpr,
) -> Option<ProbeQuery> {
    let sample = select_non_null(catalog, table, &[column])?.limit(MAX_SAMPLE_ROWS);
    let hit = ProbeExpr::when(build_condition(ProbeExpr::column(0)), ProbeExpr::integer(1));
    let counts = [ProbeExpr::count_rows(), ProbeExpr::call("count", [hit])];
    Some(ProbeQuery::select(counts).from(sample))
}

/// A hit is a row that equals an earlier one in all of `columns`.
pub(crate) fn count_duplicates(
    catalog: &VisibleCatalog,
    table: TableId,
    columns: &[usize],
) -> Option<ProbeQuery> {
    let sample = select_non_null(catalog, table, columns)?.limit(MAX_SAMPLE_ROWS);
    let groups = ProbeQuery::select([ProbeExpr::count_rows()])
        .from(sample)
        .group_by((0..columns.len()).map(ProbeExpr::column));
    let group_size = ProbeExpr::column(0);
    let duplicate_count = group_size.clone().binary(Operator::Subtract, ProbeExpr::integer(1));
    let sums = [group_size, duplicate_count].map(|term| ProbeExpr::call("sum", [term]));
    Some(ProbeQuery::select(sums).from(groups))
}

/// A hit is a value whose SQLite storage class is not INTEGER.
pub(crate) fn count_non_integers(
    catalog: &VisibleCatalog,
    column: StoredColumn,
) -> Option<ProbeQuery> {
    count_matches(catalog, column, |value| {
        ProbeExpr::call("typeof", [value]).not_equals(ProbeExpr::string("integer"))
    })
}

/// Selects `columns` from all rows in which none of them is NULL.
pub(crate) fn select_non_null(
    catalog: &VisibleCatalog,
    table: TableId,
    columns: &[usize],
) -> Option<ProbeQuery> {
    let is_masked = |column: &usize| catalog[table].columns[*column].mask.is_some();
    if columns.is_empty() || columns.iter().any(is_masked) {
        return None;
    }
    let values = columns.iter().copied().map(ProbeExpr::column);
    let is_present = ProbeExpr::all(values.clone().map(ProbeExpr::is_not_null));
    Some(ProbeQuery::select(values).from(table).filter(is_present))
}
