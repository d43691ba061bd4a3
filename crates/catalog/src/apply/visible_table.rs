//! Builds a table as callers see it.

use super::enums::LabelSets;
use super::rules::TableRules;
use crate::{
    Column, Restriction, RowSecurity, Table, TableId, TypeKind, VisibleColumn, VisibleTable,
};

pub(super) fn build_visible_table(
    id: TableId,
    table: &Table,
    rules: &TableRules,
    restrictions: Vec<Restriction>,
    tenant_enums: &LabelSets,
) -> VisibleTable {
    let shown = table.columns.iter().filter(|column| !rules.hidden_columns.contains(&column.name));
    let is_tenant = |column: &Column| {
        restrictions
            .iter()
            .any(|it| matches!(it, Restriction::Tenant(own) if own.name == column.name))
    };
    let columns: Vec<_> = shown
        .map(|column| build_visible_column(column, rules, tenant_enums, is_tenant(column)))
        .collect();
    let shows_all_rows = restrictions.is_empty() && table.row_security != RowSecurity::Applies;
    let (primary_key, other_key) = match table.primary_key.is_empty() {
        true => (&rules.asserted_key, None),
        false => (&table.primary_key, Some(&rules.asserted_key)),
    };
    let unique_keys = table.unique_keys.iter().chain(other_key.filter(|key| *key != primary_key));
    VisibleTable {
        id,
        name: table.name.clone(),
        kind: table.kind,
        comment: append_note(table.comment.as_deref(), rules.note.as_ref()),
        primary_key: find_key_positions(table, &columns, primary_key).unwrap_or_default(),
        unique_keys: unique_keys
            .filter_map(|key| find_key_positions(table, &columns, key))
            .collect(),
        links: Vec::new(),
        restrictions,
        has_hidden_columns: columns.len() < table.columns.len(),
        columns,
        row_security: table.row_security,
        row_estimate: table.row_estimate.filter(|_| shows_all_rows),
    }
}

fn build_visible_column(
    stored: &Column,
    rules: &TableRules,
    tenant_enums: &LabelSets,
    is_tenant_column: bool,
) -> VisibleColumn {
    let mask = rules.masks.get(&stored.name).copied();
    // The name of a type such as `set('a','b')` lists its values too.
    let lists_tenants = tenant_enums.contains(stored.enum_labels.as_slice())
        || stored.type_name.contains('\'') && is_tenant_column;
    let is_cast_to_text =
        mask.is_none() && lists_tenants && !rules.visible_columns.contains(&stored.name);
    let mut column = match (mask, stored.kind) {
        (Some(_), _) => {
            Column { nullable: false, ..Column::new(&stored.name, "text", TypeKind::Text) }
        }
        (None, kind) if is_cast_to_text => Column {
            type_name: if kind == TypeKind::Array { "text[]" } else { "text" }.to_owned(),
            kind: if kind == TypeKind::Array { kind } else { TypeKind::Text },
            enum_labels: Vec::new(),
            ..stored.clone()
        },
        (None, _) => stored.clone(),
    };
    column.comment = append_note(stored.comment.as_deref(), rules.column_notes.get(&stored.name));
    VisibleColumn { column, mask, is_cast_to_text }
}

fn append_note(comment: Option<&str>, note: Option<&String>) -> Option<String> {
    match (comment, note) {
        (Some(comment), Some(note)) => Some(format!("{comment}; {note}")),
        (comment, note) => comment.map(str::to_owned).or(note.cloned()),
    }
}

/// The positions of a key's columns among the visible ones, unless one is hidden or masked.
pub(super) fn find_key_positions(
    table: &Table,
    columns: &[VisibleColumn],
    key: &[String],
) -> Option<Vec<usize>> {
    let find_position = |name: &String| {
        let stored_name = &table.find_column(name)?.name;
        columns.iter().position(|column| column.name == *stored_name && column.mask.is_none())
    };
    key.iter().map(find_position).collect::<Option<Vec<_>>>().filter(|key| !key.is_empty())
}
