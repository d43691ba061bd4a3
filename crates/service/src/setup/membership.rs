//! Finds the tables of people, and the tables that make a row a member of several tenants.

use std::collections::BTreeMap;

use askql_catalog::{TableId, VisibleTable};
use askql_context::words;

use super::keys::{Evidence, ForeignKey, KeyGraph, ends_with_word, entity_stems, has_word};
use super::tenant_column::TenantColumn;

/// The last word of the name of a table of people.
const PERSON_TABLE_WORDS: &[&str] =
    &["admin", "agent", "employee", "member", "membership", "person", "profile", "staff", "user"];
/// A column with one of these words says who acted on a row, which is not who owns it.
const ACTOR_WORDS: &[&str] = &[
    "actor", "approver", "assignee", "author", "by", "creator", "editor", "inviter", "reporter",
    "reviewer", "sender", "user",
];
/// The last word of the name of a table that gives a person a position in a tenant.
const POSITION_WORDS: &[&str] = &[
    "admin",
    "agent",
    "collaborator",
    "employee",
    "member",
    "membership",
    "role",
    "seat",
    "staff",
];
/// A table with one of these words pairs a tenant with people who are not its members.
const NON_MEMBER_WORDS: &[&str] = &[
    "archive",
    "backup",
    "ban",
    "banned",
    "blocked",
    "copy",
    "deleted",
    "former",
    "history",
    "invitation",
    "invite",
    "old",
    "pending",
    "removed",
    "request",
];

pub(super) fn is_person_column(name: &str) -> bool {
    // Unstemmed, since "author" and "authorization" have one stem.
    words::split(name).iter().any(|word| ACTOR_WORDS.contains(&word.as_str()))
}

pub(super) fn is_person_table(table: &VisibleTable) -> bool {
    ends_with_word(&table.name.name, PERSON_TABLE_WORDS)
}

/// How surely a table lists a tenant's members, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// `memberships`, `account_users`, `organization_members`.
    Direct,
    /// `staff`, or `team_members` with the tenant column.
    Position,
}

/// For each table of members, the keys to it from its best-ranked membership tables. More than one
/// key means rivals.
pub(super) fn find_memberships<'g>(
    graph: &'g KeyGraph,
    tenant: &TenantColumn,
) -> BTreeMap<TableId, Vec<&'g ForeignKey>> {
    let mut ranked = BTreeMap::<TableId, BTreeMap<Rank, Vec<_>>>::new();
    for &table in tenant.holders.keys() {
        for key in graph.keys_of(table) {
            if let Some(rank) = rank_membership(graph, tenant, key) {
                ranked.entry(key.link.parent).or_default().entry(rank).or_default().push(key);
            }
        }
    }
    let best = |(members, mut ranks): (_, BTreeMap<_, _>)| Some((members, ranks.pop_first()?.1));
    ranked.into_iter().filter_map(best).collect()
}

fn rank_membership(graph: &KeyGraph, tenant: &TenantColumn, key: &ForeignKey) -> Option<Rank> {
    let (table, members) = (&graph.catalog[key.child], &graph.catalog[key.link.parent]);
    let [column] = key.link.columns[..] else { return None };
    let tenant_index = tenant.holders[&table.id];
    if column == tenant_index
        || table.id == members.id
        || Some(members.id) == tenant.tenants_table()
        || has_word(&table.name.name, NON_MEMBER_WORDS)
    {
        return None;
    }
    let column_name = &table.columns[column].name;
    let is_paired =
        table.keys().any(|key| key == [tenant_index, column] || key == [column, tenant_index]);
    let member_noun = to_singular_words(&members.name.name).pop()?;
    // `invited_by_id` refers to the table of members too.
    let entity = entity_stems(column_name);
    if !is_paired
        && !["user", "member", &member_noun]
            .map(|it| [words::stem(it)])
            .iter()
            .any(|it| entity == it)
    {
        return None;
    }
    let is_person = is_person_table(members) || entity == ["user"];
    let tenants_name = tenant.tenants_table().map(|id| graph.catalog[id].name.name.as_str());
    let mut tenant_nouns = to_singular_words(tenant.name);
    tenant_nouns.truncate(1);
    tenant_nouns.extend(tenants_name.and_then(|name| to_singular_words(name).pop()));

    let name = to_singular_words(&table.name.name).concat();
    let person_nouns = ["member", "membership", "user"].into_iter().filter(|_| is_person);
    let is_direct = person_nouns.chain([member_noun.as_str()]).any(|member| {
        let joins = |tenant: &String| {
            [
                format!("{tenant}{member}"),
                format!("{member}{tenant}"),
                format!("{member}on{tenant}"),
            ]
        };
        is_person && name == member
            || tenant_nouns.iter().flat_map(joins).any(|join| name.ends_with(&join))
    });
    let has_role = table.columns.iter().any(|column| entity_stems(&column.name) == ["role"]);
    let is_position = ends_with_word(&table.name.name, POSITION_WORDS) || is_paired && has_role;
    if is_direct {
        Some(Rank::Direct)
    } else {
        (is_person && is_position && key.evidence != Evidence::Ambiguous).then_some(Rank::Position)
    }
}

/// Unlike stems, these can be concatenated to match a fused name such as `organizationmember`.
fn to_singular_words(name: &str) -> Vec<String> {
    let to_singular = |word: String| match word.strip_suffix("ies") {
        Some(start) => format!("{start}y"),
        None => word.strip_suffix('s').unwrap_or(&word).to_owned(),
    };
    words::split(name).into_iter().map(to_singular).collect()
}
