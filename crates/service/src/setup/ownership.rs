//! Infers the policy that gives each row to its tenant, and leaves out soft-deleted rows.

use std::collections::{BTreeMap, BTreeSet};

use askql_catalog::{
    Policy, PolicyError, Restriction, TableId, Tenancy, TenancyMode, TypeKind, VisibleCatalog,
    VisibleTable,
};
use askql_context::words;

use super::inheritance::Inheritance;
use super::keys::{Evidence, ForeignKey, KeyGraph, has_word, is_polymorphic};
use super::membership::{find_memberships, is_person_table};
use super::names::PolicyNames;
use super::paths::{Path, PathFinder};
use super::tenant_column::TenantColumn;

#[derive(Default)]
pub(super) struct Ownership {
    /// Its `tenancy`, `foreign_keys` and `row_filters`. No tenancy if no tenant column was found.
    pub policy: Policy,
    /// The other columns that could be the tenant's.
    pub alternative_columns: Vec<String>,
    /// What the operator must decide or check, in prose: a summary, then lines of detail.
    pub notes: BTreeMap<TableId, Vec<String>>,
    /// The tables that `policy` would restrict by a column that may not hold the tenant.
    pub unsafe_tables: BTreeSet<TableId>,
}

impl Ownership {
    /// No rule reads one of `excluded_tables`, to which the role will have no access.
    pub fn infer(
        catalog: &VisibleCatalog,
        names: &PolicyNames,
        excluded_tables: &BTreeSet<TableId>,
    ) -> Self {
        let (graph, inheritance) = (KeyGraph::new(catalog), Inheritance::new(catalog));
        let mut builder = Builder {
            catalog,
            names,
            graph: &graph,
            inheritance: &inheritance,
            excluded_tables,
            ownership: Self::default(),
        };
        if let Some(tenant) = TenantColumn::infer(&graph, &inheritance) {
            builder.add_tenancy(&tenant);
        }
        for table in builder.find_rule_targets() {
            if let Some(condition) = format_not_deleted(catalog, table) {
                builder.add_filter(table.id, &condition);
            }
        }
        builder.ownership
    }
}

struct Builder<'a> {
    catalog: &'a VisibleCatalog,
    names: &'a PolicyNames<'a>,
    graph: &'a KeyGraph<'a>,
    inheritance: &'a Inheritance,
    excluded_tables: &'a BTreeSet<TableId>,
    ownership: Ownership,
}

impl<'a> Builder<'a> {
    /// The tables that get rules of their own. Partitions and child tables take their parent's.
    fn find_rule_targets(&self) -> Vec<&'a VisibleTable> {
        let is_target = |table: &&VisibleTable| {
            !self.excluded_tables.contains(&table.id)
                && !self.ownership.unsafe_tables.contains(&table.id)
                && self.inheritance.ancestors_of(table.id).is_empty()
        };
        self.graph.base_tables().filter(is_target).collect()
    }

    fn add_tenancy(&mut self, tenant: &TenantColumn) {
        let column = Some(tenant.name.to_owned());
        self.ownership.policy.tenancy =
            Some(Tenancy { column, ..Tenancy::new(TenancyMode::Filter) });
        self.ownership.alternative_columns =
            tenant.alternatives.iter().map(|name| (*name).to_owned()).collect();
        // The policy decides where a column of that name counts, so it is asked, not predicted.
        let by_column =
            self.find_served(|restriction| matches!(restriction, Restriction::Tenant(_)));
        self.ownership.unsafe_tables = &tenant.homonyms & &by_column;

        let mut owned: BTreeSet<_> =
            tenant.holders.keys().copied().filter(|id| by_column.contains(id)).collect();
        if let Some((tenants, key)) = tenant.tenants_key
            && !self.ownership.unsafe_tables.contains(&tenants)
            && !self.excluded_tables.contains(&tenants)
            && owned.insert(tenants)
        {
            let key = self.format_column(tenants, key);
            self.add_filter(tenants, &format!("{key} = :tenant"));
        }
        let shared_by_membership = self.add_memberships(tenant);
        self.add_paths(tenant, &owned, &shared_by_membership);

        // A role that cannot read a homonym's parent would restrict it by the column after all.
        let served = self.find_served(|_| true);
        self.ownership.unsafe_tables.extend(&tenant.homonyms - &served);
    }

    /// The tables that the policy so far serves under a restriction for which `predicate` holds.
    fn find_served(&self, predicate: impl Fn(&Restriction) -> bool) -> BTreeSet<TableId> {
        let Ok(applied) = self.apply(&self.ownership.policy) else { return BTreeSet::new() };
        let served = applied.tables().iter().filter(|it| it.restrictions.iter().any(&predicate));
        let served: BTreeSet<_> = served.map(|table| &table.name).collect();
        let tables = self.catalog.tables().iter().filter(|table| served.contains(&table.name));
        tables.map(|table| table.id).collect()
    }

    fn apply(&self, policy: &Policy) -> Result<VisibleCatalog, PolicyError> {
        VisibleCatalog::new(self.catalog.whole().clone(), policy)
    }

    /// Returns the tables of which one row may belong to several tenants.
    fn add_memberships(&mut self, tenant: &TenantColumn) -> BTreeSet<TableId> {
        let (catalog, mut shared) = (self.catalog, BTreeSet::new());
        let targets: BTreeSet<_> = self.find_rule_targets().iter().map(|table| table.id).collect();
        for (members, mut keys) in find_memberships(self.graph, tenant) {
            shared.insert(members);
            keys.retain(|key| targets.contains(&key.child));
            // A required tenant column names the owner. A nullable one may name the last one used.
            let own_column = tenant.holders.get(&members).map(|at| &catalog[members].columns[*at]);
            if !targets.contains(&members) || own_column.is_some_and(|column| !column.nullable) {
                continue;
            }
            match keys[..] {
                [] => {}
                [key] if self.identifies_one_row(key) => {
                    self.add_filter(members, &self.format_membership(tenant, key));
                    if own_column.is_some() {
                        let summary =
                            format!("shows only members whose {} is the tenant too.", tenant.name);
                        self.add_note(members, &summary, Vec::new());
                    }
                }
                _ => {
                    let filters = keys.iter().map(|key| self.format_membership(tenant, key));
                    let summary = "has no certain membership table. Its row filter might be:";
                    self.add_note(members, summary, filters.collect());
                }
            }
        }
        // People who join a tenant's teams or projects may join those of several tenants.
        let membership_tables = (self.graph.base_tables())
            .filter(|table| has_word(&table.name.name, &["member", "membership"]));
        for key in membership_tables.flat_map(|table| self.graph.keys_of(table.id)) {
            let parent = &catalog[key.link.parent];
            if is_person_table(parent) && !tenant.holders.contains_key(&parent.id) {
                shared.insert(parent.id);
            }
        }
        shared
    }

    /// Whether `parent_key IN (SELECT key ...)` matches at most one parent row for each value.
    fn identifies_one_row(&self, key: &ForeignKey) -> bool {
        let parent = &self.catalog[key.link.parent];
        let child_column = &self.catalog[key.child].columns[key.link.columns[0]];
        let parent_column = &parent.columns[key.link.parent_columns[0]];
        key.evidence != Evidence::Ambiguous
            && parent.keys().any(|unique_key| unique_key == key.link.parent_columns)
            && !self.inheritance.has_child_tables(parent.id)
            && child_column.kind == parent_column.kind
            && child_column.collation == parent_column.collation
    }

    fn format_membership(&self, tenant: &TenantColumn, key: &ForeignKey) -> String {
        let not_deleted = format_not_deleted(self.catalog, &self.catalog[key.child]);
        format!(
            "{} IN (SELECT {} FROM {} WHERE {} = :tenant{})",
            self.format_column(key.link.parent, key.link.parent_columns[0]),
            self.format_column(key.child, key.link.columns[0]),
            self.catalog.sql_name(key.child),
            self.format_column(key.child, tenant.holders[&key.child]),
            not_deleted.map(|condition| format!(" AND {condition}")).unwrap_or_default(),
        )
    }

    fn add_paths(
        &mut self,
        tenant: &TenantColumn,
        owned: &BTreeSet<TableId>,
        shared_by_membership: &BTreeSet<TableId>,
    ) {
        let finder = PathFinder::new(self.graph, tenant, shared_by_membership);
        let mut keys = Vec::new();
        for table in self.find_rule_targets() {
            if owned.contains(&table.id) || shared_by_membership.contains(&table.id) {
                continue;
            }
            match finder.find_path(table) {
                Path::None => {}
                Path::Certain(key) => keys.push(key),
                Path::Uncertain { keys, unresolved_columns } => {
                    let keys = keys.iter().map(|key| self.describe_key(key));
                    let columns =
                        unresolved_columns.iter().map(|at| describe_unresolved(table, *at));
                    let summary = "has no certain path to a tenant. The candidates are:";
                    self.add_note(table.id, summary, keys.chain(columns).collect());
                }
            }
        }
        // Dropping a rule may leave other rules without a parent, so this repeats until none is dropped.
        while let Ok(applied) = self.apply(&self.build_policy_with(&keys)) {
            let hidden = applied.hidden_tables().iter().map(|table| (&table.name, &table.reason));
            let reasons: BTreeMap<_, _> = hidden.collect();
            let key_count = keys.len();
            keys.retain(|key| {
                let parent = &self.catalog[key.link.parent];
                let is_parent_omitted = self.excluded_tables.contains(&parent.id)
                    || self.ownership.unsafe_tables.contains(&parent.id);
                let reason = match reasons.get(&self.catalog[key.child].name) {
                    _ if is_parent_omitted => format!("{} is not in `tables`", parent.name.name),
                    Some(reason) => (*reason).clone(),
                    None => return true,
                };
                let details = vec![self.describe_key(key), reason];
                self.add_note(key.child, "has a path that cannot be used:", details);
                false
            });
            if keys.len() == key_count {
                self.ownership.policy = self.build_policy_with(&keys);
                break;
            }
        }
    }

    /// The policy so far, with a `through` rule for each of `keys`.
    fn build_policy_with(&self, keys: &[&ForeignKey]) -> Policy {
        let mut policy = self.ownership.policy.clone();
        for key in keys {
            let child_column = self.names.format_column(key.child, self.choose_key_column(key));
            if key.evidence != Evidence::Declared {
                let parent_column =
                    self.names.format_column(key.link.parent, key.link.parent_columns[0]);
                policy.foreign_keys.insert(child_column.clone(), parent_column);
            }
            if let Some(tenancy) = &mut policy.tenancy {
                tenancy.through.insert(child_column, self.names.format_table(key.link.parent));
            }
        }
        policy
    }

    /// `through` names a key by one column, so this is one that the child's other keys lack.
    fn choose_key_column(&self, key: &ForeignKey) -> usize {
        let links = &self.catalog[key.child].links;
        let use_count = |at: &&usize| links.iter().filter(|it| it.columns.contains(at)).count();
        *key.link.columns.iter().min_by_key(use_count).unwrap_or(&key.link.columns[0])
    }

    fn describe_key(&self, key: &ForeignKey) -> String {
        let columns = |table: TableId, indexes: &[usize]| {
            let names = indexes.iter().map(|at| self.catalog[table].columns[*at].name.as_str());
            names.collect::<Vec<_>>().join(", ")
        };
        let verb = match key.evidence {
            Evidence::Declared => "refers to",
            Evidence::Inferred => "is undeclared, and seems to refer to",
            Evidence::Ambiguous => "is undeclared, and may refer to",
        };
        format!(
            "{} {verb} {} ({}){}",
            columns(key.child, &key.link.columns),
            self.names.format_table(key.link.parent),
            columns(key.link.parent, &key.link.parent_columns),
            if key.is_nullable(self.catalog) {
                "; rows where it is NULL would be hidden"
            } else {
                ""
            },
        )
    }

    fn add_note(&mut self, table: TableId, summary: &str, details: Vec<String>) {
        let summary = format!("{} {summary}", self.names.format_table(table));
        self.ownership.notes.insert(table, [vec![summary], details].concat());
    }

    fn add_filter(&mut self, table: TableId, condition: &str) {
        (self.ownership.policy.row_filters.entry(self.names.format_table(table)))
            .and_modify(|filter| filter.extend([" AND ", condition]))
            .or_insert_with(|| condition.to_owned());
    }

    fn format_column(&self, table: TableId, column: usize) -> String {
        self.catalog.dialect().identifier(&self.catalog[table].columns[column].name)
    }
}

fn describe_unresolved(table: &VisibleTable, column: usize) -> String {
    let name = &table.columns[column].name;
    if is_polymorphic(table, column) {
        format!("{name} is polymorphic, so it needs a row filter")
    } else {
        format!("{name} refers to an unknown table")
    }
}

/// The condition that leaves out a table's soft-deleted rows.
fn format_not_deleted(catalog: &VisibleCatalog, table: &VisibleTable) -> Option<String> {
    table.columns.iter().find_map(|column| {
        let name = || catalog.dialect().identifier(&column.name);
        match words::split(&column.name).concat().as_str() {
            "deletedat" | "deletedon" | "discardedat" if column.nullable => {
                Some(format!("{} IS NULL", name()))
            }
            "deleted" | "isdeleted" if column.kind == TypeKind::Boolean => {
                Some(format!("NOT coalesce({}, false)", name()))
            }
            _ => None,
        }
    })
}
