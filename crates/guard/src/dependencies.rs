//! The stored tables that a printed query reads, including those that only the policy reads.

use std::collections::{BTreeMap, BTreeSet};

use askql_catalog::{Column, Restriction, SchemaFingerprint, TableName};

use crate::ast::{BoundStatement, Relation};
use crate::policy::{FILTERED, RowFilters};

/// What must still match the catalog when a query runs, or else the policy may not hold.
///
/// It names hidden tables and columns, so nothing in it may reach a caller.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SchemaDependencies {
    /// That of the catalog which the query was bound against.
    pub fingerprint: SchemaFingerprint,
    pub tables: BTreeMap<TableName, TableDependency>,
}

/// How a query depends on one table, beyond the table's identity and column list.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TableDependency {
    /// The columns that a tenant match, a `through` join or a row filter reads.
    pub policy_columns: BTreeSet<String>,
    /// The columns of each key that a `through` join assumes to be unique.
    pub unique_keys: BTreeSet<BTreeSet<String>>,
    /// The caller reads the table, and the query has no predicate that restricts its rows.
    pub is_unfiltered: bool,
}

impl SchemaDependencies {
    /// `None` if the policy hides nothing or the query reads no table.
    pub(crate) fn collect(tree: &BoundStatement, filters: &RowFilters) -> Option<Self> {
        if !tree.catalog.hides_anything() {
            return None;
        }
        let fingerprint = tree.catalog.whole().fingerprint.clone();
        let mut dependencies = Self { fingerprint, tables: BTreeMap::new() };
        for id in tree.relations.iter().filter_map(Relation::table) {
            let table = &tree.catalog[id];
            dependencies.add_table(&table.name).is_unfiltered = table.restrictions.is_empty();
            dependencies.add_restrictions(&table.name, &table.restrictions, filters);
        }
        Some(dependencies).filter(|dependencies| !dependencies.tables.is_empty())
    }

    fn add_table(&mut self, name: &TableName) -> &mut TableDependency {
        self.tables.entry(name.clone()).or_default()
    }

    fn add_columns<'a>(
        &mut self,
        table: &TableName,
        columns: impl IntoIterator<Item = &'a Column>,
    ) {
        let names = columns.into_iter().map(|column| column.name.clone());
        self.add_table(table).policy_columns.extend(names);
    }

    fn add_restrictions(
        &mut self,
        table: &TableName,
        restrictions: &[Restriction],
        filters: &RowFilters,
    ) {
        for restriction in restrictions {
            match restriction {
                Restriction::Tenant(column) => self.add_columns(table, [column]),
                Restriction::Through {
                    columns,
                    parent,
                    parent_columns,
                    parent_restrictions,
                    ..
                } => {
                    self.add_columns(table, columns);
                    self.add_columns(parent, parent_columns);
                    let key = parent_columns.iter().map(|column| column.name.clone()).collect();
                    self.add_table(parent).unique_keys.insert(key);
                    self.add_restrictions(parent, parent_restrictions, filters);
                }
                Restriction::Filter { sql, written_for } => {
                    if let Some(filter) = filters.get(written_for, sql) {
                        self.add_filter(table, filter);
                    }
                }
            }
        }
    }

    /// `filtered_table` may be a partition of the table that `filter` was bound against.
    fn add_filter(&mut self, filtered_table: &TableName, filter: &BoundStatement) {
        for (index, relation) in filter.relations.iter().enumerate() {
            let Some(table) = relation.table().map(|id| &filter.catalog[id]) else { continue };
            let name = if index == FILTERED.0 { filtered_table } else { &table.name };
            let used = table.columns.iter().zip(&relation.used).filter(|(_, is_used)| **is_used);
            self.add_columns(name, used.map(|(column, _)| &column.column));
        }
    }
}
