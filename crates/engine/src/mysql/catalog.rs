//! The catalog, from `information_schema`.
//!
//! Each of its tables is read once and joined here: MariaDB has no indexes on them, so a join in
//! SQL takes time that grows with the square of the number of tables.

use std::collections::BTreeMap;

use askql_catalog::{
    Catalog, Column, Dialect, ForeignKey, SchemaFingerprint, Table, TableKind, TableName, TypeKind,
    UserFunction,
};

use super::Mysql;
use super::fingerprint::{Fingerprint, hash_definition};
use crate::backend::Backend;
use crate::{EngineError, Value};

const SYSTEM_SCHEMAS: &str = "'information_schema', 'mysql', 'performance_schema', 'sys'";

pub(super) const TABLES: &str = "SELECT table_schema, table_name, table_type, table_comment, table_rows, \
    create_options, engine FROM information_schema.tables \
    WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED', 'VIEW') AND table_schema";

pub(super) const COLUMNS: &str = "SELECT table_schema, table_name, ordinal_position, column_name, data_type, \
    column_type, is_nullable, column_comment, collation_name, extra, \
    concat_ws(' ', generation_expression, column_default), \
    privileges LIKE '%select%' AND extra NOT LIKE '%INVISIBLE%' \
    FROM information_schema.columns WHERE table_schema";

/// Storage engines that take their rows from tables elsewhere.
const PROXY_ENGINES: [&str; 3] = ["FEDERATED", "SPIDER", "CONNECT"];

pub(super) const UNIQUE_KEYS: &str = "SELECT table_schema, table_name, seq_in_index, index_name, column_name \
    FROM information_schema.statistics WHERE non_unique = 0 AND table_schema";

const FOREIGN_KEYS: &str = "SELECT table_schema, table_name, ordinal_position, constraint_name, \
    column_name, referenced_table_schema, referenced_table_name, referenced_column_name \
    FROM information_schema.key_column_usage \
    WHERE referenced_table_name IS NOT NULL AND table_schema";

const FUNCTIONS: &str = "SELECT routine_schema, routine_name FROM information_schema.routines \
    WHERE routine_type = 'FUNCTION' AND routine_schema";

/// A row of one of the queries above, with empty text for NULL.
pub(super) type Record = Vec<String>;

pub(super) async fn read(mysql: &Mysql) -> Result<Catalog, EngineError> {
    let database = records(mysql, "SELECT database()").await?.concat().concat();
    // Against a constant, the server looks in no other database.
    let scope = match database.as_str() {
        "" => format!("NOT IN ({SYSTEM_SCHEMAS})"),
        name => format!("= {}", Dialect::Mysql.string(name)),
    };
    let read = async |query: &str| records(mysql, &format!("{query} {scope}")).await;
    let mut columns = by_table(read(COLUMNS).await?);
    let mut unique_keys = by_table(read(UNIQUE_KEYS).await?);
    let mut foreign_keys = by_table(read(FOREIGN_KEYS).await?);

    let mut catalog = Catalog::new(mysql.detect_dialect().await?, &database);
    let mut fingerprint = Fingerprint::default();
    for (name, about) in by_table(read(TABLES).await?) {
        let Some(columns) = columns.remove(&name) else { continue };
        let mut table = table(name.clone(), &about.concat(), &columns);
        if table.columns.is_empty() {
            continue;
        }
        let unique_keys = unique_keys.remove(&name).unwrap_or_default();
        fingerprint.0.insert(name.clone(), hash_definition(&about, &columns, &unique_keys));
        // A MERGE table's keys are not enforced across the tables that it merges.
        if !table.is_merge_table {
            add_unique_keys(&mut table, unique_keys);
        }
        add_foreign_keys(&mut table, foreign_keys.remove(&name).unwrap_or_default());
        catalog.tables.push(table);
    }
    catalog.fingerprint = SchemaFingerprint::new(fingerprint);
    let functions = by_table(read(FUNCTIONS).await?).into_keys();
    catalog.functions = functions
        .map(|it| UserFunction { schema: it.schema, name: it.name, is_of_extension: false })
        .collect();
    Ok(catalog)
}

async fn records(mysql: &Mysql, sql: &str) -> Result<Vec<Record>, EngineError> {
    let text = |value| match value {
        Value::Null => String::new(),
        Value::Text(text) => text,
        other => other.to_string(),
    };
    Ok(mysql
        .run_internal(sql)
        .await?
        .into_iter()
        .map(|row| row.into_iter().map(text).collect())
        .collect())
}

/// Groups records by their first two fields, which are taken off, in the order of the third.
pub(super) fn by_table(records: Vec<Record>) -> BTreeMap<TableName, Vec<Record>> {
    let mut tables: BTreeMap<_, Vec<Record>> = BTreeMap::new();
    for mut fields in records.into_iter().map(Vec::into_iter) {
        if let (Some(schema), Some(name)) = (fields.next(), fields.next()) {
            tables.entry(TableName::new(schema, name)).or_default().push(fields.collect());
        }
    }
    for records in tables.values_mut() {
        records.sort_by_key(|record| record.first().and_then(|it| it.parse::<u32>().ok()));
    }
    tables
}

fn table(name: TableName, about: &[String], columns: &[Record]) -> Table {
    let all_names: Vec<_> = columns.iter().filter_map(|record| record.get(1)).collect();
    // An invisible column is left out, as it is from `SELECT *`.
    let (readable, unreadable): (Vec<_>, Vec<_>) =
        columns.iter().partition(|record| record.last().is_some_and(|flag| flag == "1"));
    let table = Table {
        name,
        columns: readable.into_iter().filter_map(|record| column(record, &all_names)).collect(),
        unreadable_columns: unreadable.into_iter().filter_map(|it| it.get(1).cloned()).collect(),
        ..Table::default()
    };
    match about {
        // A view has no comment, and the field holds "VIEW" or an error.
        [kind, comment, rows, options, engine] if kind != "VIEW" => Table {
            kind: if options.contains("partitioned") { TableKind::Partitioned } else { table.kind },
            comment: non_empty(comment),
            row_estimate: rows.parse().ok(),
            is_virtual: PROXY_ENGINES.iter().any(|proxy| engine.eq_ignore_ascii_case(proxy)),
            is_merge_table: engine.eq_ignore_ascii_case("MRG_MyISAM"),
            ..table
        },
        _ => Table { kind: TableKind::View, ..table },
    }
}

fn column(record: &[String], all_names: &[&String]) -> Option<Column> {
    let [_, name, data_type, full_type, nullable, comment, collation, extra, expression, _] =
        record
    else {
        return None;
    };
    // The server prints a stored expression with each column's name quoted, in any letter case.
    let expression = expression.to_lowercase();
    let is_read = |other_name: &&String| {
        expression.contains('`')
            && expression.contains(&Dialect::Mysql.quoted(&other_name.to_lowercase()))
    };
    // All other collations ignore trailing spaces at least, and so does CHAR under any.
    let is_exact = ["_nopad_bin", "_0900_bin"].iter().any(|suffix| collation.ends_with(suffix));
    Some(Column {
        nullable: nullable == "YES",
        comment: non_empty(comment),
        enum_labels: full_type.strip_prefix("enum(").map(enum_labels).unwrap_or_default(),
        generated_from: all_names.iter().copied().filter(is_read).cloned().collect(),
        collation: non_empty(collation),
        compares_loosely: !(collation.is_empty() || is_exact && data_type == "varchar"),
        is_computed: extra.contains("VIRTUAL"),
        ..Column::new(name, full_type, type_kind(data_type))
    })
}

fn type_kind(data_type: &str) -> TypeKind {
    match data_type {
        "tinyint" | "smallint" | "mediumint" | "int" | "bigint" | "year" => TypeKind::Integer,
        "decimal" => TypeKind::Decimal,
        "float" | "double" => TypeKind::Float,
        "char" | "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" | "set" => {
            TypeKind::Text
        }
        "binary" | "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob" | "bit" => {
            TypeKind::Binary
        }
        "date" => TypeKind::Date,
        "time" => TypeKind::Time,
        "datetime" => TypeKind::Timestamp,
        "timestamp" => TypeKind::TimestampTz,
        "uuid" => TypeKind::Uuid,
        "json" => TypeKind::Json,
        "enum" => TypeKind::Enum,
        _ => TypeKind::Other,
    }
}

/// The labels in `'a','it''s')`.
fn enum_labels(list: &str) -> Vec<String> {
    let (mut labels, mut open) = (Vec::new(), None::<String>);
    let mut chars = list.chars().peekable();
    while let Some(c) = chars.next() {
        match (&mut open, c) {
            (None, '\'') => open = Some(String::new()),
            (None, _) => {}
            (Some(_), '\'') if chars.next_if_eq(&'\'').is_none() => labels.extend(open.take()),
            (Some(label), '\\') => label.extend(chars.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                '0' => '\0',
                other => other,
            })),
            (Some(label), _) => label.push(c),
        }
    }
    labels
}

fn add_unique_keys(table: &mut Table, records: Vec<Record>) {
    let mut keys: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for [_, index, column] in records.into_iter().filter_map(|it| <[_; 3]>::try_from(it).ok()) {
        keys.entry(index).or_default().push(column);
    }
    // A key may have a part that is an expression, or a column that was left out.
    keys.retain(|_, key| has_columns(table, key));
    table.primary_key = keys.remove("PRIMARY").unwrap_or_default();
    table.unique_keys = keys.into_values().collect();
}

fn add_foreign_keys(table: &mut Table, records: Vec<Record>) {
    let mut keys = BTreeMap::new();
    for record in records.into_iter().filter_map(|it| <[_; 6]>::try_from(it).ok()) {
        let [_, constraint, column, schema, parent, parent_column] = record;
        let key = keys.entry(constraint).or_insert_with(|| ForeignKey {
            columns: Vec::new(),
            parent: TableName::new(schema, parent),
            parent_columns: Vec::new(),
        });
        key.columns.push(column);
        key.parent_columns.push(parent_column);
    }
    table.foreign_keys =
        keys.into_values().filter(|key| has_columns(table, &key.columns)).collect();
}

fn has_columns(table: &Table, names: &[String]) -> bool {
    names.iter().all(|name| table.columns.iter().any(|column| column.name == *name))
}

fn non_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
