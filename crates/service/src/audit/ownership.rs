//! How a table's rows get their tenant, and the keys between such tables.

use askql_catalog::{Column, ResolvedForeignKey, Restriction, TableId, TypeKind, VisibleTable};

use super::context::AuditContext;

/// Columns that commonly hold a tenant, for policies that name none.
const TENANT_COLUMN_NAMES: [&str; 8] = [
    "tenant_id",
    "tenant",
    "org_id",
    "organization_id",
    "organisation_id",
    "account_id",
    "workspace_id",
    "company_id",
];

/// The rules that give a row its tenant through columns alone. There is at least one, and a row
/// belongs to the tenants on which all agree.
#[derive(Clone)]
pub(super) struct Ownership {
    pub table: TableId,
    pub tenant_column: Option<String>,
    pub parents: Vec<ParentRule>,
}

/// A `through` rule.
#[derive(Clone)]
pub(super) struct ParentRule {
    pub columns: Vec<String>,
    pub parent_columns: Vec<String>,
    pub parent: Ownership,
}

/// A declared or configured foreign key, by column name.
pub(super) struct Reference {
    pub child: TableId,
    pub columns: Vec<String>,
    pub parent: TableId,
    pub parent_columns: Vec<String>,
}

impl Ownership {
    /// Only the first rule at each level, so that a row whose rules disagree still has a tenant.
    pub fn to_first_rule(&self) -> Self {
        let first = self.parents.first().filter(|_| self.tenant_column.is_none());
        let parents =
            first.map(|rule| ParentRule { parent: rule.parent.to_first_rule(), ..rule.clone() });
        Self { parents: parents.into_iter().collect(), ..self.clone() }
    }
}

impl AuditContext<'_> {
    /// `None` for a shared table, and for one that only a row filter or row security restricts.
    pub fn find_ownership(&self, table: TableId) -> Option<Ownership> {
        match self.find_served(table) {
            Some(served) => self.build_ownership(table, &served.restrictions),
            // A table that is not served can still be the parent of one that is.
            None => {
                let name = self.policy().tenancy.as_ref()?.column.as_ref()?;
                let columns = &self.catalog()[table].columns;
                let column =
                    columns.iter().find(|column| column.name.eq_ignore_ascii_case(name))?;
                Some(Ownership {
                    table,
                    tenant_column: Some(column.name.clone()),
                    parents: Vec::new(),
                })
            }
        }
    }

    fn build_ownership(&self, table: TableId, restrictions: &[Restriction]) -> Option<Ownership> {
        let list_names =
            |columns: &[Column]| columns.iter().map(|column| column.name.clone()).collect();
        let mut ownership = Ownership { table, tenant_column: None, parents: Vec::new() };
        for restriction in restrictions {
            match restriction {
                Restriction::Tenant(column) => ownership.tenant_column = Some(column.name.clone()),
                Restriction::Through {
                    columns,
                    parent,
                    parent_columns,
                    parent_restrictions,
                    ..
                } => {
                    let parent = self.find_table(parent);
                    let parent = parent
                        .and_then(|parent| self.build_ownership(parent.id, parent_restrictions));
                    ownership.parents.extend(parent.map(|parent| ParentRule {
                        columns: list_names(columns),
                        parent_columns: list_names(parent_columns),
                        parent,
                    }));
                }
                Restriction::Filter { .. } => {}
            }
        }
        (ownership.tenant_column.is_some() || !ownership.parents.is_empty()).then_some(ownership)
    }

    /// Whether the schema itself gives each row one tenant at most: by a tenant column, which is
    /// matched exactly, or by keys that the database keeps unique and that have no collation.
    pub fn has_single_owner(&self, ownership: &Ownership) -> bool {
        let has_single_parent = |rule: &ParentRule| {
            let (child, parent) =
                (&self.catalog()[ownership.table], &self.catalog()[rule.parent.table]);
            let stored = self.served.whole().tables.iter().find(|table| table.name == parent.name);
            let mut keys = stored
                .into_iter()
                .flat_map(|table| table.unique_keys.iter().chain([&table.primary_key]));
            keys.any(|key| *key == rule.parent_columns)
                && rule.columns.iter().all(|name| compares_exactly(child, name))
                && rule.parent_columns.iter().all(|name| compares_exactly(parent, name))
        };
        ownership.tenant_column.is_some()
            || ownership
                .parents
                .iter()
                .any(|rule| has_single_parent(rule) && self.has_single_owner(&rule.parent))
    }

    /// Whether the table is served, with other rows for each tenant.
    pub fn is_tenant_scoped(&self, table: TableId) -> bool {
        self.find_served(table).is_some_and(|served| {
            served.restrictions.iter().any(Restriction::names_the_tenant)
                || self.has_row_security(table)
        })
    }

    /// `tenancy.column`, or without one a column with a conventional name.
    pub fn find_tenant_column<'a>(&self, table: &'a VisibleTable) -> Option<&'a str> {
        let configured =
            self.policy().tenancy.as_ref().and_then(|tenancy| tenancy.column.as_deref());
        let names = configured.map_or(TENANT_COLUMN_NAMES.to_vec(), |name| vec![name]);
        names.into_iter().find_map(|name| {
            let mut columns = table.columns.iter().map(|column| column.name.as_str());
            columns.find(|column| column.eq_ignore_ascii_case(name))
        })
    }

    pub fn list_references(&self, child: &VisibleTable) -> Vec<Reference> {
        let to_reference = |link: &ResolvedForeignKey| Reference {
            child: child.id,
            columns: list_column_names(child, &link.columns),
            parent: link.parent,
            parent_columns: list_column_names(&self.catalog()[link.parent], &link.parent_columns),
        };
        child.links.iter().map(to_reference).collect()
    }

    /// The key as findings name it: `customer_id -> customers(id)`.
    pub fn format_reference(&self, reference: &Reference) -> String {
        let parent = self.catalog().sql_name(reference.parent);
        format!(
            "{} -> {parent}({})",
            reference.columns.join(", "),
            reference.parent_columns.join(", ")
        )
    }
}

fn list_column_names(table: &VisibleTable, indexes: &[usize]) -> Vec<String> {
    indexes.iter().map(|index| table.columns[*index].name.clone()).collect()
}

/// Whether the column's type has no collation, so that `=` holds only for identical values.
pub(super) fn compares_exactly(table: &VisibleTable, column_name: &str) -> bool {
    let is_exact = |kind| matches!(kind, TypeKind::Integer | TypeKind::Uuid);
    table.columns.iter().any(|column| {
        column.name == column_name && is_exact(column.kind) && !column.compares_loosely
    })
}
