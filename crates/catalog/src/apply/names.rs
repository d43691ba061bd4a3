//! Resolves the names in a policy to tables and columns.

use crate::policy_name::{NamePart, PolicyName};
use crate::{Catalog, PolicyError, Table, TableName, nearest};

/// A table's index in the whole catalog, and the name of one of its columns.
pub(super) type TableColumn<'a> = (usize, &'a str);

/// One name in a policy, with the setting in which it is written.
#[derive(Clone)]
pub(super) struct Entry<'p> {
    pub setting: &'static str,
    pub text: &'p str,
    pub parts: Vec<NamePart>,
}

impl<'p> Entry<'p> {
    pub fn parse(setting: &'static str, text: &'p str) -> Result<Self, PolicyError> {
        match PolicyName::parse(text) {
            Ok(PolicyName(parts)) => Ok(Self { setting, text, parts }),
            Err(cause) => Err(PolicyError::MalformedName { setting, name: text.to_owned(), cause }),
        }
    }

    pub fn has_wildcard(&self) -> bool {
        self.parts.iter().any(NamePart::has_wildcard)
    }

    /// Reads the name as `table.column`.
    pub fn split_column(&self) -> Result<(Self, &NamePart), PolicyError> {
        match self.parts.split_last() {
            Some((column, table)) if !table.is_empty() => {
                Ok((Self { parts: table.to_vec(), ..*self }, column))
            }
            _ => Err(self.make_error("be written as table.column")),
        }
    }

    pub fn last_identifier(&self) -> &str {
        self.parts.last().map_or("", |part| &part.text)
    }

    pub fn make_error(&self, requirement: &'static str) -> PolicyError {
        PolicyError::InvalidEntry { setting: self.setting, name: self.text.to_owned(), requirement }
    }

    /// Says that the last part matches none of `known_names`, and suggests the nearest.
    pub fn make_no_match_error<'n>(
        &self,
        object_kind: &'static str,
        known_names: impl IntoIterator<Item = &'n str>,
    ) -> PolicyError {
        let suggestion = nearest(self.last_identifier(), known_names, 1).pop().map(str::to_owned);
        PolicyError::NoMatch {
            setting: self.setting,
            name: self.text.to_owned(),
            object_kind,
            suggestion,
        }
    }
}

pub(super) struct NameResolver<'a> {
    pub catalog: &'a Catalog,
    /// The table indexes by lower-cased bare name.
    by_name: foldhash::HashMap<String, Vec<usize>>,
}

impl<'a> NameResolver<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        let mut by_name = foldhash::HashMap::<_, Vec<_>>::default();
        for (index, table) in catalog.tables.iter().enumerate() {
            by_name.entry(table.name.name.to_lowercase()).or_default().push(index);
        }
        Self { catalog, by_name }
    }

    /// The index of the table with exactly this name.
    pub fn find_index(&self, name: &TableName) -> Option<usize> {
        let candidates = self.by_name.get(&name.name.to_lowercase())?;
        candidates.iter().copied().find(|index| self.catalog.tables[*index].name == *name)
    }

    pub fn list_table_names(&self) -> impl Iterator<Item = &'a str> {
        self.catalog.tables.iter().map(|table| table.name.name.as_str())
    }

    /// Every table that `entry` matches, in any schema. A rule that restricts is resolved this way.
    pub fn find_all_tables(&self, entry: &Entry) -> Vec<usize> {
        let is_match = |index: &usize| {
            let name = &self.catalog.tables[*index].name;
            let mut identifiers = [&name.name, &name.schema].into_iter().chain(&name.catalog);
            entry.parts.iter().rev().all(|part| {
                identifiers.next().is_some_and(|name| part.matches(name, self.catalog.dialect))
            })
        };
        if entry.parts.last().is_some_and(NamePart::has_wildcard) {
            return (0..self.catalog.tables.len()).filter(is_match).collect();
        }
        let namesakes = self.by_name.get(&entry.last_identifier().to_lowercase());
        namesakes.into_iter().flatten().copied().filter(is_match).collect()
    }

    /// The tables that `entry` grants. A bare name means the table that SQL would find, so that it
    /// never grants a table of the same name in another schema.
    pub fn find_granted_tables(&self, entry: &Entry) -> Result<Vec<usize>, PolicyError> {
        let mut indexes = self.find_all_tables(entry);
        if entry.has_wildcard() {
            if entry.parts.len() == 1 {
                indexes.retain(|index| !self.catalog.tables[*index].is_platform);
            }
            return Ok(indexes);
        }
        let get_rank = |index: &usize| {
            let name = &self.catalog.tables[*index].name;
            let on_path = self.catalog.search_path.iter().position(|schema| *schema == name.schema);
            let differs_in_case = entry.last_identifier() != name.name;
            let is_other_catalog = name.catalog != self.catalog.default_catalog;
            (is_other_catalog, on_path.unwrap_or(usize::MAX), differs_in_case)
        };
        let best_rank = indexes.iter().map(get_rank).min();
        indexes.retain(|index| Some(get_rank(index)) == best_rank);
        if let [first, second, ..] = indexes[..] {
            let candidates =
                Box::new([first, second].map(|it| self.catalog.tables[it].name.clone()));
            let (setting, name) = (entry.setting, entry.text.to_owned());
            return Err(PolicyError::AmbiguousName { setting, name, candidates });
        }
        Ok(indexes)
    }

    /// The table that `entry` names, if it exists.
    pub fn find_one_table(&self, entry: &Entry) -> Result<Option<usize>, PolicyError> {
        match self.find_granted_tables(entry)?[..] {
            [] => Ok(None),
            [index] => Ok(Some(index)),
            _ => Err(entry.make_error("name one table")),
        }
    }

    /// The columns of `table_indexes` that `column` matches, with those that are not readable.
    pub fn find_columns(&self, table_indexes: &[usize], column: &NamePart) -> Vec<TableColumn<'a>> {
        let columns = self.list_columns(table_indexes);
        columns.filter(|(_, name)| column.matches(name, self.catalog.dialect)).collect()
    }

    pub fn list_columns(&self, table_indexes: &[usize]) -> impl Iterator<Item = TableColumn<'a>> {
        let catalog = self.catalog;
        table_indexes.iter().flat_map(move |index| {
            let table = &catalog.tables[*index];
            let readable = table.columns.iter().map(|column| &column.name);
            readable.chain(&table.unreadable_columns).map(|name| (*index, name.as_str()))
        })
    }
}

impl Table {
    /// The column with a name that the engine or the operator gave. An exact match wins.
    pub fn find_column(&self, name: &str) -> Option<&crate::Column> {
        let exact_match = self.columns.iter().find(|column| column.name == name);
        exact_match
            .or_else(|| self.columns.iter().find(|column| column.name.eq_ignore_ascii_case(name)))
    }
}
