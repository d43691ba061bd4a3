//! Chooses the key of a `through` rule, and verifies that it leads each row to at most one parent.

use super::rules::{TableRules, ThroughRule};
use crate::{Catalog, Column, ForeignKey, Table, TableKind, ThroughError, TypeKind};

pub(super) struct ThroughKey {
    pub columns: Vec<Column>,
    pub parent_columns: Vec<Column>,
    /// The database enforces the parent key, and so only among the parent's own rows.
    pub excludes_child_tables: bool,
    /// Only the policy says that the parent key is unique.
    pub is_asserted: bool,
}

pub(super) fn find_through_key(
    catalog: &Catalog,
    all_rules: &[TableRules],
    child_index: usize,
    rule: &ThroughRule,
    tenant_column: Option<&str>,
) -> Result<ThroughKey, ThroughError> {
    let (child, child_rules) = (&catalog.tables[child_index], &all_rules[child_index]);
    let (parent, parent_rules) =
        (&catalog.tables[rule.parent_index], &all_rules[rule.parent_index]);
    let key = choose_key(child, child_rules, parent, rule.child_column.as_deref())?;
    let (child_name, parent_name) = (child.name.name.clone(), parent.name.name.clone());
    let Some((columns, parent_columns)) =
        find_columns(child, &key.columns).zip(find_columns(parent, &key.parent_columns))
    else {
        return Err(ThroughError::UnreadableKey { child: child_name, parent: parent_name });
    };
    for (child_column, parent_column) in columns.iter().zip(&parent_columns) {
        if !is_comparable_as_key(child_column, parent_column) {
            return Err(ThroughError::TypeMismatch {
                child_column: format!("{child_name}.{}", child_column.name),
                child_type: describe_type(child_column),
                parent_column: format!("{parent_name}.{}", parent_column.name),
                parent_type: describe_type(parent_column),
            });
        }
    }
    // Where both tables are filtered by the tenant column, the key need only be unique per tenant.
    let tenant_column =
        tenant_column.filter(|_| child_rules.has_tenant_column && parent_rules.has_tenant_column);
    let is_covered = |unique_key: &Vec<String>| {
        let is_matched = |name: &String| {
            parent_columns.iter().any(|column| column.name == *name)
                || tenant_column.is_some_and(|tenant| tenant.eq_ignore_ascii_case(name))
        };
        !unique_key.is_empty() && unique_key.iter().all(is_matched)
    };
    let is_in_primary_keys = is_covered(&parent_rules.asserted_key);
    let is_declared = is_covered(&parent.primary_key) || parent.unique_keys.iter().any(is_covered);
    let is_asserted_by_foreign_key =
        !catalog.dialect.features().catalog.declares_keys && parent_rules.asserted_key.is_empty();
    if !(is_declared || is_in_primary_keys || is_asserted_by_foreign_key) {
        let columns = key.parent_columns.clone();
        return Err(ThroughError::NonUniqueKey { child: child_name, parent: parent_name, columns });
    }
    let can_have_child_tables = catalog.dialect.features().catalog.has_table_inheritance
        && matches!(parent.kind, TableKind::Table | TableKind::Foreign);
    Ok(ThroughKey {
        columns,
        parent_columns,
        excludes_child_tables: can_have_child_tables && !is_in_primary_keys,
        is_asserted: !is_declared && !is_in_primary_keys,
    })
}

fn choose_key<'a>(
    child: &'a Table,
    child_rules: &'a TableRules,
    parent: &Table,
    child_column: Option<&str>,
) -> Result<&'a ForeignKey, ThroughError> {
    let mut keys: Vec<&ForeignKey> = Vec::new();
    for key in child.foreign_keys.iter().chain(&child_rules.foreign_keys) {
        let is_chosen = child_column.is_none_or(|name| key.columns.iter().any(|own| own == name));
        if key.parent == parent.name && is_chosen && !keys.contains(&key) {
            keys.push(key);
        }
    }
    let names = (child.name.name.clone(), parent.name.name.clone());
    match (&keys[..], names) {
        ([key], _) => Ok(key),
        ([], (child, parent)) => Err(ThroughError::NoKey { child, parent }),
        ([first, ..], (child, parent)) => {
            let column = first.columns.last().cloned().unwrap_or_default();
            Err(ThroughError::SeveralKeys { child, parent, column })
        }
    }
}

fn find_columns(table: &Table, names: &[String]) -> Option<Vec<Column>> {
    let columns = names.iter().map(|name| table.find_column(name).cloned());
    columns.collect::<Option<Vec<_>>>().filter(|columns| !columns.is_empty())
}

/// Whether `parent = child` compares as the parent's unique key does. Under a conversion or a looser
/// collation, `'07'` and `'7'`, or `'a'` and `'A'`, both match one child.
fn is_comparable_as_key(child: &Column, parent: &Column) -> bool {
    // SQLite converts a column with no type to the other's type, never the reverse.
    let is_untyped = child.type_name.is_empty();
    let is_same_type = child.kind == parent.kind
        && (child.type_name == parent.type_name
            || !matches!(child.kind, TypeKind::Other | TypeKind::Array));
    let is_looser =
        child.compares_loosely && !(parent.compares_loosely && child.collation == parent.collation);
    (is_untyped || is_same_type) && !is_looser
}

fn describe_type(column: &Column) -> String {
    let type_name = if column.type_name.is_empty() { "untyped" } else { &column.type_name };
    match &column.collation {
        Some(collation) => format!("{type_name} COLLATE {collation}"),
        None => type_name.to_owned(),
    }
}
