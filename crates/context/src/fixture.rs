//! Small catalogs for tests, written a line a table.

use askql_catalog::{
    Catalog, Column, Dialect, ForeignKey, Policy, Table, TableName, TypeKind, VisibleCatalog,
};

/// Reads lines such as `sales.orders: id*, customer_id>customers, note text -- a comment`.
///
/// A star marks the primary key, `>` a key to another table's `id`, and the default type is integer.
pub fn whole_catalog(tables: &str) -> Catalog {
    let mut catalog = Catalog::new(Dialect::Postgres, "public");
    catalog.tables = tables.lines().map(|line| table(line.trim())).collect();
    catalog
}

pub fn catalog(tables: &str) -> VisibleCatalog {
    visible(whole_catalog(tables))
}

pub fn visible(catalog: Catalog) -> VisibleCatalog {
    VisibleCatalog::new(catalog, &Policy::default()).unwrap()
}

fn table(line: &str) -> Table {
    let (line, comment) =
        line.split_once(" -- ").map_or((line, None), |(a, b)| (a, Some(b.into())));
    let (name, columns) = line.split_once(": ").unwrap();
    let mut table = Table { name: table_name(name), comment, ..Table::default() };
    for column in columns.split(", ") {
        let (column, type_name) = column.split_once(' ').unwrap_or((column, "integer"));
        let (column, parent) = column.split_once('>').unwrap_or((column, ""));
        let name = column.trim_end_matches('*').to_owned();
        if column.ends_with('*') {
            table.primary_key.push(name.clone());
        }
        if !parent.is_empty() {
            let (columns, parent_columns) = (vec![name.clone()], vec!["id".to_owned()]);
            table.foreign_keys.push(ForeignKey {
                columns,
                parent: table_name(parent),
                parent_columns,
            });
        }
        let kind = if type_name == "integer" { TypeKind::Integer } else { TypeKind::Text };
        table.columns.push(Column::new(name, type_name, kind));
    }
    table
}

fn table_name(name: &str) -> TableName {
    let (schema, name) = name.split_once('.').unwrap_or(("public", name));
    TableName::new(schema, name)
}
