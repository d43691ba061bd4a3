//! The paths along which a question's tables may be joined.

use askql_catalog::{JoinEdge, JoinGraph, JoinPath, PathSearch, TableId};

const MAX_EDGE_COUNT: usize = 4;

/// Whether the path leads each row to at most one row.
pub fn is_to_one(path: &[JoinEdge]) -> bool {
    path.iter().all(|edge| edge.is_to_parent)
}

/// Whether the path leads to the same entity, as another table describes it.
pub fn is_same_entity(path: &[JoinEdge]) -> bool {
    path.iter().all(|edge| edge.is_to_parent && edge.key.is_one_to_one)
}

/// Every shortest path between two tables. More than one makes a question ambiguous. Rows that
/// merely share a parent are not related.
pub fn find_join_paths(graph: &JoinGraph, from: TableId, to: TableId) -> Vec<JoinPath> {
    if from == to {
        return vec![JoinPath::new()];
    }
    let search = PathSearch {
        allows_siblings: false,
        keeps_ties: true,
        ..PathSearch::within(MAX_EDGE_COUNT)
    };
    let mut paths = graph.find_shortest_paths(&[from], |table| table == to, search);
    paths.retain(|path| is_countable(path));
    paths
}

/// Rows that a path repeats are counted by their key, which must be one column.
fn is_countable(path: &[JoinEdge]) -> bool {
    match path {
        [first, .., last] if !first.is_to_parent && last.is_to_parent => {
            [first, last].iter().all(|edge| edge.key.foreign_key.columns.len() == 1)
        }
        _ => true,
    }
}
