//! Recognizes tables that hold another table's rows: backups, migration copies and MERGE tables.

use foldhash::HashSet;

use crate::Table;

/// What migration tools and people add to the name of a table's copy.
const COPY_MARKERS: &str =
    "new old gho ghc del backup bak bkp copy tmp temp orig archive shadow snapshot v";

/// Whether `table` is named like `_orders_new`, `orders_20250101` or `backup.orders` for the `source`
/// `orders`.
pub(super) fn is_named_as_copy(table: &Table, source: &Table) -> bool {
    let (name, source_name) = (table.name.name.to_lowercase(), source.name.name.to_lowercase());
    let Some((prefix, suffix)) = name.split_once(&source_name) else { return false };
    let is_marker = |word: &str| word.is_empty() || COPY_MARKERS.split(' ').any(|it| it == word);
    let mut added_words =
        [prefix, suffix].into_iter().flat_map(|affix| affix.split(|c: char| !c.is_alphabetic()));
    match name == source_name {
        true => table.name != source.name && has_all_columns(table, source),
        false => added_words.all(is_marker),
    }
}

/// Whether `table` has both the name and the columns of `source` within its own.
pub(super) fn extends_name_and_columns(table: &Table, source: &Table) -> bool {
    table.name != source.name
        && table.name.name.to_lowercase().contains(&source.name.name.to_lowercase())
        && has_all_columns(table, source)
}

/// `CREATE TABLE ... AS` and migration tools may leave generated columns out, so those do not count.
pub(super) fn has_all_columns(table: &Table, source: &Table) -> bool {
    let mut stored_columns = source.columns.iter().filter(|it| it.generated_from.is_empty());
    if table.columns.len() < stored_columns.clone().count() {
        return false;
    }
    let names: HashSet<_> = table.columns.iter().map(|it| it.name.to_lowercase()).collect();
    stored_columns.all(|column| names.contains(&column.name.to_lowercase()))
}

/// Whether `table` is a MERGE table that could include `source`. MySQL requires the same column
/// types in the same order, but not the same names.
pub(super) fn can_merge(table: &Table, source: &Table) -> bool {
    let [types, source_types] =
        [table, source].map(|it| it.columns.iter().map(|column| &column.type_name));
    table.is_merge_table && !source.is_merge_table && types.eq(source_types)
}
