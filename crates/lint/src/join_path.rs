//! The join conditions that lead from one table to another.

use askql_catalog::{ColumnId, JoinEdge, JoinGraph, PathSearch, TableId, VisibleCatalog};

use crate::context::LintContext;

/// Tables that are further apart than this count as unrelated.
const MAX_EDGE_COUNT: usize = 4;

/// The conditions of a shortest join from `start` to `goal`, one for each key on the way.
pub(crate) fn find_join_conditions(
    context: &LintContext,
    start: TableId,
    goal: TableId,
) -> Option<Vec<String>> {
    let catalog = &*context.tree.catalog;
    let graph = JoinGraph::new(catalog, context.inferred_keys);
    let search = PathSearch::within(MAX_EDGE_COUNT);
    let path = graph.find_shortest_paths(&[start], |table| table == goal, search).pop()?;
    Some(path.iter().map(|edge| format_condition(catalog, edge)).collect())
}

/// With the child's column first.
fn format_condition(catalog: &VisibleCatalog, edge: &JoinEdge) -> String {
    let format_column = |ColumnId { table, position }| {
        let name = catalog.dialect().identifier(&catalog[table].columns[position].name);
        format!("{}.{name}", catalog.sql_name(table))
    };
    let to_parent = JoinEdge { is_to_parent: true, ..edge.clone() };
    let pairs = to_parent.columns();
    let equalities = pairs
        .map(|(child, parent)| format!("{} = {}", format_column(child), format_column(parent)));
    equalities.collect::<Vec<_>>().join(" AND ")
}
