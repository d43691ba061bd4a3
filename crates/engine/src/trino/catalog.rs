//! The catalog, from each configured catalog's `information_schema`. Trino declares no keys.

use std::collections::BTreeMap;

use askql_catalog::{Catalog, Column, Dialect, Table, TableKind, TableName};

use super::Trino;
use super::value::type_kind;
use crate::backend::Backend;
use crate::{EngineError, Value};

pub(super) async fn read(trino: &Trino) -> Result<Catalog, EngineError> {
    let schemas = &trino.schemas;
    let mut tables = Vec::new();
    for (catalog, filter) in schemas.filters() {
        tables.extend(read_tables(trino, catalog, &filter).await?);
    }
    Ok(Catalog {
        default_catalog: Some(schemas.default_catalog.clone()),
        tables,
        ..Catalog::new(Dialect::Trino, schemas.default_schema.as_deref().unwrap_or_default())
    })
}

async fn read_tables(
    trino: &Trino,
    catalog: &str,
    filter: &str,
) -> Result<Vec<Table>, EngineError> {
    let (quoted, literal) = (Dialect::Trino.quoted(catalog), Dialect::Trino.string(catalog));
    let columns = format!(
        "SELECT table_schema, table_name, column_name, data_type, is_nullable, comment \
         FROM {quoted}.information_schema.columns \
         WHERE table_schema {filter} AND table_schema <> 'information_schema' ORDER BY ordinal_position"
    );
    // `information_schema` lists a materialised view as a table.
    let facts = format!(
        "SELECT table_schema, table_name, 'view', NULL FROM {quoted}.information_schema.tables \
         WHERE table_schema {filter} AND table_type = 'VIEW' \
         UNION ALL SELECT schema_name, name, 'materialized', NULL FROM system.metadata.materialized_views \
         WHERE catalog_name = {literal} AND schema_name {filter} \
         UNION ALL SELECT schema_name, table_name, 'comment', comment FROM system.metadata.table_comments \
         WHERE catalog_name = {literal} AND schema_name {filter} AND comment <> ''"
    );
    let (columns, facts) =
        tokio::try_join!(trino.run_internal(&columns), trino.run_internal(&facts))?;

    let mut tables = BTreeMap::new();
    for (name, fields) in columns.iter().filter_map(|row| named(catalog, row)) {
        let table = tables.entry(name.clone()).or_insert(Table { name, ..Table::default() });
        table.columns.extend(column(fields));
    }
    for (name, fields) in facts.iter().filter_map(|row| named(catalog, row)) {
        let (Some(table), [fact, comment]) = (tables.get_mut(&name), fields) else { continue };
        match fact.as_str() {
            Some("view") => table.kind = TableKind::View,
            Some("materialized") => table.kind = TableKind::MaterializedView,
            _ => table.comment = comment.as_str().map(str::to_owned),
        }
    }
    Ok(tables.into_values().collect())
}

/// The table that a row's first two fields name, and its other fields.
fn named<'a>(catalog: &str, row: &'a [Value]) -> Option<(TableName, &'a [Value])> {
    let [schema, name, fields @ ..] = row else { return None };
    let name = TableName::new(schema.as_str()?, name.as_str()?);
    Some((TableName { catalog: Some(catalog.to_owned()), ..name }, fields))
}

fn column(fields: &[Value]) -> Option<Column> {
    let [name, type_name, nullable, comment] = fields else { return None };
    let type_name = type_name.as_str()?;
    Some(Column {
        nullable: nullable.as_str() != Some("NO"),
        comment: comment.as_str().filter(|text| !text.is_empty()).map(str::to_owned),
        compares_loosely: type_name.starts_with("char"),
        ..Column::new(name.as_str()?, type_name, type_kind(type_name))
    })
}
