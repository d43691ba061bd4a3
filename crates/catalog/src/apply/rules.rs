//! What a policy says of each table, and how partitions and child tables inherit it.

use foldhash::HashMap;

use super::names::NameResolver;
use crate::{ForeignKey, Mask, PolicyError, Restriction, RowSecurity, Table, TableKind};

/// Columns are identified by name, since a child table may order them differently.
#[derive(Debug, Clone, Default)]
pub(super) struct TableRules {
    pub is_allowed: bool,
    /// `tables` names it without a wildcard.
    pub is_named_exactly: bool,
    pub is_shared: bool,
    /// Why it is not served: a rule that restricts it, or may have been meant to, cannot be applied.
    pub fault: Option<PolicyError>,
    /// The fault is in a rule on its rows, so `through` cannot pass it either.
    pub has_row_fault: bool,
    pub hidden_columns: Vec<String>,
    pub masks: HashMap<String, Mask>,
    pub visible_columns: Vec<String>,
    pub filters: Vec<Restriction>,
    /// From `foreign_keys`.
    pub foreign_keys: Vec<ForeignKey>,
    /// From `primary_keys`.
    pub asserted_key: Vec<String>,
    /// A row must pass all of them.
    pub through: Vec<ThroughRule>,
    /// It has a column named `tenancy.column`, which holds the tenant.
    pub has_tenant_column: bool,
    pub note: Option<String>,
    pub column_notes: HashMap<String, String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct ThroughRule {
    pub parent_index: usize,
    /// The column that chooses among several keys to the parent.
    pub child_column: Option<String>,
}

impl TableRules {
    pub fn is_restrictive(&self) -> bool {
        self.conceals_any_column() || !self.filters.is_empty() || self.fault.is_some()
    }

    /// Whether it hides or masks a column.
    pub fn conceals_any_column(&self) -> bool {
        !self.hidden_columns.is_empty() || !self.masks.is_empty()
    }

    pub fn conceals_column(&self, name: &str) -> bool {
        self.hidden_columns.iter().any(|hidden| hidden == name) || self.masks.contains_key(name)
    }

    pub fn list_concealed_columns(&self) -> impl Iterator<Item = &String> {
        self.hidden_columns.iter().chain(self.masks.keys())
    }

    /// Whether the rows of `table` are divided among tenants.
    pub fn has_tenants(&self, table: &Table) -> bool {
        self.has_tenant_column || !self.through.is_empty() || table.row_security != RowSecurity::Off
    }
}

/// Adds the rules of each table's ancestors to its own.
pub(super) fn inherit_rules(resolver: &NameResolver, all_rules: &mut [TableRules]) {
    let tables = &resolver.catalog.tables;
    if tables.iter().all(|table| table.parents.is_empty()) {
        return;
    }
    let stated_rules = all_rules.to_vec();
    for (table, rules) in tables.iter().zip(all_rules) {
        let mut ancestors: Vec<_> = table.parents.iter().collect();
        while let Some(name) = ancestors.pop() {
            let Some(index) = resolver.find_index(name) else {
                // The parent's rules cannot be known, and a partition must not bypass them.
                rules.is_allowed &=
                    rules.is_named_exactly || !stated_rules.iter().any(TableRules::is_restrictive);
                continue;
            };
            inherit_from(&tables[index], &stated_rules[index], table, rules);
            ancestors.extend(&tables[index].parents);
        }
    }
}

fn inherit_from(parent: &Table, inherited: &TableRules, table: &Table, rules: &mut TableRules) {
    rules.is_allowed |= inherited.is_allowed && table.kind == TableKind::Partition;
    // Sharing a table says nothing of the tenants that only its child has.
    rules.is_shared |=
        inherited.is_shared && (inherited.has_tenants(parent) || !rules.has_tenants(table));
    rules.fault = rules.fault.take().or_else(|| inherited.fault.clone());
    rules.has_row_fault |= inherited.has_row_fault;
    rules.hidden_columns.extend(inherited.hidden_columns.iter().cloned());
    rules.masks.extend(inherited.masks.clone());
    rules.visible_columns.extend(inherited.visible_columns.iter().cloned());
    rules.filters.extend(inherited.filters.iter().cloned());
    rules.through.extend(inherited.through.iter().cloned());
    let keys = parent.foreign_keys.iter().chain(&inherited.foreign_keys);
    let usable_keys =
        keys.filter(|key| key.columns.iter().all(|name| table.find_column(name).is_some()));
    rules.foreign_keys.extend(usable_keys.cloned());
}
