//! Which tables are partitions of others, or inherit from them.

use std::collections::BTreeMap;

use askql_catalog::{TableId, TableKind, VisibleCatalog};

pub(super) struct Inheritance {
    parents: BTreeMap<TableId, Vec<TableId>>,
    /// The tables that have a child which is not a partition.
    extended: Vec<TableId>,
}

impl Inheritance {
    pub fn new(catalog: &VisibleCatalog) -> Self {
        let ids: BTreeMap<_, _> =
            catalog.tables().iter().map(|table| (&table.name, table.id)).collect();
        let (mut parents, mut extended) = (BTreeMap::new(), Vec::new());
        for table in catalog.whole().tables.iter().filter(|table| !table.parents.is_empty()) {
            let parent_ids: Vec<_> =
                table.parents.iter().filter_map(|name| ids.get(name).copied()).collect();
            if table.kind != TableKind::Partition {
                extended.extend(&parent_ids);
            }
            parents.extend(ids.get(&table.name).map(|id| (*id, parent_ids)));
        }
        Self { parents, extended }
    }

    /// The nearest first.
    pub fn ancestors_of(&self, table: TableId) -> Vec<TableId> {
        let parents = self.parents.get(&table).cloned().unwrap_or_default();
        let remote: Vec<_> = parents.iter().flat_map(|parent| self.ancestors_of(*parent)).collect();
        [parents, remote].concat()
    }

    /// Whether reading `table` also reads rows that its unique keys do not cover.
    pub fn has_child_tables(&self, table: TableId) -> bool {
        self.extended.contains(&table)
    }
}
