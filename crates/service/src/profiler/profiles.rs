//! A table's size and the values of its text columns, from one bounded read.

use std::sync::Arc;

use askql_catalog::{ColumnValues, TableId, TableKind, TableProfile, VisibleTable};
use askql_engine::{Rows, Value};
use askql_guard::Rejection;
use askql_guard::ast::{ProbeExpr, ProbeQuery};
use foldhash::HashMap;

use super::Profiler;
use super::batch::{Priority, Probe};
use super::columns::{MAX_VALUE_CHARS, list_text_columns, read_cell};

/// The most rows that are read from a table, however large it is.
const MAX_ROWS: usize = 10_000;
const MAX_VALUES: usize = 1_000;
/// The memory for one scope's profiles. It is less where each tenant or user has a scope.
const MAX_GLOBAL_CACHE_BYTES: usize = 4 << 20;
const MAX_SCOPED_CACHE_BYTES: usize = 512 << 10;

impl Profiler<'_> {
    /// A profile for each of `tables`, in order. That of a table which cannot be read is empty.
    pub async fn read_available_profiles(&self, tables: &[TableId]) -> Vec<Arc<TableProfile>> {
        let results = self.read_profiles(tables, Priority::Optional).await;
        results.into_iter().map(Result::unwrap_or_default).collect()
    }

    /// A profile or a failure for each of `tables`, in order. A failure is never cached.
    pub(crate) async fn read_profiles(
        &self,
        tables: &[TableId],
        priority: Priority,
    ) -> Vec<Result<Arc<TableProfile>, Rejection>> {
        let (catalog, cache) = (self.context.catalog(), self.context.cache());
        let cached: Vec<_> = tables.iter().map(|id| cache.profiles.get(*id)).collect();
        let uncached =
            tables.iter().zip(&cached).map(|(id, cached)| cached.is_none().then_some(*id));
        let results = self
            .run_batch(uncached.map(|id| self.build_profile_probe(id?)).collect(), priority)
            .await;

        let is_global = self.context.cache_scope().is_global();
        let max_bytes = if is_global { MAX_GLOBAL_CACHE_BYTES } else { MAX_SCOPED_CACHE_BYTES };
        let profiles = tables.iter().zip(cached).zip(results).map(|((id, cached), result)| {
            let Some(rows) = result? else { return Ok(cached.unwrap_or_default()) };
            let profile = Arc::new(build_profile(&catalog[*id], &rows));
            cache.profiles.put(*id, profile.clone(), max_bytes);
            Ok(profile)
        });
        profiles.collect()
    }

    fn build_profile_probe(&self, id: TableId) -> Option<Probe> {
        let table = &self.context.catalog()[id];
        // A limit does not bound the work behind a view or another server's table.
        if matches!(table.kind, TableKind::View | TableKind::Foreign) {
            return None;
        }
        let cells = list_text_columns(table).into_iter().map(|index| read_cell(table, index));
        let outputs = cells.chain([ProbeExpr::integer(1)]);
        let query = ProbeQuery::select(outputs).from(id).limit(MAX_ROWS as u64 + 1);
        Some(Probe { table: id, query, max_rows: MAX_ROWS })
    }
}

fn build_profile(table: &VisibleTable, result: &Rows) -> TableProfile {
    let mut values = vec![None; table.columns.len()];
    for (cell, index) in list_text_columns(table).into_iter().enumerate() {
        values[index] = Some(collect_distinct_values(
            result.rows.iter().filter_map(|row| row.get(cell)),
            !result.truncated,
        ));
    }
    TableProfile { rows: Some(result.rows.len() as u64), has_more_rows: result.truncated, values }
}

fn collect_distinct_values<'a>(
    cells: impl Iterator<Item = &'a Value>,
    mut is_complete: bool,
) -> ColumnValues {
    let mut counts = HashMap::<&str, usize>::default();
    for cell in cells {
        match cell {
            Value::Text(text) if text.chars().count() <= MAX_VALUE_CHARS => {
                *counts.entry(text).or_default() += 1
            }
            Value::Null => {}
            _ => is_complete = false,
        }
    }
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|(value, count)| (std::cmp::Reverse(*count), *value));
    is_complete &= counts.len() <= MAX_VALUES;
    let values = counts.into_iter().take(MAX_VALUES).map(|(value, _)| value.to_owned()).collect();
    ColumnValues { values, is_complete }
}
