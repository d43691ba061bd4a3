//! The SQL for a role that can read what is served, what the policy itself reads, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use askql_catalog::{Restriction, Table, TableName, VisibleCatalog};
use askql_dialect::TableGrant;

/// The names of the columns that the role needs, by table.
type RequiredColumns<'a> = BTreeMap<&'a TableName, BTreeSet<&'a str>>;

/// `None` on engines that have no roles to grant in SQL.
pub(super) fn read_only_role(catalog: &VisibleCatalog, database: &str) -> Option<String> {
    format_role_sql(&[catalog], database)
}

/// One role for all of `catalogs`, which are one database under several policies.
pub(super) fn format_role_sql(catalogs: &[&VisibleCatalog], database: &str) -> Option<String> {
    let whole = catalogs.first()?.whole();
    let mut required = RequiredColumns::new();
    for catalog in catalogs {
        for table in catalog.listed() {
            let columns = table.columns.iter().map(|column| column.name.as_str());
            required.entry(&table.name).or_default().extend(columns);
            add_restriction_columns(&mut required, &whole.tables, &table.name, &table.restrictions);
        }
    }
    let grants = whole.tables.iter().filter_map(|table| {
        required.get(&table.name).map(|required_columns| build_grant(table, required_columns))
    });
    whole.dialect.format_read_only_role(database, &Vec::from_iter(grants))
}

fn build_grant<'a>(table: &'a Table, required_columns: &BTreeSet<&str>) -> TableGrant<'a> {
    let names = table.columns.iter().map(|column| column.name.as_str());
    let columns = Vec::from_iter(names.filter(|name| required_columns.contains(name)));
    let is_partial = !columns.is_empty() && columns.len() < table.columns.len();
    TableGrant {
        schema: &table.name.schema,
        table: &table.name.name,
        columns: is_partial.then_some(columns),
    }
}

fn add_restriction_columns<'a>(
    required: &mut RequiredColumns<'a>,
    tables: &'a [Table],
    restricted: &'a TableName,
    restrictions: &'a [Restriction],
) {
    for restriction in restrictions {
        match restriction {
            Restriction::Tenant(column) => {
                required.entry(restricted).or_default().insert(&column.name);
            }
            Restriction::Through {
                columns, parent, parent_columns, parent_restrictions, ..
            } => {
                for (table, columns) in [(restricted, columns), (parent, parent_columns)] {
                    let names = columns.iter().map(|column| column.name.as_str());
                    required.entry(table).or_default().extend(names);
                }
                add_restriction_columns(required, tables, parent, parent_restrictions);
            }
            Restriction::Filter { sql, .. } => {
                let sql = sql.to_lowercase();
                let is_read = |table: &&Table| {
                    table.name == *restricted
                        || table.name.schema == restricted.schema
                            && mentions(&sql, &table.name.name)
                        || mentions(&sql, &table.name.schema) && mentions(&sql, &table.name.name)
                };
                for table in tables.iter().filter(is_read) {
                    let names = table.columns.iter().map(|column| column.name.as_str());
                    let names = names.filter(|name| mentions(&sql, name));
                    required.entry(&table.name).or_default().extend(names);
                }
            }
        }
    }
}

/// Whether `name` occurs in the lower-cased `sql`, and not as part of a longer identifier.
fn mentions(sql: &str, name: &str) -> bool {
    let is_identifier_char = |c: char| c.is_alphanumeric() || c == '_';
    let name = name.to_lowercase();
    [name.replace('"', "\"\""), name.replace('`', "``")].iter().any(|name| {
        sql.match_indices(name.as_str()).any(|(start, _)| {
            !sql[..start].ends_with(|c| is_identifier_char(c) || c == ':')
                && !sql[start + name.len()..].starts_with(is_identifier_char)
        })
    })
}
