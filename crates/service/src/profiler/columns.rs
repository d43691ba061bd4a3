//! Which columns the profiler may read, and how much of each cell.

use askql_catalog::{TypeKind, VisibleColumn, VisibleTable, looks_secret};
use askql_guard::ast::ProbeExpr;

/// Text is read to one character past this, which shows that it was longer.
pub(super) const MAX_VALUE_CHARS: usize = 80;

/// Whether a column's cells may be shown to a model that did not ask for them.
///
/// A table's name counts too: `api_keys.value` is a secret, though `value` does not look like one.
pub(super) fn may_be_shown(table: &VisibleTable, column: &VisibleColumn) -> bool {
    let names_secrets =
        |name: &str| looks_secret(name) || looks_secret(name.trim_end_matches(['s', 'S']));
    let is_plain =
        column.kind.is_numeric() || column.kind.is_timestamp() || column.kind == TypeKind::Boolean;
    column.mask.is_none()
        && !looks_secret(&column.name)
        && (is_plain || !names_secrets(&column.name) && !names_secrets(&table.name.name))
}

/// The indexes of the text columns whose values may be read.
pub(super) fn list_text_columns(table: &VisibleTable) -> Vec<usize> {
    let is_readable =
        |column: &VisibleColumn| column.kind == TypeKind::Text && may_be_shown(table, column);
    (0..table.columns.len()).filter(|index| is_readable(&table.columns[*index])).collect()
}

/// Reads the column at `position`, and of long text only the start.
pub(crate) fn read_cell(table: &VisibleTable, position: usize) -> ProbeExpr {
    let column = ProbeExpr::column(position);
    if table.columns[position].kind != TypeKind::Text {
        return column;
    }
    let [start, length] = [1, MAX_VALUE_CHARS as u64 + 1].map(ProbeExpr::integer);
    ProbeExpr::call("substr", [column, start, length])
}
