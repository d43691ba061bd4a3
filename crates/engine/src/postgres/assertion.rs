//! Builds the checks that a query's tables still match the catalog that it was bound against.
//!
//! A scan of a system table costs the server about as much to plan as a lookup by key. So the common
//! checks use only the server's catalog caches, through a Describe message or a built-in function.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use askql_catalog::{Dialect, TableName};
use askql_guard::{SchemaDependencies, TableDependency};

use super::client::{Assertion, FieldDescription, describe_fields};
use crate::EngineError;

pub(super) type Oid = u32;

const DEFAULT_COLLATION: Oid = 100;

/// The payload of a PostgreSQL catalog's `SchemaFingerprint`.
#[derive(PartialEq, Eq)]
pub(super) struct Fingerprint {
    pub oids: HashMap<TableName, Oid>,
    /// Includes relations that the role cannot read, since views depend on them.
    pub relations: HashMap<Oid, RelationFingerprint>,
}

#[derive(PartialEq, Eq)]
pub(super) struct RelationFingerprint {
    /// See [`hash_columns`].
    pub column_hash: u64,
    /// The name, number and collation of each collatable column.
    pub collations: Vec<(String, i16, Oid)>,
    /// The columns and OID of each unique index.
    pub unique_indexes: Vec<(BTreeSet<String>, Oid)>,
    pub is_row_security_active: bool,
    pub is_partitioned: bool,
    /// Its direct partitions or inheritance children.
    pub children: Vec<Oid>,
    /// `None` unless it is a plain view.
    pub view: Option<ViewFingerprint>,
}

#[derive(PartialEq, Eq)]
pub(super) struct ViewFingerprint {
    pub inputs: Vec<Oid>,
    /// The rows that hold its owner, options and definition, and the functions that it calls.
    pub row_versions: Vec<RowVersion>,
}

/// A row of a system table. Any update of the row changes its `xmin`.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct RowVersion {
    pub system_table: String,
    pub oid: Oid,
    pub xmin: u32,
}

/// Hashes a relation's OID, and the name, number and base type of each of its columns.
pub(super) fn hash_columns<'a>(fields: impl Iterator<Item = FieldDescription<'a>>) -> u64 {
    let mut hasher = DefaultHasher::new();
    fields.for_each(|field| field.hash(&mut hasher));
    hasher.finish()
}

/// The [`hash_columns`] of a RowDescription, without its system columns.
fn hash_description(description: &[u8]) -> Option<u64> {
    let fields = describe_fields(description)?;
    Some(hash_columns(fields.into_iter().filter(|field| field.column_number > 0)))
}

/// `None` if the catalog was not read from PostgreSQL.
pub(super) fn build_assertion(
    dependencies: &SchemaDependencies,
) -> Result<Option<Assertion>, EngineError> {
    let Some(fingerprint) = dependencies.fingerprint.downcast_ref::<Fingerprint>() else {
        return Ok(None);
    };
    let (mut descriptions, mut conditions) = (Vec::new(), Vec::new());
    for (name, dependency) in &dependencies.tables {
        let oid = *fingerprint.oids.get(name).ok_or(EngineError::SchemaChanged)?;
        let relation = fingerprint.relations.get(&oid).ok_or(EngineError::SchemaChanged)?;
        let mut table_sql = String::new();
        name.push_sql(&mut table_sql, Dialect::Postgres);
        // The statement is never executed, so it needs no privilege on any column. Before
        // PostgreSQL 16, a rule can convert a table to a view with the same OID but no `tableoid`.
        let columns = if relation.view.is_some() { "*" } else { "tableoid, *" };
        descriptions.push((format!("SELECT {columns} FROM {table_sql}"), relation.column_hash));
        conditions.extend(check_policy_columns(&table_sql, oid, relation, dependency));
        if relation.view.is_some() {
            conditions.extend(fingerprint.check_view(oid, relation));
            continue;
        }
        if relation.is_row_security_active {
            // By name, so that the server also stops a query on a table that replaced this one.
            let table_literal = Dialect::Postgres.string(&table_sql);
            conditions.push(format!("pg_catalog.row_security_active({table_literal})"));
        }
        // A new child's rows are read under its parent's rules. Where those filter rows, the scan
        // of pg_inherits is limited to tables that are likely to gain a child.
        let shows_all_rows = dependency.is_unfiltered && !relation.is_row_security_active;
        if shows_all_rows || relation.is_partitioned || !relation.children.is_empty() {
            conditions.push(fingerprint.check_descendants(oid));
        }
    }
    // Plain SQL cannot raise an error, so a false or NULL condition divides by zero.
    let statement = (!conditions.is_empty()).then(|| {
        format!(
            "SELECT pg_catalog.int4div(1, pg_catalog.int4(({}) IS TRUE))",
            conditions.join(" AND ")
        )
    });
    Ok(Some(Assertion { descriptions, hash_description, statement }))
}

/// The policy's comparisons are exact only under the collations and unique keys in the catalog.
fn check_policy_columns(
    table_sql: &str,
    oid: Oid,
    relation: &RelationFingerprint,
    dependency: &TableDependency,
) -> Vec<String> {
    let mut conditions = Vec::new();
    for (name, number, collation) in &relation.collations {
        if !dependency.policy_columns.contains(name) {
            continue;
        }
        conditions.push(if *collation == DEFAULT_COLLATION {
            let column = Dialect::Postgres.quoted(name);
            format!(
                "pg_catalog.texteq(pg_catalog.pg_collation_for((NULL::{table_sql}).{column}), \
                 '\"default\"')"
            )
        } else {
            format!(
                "EXISTS (SELECT FROM pg_catalog.pg_attribute WHERE attrelid = '{oid}' \
                 AND attnum = '{number}' AND attcollation = '{collation}')"
            )
        });
    }
    for (columns, index) in &relation.unique_indexes {
        if dependency.unique_keys.iter().any(|key| columns.is_subset(key)) {
            // NULL once the index has been dropped.
            conditions.push(format!(
                "pg_catalog.pg_index_has_property('{index}', 'index_scan') IS NOT NULL"
            ));
        }
    }
    conditions
}

impl Fingerprint {
    /// `root` and every relation that is reachable from it through `get_edges`, each once.
    fn traverse(
        &self,
        root: Oid,
        get_edges: fn(&RelationFingerprint) -> &[Oid],
    ) -> Vec<(Oid, &RelationFingerprint)> {
        let (mut visited, mut pending, mut found) = (HashSet::new(), vec![root], Vec::new());
        while let Some(oid) = pending.pop() {
            if let Some(relation) = self.relations.get(&oid).filter(|_| visited.insert(oid)) {
                pending.extend(get_edges(relation));
                found.push((oid, relation));
            }
        }
        found
    }

    /// A view refers to its inputs by OID and column number, so renaming those does not affect it.
    fn check_view(&self, oid: Oid, view: &RelationFingerprint) -> Vec<String> {
        let inputs =
            self.traverse(oid, |relation| relation.view.as_ref().map_or(&[], |view| &view.inputs));
        let mut conditions = Vec::new();
        for (oid, relation) in inputs {
            match &relation.view {
                Some(view) => conditions.extend(view.row_versions.iter().map(|row| {
                    let RowVersion { system_table, oid, xmin } = row;
                    format!(
                        "EXISTS (SELECT FROM pg_catalog.{system_table} \
                         WHERE oid = '{oid}' AND xmin = '{xmin}')"
                    )
                })),
                None if view.is_row_security_active => conditions
                    .push(format!("pg_catalog.row_security_active('{oid}'::pg_catalog.oid)")),
                None => {}
            }
        }
        conditions
    }

    /// Compares the sum of the descendants' OIDs, which is short to send for any partition count.
    fn check_descendants(&self, oid: Oid) -> String {
        let tables = self.traverse(oid, |relation| &relation.children);
        let children = tables.iter().flat_map(|(_, relation)| &relation.children);
        let oid_sum: u64 = children.map(|child| u64::from(*child)).sum();
        let scan = "FROM pg_catalog.pg_inherits WHERE inhparent";
        if oid_sum == 0 {
            return format!("NOT EXISTS (SELECT {scan} = '{oid}')");
        }
        // A leaf partition cannot have children, but any inheritance child can.
        let has_partitions = tables.iter().any(|(_, relation)| relation.is_partitioned);
        let parents =
            tables.iter().filter(|(_, relation)| relation.is_partitioned || !has_partitions);
        let parents = parents.map(|(oid, _)| oid.to_string()).collect::<Vec<_>>().join(",");
        format!(
            "(SELECT pg_catalog.sum(inhrelid::pg_catalog.int8) {scan} = ANY ('{{{parents}}}')) \
             = '{oid_sum}'"
        )
    }
}
