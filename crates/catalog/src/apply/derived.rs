//! Hides the columns that no rule names but that would show what one conceals, and credentials.

use foldhash::HashMap;

use super::copies::{can_merge, has_all_columns, is_named_as_copy};
use super::names::NameResolver;
use super::rules::TableRules;
use crate::credential::is_login_key;
use crate::{Column, HiddenColumn, Table, is_credential};

/// Adds to each table's hidden columns and masks until nothing more derives from them, and returns
/// the columns that it hid or masked.
pub(super) fn conceal_derived_columns(
    resolver: &NameResolver,
    rules: &mut [TableRules],
    hides_credentials: bool,
) -> Vec<HiddenColumn> {
    if !hides_credentials && rules.iter().all(|it| it.is_allowed && !it.is_restrictive()) {
        return Vec::new();
    }
    let tables = &resolver.catalog.tables;
    let stated_columns = rules.iter().enumerate().flat_map(|(index, rules)| {
        rules.list_concealed_columns().map(move |name| (index, name.clone(), true))
    });
    let mut propagation = Propagation {
        tables,
        pending: stated_columns.collect(),
        rules,
        tables_by_column: None,
        inferred: Vec::new(),
    };
    let mut row_typed_columns = Vec::new();
    for (index, table) in tables.iter().enumerate() {
        for column in &table.columns {
            if hides_credentials
                && (is_credential(table, column) || is_login_key(tables, table, column))
            {
                propagation.hide(index, column, "it looks like a credential".into(), false);
            }
            let sources = column.row_types.iter().filter_map(|name| resolver.find_index(name));
            row_typed_columns.extend(sources.map(|source_index| (index, column, source_index)));
        }
    }
    loop {
        for (index, column, source_index) in &row_typed_columns {
            let source_rules = &propagation.rules[*source_index];
            if !source_rules.is_allowed
                || source_rules.is_restrictive()
                || propagation.rules[*index].is_shared
                    && !source_rules.is_shared
                    && source_rules.has_tenants(&tables[*source_index])
            {
                let reason = format!("it holds rows of {}", tables[*source_index].name);
                propagation.hide(*index, column, reason, false);
            }
        }
        if propagation.pending.is_empty() {
            return propagation.inferred;
        }
        while let Some((index, name, is_stated)) = propagation.pending.pop() {
            propagation.propagate_to_generated_columns(index, &name, is_stated);
            propagation.propagate_to_copies(index, &name, is_stated);
        }
    }
}

struct Propagation<'a> {
    tables: &'a [Table],
    rules: &'a mut [TableRules],
    /// The table index and name of each concealed column that has not been followed yet, and whether
    /// a rule states it, or it is computed from such a column. The others are guesses.
    pending: Vec<(usize, String, bool)>,
    /// By lower-cased column name. Built on first use.
    tables_by_column: Option<HashMap<String, Vec<(usize, &'a Column)>>>,
    inferred: Vec<HiddenColumn>,
}

impl<'a> Propagation<'a> {
    /// Returns false if the operator has decided otherwise, or if it is already concealed.
    fn record(&mut self, index: usize, column: &Column, reason: String, is_stated: bool) -> bool {
        let rules = &self.rules[index];
        if rules.conceals_column(&column.name) || rules.visible_columns.contains(&column.name) {
            return false;
        }
        self.pending.push((index, column.name.clone(), is_stated));
        let table = self.tables[index].name.clone();
        self.inferred.push(HiddenColumn { table, column: column.name.clone(), reason });
        true
    }

    fn hide(&mut self, index: usize, column: &Column, reason: String, is_stated: bool) {
        if self.record(index, column, reason, is_stated) {
            self.rules[index].hidden_columns.push(column.name.clone());
        }
    }

    fn propagate_to_generated_columns(&mut self, index: usize, name: &str, is_stated: bool) {
        for column in &self.tables[index].columns {
            if column.generated_from.iter().any(|source| source == name) {
                self.hide(index, column, format!("it is computed from {name}"), is_stated);
            }
        }
    }

    fn propagate_to_copies(&mut self, source_index: usize, name: &str, is_stated: bool) {
        let source = &self.tables[source_index];
        let mask = self.rules[source_index].masks.get(name).copied();
        let is_hidden = self.rules[source_index].hidden_columns.iter().any(|own| own == name);
        for (index, column) in self.find_copies(source_index, name, is_stated) {
            let reason = format!("it may be a copy of {}.{name}", source.name);
            match mask {
                Some(mask) if !is_hidden => {
                    if self.record(index, column, reason, false) {
                        self.rules[index].masks.insert(column.name.clone(), mask);
                    }
                }
                _ => self.hide(index, column, reason, false),
            }
        }
    }

    /// The columns that correspond to `name` in the tables that copy or merge its table. A guess
    /// does not spread by columns alone: `settings` may well have all those of `api_keys`.
    fn find_copies(
        &mut self,
        source_index: usize,
        name: &str,
        is_stated: bool,
    ) -> Vec<(usize, &'a Column)> {
        let (tables, rules) = (self.tables, &*self.rules);
        let source = &tables[source_index];
        let tables_by_column = self.tables_by_column.get_or_insert_with(|| index_columns(tables));
        let namesakes = tables_by_column.get(&name.to_lowercase()).into_iter().flatten();
        let is_copy = |(index, column): &(usize, &Column)| {
            let table = &tables[*index];
            // Nearly every table has an `id`, and a secret one differs from the usual in its type.
            let is_other_key = source.primary_key == [name]
                && source.find_column(name).is_some_and(|key| key.kind != column.kind);
            !rules[*index].conceals_column(&column.name)
                && (is_named_as_copy(table, source)
                    || table.parents.contains(&source.name)
                    || is_stated && !is_other_key && has_all_columns(table, source))
        };
        let mut copies: Vec<_> = namesakes.copied().filter(is_copy).collect();
        if let Some(position) = source.columns.iter().position(|column| column.name == name) {
            let merging_tables =
                tables.iter().enumerate().filter(|(_, table)| can_merge(table, source));
            copies.extend(merging_tables.map(|(index, table)| (index, &table.columns[position])));
        }
        copies
    }
}

fn index_columns(tables: &[Table]) -> HashMap<String, Vec<(usize, &Column)>> {
    let mut tables_by_column = HashMap::<_, Vec<_>>::default();
    for (index, table) in tables.iter().enumerate() {
        for column in &table.columns {
            tables_by_column.entry(column.name.to_lowercase()).or_default().push((index, column));
        }
    }
    tables_by_column
}
