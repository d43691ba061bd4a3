//! A database's structure as its engine reports it, before any policy.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use crate::{Dialect, SchemaFingerprint, TypeKind};

/// Everything that the connected role may read.
#[derive(Debug, Clone, PartialEq)]
pub struct Catalog {
    pub dialect: Dialect,
    /// Trino's default catalog; `None` on engines with two-part names.
    pub default_catalog: Option<String>,
    /// The schemas in which an unqualified table is sought, the default one first.
    pub search_path: Vec<String>,
    pub tables: Vec<Table>,
    /// Functions that the engine does not ship: the user's own, and those of extensions.
    pub functions: Vec<UserFunction>,
    /// Operator symbols that the user has overloaded for built-in types, enums or domains.
    pub operators: Vec<String>,
    pub extensions: Extensions,
    /// Enums, domains and extension types that a query may cast to, as (schema, name).
    pub types: Vec<(String, String)>,
    /// The labels of those `types` that are enums, or domains over one.
    pub type_labels: BTreeMap<(String, String), Vec<String>>,
    /// The role is a superuser or has `BYPASSRLS`.
    pub bypasses_row_security: bool,
    pub fingerprint: SchemaFingerprint,
}

impl Catalog {
    /// A catalog with no tables, whose default schema is `schema`.
    pub fn new(dialect: Dialect, schema: &str) -> Self {
        Self {
            dialect,
            default_catalog: None,
            search_path: vec![schema.to_owned()],
            tables: Vec::new(),
            functions: Vec::new(),
            operators: Vec::new(),
            extensions: Extensions::default(),
            types: Vec::new(),
            type_labels: BTreeMap::new(),
            bypasses_row_security: false,
            fingerprint: SchemaFingerprint::default(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UserFunction {
    pub schema: String,
    pub name: String,
    pub is_of_extension: bool,
}

/// What it takes to choose between a built-in and a PostgreSQL extension's overload of it. Types
/// have their names in `pg_type`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extensions {
    pub overloads: Vec<Overload>,
    /// As (domain, base type).
    pub domains: Vec<(String, String)>,
    /// As (source type, target type).
    pub implicit_casts: Vec<(String, String)>,
}

/// An extension's operator, or its function with the name of a built-in one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Overload {
    pub schema: String,
    pub name: String,
    /// The type of each, as (schema, name).
    pub parameters: Vec<(String, String)>,
    /// How many of the parameters have no default.
    pub required_count: usize,
}

/// A table's full name, exactly as the engine stores it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TableName {
    pub catalog: Option<String>,
    pub schema: String,
    pub name: String,
}

impl TableName {
    pub fn new(schema: impl Into<String>, name: impl Into<String>) -> Self {
        Self { catalog: None, schema: schema.into(), name: name.into() }
    }

    /// Appends the name, fully qualified and quoted.
    pub fn push_sql(&self, out: &mut String, dialect: Dialect) {
        for qualifier in self.catalog.iter().chain([&self.schema]) {
            dialect.push_identifier(out, qualifier);
            out.push('.');
        }
        dialect.push_identifier(out, &self.name);
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(catalog) = &self.catalog {
            write!(f, "{catalog}.")?;
        }
        write!(f, "{}.{}", self.schema, self.name)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Table {
    pub name: TableName,
    pub kind: TableKind,
    pub comment: Option<String>,
    pub columns: Vec<Column>,
    /// Columns that exist but are left out of `columns`: the role lacks the privilege, or they are
    /// invisible. A policy may name them.
    pub unreadable_columns: Vec<String>,
    pub primary_key: Vec<String>,
    /// Unique constraints and unique indexes over plain columns, less partial ones.
    pub unique_keys: Vec<Vec<String>>,
    pub foreign_keys: Vec<ForeignKey>,
    /// From the engine's statistics, so it counts every tenant's rows and may be stale.
    pub row_estimate: Option<u64>,
    /// The tables that this one is a partition of, or inherits from.
    pub parents: Vec<TableName>,
    pub row_security: RowSecurity,
    /// It belongs to a hosting platform or an extension, so it is served only when `tables` names it.
    pub is_platform: bool,
    /// A SQLite virtual table, or a MySQL table with an engine such as FEDERATED. It may take its
    /// rows from other tables.
    pub is_virtual: bool,
    /// A MySQL MERGE table, whose rows are those of other tables with the same column types.
    pub is_merge_table: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TableKind {
    #[default]
    Table,
    View,
    MaterializedView,
    Partitioned,
    /// Can be queried by name, but listings fold it into its parent.
    Partition,
    Foreign,
}

impl TableKind {
    pub fn is_view(self) -> bool {
        matches!(self, Self::View | Self::MaterializedView)
    }
}

/// Whether PostgreSQL's row security limits what the connected role reads from a table or view.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowSecurity {
    #[default]
    Off,
    Applies,
    /// The role reads past it. The text says why, as in "the role owns it, and it lacks FORCE".
    Bypassed(&'static str),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Column {
    pub name: String,
    /// The type as the engine names it, such as `numeric(10,2)`.
    pub type_name: String,
    pub kind: TypeKind,
    pub nullable: bool,
    pub comment: Option<String>,
    pub enum_labels: Vec<String>,
    /// The collation, where the engine names one.
    pub collation: Option<String>,
    /// `=` holds some different strings equal: the type or collation ignores case or padding.
    pub compares_loosely: bool,
    /// Reading it evaluates an expression, which may fail: a virtual generated column.
    pub is_computed: bool,
    /// The columns of its table that its generation or default expression reads.
    pub generated_from: Vec<String>,
    /// The tables whose row type it has, also inside an array, a domain or a composite type.
    pub row_types: Vec<TableName>,
    /// A row security policy reads it, and may compare it with the caller's tenant.
    pub is_row_security_key: bool,
}

impl Column {
    /// A nullable column with no comment.
    pub fn new(name: impl Into<String>, type_name: impl Into<String>, kind: TypeKind) -> Self {
        Self {
            name: name.into(),
            type_name: type_name.into(),
            kind,
            nullable: true,
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ForeignKey {
    pub columns: Vec<String>,
    pub parent: TableName,
    pub parent_columns: Vec<String>,
}
