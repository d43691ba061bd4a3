//! Infers which column holds the tenant, and in which tables a column of that name does not.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use askql_catalog::{TableId, VisibleTable};
use askql_context::words;

use super::inheritance::Inheritance;
use super::keys::{Evidence, KeyGraph, entity_stems, has_word, is_polymorphic};
use super::membership::{is_person_column, is_person_table};

/// What tenant columns are usually called, less case and underscores, the most likely first.
const USUAL_NAMES: [&str; 9] = [
    "tenantid",
    "tenant",
    "organizationid",
    "organisationid",
    "orgid",
    "workspaceid",
    "accountid",
    "companyid",
    "teamid",
];
/// A key with any other name is a candidate only if this many tables have it.
const MIN_TABLES_WITH_OTHER_NAME: usize = 3;
/// Many tables refer to these lookup tables, whose rows are not tenants.
const LOOKUP_WORDS: &[&str] = &[
    "category", "country", "currency", "date", "language", "locale", "plan", "region", "state",
    "status", "type", "unit",
];

/// A table, and the index of one of its columns.
pub(super) type ColumnRef = (TableId, usize);

pub(super) struct TenantColumn<'a> {
    pub name: &'a str,
    /// The key of the table of tenants, if there is such a table.
    pub tenants_key: Option<ColumnRef>,
    /// The tables in which the column holds the tenant, with its index.
    pub holders: BTreeMap<TableId, usize>,
    /// The tables whose column of this name refers, or may refer, to something else.
    pub homonyms: BTreeSet<TableId>,
    /// The names of the other candidates.
    pub alternatives: Vec<&'a str>,
}

struct Candidate<'a> {
    name: &'a str,
    columns: BTreeMap<TableId, usize>,
    tenants_key: Option<ColumnRef>,
    /// The table of tenants, and the tables that its keys lead to.
    ancestors: BTreeSet<TableId>,
    /// The index in `USUAL_NAMES`.
    priority: Option<usize>,
}

impl<'a> TenantColumn<'a> {
    pub fn infer(graph: &KeyGraph<'a>, inheritance: &Inheritance) -> Option<Self> {
        let candidates = find_candidates(graph);
        let is_nested = |inner: &Candidate| {
            candidates.iter().any(|outer| outer.contains(inner) && !inner.contains(outer))
        };
        let best = candidates.iter().max_by_key(|candidate| {
            let is_usual = candidate.priority.is_some()
                && (candidate.tenants_key.is_some() || candidate.columns.len() > 1);
            let priority = Reverse(candidate.priority.unwrap_or(usize::MAX));
            let is_explicit = candidate.is_explicit(&candidates);
            (is_explicit, !is_nested(candidate), is_usual, candidate.columns.len(), priority)
        })?;
        let homonyms = best.find_homonyms(graph, inheritance);
        let mut holders = best.columns.clone();
        holders.retain(|table, _| !homonyms.contains(table));
        let usual = candidates.iter().filter(|other| other.priority.is_some());
        let alternatives =
            usual.map(|other| other.name).filter(|name| *name != best.name).collect();
        Some(Self {
            name: best.name,
            tenants_key: best.tenants_key,
            holders,
            homonyms,
            alternatives,
        })
    }

    pub fn tenants_table(&self) -> Option<TableId> {
        self.tenants_key.map(|(table, _)| table)
    }
}

fn find_candidates<'a>(graph: &KeyGraph<'a>) -> Vec<Candidate<'a>> {
    let get_priority = |name: &str| {
        let name = words::split(name).concat();
        USUAL_NAMES.iter().position(|usual| *usual == name)
    };
    // The policy matches the tenant column's name in any letter case.
    let mut by_name = BTreeMap::<String, (&str, BTreeMap<_, _>, usize)>::new();
    for table in graph.base_tables() {
        for (index, column) in table.columns.iter().enumerate() {
            let is_required_key = !column.nullable
                && (graph.keys_of(table.id).iter())
                    .any(|key| key.link.columns == [index] && key.evidence != Evidence::Ambiguous);
            let (_, columns, key_count) = (by_name.entry(column.name.to_ascii_lowercase()))
                .or_insert((&column.name, BTreeMap::new(), 0));
            columns.insert(table.id, index);
            *key_count += usize::from(is_required_key);
        }
    }
    let candidates = by_name.into_values().filter_map(|(name, columns, key_count)| {
        let priority = get_priority(name);
        let is_common_key = key_count >= MIN_TABLES_WITH_OTHER_NAME
            && !name.contains("${")
            && !is_person_column(name)
            && !has_word(name, LOOKUP_WORDS);
        (priority.is_some() || is_common_key).then(|| {
            let tenants_key = find_tenants_key(graph, name, &columns);
            let ancestors = find_ancestors(graph, tenants_key.map(|(table, _)| table));
            Candidate { name, columns, tenants_key, ancestors, priority }
        })
    });
    candidates.collect()
}

/// `table` and the tables that its keys lead to, except by way of a person.
fn find_ancestors(graph: &KeyGraph, table: Option<TableId>) -> BTreeSet<TableId> {
    let (mut ancestors, mut pending) = (BTreeSet::new(), Vec::from_iter(table));
    while let Some(table) = pending.pop() {
        if ancestors.insert(table) {
            let parents = graph.keys_of(table).iter().map(|key| key.link.parent);
            pending.extend(parents.filter(|parent| !is_person_table(&graph.catalog[*parent])));
        }
    }
    ancestors
}

/// The key that the columns called `name` refer to. Of several, that of the table named after them.
fn find_tenants_key(
    graph: &KeyGraph,
    name: &str,
    columns: &BTreeMap<TableId, usize>,
) -> Option<ColumnRef> {
    let mut reference_counts = BTreeMap::<ColumnRef, usize>::new();
    for (&table, &column) in columns {
        for key in graph.keys_of(table) {
            if key.link.columns == [column] && key.evidence != Evidence::Ambiguous {
                let parent_key = (key.link.parent, key.link.parent_columns[0]);
                *reference_counts.entry(parent_key).or_default() += 1;
            }
        }
    }
    let entity = entity_stems(name).concat();
    let is_namesake = |table: &VisibleTable| {
        let stems = words::stems(&table.name.name).concat();
        stems == entity || entity == "org" && ["organ", "organis"].contains(&stems.as_str())
    };
    for table in graph.base_tables().filter(|table| is_namesake(table)) {
        let is_referenced = reference_counts.keys().any(|(parent, _)| *parent == table.id);
        let has_undeclared_key = columns.iter().any(|(child, column)| {
            !graph.catalog[*child].links.iter().any(|link| link.columns.contains(column))
        });
        if let [key] = table.primary_key[..]
            && !is_referenced
            && has_undeclared_key
            && columns.iter().any(|(child, column)| {
                graph.catalog[*child].columns[*column].kind == table.columns[key].kind
            })
        {
            reference_counts.insert((table.id, key), 0);
        }
    }
    // A table that has the column beside the referenced key belongs to a tenant, and is not one.
    reference_counts.retain(|(table, key), _| {
        is_namesake(&graph.catalog[*table]) || columns.get(table).is_none_or(|own| own == key)
    });
    let rank =
        |((table, _), count): &(ColumnRef, usize)| (is_namesake(&graph.catalog[*table]), *count);
    reference_counts.into_iter().max_by_key(rank).map(|(key, _)| key)
}

impl Candidate<'_> {
    /// Whether it is named "tenant". A lone `tenant_id` that refers to no table, beside another
    /// candidate, is an identity provider's tenant, as in a table of single sign-on settings.
    fn is_explicit(&self, candidates: &[Self]) -> bool {
        let is_external = self.tenants_key.is_none()
            && self.columns.len() == 1
            && candidates.iter().any(|other| {
                other.columns.len() > 1
                    && other.priority.is_some()
                    && self.columns.keys().all(|table| other.columns.contains_key(table))
                    && !self.contains(other)
            });
        entity_stems(self.name) == ["tenant"] && !is_external
    }

    /// Whether each of `inner`'s tenants belongs to one of these, as a team does to an account.
    fn contains(&self, inner: &Self) -> bool {
        let can_contain = match (self.priority, inner.priority) {
            (Some(outer), Some(inner)) => self.tenants_key.is_some() || outer < inner,
            (None, Some(_)) => self.columns.len() > 2 * inner.columns.len(),
            (_, None) => true,
        };
        can_contain
            && self.name != inner.name
            && inner.ancestors.iter().any(|table| {
                self.columns
                    .get(table)
                    .is_some_and(|column| inner.tenants_key != Some((*table, *column)))
            })
    }

    fn find_homonyms(&self, graph: &KeyGraph, inheritance: &Inheritance) -> BTreeSet<TableId> {
        let catalog = graph.catalog;
        // `None` where no key is declared on the column.
        let refers_to_tenant = |table: TableId| {
            let parents = self.follow_declared_keys(graph, table);
            (!parents.is_empty()).then(|| {
                parents.iter().all(|parent| {
                    Some(*parent) == self.tenants_key
                        || self.columns.get(&parent.0) == Some(&parent.1)
                            && !self.is_own_identifier(&catalog[parent.0], parent.1)
                })
            })
        };
        let is_overloaded =
            self.columns.keys().any(|table| refers_to_tenant(*table) == Some(false));
        let is_ambiguous = |table: &VisibleTable, column: usize| {
            let has_other_type = self.tenants_key.is_some_and(|(tenants, key)| {
                let kinds = [&catalog[tenants].columns[key], &table.columns[column]];
                kinds[0].kind.is_numeric() != kinds[1].kind.is_numeric()
            });
            let is_other_table = |id: &TableId| self.tenants_key.is_none_or(|key| key.0 != *id);
            let namesakes = graph.find_namesakes(table, column);
            is_overloaded
                || has_other_type
                || is_polymorphic(table, column)
                || self.is_own_identifier(table, column)
                || namesakes.iter().any(|id| is_other_table(id) && self.columns.contains_key(id))
                || self.tenants_key.is_some() && namesakes.iter().any(is_other_table)
        };
        let mut homonyms = BTreeSet::new();
        for (&table, &column) in &self.columns {
            // A child table declares none of the keys that it inherits.
            let lineage = [table].into_iter().chain(inheritance.ancestors_of(table));
            let lineage: Vec<_> = lineage.filter(|id| self.columns.contains_key(id)).collect();
            let is_tenant = Some((table, column)) == self.tenants_key
                || (lineage.iter().find_map(|id| refers_to_tenant(*id)))
                    .unwrap_or_else(|| !is_ambiguous(&catalog[table], column));
            if !is_tenant {
                // Reading an ancestor reads this table's rows too.
                homonyms.extend(lineage);
            }
        }
        homonyms
    }

    /// The columns that `table`'s column leads to by declared keys, through columns of its name.
    fn follow_declared_keys(&self, graph: &KeyGraph, table: TableId) -> BTreeSet<ColumnRef> {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![table]);
        while let Some(child) = pending.pop() {
            for link in &graph.catalog[child].links {
                for (column, parent_column) in link.columns.iter().zip(&link.parent_columns) {
                    if self.columns.get(&child) == Some(column)
                        && reached.insert((link.parent, *parent_column))
                        && self.columns.get(&link.parent) == Some(parent_column)
                    {
                        pending.push(link.parent);
                    }
                }
            }
        }
        reached
    }

    /// Whether the column identifies rows other than tenants, as `bank_accounts.account_id` may.
    fn is_own_identifier(&self, table: &VisibleTable, column: usize) -> bool {
        self.tenants_key != Some((table.id, column))
            && table.primary_key == [column]
            && words::stems(&table.name.name).ends_with(&entity_stems(self.name))
    }
}
