//! What is left of a catalog once a policy has been applied.

use std::ops::{Deref, Index};
use std::sync::Arc;

use foldhash::HashMap;

use crate::{
    Catalog, Column, Dialect, Mask, PolicyError, RowSecurity, TableKind, TableName, TenancyMode,
};

/// A table's place in one [`VisibleCatalog`]. It means nothing in another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TableId(pub usize);

/// A column of a visible table, by its position in [`VisibleTable::columns`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ColumnId {
    pub table: TableId,
    pub position: usize,
}

/// The tables and columns that callers may see, and the rows to which each table is restricted.
///
/// It holds no tenant's data, so one serves every caller of a source.
#[derive(Debug)]
pub struct VisibleCatalog {
    pub(crate) whole: Arc<Catalog>,
    pub(crate) tables: Vec<VisibleTable>,
    /// By lower-cased bare name.
    pub(crate) by_name: HashMap<String, Vec<TableId>>,
    pub(crate) hidden_tables: Vec<HiddenTable>,
    pub(crate) unused_filters: Vec<Restriction>,
    pub(crate) hidden_columns: Vec<HiddenColumn>,
    pub(crate) findings: Vec<PolicyError>,
    pub(crate) asserted_keys: Vec<(TableName, Vec<String>)>,
    pub(crate) functions: Vec<String>,
    pub(crate) types: Vec<(String, String)>,
    pub(crate) tenancy: Option<TenancyMode>,
    pub(crate) hides_anything: bool,
}

#[derive(Debug, Clone)]
pub struct VisibleTable {
    pub id: TableId,
    pub name: TableName,
    pub kind: TableKind,
    /// The database's comment and the operator's note.
    pub comment: Option<String>,
    pub columns: Vec<VisibleColumn>,
    /// Keys are positions in `columns`. One that has a hidden or masked column is left out.
    pub primary_key: Vec<usize>,
    pub unique_keys: Vec<Vec<usize>>,
    pub links: Vec<ResolvedForeignKey>,
    /// A caller sees the rows that pass all of these.
    pub restrictions: Vec<Restriction>,
    pub has_hidden_columns: bool,
    pub row_security: RowSecurity,
    /// `None` wherever the engine's estimate would count rows that the caller cannot see.
    pub row_estimate: Option<u64>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct VisibleColumn {
    /// As callers see it: a masked column is text, with no labels.
    pub column: Column,
    pub mask: Option<Mask>,
    /// It is stored as an enum whose labels name tenants, so callers see it as text.
    pub is_cast_to_text: bool,
}

impl Deref for VisibleColumn {
    type Target = Column;

    fn deref(&self) -> &Column {
        &self.column
    }
}

/// A foreign key between two visible tables, by column position.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ResolvedForeignKey {
    pub columns: Vec<usize>,
    pub parent: TableId,
    pub parent_columns: Vec<usize>,
}

/// A condition on a table's rows. It names real columns and tables, which may be hidden ones.
#[derive(Debug, Clone, PartialEq)]
pub enum Restriction {
    /// The column is exactly the caller's tenant.
    Tenant(Column),
    /// The row's key leads to a parent row that passes the parent's own restrictions.
    Through {
        columns: Vec<Column>,
        parent: TableName,
        parent_columns: Vec<Column>,
        /// The parent is read with `ONLY`, since its key is unique only among its own rows.
        excludes_child_tables: bool,
        parent_restrictions: Vec<Restriction>,
    },
    /// The operator's SQL condition. It calls the table `written_for`, which for a partition is
    /// its parent.
    Filter { sql: String, written_for: TableName },
}

/// A table that tenancy or the rule on views keeps from callers, for the operator's eyes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HiddenTable {
    pub name: TableName,
    pub reason: String,
    pub fix: String,
}

impl HiddenTable {
    /// A table that is closed because one of its rules cannot be applied.
    pub(crate) fn from_fault(name: &TableName, fault: &PolicyError) -> Self {
        Self { name: name.clone(), reason: fault.to_string(), fix: "correct that rule".to_owned() }
    }
}

/// A column of a served table that is hidden or masked although no rule names it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct HiddenColumn {
    pub table: TableName,
    pub column: String,
    pub reason: String,
}

impl VisibleTable {
    /// Whether callers see something other than the table as it is stored.
    pub fn is_restricted(&self) -> bool {
        !self.restrictions.is_empty()
            || self.has_hidden_columns
            || self.columns.iter().any(|column| column.mask.is_some() || column.is_cast_to_text)
    }

    /// The position of the column with this unquoted, folded name.
    pub fn column(&self, dialect: Dialect, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| dialect.same_name(&column.name, name))
    }

    /// The primary key, if there is one, and then the unique keys.
    pub fn keys(&self) -> impl Iterator<Item = &[usize]> {
        let keys = std::iter::once(&self.primary_key).chain(&self.unique_keys);
        keys.map(Vec::as_slice).filter(|key| !key.is_empty())
    }
}

impl VisibleCatalog {
    pub fn dialect(&self) -> Dialect {
        self.whole.dialect
    }

    /// Every table that can be queried, in order of id.
    pub fn tables(&self) -> &[VisibleTable] {
        &self.tables
    }

    /// The tables that listings show: all but partitions.
    pub fn listed(&self) -> impl Iterator<Item = &VisibleTable> {
        self.tables.iter().filter(|table| table.kind != TableKind::Partition)
    }

    /// The table with this fully qualified name.
    pub fn find_by_name(&self, name: &TableName) -> Option<&VisibleTable> {
        let parts = name.catalog.iter().chain([&name.schema, &name.name]).map(String::as_str);
        self.find(&parts.collect::<Vec<_>>())
    }

    /// The table that the engine would find for an unquoted, folded name of one to three parts.
    pub fn find(&self, parts: &[&str]) -> Option<&VisibleTable> {
        let (name, qualifiers) = parts.split_last()?;
        let ids = self.by_name.get(&name.to_lowercase())?;
        let dialect = self.dialect();
        let in_schema = |catalog: Option<&str>, schema: &str| {
            let mut found = ids.iter().map(|id| &self[*id]).filter(|table| {
                let same_catalog = match (table.name.catalog.as_deref(), catalog) {
                    (Some(own), Some(wanted)) => dialect.same_name(own, wanted),
                    (own, wanted) => own == wanted,
                };
                same_catalog
                    && dialect.same_name(&table.name.schema, schema)
                    && dialect.same_name(&table.name.name, name)
            });
            // MySQL on Linux can hold tables whose names differ only in case.
            found.clone().find(|table| table.name.name == *name).or_else(|| found.next())
        };
        let default_catalog = self.whole.default_catalog.as_deref();
        match qualifiers {
            [] => {
                self.whole.search_path.iter().find_map(|schema| in_schema(default_catalog, schema))
            }
            [schema] => in_schema(default_catalog, schema),
            [catalog, schema] => in_schema(Some(catalog), schema),
            _ => None,
        }
    }

    /// The shortest name that finds the table, unquoted.
    pub fn name_parts(&self, id: TableId) -> Vec<&str> {
        let name = &self[id].name;
        let mut parts: Vec<&str> =
            name.catalog.iter().chain([&name.schema, &name.name]).map(String::as_str).collect();
        while parts.len() > 1 && self.find(&parts[1..]).is_some_and(|table| table.id == id) {
            parts.remove(0);
        }
        parts
    }

    /// The shortest name that finds the table, ready to be pasted into SQL.
    pub fn sql_name(&self, id: TableId) -> String {
        let parts = self.name_parts(id).into_iter().map(|part| self.dialect().identifier(part));
        parts.collect::<Vec<_>>().join(".")
    }

    pub fn default_schema(&self) -> &str {
        self.whole.search_path.first().map_or("", String::as_str)
    }

    /// The functions that the policy allows beyond the built-in list.
    pub fn allowed_functions(&self) -> &[String] {
        &self.functions
    }

    /// The database's own types that a query may cast to, as (schema, name).
    pub fn types(&self) -> &[(String, String)] {
        &self.types
    }

    pub fn tenancy(&self) -> Option<TenancyMode> {
        self.tenancy
    }

    /// Whether the policy hides, masks or filters any table, column or row.
    pub fn hides_anything(&self) -> bool {
        self.hides_anything
    }

    /// The catalog before the policy. Nothing taken from it may reach a caller.
    pub fn whole(&self) -> &Arc<Catalog> {
        &self.whole
    }

    /// The tables that `tables` allows but that are not served, and why.
    pub fn hidden_tables(&self) -> &[HiddenTable] {
        &self.hidden_tables
    }

    /// The row filters of the tables that tenancy hides. A mistake in one may be the reason.
    pub fn unused_filters(&self) -> &[Restriction] {
        &self.unused_filters
    }

    /// The columns that are concealed by default, and why. `visible_columns` overrides each.
    pub fn hidden_columns(&self) -> &[HiddenColumn] {
        &self.hidden_columns
    }

    /// Each rule that cannot be applied.
    pub fn findings(&self) -> &[PolicyError] {
        &self.findings
    }

    /// The keys whose uniqueness only the policy asserts, as the table and its columns.
    pub fn asserted_keys(&self) -> &[(TableName, Vec<String>)] {
        &self.asserted_keys
    }
}

impl Index<TableId> for VisibleCatalog {
    type Output = VisibleTable;

    fn index(&self, id: TableId) -> &VisibleTable {
        &self.tables[id.0]
    }
}
