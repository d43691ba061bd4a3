//! The foreign keys between tables, and the one search for a join path along them.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::{ColumnId, ResolvedForeignKey, TableId, VisibleCatalog};

/// Where keys branch more than this, no path is the evident one.
const MAX_TIED_PATHS: usize = 200;

/// A foreign key, declared or inferred, with the table that has it.
#[derive(Debug, PartialEq)]
pub struct JoinKey {
    pub child: TableId,
    pub foreign_key: ResolvedForeignKey,
    /// Each child row extends one parent row, as an employee does a person.
    pub is_one_to_one: bool,
}

/// A key, followed in one direction.
#[derive(Debug, Clone, PartialEq)]
pub struct JoinEdge {
    pub key: Arc<JoinKey>,
    pub is_to_parent: bool,
}

pub type JoinPath = Vec<JoinEdge>;

/// Which paths [`JoinGraph::find_shortest_paths`] may return.
#[derive(Clone, Copy)]
pub struct PathSearch<'a> {
    pub max_edge_count: usize,
    /// A path may go to a parent and then to another of its children.
    pub allows_siblings: bool,
    /// Return every shortest path, and not only the first.
    pub keeps_ties: bool,
    /// Among equally short paths, those through tables with a higher score come first.
    pub get_score: Option<&'a dyn Fn(TableId) -> f32>,
}

#[derive(Debug, Default)]
pub struct JoinGraph {
    keys: Vec<Arc<JoinKey>>,
    /// By the table that they start from, in the order of `keys`.
    edges: HashMap<TableId, Vec<JoinEdge>>,
}

/// The end of a path in a search.
struct SearchNode<'a> {
    table: TableId,
    /// The last edge, and the index of the node that it starts from.
    arrival: Option<(&'a JoinEdge, usize)>,
}

impl JoinKey {
    pub fn new(catalog: &VisibleCatalog, child: TableId, foreign_key: ResolvedForeignKey) -> Self {
        let is_one_to_one = catalog[child].keys().any(|key| key == foreign_key.columns);
        Self { child, foreign_key, is_one_to_one }
    }
}

impl JoinEdge {
    pub fn from(&self) -> TableId {
        if self.is_to_parent { self.key.child } else { self.key.foreign_key.parent }
    }

    pub fn to(&self) -> TableId {
        if self.is_to_parent { self.key.foreign_key.parent } else { self.key.child }
    }

    pub fn reversed(&self) -> Self {
        Self { key: Arc::clone(&self.key), is_to_parent: !self.is_to_parent }
    }

    /// The pairs of columns that are equal, with the one of [`Self::from`] first.
    pub fn columns(&self) -> impl Iterator<Item = (ColumnId, ColumnId)> {
        let JoinKey { child, foreign_key, .. } = &*self.key;
        foreign_key.columns.iter().zip(&foreign_key.parent_columns).map(|positions| {
            let child_column = ColumnId { table: *child, position: *positions.0 };
            let parent_column = ColumnId { table: foreign_key.parent, position: *positions.1 };
            match self.is_to_parent {
                true => (child_column, parent_column),
                false => (parent_column, child_column),
            }
        })
    }
}

impl PathSearch<'_> {
    /// The first of the shortest paths, along keys in either direction.
    pub fn within(max_edge_count: usize) -> Self {
        Self { max_edge_count, allows_siblings: true, keeps_ties: false, get_score: None }
    }
}

impl FromIterator<JoinKey> for JoinGraph {
    fn from_iter<T: IntoIterator<Item = JoinKey>>(keys: T) -> Self {
        let mut graph = Self { keys: keys.into_iter().map(Arc::new).collect(), ..Self::default() };
        for key in &graph.keys {
            for is_to_parent in [true, false] {
                let edge = JoinEdge { key: Arc::clone(key), is_to_parent };
                graph.edges.entry(edge.from()).or_default().push(edge);
            }
        }
        graph
    }
}

impl JoinGraph {
    /// The keys of the listed tables: those that each declares, and then `get_inferred_keys`.
    pub fn new<I: IntoIterator<Item = ResolvedForeignKey>>(
        catalog: &VisibleCatalog,
        get_inferred_keys: impl Fn(TableId) -> I,
    ) -> Self {
        let keys = catalog.listed().flat_map(|table| {
            let foreign_keys = table.links.iter().cloned().chain(get_inferred_keys(table.id));
            foreign_keys.map(|foreign_key| JoinKey::new(catalog, table.id, foreign_key))
        });
        keys.collect()
    }

    pub fn keys(&self) -> &[Arc<JoinKey>] {
        &self.keys
    }

    pub fn get_edges(&self, table: TableId) -> &[JoinEdge] {
        self.edges.get(&table).map_or(&[], Vec::as_slice)
    }

    /// The shortest paths of at least one edge from any of `starts` to a table that `is_goal`.
    pub fn find_shortest_paths(
        &self,
        starts: &[TableId],
        is_goal: impl Fn(TableId) -> bool,
        search: PathSearch,
    ) -> Vec<JoinPath> {
        // Without siblings, what may follow depends on the direction from which a table is reached.
        let get_state = |edge: &JoinEdge| (edge.to(), edge.is_to_parent && !search.allows_siblings);
        let mut reached: HashSet<_> =
            starts.iter().flat_map(|it| [(*it, false), (*it, true)]).collect();
        let mut nodes: Vec<_> =
            starts.iter().map(|it| SearchNode { table: *it, arrival: None }).collect();
        let mut frontier: Vec<_> = (0..nodes.len()).collect();
        for _ in 0..search.max_edge_count {
            if let Some(get_score) = search.get_score {
                frontier.sort_by(|a, b| {
                    get_score(nodes[*b].table).total_cmp(&get_score(nodes[*a].table))
                });
            }
            let level_start = nodes.len();
            for index in frontier {
                let must_ascend = nodes[index].arrival.is_some_and(|(edge, _)| get_state(edge).1);
                let edges = self.get_edges(nodes[index].table).iter();
                for edge in edges.filter(|edge| edge.is_to_parent || !must_ascend) {
                    let is_new = match search.keeps_ties {
                        true => {
                            !reached.contains(&get_state(edge))
                                && trace_back(&nodes, index).all(|it| it.from() != edge.to())
                                && edge.from() != edge.to()
                        }
                        false => is_goal(edge.to()) || reached.insert(get_state(edge)),
                    };
                    nodes.extend(
                        is_new
                            .then(|| SearchNode { table: edge.to(), arrival: Some((edge, index)) }),
                    );
                }
            }
            frontier = (level_start..nodes.len()).collect();
            let goals = frontier.iter().filter(|index| is_goal(nodes[**index].table));
            let paths: Vec<_> = (goals.take(if search.keeps_ties { usize::MAX } else { 1 }))
                .map(|index| {
                    let mut path: JoinPath = trace_back(&nodes, *index).cloned().collect();
                    path.reverse();
                    path
                })
                .collect();
            if !paths.is_empty() || search.keeps_ties && frontier.len() > MAX_TIED_PATHS {
                return paths;
            }
            reached.extend(
                nodes[level_start..].iter().filter_map(|it| Some(get_state(it.arrival?.0))),
            );
        }
        Vec::new()
    }
}

/// The edges that lead to the node at `index`, last first.
fn trace_back<'a>(nodes: &[SearchNode<'a>], index: usize) -> impl Iterator<Item = &'a JoinEdge> {
    let arrivals = std::iter::successors(nodes[index].arrival, |(_, index)| nodes[*index].arrival);
    arrivals.map(|(edge, _)| edge)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The tables on each path from `start` to `goal`. Table 0 is a child of 1 and 2, which are
    /// children of 3.
    fn find_tables(start: usize, goal: usize, search: PathSearch) -> Vec<Vec<usize>> {
        let build_key = |(child, parent)| JoinKey {
            child: TableId(child),
            foreign_key: ResolvedForeignKey {
                columns: vec![1],
                parent: TableId(parent),
                parent_columns: vec![0],
            },
            is_one_to_one: false,
        };
        let graph: JoinGraph =
            [(0, 1), (0, 2), (1, 3), (2, 3)].into_iter().map(build_key).collect();
        let paths = graph.find_shortest_paths(&[TableId(start)], |table| table.0 == goal, search);
        paths.iter().map(|path| path.iter().map(|edge| edge.to().0).collect()).collect()
    }

    #[test]
    fn search_options_decide_which_shortest_paths_are_found() {
        let (first, all) =
            (PathSearch::within(4), PathSearch { keeps_ties: true, ..PathSearch::within(4) });
        assert_eq!(find_tables(0, 3, first), [[1, 3]]);
        assert_eq!(find_tables(0, 3, all), [[1, 3], [2, 3]]);
        assert_eq!(
            find_tables(0, 3, PathSearch { get_score: Some(&|it| it.0 as f32), ..first }),
            [[2, 3]]
        );
        assert!(find_tables(0, 3, PathSearch::within(1)).is_empty());
        assert_eq!(find_tables(1, 2, all), [[0, 2], [3, 2]]);
        assert_eq!(find_tables(1, 2, PathSearch { allows_siblings: false, ..all }), [[0, 2]]);
    }
}
