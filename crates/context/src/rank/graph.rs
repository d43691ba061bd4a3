//! Which tables join, and which belong together.

use askql_catalog::{JoinGraph, PathSearch, TableId, VisibleCatalog, VisibleTable};
use foldhash::HashMap;

use crate::links::home;

/// The most tables that a join path may pass through between two hits.
const MAX_BRIDGES: usize = 2;

/// Tables are known by their position in the catalog.
pub struct Graph {
    joins: JoinGraph,
    pub neighbours: Vec<Vec<usize>>,
    /// Each table's family: the tables of its module, or else those that keys connect it with.
    pub family: Vec<usize>,
    pub family_sizes: Vec<usize>,
}

impl Graph {
    pub fn new(catalog: &VisibleCatalog, joins: JoinGraph) -> Self {
        let list_neighbours = |table: &VisibleTable| {
            let ends = joins.get_edges(table.id).iter().map(|edge| edge.to().0);
            let mut neighbours: Vec<_> = ends.filter(|end| *end != table.id.0).collect();
            neighbours.sort_unstable();
            neighbours.dedup();
            neighbours
        };
        let neighbours: Vec<_> = catalog.tables().iter().map(list_neighbours).collect();

        let mut family = components(&neighbours);
        let mut modules = HashMap::default();
        for table in catalog.tables() {
            let place = home(table);
            if !place.2.is_empty() || table.name.schema != catalog.default_schema() {
                let next = neighbours.len() + modules.len();
                family[table.id.0] = *modules.entry(place).or_insert(next);
            }
        }
        let mut family_sizes = vec![0; neighbours.len() + modules.len()];
        for id in &family {
            family_sizes[*id] += 1;
        }
        Self { joins, neighbours, family, family_sizes }
    }

    /// The tables between `start` and the nearest of `goals`, if few enough lie between.
    ///
    /// Of paths equally short, it takes the one whose tables score best.
    pub fn bridges(&self, start: usize, goals: &[usize], scores: &[f32]) -> Option<Vec<usize>> {
        let get_score = |table: TableId| scores[table.0];
        let search =
            PathSearch { get_score: Some(&get_score), ..PathSearch::within(MAX_BRIDGES + 1) };
        let is_goal = |table: TableId| table.0 != start && goals.contains(&table.0);
        let path = self.joins.find_shortest_paths(&[TableId(start)], is_goal, search).pop()?;
        Some(path[1..].iter().rev().map(|edge| edge.from().0).collect())
    }
}

/// For each table, the first table that keys connect it with.
fn components(neighbours: &[Vec<usize>]) -> Vec<usize> {
    let mut first = vec![None; neighbours.len()];
    for root in 0..neighbours.len() {
        let mut pending = vec![root];
        while let Some(table) = pending.pop() {
            if first[table].is_none() {
                first[table] = Some(root);
                pending.extend(&neighbours[table]);
            }
        }
    }
    first.into_iter().flatten().collect()
}
