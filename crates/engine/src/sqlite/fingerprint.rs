//! Verifies that a query's tables still have the definitions that the catalog was read from.
//!
//! `schema_version` alone cannot tell: a file that replaces this one may have the same value.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use askql_guard::SchemaDependencies;
use rusqlite::{Connection, Result};

/// The payload of a SQLite catalog's `SchemaFingerprint`: a hash for each lower-cased table name.
#[derive(PartialEq, Eq)]
pub(super) struct Fingerprint(HashMap<Vec<u8>, u64>);

/// Hashes the `CREATE` statements of each table and its unique indexes. The columns of a view or a
/// virtual table may come from any other table, so its hash covers the whole schema.
pub(super) fn read_fingerprint(connection: &Connection) -> Result<Fingerprint> {
    let mut statement = connection.prepare(
        "SELECT tbl_name, sql, rootpage = 0 FROM sqlite_schema
         WHERE type IN ('table', 'view') OR sql LIKE 'CREATE UNIQUE INDEX %' ORDER BY name",
    )?;
    let mut tables = HashMap::<_, (DefaultHasher, bool)>::new();
    let (mut rows, mut schema_hasher) = (statement.query([])?, DefaultHasher::new());
    while let Some(row) = rows.next()? {
        let (name, sql) = (row.get_ref(0)?.as_bytes()?, row.get_ref(1)?.as_bytes()?);
        let (hasher, is_derived) = tables.entry(name.to_ascii_lowercase()).or_default();
        sql.hash(hasher);
        sql.hash(&mut schema_hasher);
        *is_derived |= row.get::<_, Option<bool>>(2)?.unwrap_or(true);
    }
    let hashes = tables.into_iter().map(|(name, (hasher, is_derived))| {
        (name, if is_derived { schema_hasher.finish() } else { hasher.finish() })
    });
    Ok(Fingerprint(hashes.collect()))
}

/// One connection's latest fingerprint, with the `schema_version` that it was read at.
#[derive(Default)]
pub(super) struct FingerprintCache(Option<(i64, Fingerprint)>);

impl FingerprintCache {
    /// Calls `run` in the read transaction that verified `dependencies`. `None` if one has changed.
    pub fn run_verified<T>(
        &mut self,
        connection: &Connection,
        dependencies: Option<&SchemaDependencies>,
        run: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        let Some((tables, expected)) = dependencies.and_then(|dependencies| {
            Some((&dependencies.tables, dependencies.fingerprint.downcast_ref::<Fingerprint>()?))
        }) else {
            return run().map(Some);
        };
        // The read transaction stays open until this statement is reset, after the closure returns.
        connection.query_row("PRAGMA schema_version", [], |row| {
            let version = row.get(0)?;
            let (_, actual) = match &mut self.0 {
                Some(cached) if cached.0 == version => cached,
                outdated => outdated.insert((version, read_fingerprint(connection)?)),
            };
            let is_current = tables.keys().all(|table| {
                let name = table.name.as_bytes().to_ascii_lowercase();
                actual.0.get(&name) == expected.0.get(&name)
            });
            is_current.then(run).transpose()
        })
    }
}
