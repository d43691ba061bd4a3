//! Finds the foreign keys that a database does not declare, from the names of its columns.

use std::borrow::Cow;

use askql_catalog::{ResolvedForeignKey, TableId, TypeKind, VisibleCatalog, VisibleTable};
use foldhash::HashMap;

use crate::words::{split, stem};

/// Words that end the name of a key.
const KEY_WORDS: &[&str] = &["id", "uuid", "key", "code", "no", "num", "number", "sk", "pk", "fk"];

/// A name that more tables than this answer to says nothing about any of them.
const MAX_RIVALS: usize = 16;

/// How well a name points to a key, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// `customer_id` for `customers.id`.
    Table,
    /// `cust_no` for `customers.cust_no`, or `o_custkey` for `c_custkey`.
    Key,
    /// `customer_id` for `shop_customers.id`.
    TableEnding,
}

struct Parent<'a> {
    table: &'a VisibleTable,
    key: usize,
    evidence: Evidence,
}

/// The keys of a catalog, by each name under which another table may refer to them.
type Parents<'a> = HashMap<String, Vec<Parent<'a>>>;

/// The undeclared keys that names suggest, each with the table that holds it, in catalog order.
///
/// A column that could equally refer to two tables is left out. Masked columns are never linked.
pub fn inferred_links(catalog: &VisibleCatalog) -> Vec<(TableId, ResolvedForeignKey)> {
    let mut names = Names::default();
    let mut parents = Parents::default();
    for table in catalog.listed() {
        add_parent(&mut parents, table, &mut names);
    }
    for rivals in parents.values_mut() {
        rivals.sort_by_key(|parent| home(parent.table));
    }
    let mut links = Vec::new();
    for table in catalog.listed() {
        for (position, column) in table.columns.iter().enumerate() {
            let is_declared = table.links.iter().any(|link| link.columns.contains(&position));
            if is_declared || !can_be_key(table, position) {
                continue;
            }
            if let Some(parent) = find_parent(&parents, table, position, names.of(&column.name)) {
                let (columns, parent_columns) = (vec![position], vec![parent.key]);
                links.push((
                    table.id,
                    ResolvedForeignKey { columns, parent: parent.table.id, parent_columns },
                ));
            }
        }
    }
    links
}

/// Stems each distinct name once, since large schemas repeat theirs.
#[derive(Default)]
struct Names<'a>(HashMap<&'a str, Vec<String>>);

impl<'a> Names<'a> {
    fn of(&mut self, name: &'a str) -> &[String] {
        self.0.entry(name).or_insert_with(|| {
            let mut words = split(name);
            if let Some(thing) = words.last_mut().filter(|word| is_fused_id(word)) {
                thing.truncate(thing.len() - 2);
                words.push("id".to_owned());
            }
            words.iter().map(|word| stem(word)).collect()
        })
    }
}

/// As in `customerid`. Short words such as "paid" and "uuid" only look so.
fn is_fused_id(word: &str) -> bool {
    word.len() > 5 && word.ends_with("id")
}

fn is_key_word(word: &str) -> bool {
    KEY_WORDS.contains(&word)
}

fn can_be_key(table: &VisibleTable, position: usize) -> bool {
    use TypeKind::{Decimal, Integer, Other, Text, Uuid};
    let column = &table.columns[position];
    column.mask.is_none() && matches!(column.kind, Integer | Decimal | Text | Uuid | Other)
}

fn add_parent<'a>(parents: &mut Parents<'a>, table: &'a VisibleTable, names: &mut Names<'a>) {
    let thing = names.of(split_module(&table.name.name).1).to_vec();
    let Some(key) = own_key(table, &thing, names) else { return };
    let key_words = names.of(&table.columns[key].name).to_vec();
    let Some(ending) = key_words.last() else { return };
    let mut add = |name: String, evidence| {
        parents.entry(name).or_default().push(Parent { table, key, evidence });
    };
    for start in 0..thing.len() {
        let evidence = if start == 0 { Evidence::Table } else { Evidence::TableEnding };
        add(thing[start..].concat() + ending, evidence);
    }
    // A key that refers to another table is that table's to answer for.
    if table.links.iter().any(|link| link.columns == [key]) {
        return;
    }
    let has_prefix = table.columns.len() > 1
        && table.columns.iter().all(|column| names.of(&column.name).first() == key_words.first());
    for words in [Some(&key_words[..]), has_prefix.then(|| &key_words[1..])].into_iter().flatten() {
        if is_telling(words) {
            add(words.concat(), Evidence::Key);
        }
    }
}

/// Whether a key's name says what it identifies: `cust_no` and `aid` do, `id` and `name` do not.
fn is_telling(words: &[String]) -> bool {
    match words {
        [] => false,
        [word] => !is_key_word(word) && (word.ends_with("id") || word.ends_with("key")),
        _ => true,
    }
}

/// The one column that identifies a table's rows: declared, or else evident from its name.
fn own_key<'a>(table: &'a VisibleTable, thing: &[String], names: &mut Names<'a>) -> Option<usize> {
    let key = match table.primary_key[..] {
        [key] => Some(key),
        _ => table.columns.iter().position(|column| match names.of(&column.name) {
            [only] if only == "id" => true,
            [only] => only.strip_suffix("id").is_some_and(|start| abbreviates(start, thing)),
            [start @ .., ending] => is_key_word(ending) && start == thing,
            [] => false,
        }),
    };
    key.filter(|key| can_be_key(table, *key))
}

/// Whether `start` is the beginning of a one-word name, as the "a" of `author.aid` is.
fn abbreviates(start: &str, thing: &[String]) -> bool {
    matches!(thing, [word] if word.starts_with(start))
}

/// Tries the whole name first, then without its leading words: `billing_address_id`, `address_id`.
fn find_parent<'p, 'a>(
    parents: &'p Parents<'a>,
    child: &VisibleTable,
    position: usize,
    words: &[String],
) -> Option<&'p Parent<'a>> {
    let (start, rivals) = (0..words.len()).find_map(|start| {
        let name = match &words[start..] {
            [word] => Cow::Borrowed(word.as_str()),
            several => Cow::Owned(several.concat()),
        };
        Some((start, parents.get(name.as_ref())?))
    })?;
    let is_own_key = |parent: &Parent| parent.table.id == child.id && parent.key == position;
    let fits = |parent: &&Parent| {
        let kinds = [child.columns[position].kind, parent.table.columns[parent.key].kind];
        let is_comparable = kinds[0] == kinds[1]
            || kinds.iter().all(|kind| kind.is_numeric())
            || kinds.contains(&TypeKind::Other);
        is_comparable && home(parent.table).2 == home(child).2
    };
    let rivals = in_reach(rivals, child)?;
    let rank = |parent: &Parent| {
        let is_copy = parent.table.kind.is_view();
        let shared = shared_prefix(&parent.table.name.name, &child.name.name);
        (parent.evidence, is_copy, !is_own_key(parent), usize::MAX - shared)
    };
    let best = rivals.iter().filter(fits).min_by_key(|parent| rank(parent))?;
    let is_tied = |other: &Parent| other.table.id != best.table.id && rank(other) == rank(best);
    // `external_order_id` as a table's own key is seldom a reference to `orders`.
    let is_doubtful = start > 0 && child.primary_key == [position];
    (!is_own_key(best) && !is_doubtful && !rivals.iter().filter(fits).any(is_tied)).then_some(best)
}

/// Of rivals sorted by home, those that share the child's or, when none does, all of them.
fn in_reach<'p, 'a>(rivals: &'p [Parent<'a>], child: &VisibleTable) -> Option<&'p [Parent<'a>]> {
    let start = rivals.partition_point(|parent| home(parent.table) < home(child));
    let end = rivals.partition_point(|parent| home(parent.table) <= home(child));
    let near = if start < end { &rivals[start..end] } else { rivals };
    (near.len() <= MAX_RIVALS).then_some(near)
}

/// A table's catalog, schema and module.
pub(crate) fn home(table: &VisibleTable) -> (Option<&str>, &str, &str) {
    (table.name.catalog.as_deref(), &table.name.schema, split_module(&table.name.name).0)
}

/// Splits `stripe__invoices` into its module and its own name, as dbt and data loaders write them.
/// Most names have no module. Modules come from different systems, so their ids are unrelated.
pub(crate) fn split_module(name: &str) -> (&str, &str) {
    // Salesforce's `invoice__c` has a suffix, not a module.
    name.split_once("__").filter(|(_, own)| own.len() > 1).unwrap_or(("", name))
}

/// The number of leading words that two names share: tables of one module often have a prefix.
fn shared_prefix(left: &str, right: &str) -> usize {
    left.split('_').zip(right.split('_')).take_while(|(left, right)| left == right).count()
}

#[cfg(test)]
mod tests {
    use super::inferred_links;
    use crate::fixture::catalog;

    fn links(tables: &str) -> Vec<String> {
        let catalog = catalog(tables);
        let name = |table, column: usize| {
            format!("{}.{}", catalog.sql_name(table), catalog[table].columns[column].name)
        };
        let links = inferred_links(&catalog).into_iter().map(|(child, link)| {
            format!(
                "{}>{}",
                name(child, link.columns[0]),
                name(link.parent, link.parent_columns[0])
            )
        });
        links.collect()
    }

    #[test]
    fn a_column_named_for_a_table_refers_to_its_key() {
        let found = links("cities: id\npeople: id*, home_city_id\nvisits: id, personid, paid");
        assert_eq!(found, ["people.home_city_id>cities.id", "visits.personid>people.id"]);
    }

    #[test]
    fn a_column_named_as_a_key_refers_to_it() {
        assert_eq!(links("author: aid, name\nwrites: aid"), ["writes.aid>author.aid"]);
        let found = links("buyer: b_custkey*, b_name\nsale: s_salekey*, s_custkey");
        assert_eq!(found, ["sale.s_custkey>buyer.b_custkey"]);
    }

    #[test]
    fn the_nearer_of_two_parents_wins_and_a_tie_is_no_link() {
        let found = links("a.users: id\nb.users: id\nb.posts: user_id\nc.likes: user_id");
        assert_eq!(found, ["b.posts.user_id>b.users.id"]);
        let found = links("blog_tag: id\nshop_tag: id\nshop_item: tag_id\nnote: tag_id");
        assert_eq!(found, ["shop_item.tag_id>shop_tag.id"]);
    }

    #[test]
    fn declared_keys_and_other_types_are_left_alone() {
        assert!(links("users: id*\nposts: user_id>users\nlogs: user_id text").is_empty());
    }
}
