//! Applies a policy to a catalog.

mod bypasses;
mod copies;
mod derived;
mod enums;
mod names;
mod rules;
mod settings;
mod sharing;
mod tenancy;
mod tenant_column;
#[cfg(test)]
mod tests;
mod through;
mod visible_table;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use self::bypasses::BypassFinder;
use self::names::NameResolver;
use self::rules::TableRules;
use self::tenancy::OwnershipResolver;
use self::visible_table::{build_visible_table, find_key_positions};
use crate::{
    Catalog, Column, Policy, PolicyError, ResolvedForeignKey, TableId, TableName, TenancyMode,
    VisibleCatalog, VisibleTable,
};

/// What parsing a policy's row filters has shown. This crate has no SQL parser; the guard fills it in.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FilterAnalysis {
    /// Each table that has an invalid filter, with the cause.
    pub invalid_filters: Vec<(TableName, PolicyError)>,
    /// Each table whose filter uses `:tenant` but lets the same rows pass for any tenant that it
    /// accepts. That is invalid where nothing else divides the table's rows.
    pub row_independent_filters: Vec<(TableName, PolicyError)>,
    /// The enum columns that a filter compares with `:tenant` or `:user`.
    pub parameter_enums: Vec<Column>,
}

impl Policy {
    /// Whether what a caller sees depends on their tenant.
    pub fn needs_tenant(&self) -> bool {
        self.tenancy.as_ref().is_some_and(|tenancy| tenancy.mode != TenancyMode::Shared)
            || self.filters_use("tenant")
    }

    /// Whether what a caller sees depends on who they are within their tenant.
    pub fn depends_on_user(&self) -> bool {
        self.tenancy.as_ref().is_some_and(|tenancy| tenancy.mode == TenancyMode::Rls)
            || self.filters_use("user")
    }

    /// Whether the row filter `sql` counts as using `:parameter`.
    pub fn filter_uses(sql: &str, parameter: &str) -> bool {
        tenancy::uses_parameter(sql, parameter)
    }

    fn filters_use(&self, parameter: &str) -> bool {
        self.row_filters.values().any(|sql| Self::filter_uses(sql, parameter))
    }
}

impl VisibleCatalog {
    /// What `policy` leaves of `catalog`. A rule that cannot be applied closes its table and is
    /// listed in [`Self::findings`]. It is an error if that leaves no table.
    pub fn new(catalog: impl Into<Arc<Catalog>>, policy: &Policy) -> Result<Self, PolicyError> {
        Self::with_filter_analysis(catalog.into(), policy, &FilterAnalysis::default())
    }

    /// Like [`Self::new`], once the row filters have been parsed.
    pub fn with_filter_analysis(
        whole: Arc<Catalog>,
        policy: &Policy,
        analysis: &FilterAnalysis,
    ) -> Result<Self, PolicyError> {
        let tenancy = policy.tenancy.as_ref();
        tenancy.map(|tenancy| tenancy::validate_tenancy(&whole, tenancy)).transpose()?;
        let resolver = NameResolver::new(&whole);
        let (mut rules, mut findings) = settings::read_settings(&resolver, policy)?;
        let is_only_owner = |(table, _): &&(TableName, PolicyError)| {
            resolver.find_index(table).map(|index| &rules[index]).is_some_and(|rules| {
                !rules.is_shared && !rules.has_tenant_column && rules.through.is_empty()
            }) && tenancy.is_some_and(|tenancy| tenancy.mode == TenancyMode::Filter)
        };
        let unowned: Vec<_> =
            analysis.row_independent_filters.iter().filter(is_only_owner).collect();
        for (table, error) in analysis.invalid_filters.iter().chain(unowned) {
            findings.push(error.clone());
            if let Some(index) = resolver.find_index(table) {
                (rules[index].fault, rules[index].has_row_fault) = (Some(error.clone()), true);
            }
        }
        rules::inherit_rules(&resolver, &mut rules);
        let mut hidden_columns =
            derived::conceal_derived_columns(&resolver, &mut rules, tenancy.is_some());

        let mut ownership_resolver = OwnershipResolver::new(&whole, &rules, tenancy);
        let ownerships: Vec<_> =
            (0..rules.len()).map(|index| ownership_resolver.resolve(index)).collect();
        let OwnershipResolver { findings: through_findings, mut asserted_keys, .. } =
            ownership_resolver;
        findings.extend(through_findings);
        let hides_anything = policy.needs_tenant()
            || whole.tables.iter().zip(&rules).any(|(table, rules)| {
                rules.is_restrictive() || !(rules.is_allowed || table.is_platform)
            });
        let mode = tenancy.map(|tenancy| tenancy.mode);
        let finder = BypassFinder {
            resolver: &resolver,
            rules: &rules,
            ownerships: &ownerships,
            tenancy: mode,
        };
        let mut bypasses = if hides_anything { finder.find_bypasses() } else { HashMap::default() };

        let tenant_enums =
            enums::find_tenant_enums(&whole, &rules, tenancy, &analysis.parameter_enums);
        let (mut tables, mut hidden_tables, mut unused_filters) =
            (Vec::new(), Vec::new(), Vec::new());
        let mut ids = vec![None; rules.len()];
        for (index, ownership) in ownerships.into_iter().enumerate() {
            let (table, rules) = (&whole.tables[index], &rules[index]);
            if !rules.asserted_key.is_empty() {
                asserted_keys.push((table.name.clone(), rules.asserted_key.clone()));
            }
            match (ownership, bypasses.remove(&index)) {
                _ if !rules.is_allowed => {}
                (Err(hidden_table), _) => {
                    unused_filters
                        .extend(rules.filters.iter().filter(|_| rules.fault.is_none()).cloned());
                    hidden_tables.push(hidden_table);
                }
                (_, Some(hidden_table)) => hidden_tables.push(hidden_table),
                (Ok(restrictions), None) => {
                    let id = TableId(tables.len());
                    ids[index] = Some(id);
                    tables.push(build_visible_table(id, table, rules, restrictions, &tenant_enums));
                }
            }
        }
        let mut seen_findings = HashSet::default();
        findings.retain(|finding| seen_findings.insert(finding.clone()));
        if tables.is_empty() && !findings.is_empty() {
            return Err(PolicyError::NoTableLeft(findings));
        }
        add_foreign_keys(&resolver, &rules, &ids, &mut tables);
        hidden_columns.retain(|it| resolver.find_index(&it.table).and_then(|i| ids[i]).is_some());
        asserted_keys.sort_unstable();
        asserted_keys.dedup();

        let mut by_name = HashMap::<_, Vec<_>>::default();
        for table in &tables {
            by_name.entry(table.name.name.to_lowercase()).or_default().push(table.id);
        }
        Ok(Self {
            types: enums::list_castable_types(&whole, &tables),
            whole: Arc::clone(&whole),
            tables,
            by_name,
            hidden_tables,
            unused_filters,
            hidden_columns,
            findings,
            asserted_keys,
            functions: policy.functions.clone(),
            tenancy: mode,
            hides_anything,
        })
    }
}

/// Adds the foreign keys whose two ends are visible. `ids` maps the whole catalog's indexes.
fn add_foreign_keys(
    resolver: &NameResolver,
    rules: &[TableRules],
    ids: &[Option<TableId>],
    tables: &mut [VisibleTable],
) {
    let stored_tables = &resolver.catalog.tables;
    for ((table, rules), id) in stored_tables.iter().zip(rules).zip(ids) {
        let Some(id) = *id else { continue };
        for key in table.foreign_keys.iter().chain(&rules.foreign_keys) {
            let link = resolver.find_index(&key.parent).and_then(|parent_index| {
                let (parent, stored_parent) = (ids[parent_index]?, &stored_tables[parent_index]);
                let columns = find_key_positions(table, &tables[id.0].columns, &key.columns)?;
                let parent_columns = find_key_positions(
                    stored_parent,
                    &tables[parent.0].columns,
                    &key.parent_columns,
                )?;
                let is_complete = columns.len() == parent_columns.len();
                is_complete.then_some(ResolvedForeignKey { columns, parent, parent_columns })
            });
            let links = &mut tables[id.0].links;
            links.extend(link.filter(|link| !links.contains(link)));
        }
    }
}
