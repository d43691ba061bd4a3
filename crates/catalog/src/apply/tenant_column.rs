//! Finds the columns that hold the tenant.

use foldhash::{HashMap, HashSet};

use super::copies::is_named_as_copy;
use super::names::{Entry, NameResolver};
use super::rules::TableRules;
use crate::{Column, PolicyError, Table, Tenancy, TypeKind};

/// A table's lower-cased bare name, so that parallel schemas count as one, and one of its columns.
type KeyTarget = (String, String);

/// A chain of keys longer than this is a cycle.
const MAX_KEY_CHAIN_LENGTH: usize = 8;

/// Sets [`TableRules::has_tenant_column`]. A column with the tenant column's name does not count if
/// its foreign key shows that it holds something else, as `ledger_entries.account_id` does when it
/// references `ledger_accounts` and the tenants are `accounts`.
pub(super) fn mark_tenant_columns(
    resolver: &NameResolver,
    tenancy: &Tenancy,
    rules: &mut [TableRules],
) -> Result<(), PolicyError> {
    let Some(name) = &tenancy.column else { return Ok(()) };
    let tables = &resolver.catalog.tables;
    let indexes: Vec<_> =
        (0..tables.len()).filter(|index| tables[*index].find_column(name).is_some()).collect();
    if indexes.is_empty() {
        let columns = tables.iter().flat_map(|table| &table.columns);
        let entry = Entry::parse("tenancy.column", name)?;
        return Err(entry.make_no_match_error("column", columns.map(|it| &*it.name)));
    }
    let targets: Vec<_> =
        indexes.iter().map(|index| find_key_target(resolver, rules, *index, name)).collect();
    let mut reference_counts = HashMap::<&KeyTarget, usize>::default();
    for (target, _) in targets.iter().flatten() {
        *reference_counts.entry(target).or_default() += 1;
    }
    let get_rank = |target: &KeyTarget| (is_named_for(&target.0, name), reference_counts[target]);
    let best_rank = reference_counts.keys().map(|target| get_rank(target)).max();
    // Such a table holds the tenants even if no key to it is declared.
    let has_named_table =
        tables.iter().any(|table| is_named_for(&table.name.name.to_lowercase(), name));
    for (index, target) in indexes.iter().zip(&targets) {
        rules[*index].has_tenant_column = target.as_ref().is_none_or(|(target, target_index)| {
            let rank @ (is_named, reference_count) = get_rank(target);
            // The table of tenants seldom has a tenant column itself.
            let is_owned_by_tenant = tables[*target_index].find_column(name).is_some();
            let is_majority = reference_count * 2 > indexes.len();
            Some(rank) == best_rank
                && (is_named || is_majority || !is_owned_by_tenant && !has_named_table)
        });
    }
    // A copy or a child table has its source's columns without their foreign keys.
    let homonyms = indexes.iter().filter(|index| !rules[**index].has_tenant_column);
    let homonyms: Vec<_> = homonyms.map(|index| &tables[*index]).collect();
    for (index, _) in indexes.iter().zip(&targets).filter(|(_, target)| target.is_none()) {
        rules[*index].has_tenant_column &=
            !homonyms.iter().any(|source| is_derived_from(resolver, &tables[*index], source));
    }
    Ok(())
}

/// Whether `table` is named as a copy of `source`, has the same columns, or inherits from it.
fn is_derived_from(resolver: &NameResolver, table: &Table, source: &Table) -> bool {
    let has_same_columns = table.foreign_keys.is_empty()
        && table.columns.iter().map(|it| &it.name).eq(source.columns.iter().map(|it| &it.name));
    let mut parents = table.parents.iter().filter_map(|name| resolver.find_index(name));
    table.name == source.name
        || has_same_columns
        || is_named_as_copy(table, source)
        || parents.any(|index| is_derived_from(resolver, &resolver.catalog.tables[index], source))
}

/// The column at the end of the chain of foreign keys that starts at `column_name`, and its table's
/// index. `None` if there is no key, or if it leads to another tenant column.
fn find_key_target(
    resolver: &NameResolver,
    rules: &[TableRules],
    mut index: usize,
    column_name: &str,
) -> Option<(KeyTarget, usize)> {
    let tables = &resolver.catalog.tables;
    let mut name = column_name;
    for _ in 0..MAX_KEY_CHAIN_LENGTH {
        let mut keys = tables[index].foreign_keys.iter().chain(&rules[index].foreign_keys);
        let Some(next) = keys.find_map(|key| {
            let position = key.columns.iter().position(|own| own.eq_ignore_ascii_case(name))?;
            let next = (resolver.find_index(&key.parent)?, &**key.parent_columns.get(position)?);
            (next.0 != index).then_some(next)
        }) else {
            break;
        };
        (index, name) = next;
    }
    let target = (tables[index].name.name.to_lowercase(), name.to_lowercase());
    (!name.eq_ignore_ascii_case(column_name)).then_some((target, index))
}

/// Whether `column_name` is `account_id` or `accountId` for the table `accounts`.
fn is_named_for(table_name: &str, column_name: &str) -> bool {
    let column_name = column_name.to_lowercase();
    let stem = column_name.trim_end_matches("id").trim_end_matches(['_', 'y']);
    let [table_name, stem] = [table_name, stem]
        .map(|name| name.replace("organization", "org").replace("organisation", "org"));
    table_name.strip_prefix(&stem).is_some_and(|ending| matches!(ending, "" | "s" | "y" | "ies"))
}

/// The names of the columns by which row security divides rows. A table that has such a column has
/// tenants, even where row security is not enabled on it.
pub(super) fn list_row_security_columns(tables: &[Table]) -> HashSet<&str> {
    let columns = tables.iter().flat_map(|table| {
        let is_own_key = |column: &Column| table.primary_key == [&*column.name];
        table.columns.iter().filter(move |column| column.is_row_security_key && !is_own_key(column))
    });
    columns.map(|column| column.name.as_str()).collect()
}

pub(super) fn can_hold_tenant(column: &Column) -> bool {
    // SQLite lets a column go without a type.
    matches!(column.kind, TypeKind::Text | TypeKind::Integer | TypeKind::Uuid | TypeKind::Enum)
        || column.type_name.is_empty()
}
