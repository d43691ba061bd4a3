//! Verifies that a query's tables still have the definitions that the catalog was read from.
//!
//! These servers have no schema version and no table identity, so definitions are compared.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::{Mutex, PoisonError};

use askql_catalog::{Dialect, TableName};
use askql_guard::SchemaDependencies;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error, Row};

use super::catalog::{COLUMNS, Record, TABLES, UNIQUE_KEYS, by_table};
use super::error::{is_access_denied, is_missing_object};

/// The index of `table_rows` in a record of [`TABLES`], after the table's name is removed.
const ROW_ESTIMATE_INDEX: usize = 2;

/// The payload of a MySQL catalog's `SchemaFingerprint`: each table's [`hash_definition`].
#[derive(Default, PartialEq, Eq)]
pub(super) struct Fingerprint(pub HashMap<TableName, u64>);

/// Hashes one table's records of [`TABLES`], [`COLUMNS`] and [`UNIQUE_KEYS`].
pub(super) fn hash_definition(table: &[Record], columns: &[Record], unique_keys: &[Record]) -> u64 {
    let fields = table.iter().flatten().enumerate();
    let table: Vec<_> = fields.filter(|(index, _)| *index != ROW_ESTIMATE_INDEX).collect();
    let mut unique_keys: Vec<_> = unique_keys.iter().collect();
    unique_keys.sort_unstable();
    hash((table, columns, unique_keys))
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// For each table, the hash of `SHOW CREATE TABLE` when its [`hash_definition`] was last verified,
/// and that definition hash. `SHOW CREATE TABLE` is far cheaper than `information_schema`.
#[derive(Default)]
pub(super) struct Verifier(Mutex<HashMap<TableName, (u64, u64)>>);

impl Verifier {
    /// Starts a transaction that holds the metadata lock of each table in `dependencies`, and
    /// returns whether all are unchanged. The caller must end the transaction.
    pub async fn lock_and_verify(
        &self,
        connection: &mut Conn,
        dependencies: &SchemaDependencies,
    ) -> Result<bool, Error> {
        let Some(Fingerprint(expected)) = dependencies.fingerprint.downcast_ref() else {
            return Ok(true);
        };
        let mut create_hashes = match lock_tables(connection, dependencies).await {
            Err(error) if is_missing_object(&error) => return Ok(false),
            other => other?.into_iter(),
        };
        let lock_cache = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for name in dependencies.tables.keys() {
            let Some(&expected) = expected.get(name) else { return Ok(false) };
            let entry = create_hashes.next().map(|create_hash| (create_hash, expected));
            if entry.is_some() && lock_cache().get(name) == entry.as_ref() {
                continue;
            }
            if read_definition_hash(connection, name).await? != expected {
                return Ok(false);
            }
            lock_cache().extend(entry.map(|entry| (name.clone(), entry)));
        }
        Ok(true)
    }
}

/// Returns the hash of each table's `SHOW CREATE TABLE`, up to the first that the account may not
/// run. That needs a privilege on the whole table, and `SHOW VIEW` for a view.
async fn lock_tables(
    connection: &mut Conn,
    dependencies: &SchemaDependencies,
) -> Result<Vec<u64>, Error> {
    // Under SERIALIZABLE, a read inside a transaction would lock rows.
    let mut sql = String::from(
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; START TRANSACTION; SELECT 1",
    );
    let mut show_statements = String::new();
    for name in dependencies.tables.keys() {
        let mut table_sql = String::new();
        name.push_sql(&mut table_sql, Dialect::Mysql);
        sql.extend([" UNION ALL SELECT 1 FROM ", &table_sql, " WHERE FALSE"]);
        show_statements.extend(["; SHOW CREATE TABLE ", &table_sql]);
    }
    let mut result = connection.query_iter(sql + &show_statements).await?;
    let (mut is_locked, mut create_hashes) = (false, Vec::new());
    while create_hashes.len() < dependencies.tables.len() {
        match result.next().await {
            Ok(Some(row)) if is_locked => create_hashes.push(hash_create_statement(row)),
            Ok(Some(_)) => is_locked = true,
            Ok(None) if result.is_empty() => break,
            Ok(None) => {}
            Err(error) if is_locked && is_access_denied(&error) => return Ok(create_hashes),
            Err(error) => return Err(error),
        }
    }
    match result.drop_result().await {
        Err(error) if is_locked && is_access_denied(&error) => Ok(create_hashes),
        other => other.map(|()| create_hashes),
    }
}

/// Ignores the `AUTO_INCREMENT` counter, which changes with each insert.
fn hash_create_statement(row: Row) -> u64 {
    let record = decode_record(row);
    let statement = record.get(1).map_or("", String::as_str);
    let (start, rest) = statement.split_once(" AUTO_INCREMENT=").unwrap_or((statement, ""));
    hash([start, rest.trim_start_matches(|c: char| c.is_ascii_digit())].concat())
}

async fn read_definition_hash(connection: &mut Conn, name: &TableName) -> Result<u64, Error> {
    let [schema, table] = [&name.schema, &name.name].map(|part| Dialect::Mysql.string(part));
    let mut records = [const { Vec::new() }; 3];
    for (query, records) in [TABLES, COLUMNS, UNIQUE_KEYS].iter().zip(&mut records) {
        let sql = format!("{query} = {schema} AND table_name = {table}");
        let rows = connection.query_map(sql, decode_record).await?;
        *records = by_table(rows).remove(name).unwrap_or_default();
    }
    let [table, columns, unique_keys] = &records;
    Ok(hash_definition(table, columns, unique_keys))
}

/// In the text protocol, each value is bytes or NULL.
fn decode_record(row: Row) -> Record {
    let decode = |value| match value {
        mysql_async::Value::Bytes(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        _ => String::new(),
    };
    row.unwrap().into_iter().map(decode).collect()
}
