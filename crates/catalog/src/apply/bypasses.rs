//! Tables through which a caller could reach what the policy hides elsewhere.

use foldhash::HashMap;

use super::copies::{can_merge, extends_name_and_columns, is_named_as_copy};
use super::names::NameResolver;
use super::rules::TableRules;
use super::tenancy::Ownership;
use crate::{HiddenTable, Restriction, RowSecurity, Table, TenancyMode};

const NAME_IT_EXACTLY: &str = "check what it shows, then name it exactly in `tables`";

pub(super) struct BypassFinder<'a> {
    pub resolver: &'a NameResolver<'a>,
    pub rules: &'a [TableRules],
    pub ownerships: &'a [Ownership],
    pub tenancy: Option<TenancyMode>,
}

impl BypassFinder<'_> {
    /// By index, the tables that are not served although their own rules allow it.
    pub fn find_bypasses(&self) -> HashMap<usize, HiddenTable> {
        let tables = &self.resolver.catalog.tables;
        let has_hidden_rows =
            |index: &usize| !self.rules[*index].filters.is_empty() || self.is_closed(*index);
        let filtered_indexes: Vec<_> = (0..tables.len()).filter(has_hidden_rows).collect();
        let mut bypasses = HashMap::default();
        for (index, table) in tables.iter().enumerate() {
            let bypass = check_view(table, &self.rules[index])
                .or_else(|| self.check_copy(index, &filtered_indexes));
            bypasses.extend(bypass.map(|bypass| (index, bypass)));
        }
        for index in 0..tables.len() {
            self.check_ancestors(index, &mut bypasses);
        }
        bypasses
    }

    fn is_closed(&self, index: usize) -> bool {
        self.rules[index].fault.is_some()
    }

    /// A copy of a table with a row filter would show the rows that the filter removes.
    fn check_copy(&self, index: usize, filtered_indexes: &[usize]) -> Option<HiddenTable> {
        let tables = &self.resolver.catalog.tables;
        let (table, rules) = (&tables[index], &self.rules[index]);
        if rules.is_named_exactly || !rules.filters.is_empty() {
            return None;
        }
        let copied_index = || {
            let mut indexes = filtered_indexes.iter().copied();
            indexes.find(|source_index| {
                let source = &tables[*source_index];
                is_named_as_copy(table, source)
                    || rules.through.is_empty() && extends_name_and_columns(table, source)
            })
        };
        let is_withheld = |source_index: &usize| {
            !self.rules[*source_index].is_allowed || filtered_indexes.contains(source_index)
        };
        let merge_candidates = if table.is_merge_table { 0..tables.len() } else { 0..0 };
        let mut merged_indexes = merge_candidates.filter(|it| can_merge(table, &tables[*it]));
        let source_index = merged_indexes.find(is_withheld).or_else(copied_index)?;
        Some(HiddenTable {
            name: table.name.clone(),
            reason: format!("it may hold the hidden rows of {}", tables[source_index].name),
            fix: format!("give it a row filter too, or {NAME_IT_EXACTLY}"),
        })
    }

    /// Reading a table reads its partitions and child tables too, but only its own rules apply.
    fn check_ancestors(&self, child: usize, bypasses: &mut HashMap<usize, HiddenTable>) {
        let tables = &self.resolver.catalog.tables;
        let mut ancestors: Vec<_> = tables[child].parents.iter().collect();
        while let Some(name) = ancestors.pop() {
            let Some(parent) = self.resolver.find_index(name) else { continue };
            ancestors.extend(&tables[parent].parents);
            if self.is_closed(child)
                || self.shows_more_columns(parent, child)
                || shows_more_rows(&self.ownerships[parent], &self.ownerships[child])
                || self.skips_row_security(parent, child)
            {
                let bypass = HiddenTable {
                    name: name.clone(),
                    reason: format!(
                        "it would show what the policy hides of {}",
                        tables[child].name
                    ),
                    fix: format!("write the rules for {name}, which passes them on"),
                };
                bypasses.entry(parent).or_insert(bypass);
            }
        }
    }

    fn shows_more_columns(&self, parent: usize, child: usize) -> bool {
        self.rules[child].list_concealed_columns().any(|name| {
            self.resolver.catalog.tables[parent].find_column(name).is_some()
                && !self.rules[parent].conceals_column(name)
        })
    }

    fn skips_row_security(&self, parent: usize, child: usize) -> bool {
        let tables = &self.resolver.catalog.tables;
        let is_secured = |index: usize| tables[index].row_security == RowSecurity::Applies;
        self.tenancy == Some(TenancyMode::Rls)
            && is_secured(child)
            && !self.rules[child].is_shared
            && !is_secured(parent)
    }
}

fn check_view(table: &Table, rules: &TableRules) -> Option<HiddenTable> {
    let (reason, fix) = if table.is_virtual && rules.conceals_any_column() {
        (
            "MATCH could search the columns that the policy hides or masks",
            "serve a view of its other columns instead",
        )
    } else if rules.is_named_exactly {
        return None;
    } else if table.is_virtual {
        ("a virtual table could show what the policy hides", NAME_IT_EXACTLY)
    } else if table.kind.is_view() {
        ("a view could show what the policy hides", NAME_IT_EXACTLY)
    } else {
        return None;
    };
    Some(HiddenTable { name: table.name.clone(), reason: reason.into(), fix: fix.into() })
}

fn shows_more_rows(parent: &Ownership, child: &Ownership) -> bool {
    let (Ok(parent_restrictions), Ok(child_restrictions)) = (parent, child) else { return false };
    let list_names = |columns: &[crate::Column]| -> Vec<String> {
        columns.iter().map(|column| column.name.clone()).collect()
    };
    let is_same = |left: &Restriction, right: &Restriction| match (left, right) {
        (Restriction::Tenant(_), Restriction::Tenant(_)) => true,
        (
            Restriction::Through { parent: left, columns: left_columns, .. },
            Restriction::Through { parent: right, columns: right_columns, .. },
        ) => left == right && list_names(left_columns) == list_names(right_columns),
        (Restriction::Filter { sql: left, .. }, Restriction::Filter { sql: right, .. }) => {
            left == right
        }
        _ => false,
    };
    child_restrictions.iter().any(|child| !parent_restrictions.iter().any(|it| is_same(it, child)))
}
