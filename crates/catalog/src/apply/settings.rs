//! Reads each setting of a policy into [`TableRules`].
//!
//! A name that matches nothing is reported. If it only grants or describes, that is all. If it
//! restricts, it is a typo or its object was renamed, so the tables that it could mean are closed.

use super::names::{Entry, NameResolver, TableColumn};
use super::rules::{TableRules, ThroughRule};
use super::sharing::find_tables_with_tenants;
use super::tenant_column;
use crate::policy_name::NamePart;
use crate::{ForeignKey, Policy, PolicyError, Restriction, Tenancy, nearest};

type Result<T = ()> = std::result::Result<T, PolicyError>;

/// The rules of each table, in the catalog's order, and an error for each name that matches nothing.
pub(super) fn read_settings(
    resolver: &NameResolver,
    policy: &Policy,
) -> Result<(Vec<TableRules>, Vec<PolicyError>)> {
    let default_rules = |table: &crate::Table| TableRules {
        is_allowed: policy.tables.is_none() && !table.is_platform,
        ..TableRules::default()
    };
    let rules = resolver.catalog.tables.iter().map(default_rules).collect();
    let mut reader = SettingsReader { resolver, policy, rules, findings: Vec::new() };
    reader.read_grants()?;
    reader.read_restrictions()?;
    reader.read_keys()?;
    reader.read_notes()?;
    reader.check_functions();
    if let Some(tenancy) = &policy.tenancy {
        reader.read_tenancy(tenancy)?;
    }
    Ok((reader.rules, reader.findings))
}

struct SettingsReader<'a> {
    resolver: &'a NameResolver<'a>,
    policy: &'a Policy,
    rules: Vec<TableRules>,
    findings: Vec<PolicyError>,
}

impl<'a> SettingsReader<'a> {
    fn read_grants(&mut self) -> Result {
        for text in self.policy.tables.iter().flatten() {
            let entry = Entry::parse("tables", text)?;
            for index in self.resolve_granted_tables(&entry)? {
                self.rules[index].is_allowed = true;
                self.rules[index].is_named_exactly |= !entry.has_wildcard();
            }
        }
        for text in &self.policy.visible_columns {
            let entry = Entry::parse("visible_columns", text)?;
            let (table, column) = entry.split_column()?;
            let indexes = self.resolve_granted_tables(&table)?;
            for (index, name) in self.resolve_columns(&entry, &indexes, column) {
                self.rules[index].visible_columns.push(name.to_owned());
            }
        }
        Ok(())
    }

    fn read_restrictions(&mut self) -> Result {
        for text in &self.policy.hidden_columns {
            for (index, name) in self.resolve_restricted_columns("hidden_columns", text)? {
                self.rules[index].hidden_columns.push(name.to_owned());
            }
        }
        for (text, mask) in &self.policy.masked_columns {
            for (index, name) in self.resolve_restricted_columns("masked_columns", text)? {
                self.rules[index].masks.insert(name.to_owned(), *mask);
            }
        }
        for (text, sql) in &self.policy.row_filters {
            let entry = Entry::parse("row_filters", text)?;
            let indexes = self.resolve_tables(&entry);
            if indexes.is_empty() {
                // A filter could have been meant for any table, unless its own is known to be gone.
                let is_dropped = self.is_listed_in_tables(&entry);
                self.close_candidates(&entry, |_| !is_dropped);
            }
            for index in indexes {
                let written_for = self.resolver.catalog.tables[index].name.clone();
                self.rules[index]
                    .filters
                    .push(Restriction::Filter { sql: sql.clone(), written_for });
            }
        }
        Ok(())
    }

    fn read_keys(&mut self) -> Result {
        let tables = &self.resolver.catalog.tables;
        for (child, parent) in &self.policy.foreign_keys {
            let child = self.resolve_one_column(&Entry::parse("foreign_keys", child)?)?;
            let parent = self.resolve_one_column(&Entry::parse("foreign_keys", parent)?)?;
            let Some(((child_index, child_column), (parent_index, parent_column))) =
                child.zip(parent)
            else {
                continue;
            };
            self.rules[child_index].foreign_keys.push(ForeignKey {
                columns: vec![child_column.to_owned()],
                parent: tables[parent_index].name.clone(),
                parent_columns: vec![parent_column.to_owned()],
            });
        }
        for (text, column_names) in &self.policy.primary_keys {
            let entry = Entry::parse("primary_keys", text)?;
            if column_names.is_empty() {
                return Err(entry.make_error("list at least one column"));
            }
            let Some(index) = self.resolve_one_table(&entry)? else { continue };
            let mut key = Vec::new();
            for column_name in column_names {
                let path = format!("{text}.{column_name}");
                let column = self.resolve_one_column(&Entry::parse("primary_keys", &path)?)?;
                key.push(column.map(|(_, name)| name.to_owned()));
            }
            self.rules[index].asserted_key =
                key.into_iter().collect::<Option<_>>().unwrap_or_default();
        }
        Ok(())
    }

    fn read_notes(&mut self) -> Result {
        for (text, note) in &self.policy.notes {
            let entry = Entry::parse("notes", text)?;
            if self.names_table(&entry) {
                for index in self.resolve_tables(&entry) {
                    self.rules[index].note = Some(note.clone());
                }
                continue;
            }
            let (table, column) = entry.split_column()?;
            let indexes = self.resolve_tables(&table);
            for (index, name) in self.resolve_columns(&entry, &indexes, column) {
                self.rules[index].column_notes.insert(name.to_owned(), note.clone());
            }
        }
        Ok(())
    }

    /// A qualified function must exist. A bare name may also be a built-in, which no catalog lists.
    fn check_functions(&mut self) {
        let functions = &self.resolver.catalog.functions;
        for text in &self.policy.functions {
            let Some((schema, name)) = text.rsplit_once('.') else { continue };
            let exists = functions.iter().any(|function| {
                function.schema.eq_ignore_ascii_case(schema)
                    && function.name.eq_ignore_ascii_case(name)
            });
            if schema != "pg_catalog" && !exists {
                let known_names = functions.iter().map(|function| function.name.as_str());
                self.findings.push(match Entry::parse("functions", text) {
                    Ok(entry) => entry.make_no_match_error("function", known_names),
                    Err(error) => error,
                });
            }
        }
    }

    fn read_tenancy(&mut self, tenancy: &Tenancy) -> Result {
        tenant_column::mark_tenant_columns(self.resolver, tenancy, &mut self.rules)?;
        for (child, parent) in &tenancy.through {
            self.read_through_rule(child, parent)?;
        }
        let mut wildcard_matches = Vec::new();
        for text in &tenancy.shared {
            let entry = Entry::parse("tenancy.shared", text)?;
            let indexes = self.resolve_granted_tables(&entry)?;
            match entry.has_wildcard() {
                true => wildcard_matches.extend(indexes),
                false => indexes.into_iter().for_each(|index| self.rules[index].is_shared = true),
            }
        }
        if !wildcard_matches.is_empty() {
            let has_tenants = find_tables_with_tenants(self.resolver, tenancy, &self.rules);
            for index in wildcard_matches {
                self.rules[index].is_shared |= !has_tenants[index];
            }
        }
        Ok(())
    }

    fn read_through_rule(&mut self, child: &str, parent: &str) -> Result {
        let child = Entry::parse("tenancy.through", child)?;
        let parent = Entry::parse("tenancy.through", parent)?;
        let names_table = self.names_table(&child);
        let table = if names_table { child.clone() } else { child.split_column()?.0 };
        let Some(index) = self.resolve_one_table(&table)? else {
            self.close_similar_tables(&table);
            return Ok(());
        };
        let child_column = match names_table {
            true => Some(None),
            false => self.resolve_one_column(&child)?.map(|(_, name)| Some(name.to_owned())),
        };
        match (child_column, self.resolve_one_table(&parent)?) {
            (Some(child_column), Some(parent_index)) => {
                self.rules[index].through.push(ThroughRule { parent_index, child_column });
            }
            _ => self.close_table(&child, index),
        }
        Ok(())
    }

    /// Whether a name that may be `table`, `schema.table` or `table.column` means a table.
    fn names_table(&self, entry: &Entry) -> bool {
        entry.parts.len() == 1 || !self.resolver.find_all_tables(entry).is_empty()
    }

    fn is_listed_in_tables(&self, entry: &Entry) -> bool {
        self.policy.tables.iter().flatten().any(|text| text.eq_ignore_ascii_case(entry.text))
    }

    fn resolve_tables(&mut self, entry: &Entry) -> Vec<usize> {
        let indexes = self.resolver.find_all_tables(entry);
        self.report_missing_table(entry, indexes.is_empty());
        indexes
    }

    fn resolve_granted_tables(&mut self, entry: &Entry) -> Result<Vec<usize>> {
        let indexes = self.resolver.find_granted_tables(entry)?;
        self.report_missing_table(entry, indexes.is_empty());
        Ok(indexes)
    }

    fn resolve_one_table(&mut self, entry: &Entry) -> Result<Option<usize>> {
        let index = self.resolver.find_one_table(entry)?;
        self.report_missing_table(entry, index.is_none());
        Ok(index)
    }

    fn report_missing_table(&mut self, entry: &Entry, is_missing: bool) {
        if is_missing {
            self.findings
                .push(entry.make_no_match_error("table", self.resolver.list_table_names()));
        }
    }

    fn resolve_columns(
        &mut self,
        entry: &Entry,
        table_indexes: &[usize],
        column: &NamePart,
    ) -> Vec<TableColumn<'a>> {
        let columns = self.resolver.find_columns(table_indexes, column);
        if columns.is_empty() && !table_indexes.is_empty() {
            let known_names = self.resolver.list_columns(table_indexes).map(|(_, name)| name);
            self.findings.push(entry.make_no_match_error("column", known_names));
        }
        columns
    }

    fn resolve_one_column(&mut self, entry: &Entry) -> Result<Option<TableColumn<'a>>> {
        let (table, column) = entry.split_column()?;
        let indexes = Vec::from_iter(self.resolve_one_table(&table)?);
        match self.resolve_columns(entry, &indexes, column)[..] {
            [] => Ok(None),
            [only_match] => Ok(Some(only_match)),
            _ => Err(entry.make_error("name one column")),
        }
    }

    fn resolve_restricted_columns(
        &mut self,
        setting: &'static str,
        text: &str,
    ) -> Result<Vec<TableColumn<'a>>> {
        let entry = Entry::parse(setting, text)?;
        let (table, column) = entry.split_column()?;
        let indexes = self.resolve_tables(&table);
        let columns = self.resolve_columns(&entry, &indexes, column);
        if indexes.is_empty() {
            let resolver = self.resolver;
            self.close_candidates(&table, |index| {
                !resolver.find_columns(&[index], column).is_empty()
            });
        } else if columns.is_empty() {
            indexes.into_iter().for_each(|index| self.close_table(&entry, index));
        }
        Ok(columns)
    }

    /// Closes each table that a rule for the missing `table` could mean. One that `tables` does not
    /// name could be that table under a new name.
    fn close_candidates(&mut self, table: &Entry, could_apply_to: impl Fn(usize) -> bool) {
        self.close_similar_tables(table);
        for index in 0..self.rules.len() {
            if !self.rules[index].is_named_exactly || could_apply_to(index) {
                self.close_table(table, index);
            }
        }
    }

    fn close_similar_tables(&mut self, table: &Entry) {
        for (index, name) in self.resolver.list_table_names().enumerate() {
            if !nearest(table.last_identifier(), [name], 1).is_empty() {
                self.close_table(table, index);
            }
        }
    }

    /// Closes the table because of `entry`, which the latest finding is about.
    fn close_table(&mut self, entry: &Entry, index: usize) {
        let rules = &mut self.rules[index];
        rules.fault = rules.fault.take().or_else(|| self.findings.last().cloned());
        rules.has_row_fault |= !matches!(entry.setting, "hidden_columns" | "masked_columns");
    }
}
