//! The input that all rules share.

use askql_catalog::{ResolvedForeignKey, TableId};
use askql_guard::ast::{BoundStatement, Expr, Part, Query, Select};

use crate::expressions::list_required_conditions;

/// Joins and grouping are checked in the first `MAX_SELECTS` selects that have at most
/// `MAX_RELATIONS` relations. That bounds the work for the largest query that the guard accepts.
pub(crate) const MAX_SELECTS: usize = 64;
pub(crate) const MAX_RELATIONS: usize = 64;

/// Returns a table's foreign keys that the database does not declare. Called only for joins.
pub type InferredKeys<'a> = &'a dyn Fn(TableId) -> Vec<ResolvedForeignKey>;

/// A statement and its nodes, collected in one traversal.
pub(crate) struct LintContext<'a, 'k> {
    pub tree: &'a BoundStatement,
    pub selects: Vec<&'a Select>,
    pub exprs: Vec<&'a Expr>,
    pub inferred_keys: InferredKeys<'k>,
    queries: Vec<&'a Query>,
    /// The conditions that every row of the outermost `SELECT` satisfies.
    required_conditions: Vec<&'a Expr>,
}

impl<'a, 'k> LintContext<'a, 'k> {
    pub fn new(tree: &'a BoundStatement, inferred_keys: InferredKeys<'k>) -> Self {
        let (mut queries, mut selects, mut exprs) = (Vec::new(), Vec::new(), Vec::new());
        tree.walk_all(&mut |part| match part {
            Part::Query(query) => queries.push(query),
            Part::Select(select) => selects.push(select),
            Part::Expr(expr) => exprs.push(expr),
            Part::Relation(_) => {}
        });
        selects.retain(|select| select.relations().len() <= MAX_RELATIONS);
        selects.truncate(MAX_SELECTS);
        let required_conditions =
            tree.query.as_select().map(list_required_conditions).unwrap_or_default();
        Self { tree, selects, exprs, inferred_keys, queries, required_conditions }
    }

    /// Whether every row of the outermost `SELECT` satisfies the node `condition`.
    pub fn is_required(&self, condition: &Expr) -> bool {
        self.required_conditions.iter().any(|required| std::ptr::eq(*required, condition))
    }

    /// The keys of the `ORDER BY` that belongs to `select`.
    pub fn list_sort_keys(&self, select: &Select) -> Vec<&'a Expr> {
        let is_parent =
            |query: &&&Query| query.as_select().is_some_and(|body| std::ptr::eq(body, select));
        let keys = self.queries.iter().filter(is_parent).flat_map(|query| &query.order_by);
        keys.map(|key| &key.expr).collect()
    }

    /// A table's declared foreign keys, then those inferred from names.
    pub fn list_foreign_keys(&self, table: TableId) -> Vec<ResolvedForeignKey> {
        let mut keys = self.tree.catalog[table].links.clone();
        keys.extend((self.inferred_keys)(table));
        keys
    }
}
