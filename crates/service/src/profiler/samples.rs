//! A few real rows of a table.

use askql_catalog::{TableId, VisibleTable, truncate_chars};
use askql_engine::Value;
use askql_guard::Rejection;
use askql_guard::ast::ProbeQuery;
use serde_json::{Value as Json, json};

use super::Profiler;
use super::batch::{Priority, Probe};
use super::columns::{may_be_shown, read_cell};

const MAX_CELL_CHARS: usize = 60;
/// Stands for a cell that looks like a secret, and so was not read.
const WITHHELD: &str = "[withheld]";

impl Profiler<'_> {
    /// Sample rows or a failure for each of `tables`, in order.
    pub(crate) async fn read_samples(
        &self,
        tables: &[TableId],
        priority: Priority,
    ) -> Vec<Result<Vec<Vec<Json>>, Rejection>> {
        let probes = tables.iter().map(|id| self.build_sample_probe(*id)).collect();
        let samples =
            tables.iter().zip(self.run_batch(probes, priority).await).map(|(id, result)| {
                let rows = result?.into_iter().flat_map(|read| read.rows);
                Ok(rows.map(|row| build_sample_row(&self.context.catalog()[*id], &row)).collect())
            });
        samples.collect()
    }

    fn build_sample_probe(&self, id: TableId) -> Option<Probe> {
        let table = &self.context.catalog()[id];
        let max_rows = self.context.settings().sample_rows.min(self.context.limits().max_rows);
        let shown =
            (0..table.columns.len()).filter(|index| may_be_shown(table, &table.columns[*index]));
        let cells: Vec<_> = shown.map(|index| read_cell(table, index)).collect();
        if cells.is_empty() {
            return None;
        }
        let query = ProbeQuery::select(cells).from(id).limit(max_rows as u64);
        Some(Probe { table: id, query, max_rows })
    }
}

/// A cell for every column, from a row that has only those which may be shown.
fn build_sample_row(table: &VisibleTable, row: &[Value]) -> Vec<Json> {
    let mut read = row.iter();
    let cells = table.columns.iter().map(|column| match column.mask {
        Some(mask) => json!(mask.text()),
        None if may_be_shown(table, column) => read.next().map_or(Json::Null, truncate_cell),
        None => json!(WITHHELD),
    });
    cells.collect()
}

fn truncate_cell(value: &Value) -> Json {
    match value {
        Value::Null | Value::Bool(_) | Value::Integer(_) | Value::Float(_) => json!(value),
        _ => json!(truncate_chars(&value.to_string(), MAX_CELL_CHARS)),
    }
}
