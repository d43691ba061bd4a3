//! Chooses the key by which a table with no tenant column belongs to a tenant.

use std::collections::BTreeSet;

use askql_catalog::{TableId, VisibleTable};
use askql_context::words;

use super::keys::{
    Evidence, ForeignKey, KeyGraph, entity_stems, has_word, is_nullable, is_polymorphic,
    is_reference_name,
};
use super::membership::{is_person_column, is_person_table};
use super::tenant_column::TenantColumn;

/// A reference with one of these words leads to its own table or to another system.
const NON_OWNER_WORDS: &[&str] = &["external", "parent", "public", "remote"];

pub(super) enum Path<'g> {
    /// No key leads to a tenant's rows.
    None,
    Certain(&'g ForeignKey),
    /// Only the schema's owner can tell which of these, if any, leads to the owning tenant.
    Uncertain {
        keys: Vec<&'g ForeignKey>,
        /// The indexes of the columns that refer to an unknown table.
        unresolved_columns: Vec<usize>,
    },
}

pub(super) struct PathFinder<'g> {
    graph: &'g KeyGraph<'g>,
    tenants_table: Option<TableId>,
    /// The tables from which some keys lead to a tenant, less those shared by membership.
    tenant_related: BTreeSet<TableId>,
}

impl<'g> PathFinder<'g> {
    /// A row of `shared_by_membership` may belong to several tenants, so no path passes it.
    pub fn new(
        graph: &'g KeyGraph<'g>,
        tenant: &TenantColumn,
        shared_by_membership: &BTreeSet<TableId>,
    ) -> Self {
        let seeds = tenant.holders.keys().chain(&tenant.homonyms).copied();
        let mut pending: Vec<_> = seeds.chain(tenant.tenants_table()).collect();
        let mut children = vec![Vec::new(); graph.catalog.tables().len()];
        for key in graph.base_tables().flat_map(|table| graph.keys_of(table.id)) {
            children[key.link.parent.0].push(key.child);
        }
        // A reference that is no usable key may still lead to a tenant.
        for table in graph.base_tables() {
            let is_keyless = |index: &usize| {
                is_reference_name(&table.columns[*index].name)
                    && !graph.keys_of(table.id).iter().any(|key| key.link.columns.contains(index))
            };
            for column in (0..table.columns.len()).filter(is_keyless) {
                pending.extend(is_polymorphic(table, column).then_some(table.id));
                for namesake in graph.find_namesakes(table, column) {
                    children[namesake.0].push(table.id);
                }
            }
        }
        let mut tenant_related = BTreeSet::new();
        while let Some(table) = pending.pop() {
            if !shared_by_membership.contains(&table) && tenant_related.insert(table) {
                pending.extend(&children[table.0]);
            }
        }
        Self { graph, tenants_table: tenant.tenants_table(), tenant_related }
    }

    pub fn find_path(&self, table: &VisibleTable) -> Path<'g> {
        let catalog = self.graph.catalog;
        let keys: Vec<_> = (self.graph.keys_of(table.id).iter())
            .filter(|key| key.link.parent != table.id)
            .filter(|key| self.tenant_related.contains(&key.link.parent))
            .collect();
        if keys.is_empty() {
            return Path::None;
        }
        let unresolved_columns = self.find_unresolved_columns(table, &keys);
        let structural: Vec<_> =
            keys.iter().copied().filter(|key| !self.refers_to_person(table, key)).collect();
        let required: Vec<_> =
            structural.iter().copied().filter(|key| !key.is_nullable(catalog)).collect();
        let chosen = match (&required[..], &keys[..]) {
            ([key], _) => {
                let has_rival = structural.iter().any(|other| !self.outranks(key, other))
                    || unresolved_columns.iter().any(|column| {
                        !is_nullable(table, *column) || !self.is_named_for_parent(key)
                    });
                (!has_rival).then_some(*key)
            }
            // `user_settings.user_id` names an owner, which `comments.author_id` does not.
            ([], [key]) if unresolved_columns.is_empty() && !key.is_nullable(catalog) => {
                let entity = entity_stems(&table.columns[key.link.columns[0]].name);
                let parent_stems = words::stems(&catalog[key.link.parent].name.name);
                parent_stems.ends_with(&entity).then_some(*key)
            }
            _ => None,
        };
        match chosen.filter(|key| key.evidence != Evidence::Ambiguous) {
            Some(key) => Path::Certain(key),
            None => Path::Uncertain { keys, unresolved_columns },
        }
    }

    /// Whether the `required` key, and not `other`, leads to the owner. Being nullable is not enough
    /// to rule `other` out, since many schemas leave every key nullable.
    fn outranks(&self, required: &ForeignKey, other: &ForeignKey) -> bool {
        let parent = required.link.parent;
        other.link.parent == parent
            || self.is_named_for_parent(required)
            || self.graph.keys_of(other.link.parent).iter().any(|key| key.link.parent == parent)
    }

    /// As `order_items` is for `orders`.
    fn is_named_for_parent(&self, key: &ForeignKey) -> bool {
        let get_stems = |table: TableId| words::stems(&self.graph.catalog[table].name.name);
        get_stems(key.child).starts_with(&get_stems(key.link.parent))
    }

    fn refers_to_person(&self, table: &VisibleTable, key: &ForeignKey) -> bool {
        Some(key.link.parent) != self.tenants_table
            && (is_person_table(&self.graph.catalog[key.link.parent])
                || key.link.columns.iter().any(|at| is_person_column(&table.columns[*at].name)))
    }

    /// The columns that are named and typed as keys, but whose parent is unknown. Any of them may
    /// lead to the owner.
    fn find_unresolved_columns(&self, table: &VisibleTable, keys: &[&ForeignKey]) -> Vec<usize> {
        let is_unresolved = |index: &usize| {
            let column = &table.columns[*index];
            let has_key_type =
                keys.iter().any(|key| table.columns[key.link.columns[0]].kind == column.kind);
            let is_resolved = self.graph.keys_of(table.id).iter().any(|key| {
                key.link.columns.contains(index)
                    && (key.evidence != Evidence::Ambiguous
                        || key.link.parent == table.id
                        || self.tenant_related.contains(&key.link.parent))
            });
            let has_related_namesake = || {
                let namesakes = self.graph.find_namesakes(table, *index);
                namesakes.iter().any(|namesake| self.tenant_related.contains(namesake))
            };
            is_reference_name(&column.name)
                && !is_resolved
                && table.primary_key != [*index]
                && !is_person_column(&column.name)
                && (is_polymorphic(table, *index)
                    || has_related_namesake()
                    || has_key_type && !has_word(&column.name, NON_OWNER_WORDS))
        };
        (0..table.columns.len()).filter(is_unresolved).collect()
    }
}
