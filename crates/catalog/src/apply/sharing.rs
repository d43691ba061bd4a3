//! Decides which tables a wildcard in `shared` must skip.

use super::names::NameResolver;
use super::rules::TableRules;
use super::tenant_column::list_row_security_columns;
use crate::{Restriction, Tenancy};

/// For each table, whether its rows belong to tenants: by a column or a rule, or because a chain of
/// foreign keys leads to such a table that is not shared by name.
pub(super) fn find_tables_with_tenants(
    resolver: &NameResolver,
    tenancy: &Tenancy,
    rules: &[TableRules],
) -> Vec<bool> {
    let tables = &resolver.catalog.tables;
    let policy_columns = list_row_security_columns(tables);
    let mut children = vec![Vec::new(); tables.len()];
    let mut pending = Vec::new();
    for (index, (table, rules)) in tables.iter().zip(rules).enumerate() {
        let keys = table.foreign_keys.iter().chain(&rules.foreign_keys);
        for parent_index in keys.filter_map(|key| resolver.find_index(&key.parent)) {
            children[parent_index].push(index);
        }
        let has_tenants = rules.has_tenants(table)
            || rules.filters.iter().any(Restriction::names_the_tenant)
            || tenancy.column.as_ref().is_some_and(|name| table.find_column(name).is_some())
            || table.columns.iter().any(|column| policy_columns.contains(&*column.name));
        pending.extend(has_tenants.then_some(index));
    }
    let mut has_tenants = vec![false; tables.len()];
    while let Some(index) = pending.pop() {
        if !rules[index].is_shared && !std::mem::replace(&mut has_tenants[index], true) {
            pending.extend(&children[index]);
        }
    }
    has_tenants
}
