//! Reads a file's tables, views and keys. SQLite checks little of a schema, so this forgives much.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use askql_catalog::{
    Catalog, Column, Dialect, ForeignKey, SchemaFingerprint, Table, TableKind, TableName, TypeKind,
};
use rusqlite::{Connection, Error, ErrorCode, Params, Result, Row};

use super::file::FileVersion;
use super::fingerprint::read_fingerprint;
use super::generated::add_generation_sources;
use super::session::read_unrestricted;
use crate::EngineError;

const SCHEMA: &str = "main";

/// Up to this size, counting every table takes a few milliseconds.
const MAX_COUNTED_FILE_BYTES: u64 = 16 << 20;

pub(super) fn read(path: &Path) -> Result<Catalog, EngineError> {
    let is_small = FileVersion::of(path).is_some_and(|file| file.size <= MAX_COUNTED_FILE_BYTES);
    read_unrestricted(path, |connection| {
        let tables = read_tables(connection, is_small)?;
        let fingerprint = SchemaFingerprint::new(read_fingerprint(connection)?);
        Ok(Catalog { tables, fingerprint, ..Catalog::new(Dialect::Sqlite, SCHEMA) })
    })
}

/// The family of a declared type: the names that applications use, then SQLite's rules of affinity.
pub(super) fn kind_of(declared_in_lower_case: &str) -> TypeKind {
    const KINDS: &[(&[&str], TypeKind)] = &[
        (&["int"], TypeKind::Integer),
        (&["char", "clob", "text"], TypeKind::Text),
        (&["blob"], TypeKind::Binary),
        (&["real", "floa", "doub"], TypeKind::Float),
        (&["datetime", "timestamp"], TypeKind::Timestamp),
        (&["date"], TypeKind::Date),
        (&["time"], TypeKind::Time),
        (&["bool"], TypeKind::Boolean),
        (&["dec", "num", "money"], TypeKind::Decimal),
        (&["uuid", "guid", "string"], TypeKind::Text),
        (&["json"], TypeKind::Json),
    ];
    let fits = |parts: &[&str]| parts.iter().any(|part| declared_in_lower_case.contains(part));
    KINDS.iter().find(|(parts, _)| fits(parts)).map_or(TypeKind::Other, |(_, kind)| *kind)
}

fn read_tables(connection: &Connection, count_rows: bool) -> Result<Vec<Table>> {
    // One snapshot for all that follows. It ends with the connection.
    connection.execute_batch("BEGIN")?;
    let listed: Vec<(String, bool, bool)> = select(
        connection,
        r"SELECT name, type = 'view', type = 'table' AND rootpage = 0 FROM sqlite_schema
          WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name",
        [],
    )?;
    let has_virtual = listed.iter().any(|(_, _, is_virtual)| *is_virtual);
    let shadows = if has_virtual { shadow_tables(connection)? } else { HashSet::new() };
    let estimates = if count_rows { HashMap::new() } else { analyzed_sizes(connection)? };
    let mut tables = Vec::with_capacity(listed.len());
    for (name, is_view, is_virtual) in listed {
        let mut table = Table {
            kind: if is_view { TableKind::View } else { TableKind::Table },
            is_platform: shadows.contains(&name),
            is_virtual,
            row_estimate: estimates.get(&name).copied(),
            name: TableName::new(SCHEMA, name),
            ..Table::default()
        };
        match read_columns(connection, &mut table) {
            // A view of a dropped table, or a virtual table whose module is missing.
            Err(error) if (is_view || is_virtual) && is_schema_error(&error) => continue,
            other => other?,
        }
        if !is_view && !is_virtual {
            read_keys(connection, &mut table)?;
            if count_rows {
                table.row_estimate = count(connection, &table.name.name);
            }
        }
        tables.push(table);
    }
    resolve_foreign_keys(&mut tables);
    Ok(tables)
}

fn is_schema_error(error: &Error) -> bool {
    matches!(error.sqlite_error_code(), None | Some(ErrorCode::Unknown))
}

/// Leaves out rows with a name that is not UTF-8, which no query could spell.
fn select<T>(connection: &Connection, sql: &str, parameters: impl Params) -> Result<Vec<T>>
where
    T: for<'a> TryFrom<&'a Row<'a>, Error = Error>,
{
    let mut statement = connection.prepare_cached(sql)?;
    let rows = statement.query_map(parameters, |row| row.try_into())?;
    rows.filter(|row| !matches!(row, Err(Error::Utf8Error(..)))).collect()
}

/// The tables in which virtual tables keep their data.
fn shadow_tables(connection: &Connection) -> Result<HashSet<String>> {
    let sql = "SELECT name FROM pragma_table_list WHERE type = 'shadow'";
    Ok(select(connection, sql, [])?.into_iter().map(|(name,)| name).collect())
}

fn analyzed_sizes(connection: &Connection) -> Result<HashMap<String, u64>> {
    if !connection.table_exists(None, "sqlite_stat1")? {
        return Ok(HashMap::new());
    }
    let sql = "SELECT tbl, max(CAST(stat AS INTEGER)) FROM sqlite_stat1
               WHERE typeof(tbl) = 'text' AND stat IS NOT NULL GROUP BY tbl";
    let sizes: Vec<(String, i64)> = select(connection, sql, [])?;
    Ok(sizes.into_iter().map(|(table, rows)| (table, rows.unsigned_abs())).collect())
}

/// `None` where counting needs a collation that only the file's own application has.
fn count(connection: &Connection, table: &str) -> Option<u64> {
    let sql = format!("SELECT count(*) FROM {}", Dialect::Sqlite.quoted(table));
    connection.query_row(&sql, [], |row| row.get(0)).ok().map(i64::unsigned_abs)
}

fn read_columns(connection: &Connection, table: &mut Table) -> Result<()> {
    // `hidden` is 1 for a virtual table's hidden column, 2 for a virtual generated column, and 3
    // for a stored one.
    let sql = r#"SELECT name, lower(type), "notnull", pk, hidden
                 FROM pragma_table_xinfo(?1) WHERE hidden <> 1"#;
    let listed: Vec<(String, String, bool, i64, i64)> =
        select(connection, sql, [&table.name.name])?;
    let (mut key, mut generated_indexes) = (Vec::new(), Vec::new());
    for (name, declared, not_null, place_in_key, hidden) in listed {
        generated_indexes.extend((hidden > 1).then_some(table.columns.len()));
        let collation = match table.kind {
            TableKind::View => None,
            _ => collation_of(connection, &table.name.name, &name)?,
        };
        if place_in_key > 0 {
            key.push((place_in_key, name.clone()));
        }
        let kind = kind_of(&declared);
        // A type such as `string` has numeric affinity, under which '07' equals '7'.
        let has_numeric_affinity = !["char", "clob", "text"].iter().any(|it| declared.contains(it));
        table.columns.push(Column {
            nullable: !not_null,
            // SQLite does not tell the collation of a view's column.
            compares_loosely: collation.is_some()
                || table.kind.is_view() && !kind.is_numeric()
                || kind == TypeKind::Text && has_numeric_affinity,
            collation,
            is_computed: hidden == 2,
            ..Column::new(name, declared, kind)
        });
    }
    if !generated_indexes.is_empty() {
        let sql = "SELECT sql FROM sqlite_schema WHERE type = 'table' AND name = ?1";
        let definition: Option<(String,)> = select(connection, sql, [&table.name.name])?.pop();
        add_generation_sources(table, &definition.unwrap_or_default().0, &generated_indexes);
    }
    key.sort();
    table.primary_key = key.into_iter().map(|(_, name)| name).collect();
    Ok(())
}

/// The collation, unless it is the default.
fn collation_of(connection: &Connection, table: &str, column: &str) -> Result<Option<String>> {
    let (_, collation, ..) = connection.column_metadata(Some(SCHEMA), table, column)?;
    let collation = collation.map(|name| name.to_string_lossy().to_ascii_uppercase());
    Ok(collation.filter(|name| name != "BINARY"))
}

fn read_keys(connection: &Connection, table: &mut Table) -> Result<()> {
    let name = [&table.name.name];
    let sql = r#"SELECT list.name, list.origin = 'pk', info.name, upper(info.coll)
                 FROM pragma_index_list(?1) AS list, pragma_index_xinfo(list.name) AS info
                 WHERE list."unique" AND NOT list.partial AND info.key
                 ORDER BY list.name, info.seqno"#;
    let indexed: Vec<(String, bool, Option<String>, String)> = select(connection, sql, name)?;
    for index in indexed.chunk_by(|a, b| a.0 == b.0) {
        // An index is no key if it has an expression, or if it distinguishes values that the
        // column's own collation holds equal.
        let get_key_column = |(.., name, collation): &(_, _, Option<String>, String)| {
            let column = table.find_column(name.as_deref()?)?;
            column
                .collation
                .as_ref()
                .is_none_or(|own| own == collation)
                .then(|| column.name.clone())
        };
        match (index[0].1, index.iter().map(get_key_column).collect::<Option<Vec<_>>>()) {
            (true, None) => table.primary_key.clear(),
            (false, Some(columns)) => table.unique_keys.push(columns),
            _ => {}
        }
    }
    // A primary key without an index is the rowid. Any other may hold NULL unless it says not.
    if !indexed.iter().any(|(_, is_primary, ..)| *is_primary) {
        for column in &mut table.columns {
            column.nullable &= !table.primary_key.contains(&column.name);
        }
    }

    let sql = r#"SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?1)
                 ORDER BY id DESC, seq"#;
    let pairs: Vec<(i64, String, String, Option<String>)> = select(connection, sql, name)?;
    let keys = pairs.chunk_by(|a, b| a.0 == b.0).map(|key| ForeignKey {
        parent: TableName::new(SCHEMA, &key[0].1),
        columns: key.iter().map(|(_, _, from, _)| from.clone()).collect(),
        parent_columns: key.iter().filter_map(|(.., to)| to.clone()).collect(),
    });
    table.foreign_keys = keys.collect();
    Ok(())
}

/// Spells each key as its tables do, and drops those that point at nothing.
fn resolve_foreign_keys(tables: &mut [Table]) {
    let by_name: HashMap<String, &Table> =
        tables.iter().map(|table| (table.name.name.to_ascii_lowercase(), table)).collect();
    let resolve_all = |table: &Table| {
        let mut keys = Vec::new();
        for key in &table.foreign_keys {
            let parent = by_name.get(&key.parent.name.to_ascii_lowercase());
            let key = parent.and_then(|parent| resolve(key, table, parent));
            keys.extend(key.filter(|key| !keys.contains(key)));
        }
        keys
    };
    let resolved: Vec<_> = tables.iter().map(resolve_all).collect();
    for (table, keys) in tables.iter_mut().zip(resolved) {
        table.foreign_keys = keys;
    }
}

fn resolve(key: &ForeignKey, child: &Table, parent: &Table) -> Option<ForeignKey> {
    let spelt = |table: &Table, names: &[String]| -> Option<Vec<String>> {
        let find = |name| table.columns.iter().find(|c| c.name.eq_ignore_ascii_case(name));
        names.iter().map(|name| find(name).map(|column| column.name.clone())).collect()
    };
    let targets =
        if key.parent_columns.is_empty() { &parent.primary_key } else { &key.parent_columns };
    let (columns, parent_columns) = (spelt(child, &key.columns)?, spelt(parent, targets)?);
    (columns.len() == parent_columns.len()).then(|| ForeignKey {
        columns,
        parent: parent.name.clone(),
        parent_columns,
    })
}
