//! Keeps enum labels from showing what the policy hides: other tenants' names, or hidden values.

use foldhash::HashSet;

use super::rules::TableRules;
use crate::{Catalog, Column, Tenancy, VisibleTable};

/// Enum types are identified by their labels, which a domain or an array shares with its base type.
pub(super) type LabelSets<'a> = HashSet<&'a [String]>;

/// The enums whose labels name tenants or users. `parameter_columns` are those that a row filter
/// compares with `:tenant` or `:user`.
pub(super) fn find_tenant_enums<'a>(
    catalog: &'a Catalog,
    rules: &[TableRules],
    tenancy: Option<&Tenancy>,
    parameter_columns: &'a [Column],
) -> LabelSets<'a> {
    let column_name = tenancy.and_then(|tenancy| tenancy.column.as_deref());
    let tenant_columns = catalog.tables.iter().zip(rules).flat_map(|(table, rules)| {
        let by_name = column_name.filter(|_| rules.has_tenant_column);
        let by_row_security = table.columns.iter().filter(|column| column.is_row_security_key);
        by_row_security.chain(by_name.and_then(|name| table.find_column(name)))
    });
    collect_labels(tenant_columns.chain(parameter_columns))
}

/// The catalog's types, less the enums whose labels no visible column shows. A cast to one would
/// show them.
pub(super) fn list_castable_types(
    catalog: &Catalog,
    served_tables: &[VisibleTable],
) -> Vec<(String, String)> {
    let visible_columns = served_tables.iter().flat_map(|table| &table.columns);
    let shown_labels = collect_labels(visible_columns.map(|visible| &visible.column));
    let stored_labels = collect_labels(catalog.tables.iter().flat_map(|table| &table.columns));
    let is_hidden = |name: &(String, String)| {
        let labels = catalog.type_labels.get(name).map_or(&[][..], Vec::as_slice);
        stored_labels.contains(labels) && !shown_labels.contains(labels)
    };
    catalog.types.iter().filter(|name| !is_hidden(name)).cloned().collect()
}

fn collect_labels<'a>(columns: impl Iterator<Item = &'a Column>) -> LabelSets<'a> {
    columns.map(|column| column.enum_labels.as_slice()).filter(|it| !it.is_empty()).collect()
}
