//! A schema as a model is shown it: one structure, which serialises as JSON and prints as text.

mod escape;
mod table;
#[cfg(test)]
mod tests;
mod text;

use askql_catalog::{Dialect, TableId, VisibleCatalog};
use serde::Serialize;

pub use self::escape::{one_line, shown_literal};
pub use self::table::{ColumnInfo, Detail, KeyInfo, RowCount, TableInfo};

/// The bytes of text that each part of a reply may take.
#[derive(Debug, Clone, Copy)]
pub struct Budget {
    /// Tables with their columns, keys and comments.
    pub structure: usize,
    /// What values and sample rows add to them.
    pub data: usize,
    /// The bare names of the tables that did not fit.
    pub names: usize,
}

impl Budget {
    /// For a model: about 7,000 tokens at most.
    pub const REPLY: Self = Self { structure: 14_000, data: 8_000, names: 4_000 };
    pub const UNLIMITED: Self = Self { structure: usize::MAX, data: usize::MAX, names: usize::MAX };
}

/// Some tables, and what was left out.
#[derive(Debug, Clone, Serialize)]
pub struct SchemaReply {
    pub dialect: Dialect,
    pub tables: Vec<TableInfo>,
    /// The names of the next tables, for which there was no room.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub more_tables: Vec<String>,
    /// What was left out, and how to ask for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    #[serde(skip)]
    data_budget: usize,
}

impl SchemaReply {
    /// Describes as many of `tables`, in order, as `budget` has room for, and names the next ones.
    ///
    /// The first table is always there with every column, if need be without its comments.
    pub fn new(
        catalog: &VisibleCatalog,
        tables: &[TableId],
        detail: Detail,
        budget: Budget,
    ) -> Self {
        let dialect = catalog.dialect();
        let mut room = budget.structure;
        let described = tables.iter().map(|id| TableInfo::new(catalog, *id, detail));
        let mut shown: Vec<_> =
            described.clone().take_while(|table| spend(&mut room, table.size(dialect))).collect();
        if shown.is_empty() {
            shown.extend(described.take(1).map(TableInfo::without_column_comments));
        }
        let data_budget = budget.data;
        let mut reply =
            Self { dialect, tables: shown, more_tables: Vec::new(), notice: None, data_budget };
        reply.name_the_rest(catalog, tables, budget);
        reply
    }

    /// Says what is left out of `tables`, which begin with those that are described.
    pub fn name_the_rest(&mut self, catalog: &VisibleCatalog, tables: &[TableId], budget: Budget) {
        let Some(left_out @ [_, ..]) = tables.get(self.tables.len()..) else { return };
        let mut room = budget.names;
        let names = left_out.iter().map(|id| catalog.sql_name(*id));
        self.more_tables = names.take_while(|name| spend(&mut room, name.len() + 2)).collect();
        self.notice = Some(format!(
            "{} of {} tables are left out, and {} of those are named. Find tables with \
             list_tables(search), then call describe_schema(tables).",
            left_out.len(),
            tables.len(),
            self.more_tables.len()
        ));
    }

    /// The tables that are described.
    pub fn ids(&self) -> Vec<TableId> {
        self.tables.iter().map(|table| table.id).collect()
    }

    /// Lets `add` put each table's item of `data` into it, and keeps that for as long as the budget lasts.
    pub fn add_data<T>(
        &mut self,
        data: impl IntoIterator<Item = T>,
        add: impl Fn(&mut TableInfo, T),
    ) {
        let mut is_short = false;
        for (table, item) in self.tables.iter_mut().zip(data) {
            let mut richer = table.clone();
            add(&mut richer, item);
            let growth = richer.size(self.dialect).saturating_sub(table.size(self.dialect));
            if spend(&mut self.data_budget, growth) {
                *table = richer;
            } else {
                is_short = true;
            }
        }
        if is_short && self.notice.is_none() {
            self.notice =
                Some("Some values or sample rows are left out. Ask for fewer tables.".into());
        }
    }
}

fn spend(room: &mut usize, bytes: usize) -> bool {
    room.checked_sub(bytes).map(|left| *room = left).is_some()
}
