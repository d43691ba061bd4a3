//! Refusals for names that resolve to nothing, with what to write instead.
//!
//! They draw only on the visible catalog, so a hidden name is refused exactly as a missing one is.

use askql_catalog::{ColumnId, JoinGraph, PathSearch, TableId, nearest};
use sqlparser::ast::Ident;

use super::{Binder, at};
use crate::ast::{ColumnRef, RelationId};
use crate::limits::MAX_OUTPUTS;
use crate::parse::excerpt;
use crate::{Code, Rejection};

const MAX_LISTED: usize = 25;
const MAX_JOINS: usize = 3;

/// Up to [`MAX_LISTED`] names, separated by commas.
fn list(names: impl IntoIterator<Item = String>) -> String {
    let mut names: Vec<_> =
        names.into_iter().take(MAX_LISTED + 1).map(|name| excerpt(&name)).collect();
    if let Some(first_left_out) = names.get_mut(MAX_LISTED) {
        *first_left_out = "...".to_owned();
    }
    names.join(", ")
}

impl Binder<'_> {
    pub(super) fn unknown_table(&self, qualifiers: &[&Ident], last: &Ident) -> Rejection {
        let written: Vec<_> =
            qualifiers.iter().chain([&last]).map(|part| self.fold(part)).collect();
        let reason = format!("there is no table \"{}\"", excerpt(&written.join(".")));
        let ctes = self.visible_ctes.iter().map(|id| self.ctes[id.0].name.as_str());
        let tables = self.catalog.listed().map(|table| table.name.name.as_str());
        let hint = match nearest(&last.value, tables.chain(ctes), 1).first() {
            Some(close) => {
                let table = self.catalog.listed().find(|table| table.name.name == *close);
                let name = table.map_or_else(
                    || self.dialect.identifier(close),
                    |table| self.catalog.sql_name(table.id),
                );
                format!("did you mean {name}?")
            }
            None if self.catalog.tables().is_empty() => "there are no tables".to_owned(),
            None => format!(
                "the tables are {}",
                list(self.catalog.listed().map(|table| self.catalog.sql_name(table.id)))
            ),
        };
        at(
            Rejection::new(Code::UnknownTable, reason).with_hint(hint),
            qualifiers.first().unwrap_or(&last),
        )
    }

    pub(super) fn unknown_qualifier(&self, ident: &Ident) -> Rejection {
        let name = self.fold(ident);
        let in_sight = self.in_sight();
        let table = self.find_table(&[], ident);
        let aliased =
            in_sight.iter().find(|id| table.is_some() && self.relations[id.0].table() == table);
        let join = table.and_then(|table| {
            self.suggest_joins(&in_sight, &|reached| reached == table, MAX_JOINS)
        });
        let hint = match (aliased, join) {
            (Some(id), _) => format!("this query calls it {}", self.alias(*id)),
            (None, Some((_, join))) => format!("add {join}"),
            (None, None) if in_sight.is_empty() => "add it to FROM".to_owned(),
            (None, None) => format!(
                "the names in reach here are {}",
                list(in_sight.iter().map(|id| self.alias(*id)))
            ),
        };
        let reason = format!("FROM has no table or alias \"{}\"", excerpt(&name));
        at(Rejection::new(Code::UnknownTable, reason).with_hint(hint), ident)
    }

    pub(super) fn ambiguous_column(
        &self,
        ident: &Ident,
        columns: impl Iterator<Item = ColumnRef>,
    ) -> Rejection {
        let mut choices: Vec<_> =
            columns.take(MAX_LISTED).map(|column| self.qualified(column)).collect();
        choices.dedup();
        let hint = match choices.as_slice() {
            [_] => "give each table, and each column of a subquery, an alias of its own".to_owned(),
            _ => format!("write {}", choices.join(" or ")),
        };
        let reason = format!("more than one column is called \"{}\"", excerpt(&self.fold(ident)));
        at(Rejection::new(Code::AmbiguousColumn, reason).with_hint(hint), ident)
    }

    /// `qualifier` is the relation that the caller put before the name.
    pub(super) fn unknown_column(&self, qualifier: Option<RelationId>, ident: &Ident) -> Rejection {
        let name = self.fold(ident);
        let in_sight = self.in_sight();
        let sought = qualifier.map_or(in_sight.clone(), |id| vec![id]);
        let reason = match sought.as_slice() {
            [only] => format!("{} has no column \"{}\"", self.title(*only), excerpt(&name)),
            _ => format!("no table in the query has a column \"{}\"", excerpt(&name)),
        };
        let columns = || {
            sought.iter().flat_map(|id| self.columns_of(*id)).map(|column| self.column_name(column))
        };
        let close = nearest(&name, columns().take(MAX_OUTPUTS), 2);
        let mut hints =
            Vec::from_iter(qualifier.and_then(|id| self.key_named(&name, id, &in_sight)));
        // A near name is likelier than a namesake several joins away.
        let max_joins = if close.is_empty() { MAX_JOINS } else { 1 };
        hints.extend(self.found_elsewhere(&name, &in_sight, max_joins));
        if !close.is_empty() {
            let names: Vec<_> =
                close.iter().map(|close| excerpt(&self.dialect.identifier(close))).collect();
            hints.push(format!("did you mean {}?", names.join(" or ")));
        }
        if name.starts_with(['‘', '’', '“', '”']) {
            hints.push("write straight quotes: 'text'.".to_owned());
        }
        if hints.is_empty() && ident.quote_style == Some('"') && qualifier.is_none() {
            hints.push("if it is text, put it in single quotes.".to_owned());
        }
        for id in sought.iter().take(MAX_JOINS + 1) {
            let names = self
                .columns_of(*id)
                .map(|column| self.dialect.identifier(self.column_name(column)));
            hints.push(format!("{} has {}.", self.title(*id), list(names)));
        }
        let hint =
            if hints.is_empty() { "name a table in FROM".to_owned() } else { hints.join(" ") };
        at(Rejection::new(Code::UnknownColumn, reason).with_hint(hint.trim_end_matches('.')), ident)
    }

    /// The condition that joins `relation` to a table whose end of their key is called `name`.
    /// Models assume that both ends of a key have one name.
    fn key_named(
        &self,
        name: &str,
        relation: RelationId,
        in_sight: &[RelationId],
    ) -> Option<String> {
        let keys = |child: RelationId, parent: RelationId| {
            let links =
                self.relations[child.0].table().into_iter().flat_map(|id| &self.catalog[id].links);
            links.filter_map(move |link| match (&link.columns[..], &link.parent_columns[..]) {
                ([own], [theirs]) if self.relations[parent.0].table() == Some(link.parent) => {
                    Some([self.columns_of(child).nth(*own)?, self.columns_of(parent).nth(*theirs)?])
                }
                _ => None,
            })
        };
        let mut all =
            in_sight.iter().flat_map(|other| keys(relation, *other).chain(keys(*other, relation)));
        let key =
            all.find(|ends| ends.iter().any(|end| self.same_name(self.column_name(*end), name)))?;
        Some(format!(
            "the key that joins them is {} = {}.",
            self.qualified(key[0]),
            self.qualified(key[1])
        ))
    }

    /// Where `name` does exist: as an alias, on another table of the query, or on one to join.
    fn found_elsewhere(
        &self,
        name: &str,
        in_sight: &[RelationId],
        max_joins: usize,
    ) -> Option<String> {
        let mut columns = in_sight.iter().flat_map(|id| self.columns_of(*id));
        if let Some(column) = columns.find(|column| self.same_name(self.column_name(*column), name))
        {
            return Some(format!(
                "it is a column of {}: write {}.",
                self.title(column.relation),
                self.qualified(column)
            ));
        }
        let outputs = &self.scopes.last()?.outputs;
        if outputs.iter().any(|output| output.is_aliased && self.same_name(&output.name, name)) {
            return Some(
                "an alias of the select list cannot be used here: repeat its expression."
                    .to_owned(),
            );
        }
        let has_it = |id: TableId| self.catalog[id].column(self.dialect, name).is_some();
        if let Some((table, join)) = self.suggest_joins(in_sight, &has_it, max_joins) {
            return Some(format!(
                "it is a column of {}: add {join}.",
                self.catalog.sql_name(table)
            ));
        }
        let owners = self.catalog.listed().filter(|table| has_it(table.id)).take(MAX_JOINS);
        let owners = list(owners.map(|table| self.catalog.sql_name(table.id)));
        (!owners.is_empty() && max_joins == MAX_JOINS)
            .then(|| format!("it is a column of {owners}."))
    }

    /// The nearest table by foreign keys that `is_goal`, and the joins that lead to it.
    fn suggest_joins(
        &self,
        relations: &[RelationId],
        is_goal: &dyn Fn(TableId) -> bool,
        max_joins: usize,
    ) -> Option<(TableId, String)> {
        let get_table = |id: &RelationId| self.relations[id.0].table();
        let starts: Vec<_> = relations.iter().filter_map(get_table).collect();
        let is_new_goal = |table| !starts.contains(&table) && is_goal(table);
        let graph = JoinGraph::new(self.catalog, |_| []);
        let path =
            graph.find_shortest_paths(&starts, is_new_goal, PathSearch::within(max_joins)).pop()?;
        let first_relation = relations.iter().find(|id| get_table(id) == Some(path[0].from()))?;
        let get_name = |column: ColumnId| {
            self.dialect.identifier(&self.catalog[column.table].columns[column.position].name)
        };
        let (mut qualifier, mut joins) = (self.alias(*first_relation), Vec::new());
        for edge in &path {
            let table_name = self.catalog.sql_name(edge.to());
            let equalities = edge.columns().map(|(from, to)| {
                format!("{table_name}.{} = {qualifier}.{}", get_name(to), get_name(from))
            });
            joins.push(format!(
                "JOIN {table_name} ON {}",
                equalities.collect::<Vec<_>>().join(" AND ")
            ));
            qualifier = table_name;
        }
        Some((path.last()?.to(), joins.join(" ")))
    }

    fn in_sight(&self) -> Vec<RelationId> {
        self.scopes.iter().rev().flat_map(|scope| scope.seen_relations()).copied().collect()
    }

    fn alias(&self, id: RelationId) -> String {
        excerpt(&self.dialect.identifier(&self.relations[id.0].name))
    }

    fn qualified(&self, column: ColumnRef) -> String {
        format!(
            "{}.{}",
            self.alias(column.relation),
            excerpt(&self.dialect.identifier(self.column_name(column)))
        )
    }

    /// A table's own name, or else the alias.
    fn title(&self, id: RelationId) -> String {
        match self.relations[id.0].table() {
            Some(table) => self.catalog.sql_name(table),
            None if self.relations[id.0].name.is_empty() => "the subquery".to_owned(),
            None => self.alias(id),
        }
    }
}
