//! A schema's foreign keys, declared and inferred, with the evidence for each.

use std::collections::BTreeSet;

use askql_catalog::{ResolvedForeignKey, TableId, VisibleCatalog, VisibleTable};
use askql_context::{inferred_links, words};
use foldhash::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Declared,
    /// The column has the parent's name, and nothing suggests another parent.
    Inferred,
    /// The name fits only in part, or fits another table too. No rule is drafted from such a key.
    Ambiguous,
}

#[derive(Debug)]
pub(super) struct ForeignKey {
    pub child: TableId,
    pub link: ResolvedForeignKey,
    pub evidence: Evidence,
}

pub(super) struct KeyGraph<'a> {
    pub catalog: &'a VisibleCatalog,
    /// Indexed by the child's `TableId`.
    keys: Vec<Vec<ForeignKey>>,
    /// The base tables, by the concatenated stems of their names.
    tables_by_stems: HashMap<String, Vec<TableId>>,
    /// The parents of the declared single-column keys, by lower-cased column name.
    declared_parents: HashMap<String, BTreeSet<TableId>>,
}

impl<'a> KeyGraph<'a> {
    pub fn new(catalog: &'a VisibleCatalog) -> Self {
        let mut graph = Self {
            catalog,
            keys: catalog.tables().iter().map(|_| Vec::new()).collect(),
            tables_by_stems: HashMap::default(),
            declared_parents: HashMap::default(),
        };
        for table in graph.base_tables() {
            let stems = words::stems(&table.name.name).concat();
            graph.tables_by_stems.entry(stems).or_default().push(table.id);
            for link in &table.links {
                if let [column] = link.columns[..] {
                    let name = table.columns[column].name.to_lowercase();
                    graph.declared_parents.entry(name).or_default().insert(link.parent);
                }
                let (link, evidence) = (link.clone(), Evidence::Declared);
                graph.keys[table.id.0].push(ForeignKey { child: table.id, link, evidence });
            }
        }
        for (child, link) in inferred_links(catalog) {
            let has_view = catalog[child].kind.is_view() || catalog[link.parent].kind.is_view();
            if !has_view && !is_polymorphic(&catalog[child], link.columns[0]) {
                let evidence = graph.rate_inferred_link(&catalog[child], &link);
                graph.keys[child.0].push(ForeignKey { child, link, evidence });
            }
        }
        graph
    }

    /// Every table that is not a view, partitions included.
    pub fn base_tables(&self) -> impl Iterator<Item = &'a VisibleTable> + use<'a> {
        self.catalog.tables().iter().filter(|table| !table.kind.is_view())
    }

    pub fn keys_of(&self, child: TableId) -> &[ForeignKey] {
        &self.keys[child.0]
    }

    /// The other tables that `column` is named after, alone or behind a prefix of `child`'s name:
    /// `ledger_entries.account_id` gives `accounts` and `ledger_accounts`.
    pub fn find_namesakes(&self, child: &VisibleTable, column: usize) -> Vec<TableId> {
        let entity = entity_stems(&child.columns[column].name).concat();
        let prefix = words::stems(&child.name.name);
        let names = (0..=prefix.len()).map(|length| prefix[..length].concat() + &entity);
        let tables = names.filter_map(|name| self.tables_by_stems.get(&name)).flatten().copied();
        let (same_schema, other_schemas): (Vec<_>, Vec<_>) = tables
            .filter(|id| *id != child.id)
            .partition(|id| self.catalog[*id].name.schema == child.name.schema);
        if same_schema.is_empty() { other_schemas } else { same_schema }
    }

    fn rate_inferred_link(&self, child: &VisibleTable, link: &ResolvedForeignKey) -> Evidence {
        let name = child.columns[link.columns[0]].name.to_lowercase();
        let parent_key = &self.catalog[link.parent].columns[link.parent_columns[0]];
        let is_named_for_parent = match self.find_namesakes(child, link.columns[0])[..] {
            [] => parent_key.name.to_lowercase() == name,
            [namesake] => namesake == link.parent,
            _ => false,
        };
        let mut declared_parents = self.declared_parents.get(&name).into_iter().flatten();
        if is_named_for_parent && declared_parents.all(|parent| *parent == link.parent) {
            Evidence::Inferred
        } else {
            Evidence::Ambiguous
        }
    }
}

impl ForeignKey {
    pub fn is_nullable(&self, catalog: &VisibleCatalog) -> bool {
        self.link.columns.iter().any(|column| is_nullable(&catalog[self.child], *column))
    }
}

/// SQLite reports a primary key's column as nullable unless it is declared `NOT NULL`.
pub(super) fn is_nullable(table: &VisibleTable, column: usize) -> bool {
    table.columns[column].nullable && !table.primary_key.contains(&column)
}

/// Whether the name ends as a reference does: `project_id`, `projectId`, `project_uuid`.
pub(super) fn is_reference_name(name: &str) -> bool {
    matches!(&words::split(name)[..], [_, .., last] if last == "id" || last == "uuid")
}

/// The stems of what a column refers to: `billing_address_id` gives those of "billing address".
pub(super) fn entity_stems(column_name: &str) -> Vec<String> {
    let mut words = words::split(column_name);
    if is_reference_name(column_name) {
        words.pop();
    } else if let [word] = &mut words[..]
        && word.len() > 4
        && word.ends_with("id")
    {
        word.truncate(word.len() - 2);
    }
    words.iter().map(|word| words::stem(word)).collect()
}

/// Whether another column names the table that `column` refers to in each row: Rails pairs
/// `owner_id` with `owner_type`, and Django pairs `object_id` with `content_type_id`.
pub(super) fn is_polymorphic(table: &VisibleTable, column: usize) -> bool {
    let name = &table.columns[column].name;
    let entity = entity_stems(name).concat();
    let is_discriminator = |other: &str| {
        let stems = entity_stems(other).concat();
        stems.strip_suffix("type") == Some(&entity) || entity == "object" && stems == "contenttype"
    };
    is_reference_name(name) && table.columns.iter().any(|other| is_discriminator(&other.name))
}

/// Whether one of the words of `name` has the stem of one of `vocabulary`.
pub(super) fn has_word(name: &str, vocabulary: &[&str]) -> bool {
    let stems = words::stems(name);
    vocabulary.iter().any(|word| stems.contains(&words::stem(word)))
}

/// Whether the last word of `name` has the stem of one of `vocabulary`.
pub(super) fn ends_with_word(name: &str, vocabulary: &[&str]) -> bool {
    words::split(name).last().is_some_and(|word| has_word(word, vocabulary))
}
