//! Decides which rows of a table belong to a tenant, or that this cannot be known.

use super::rules::{TableRules, ThroughRule};
use super::tenant_column::can_hold_tenant;
use super::through::find_through_key;
use crate::{
    Catalog, HiddenTable, PolicyError, Restriction, RowSecurity, TableName, Tenancy, TenancyMode,
    ThroughError,
};

/// A table's restrictions, or why no caller may read it.
pub(super) type Ownership = Result<Vec<Restriction>, HiddenTable>;

/// Refuses a tenancy that could not keep tenants apart on this database.
pub(super) fn validate_tenancy(catalog: &Catalog, tenancy: &Tenancy) -> Result<(), PolicyError> {
    let has_filter_settings = tenancy.column.is_some() || !tenancy.through.is_empty();
    let problem = match tenancy.mode {
        TenancyMode::Rls | TenancyMode::Shared if has_filter_settings => {
            "`column` and `through` belong to mode = \"filter\""
        }
        TenancyMode::Rls if !catalog.dialect.features().catalog.has_row_security => {
            "mode = \"rls\" needs PostgreSQL; use mode = \"filter\""
        }
        TenancyMode::Rls if catalog.bypasses_row_security => {
            "this role is a superuser or has BYPASSRLS, so row security does not apply to it; \
             connect as a plain read-only role"
        }
        _ => return Ok(()),
    };
    Err(PolicyError::InvalidTenancy(problem))
}

pub(super) struct OwnershipResolver<'a> {
    catalog: &'a Catalog,
    rules: &'a [TableRules],
    tenancy: Option<&'a Tenancy>,
    /// The tables whose `through` rules are being followed, to detect a cycle.
    path: Vec<usize>,
    /// Why a `through` rule cannot be applied.
    pub findings: Vec<PolicyError>,
    /// The parent keys whose uniqueness only a `foreign_keys` entry asserts.
    pub asserted_keys: Vec<(TableName, Vec<String>)>,
}

impl<'a> OwnershipResolver<'a> {
    pub fn new(
        catalog: &'a Catalog,
        rules: &'a [TableRules],
        tenancy: Option<&'a Tenancy>,
    ) -> Self {
        let (path, findings, asserted_keys) = Default::default();
        Self { catalog, rules, tenancy, path, findings, asserted_keys }
    }

    pub fn resolve(&mut self, index: usize) -> Ownership {
        let (table, rules) = (&self.catalog.tables[index], &self.rules[index]);
        let is_parent = !self.path.is_empty();
        if let Some(fault) = rules.fault.as_ref().filter(|_| rules.has_row_fault || !is_parent) {
            return Err(HiddenTable::from_fault(&table.name, fault));
        }
        let hide = |reason: String, fix: &str| {
            let fix = format!("{fix}, or list it in `shared` if every tenant may read all of it");
            Err(HiddenTable { name: table.name.clone(), reason, fix })
        };
        let mut restrictions = rules.filters.clone();
        let Some(tenancy) = self.tenancy.filter(|_| !rules.is_shared) else {
            return Ok(restrictions);
        };
        match (tenancy.mode, table.row_security) {
            (TenancyMode::Shared, _) | (TenancyMode::Rls, RowSecurity::Applies) => {
                return Ok(restrictions);
            }
            (TenancyMode::Rls, RowSecurity::Off) => {
                let reason = "row security is not enabled on it";
                return hide(reason.into(), "enable row security and add a policy");
            }
            (TenancyMode::Rls, RowSecurity::Bypassed(cause)) => {
                return hide(
                    format!("row security does not cover it: {cause}"),
                    "remove that cause",
                );
            }
            (TenancyMode::Filter, _) => {}
        }

        for rule in &rules.through {
            self.path.push(index);
            let restriction = self.resolve_through(index, rule, tenancy);
            self.path.pop();
            match restriction {
                Ok(restriction) if restrictions.contains(&restriction) => {}
                Ok(restriction) => restrictions.push(restriction),
                Err(cause) => {
                    let fault = PolicyError::from(cause);
                    self.findings.push(fault.clone());
                    return Err(HiddenTable::from_fault(&table.name, &fault));
                }
            }
        }
        let column = tenancy.column.as_ref().and_then(|name| table.find_column(name));
        if let Some(column) = column.filter(|_| rules.has_tenant_column) {
            if !can_hold_tenant(column) {
                let type_name = &column.type_name;
                let reason =
                    format!("its tenant column is {type_name}, not text, an integer or a UUID");
                return hide(reason, "change the column's type");
            }
            restrictions.insert(0, Restriction::Tenant(column.clone()));
        }
        if restrictions.iter().any(Restriction::names_the_tenant) {
            return Ok(restrictions);
        }
        let reason = match column {
            Some(column) => {
                format!("its {} references a table other than the tenants'", column.name)
            }
            None => "it has no tenant column, no parent and no row filter that uses :tenant".into(),
        };
        hide(reason, "name its parent in `through`, give it a row filter that uses :tenant")
    }

    fn resolve_through(
        &mut self,
        index: usize,
        rule: &ThroughRule,
        tenancy: &Tenancy,
    ) -> Result<Restriction, ThroughError> {
        let name = &self.catalog.tables[index].name.name;
        let parent = &self.catalog.tables[rule.parent_index].name;
        if self.path.contains(&rule.parent_index) {
            return Err(ThroughError::Cycle { table: parent.name.clone() });
        }
        let key =
            find_through_key(self.catalog, self.rules, index, rule, tenancy.column.as_deref())?;
        let parent_restrictions = match self.resolve(rule.parent_index) {
            Ok(restrictions) if restrictions.iter().any(Restriction::names_the_tenant) => {
                restrictions
            }
            outcome => {
                let reason = outcome.err().map_or("it is shared".into(), |hidden| hidden.reason);
                let (child, parent) = (name.clone(), parent.name.clone());
                return Err(ThroughError::UnownedParent { child, parent, reason });
            }
        };
        if key.is_asserted {
            let column_names = key.parent_columns.iter().map(|column| column.name.clone());
            self.asserted_keys.push((parent.clone(), column_names.collect()));
        }
        Ok(Restriction::Through {
            columns: key.columns,
            parent: parent.clone(),
            parent_columns: key.parent_columns,
            excludes_child_tables: key.excludes_child_tables,
            parent_restrictions,
        })
    }
}

impl Restriction {
    /// Whether the rows that pass depend on the caller's tenant.
    pub fn names_the_tenant(&self) -> bool {
        match self {
            Self::Tenant(_) | Self::Through { .. } => true,
            Self::Filter { sql, .. } => uses_parameter(sql, "tenant"),
        }
    }
}

/// Whether `:name` stands in `sql` outside quotes and comments, and is not a `::` cast.
pub(crate) fn uses_parameter(sql: &str, name: &str) -> bool {
    const SKIPPED: [(&str, &str); 6] =
        [("'", "'"), ("\"", "\""), ("`", "`"), ("--", "\n"), ("/*", "*/"), ("::", "")];
    let mut rest = sql;
    while let Some(first) = rest.chars().next() {
        if let Some((open, close)) = SKIPPED.iter().find(|(open, _)| rest.starts_with(open)) {
            rest = rest[open.len()..].split_once(close).map_or("", |(_, after)| after);
            continue;
        }
        rest = &rest[first.len_utf8()..];
        let ends_there =
            |after: &str| !after.starts_with(|c: char| c.is_alphanumeric() || c == '_');
        if first == ':' && rest.strip_prefix(name).is_some_and(ends_there) {
            return true;
        }
    }
    false
}
