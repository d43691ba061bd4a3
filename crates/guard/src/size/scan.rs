//! The tables that a query returns with nothing to bound them.

use askql_catalog::TableId;
use foldhash::HashMap;

use super::distinct;
use crate::ast::{
    BoundStatement, CteId, Distinct, Expr, JoinKind, Joined, Literal, Query, RelationId, Select,
    SetExpr, SetOperator, Source,
};
use crate::limits::with_stack;

pub(super) struct Scans<'a> {
    tree: &'a BoundStatement,
    ctes: HashMap<CteId, Vec<TableId>>,
}

impl<'a> Scans<'a> {
    pub(super) fn new(tree: &'a BoundStatement) -> Self {
        Self { tree, ctes: HashMap::default() }
    }

    pub(super) fn of_query(&mut self, query: &Query) -> Vec<TableId> {
        match &query.limit.count {
            Some(count) if count.as_literal() != Some(&Literal::Null) => Vec::new(),
            _ => with_stack(|| self.of_body(&query.body)),
        }
    }

    fn of_body(&mut self, body: &SetExpr) -> Vec<TableId> {
        match body {
            SetExpr::Select(select) => self.of_select(select),
            SetExpr::Values { .. } => Vec::new(),
            SetExpr::Nested(query) => self.of_query(query),
            SetExpr::Compound { arms, operators } => {
                // Every other operator removes rows from all that comes before it, as DISTINCT does.
                let last_bound =
                    operators.iter().rposition(|operator| *operator != SetOperator::UnionAll);
                let appended = arms.iter().skip(last_bound.map_or(0, |position| position + 2));
                distinct(appended.flat_map(|arm| self.of_body(arm)))
            }
        }
    }

    fn of_select(&mut self, select: &Select) -> Vec<TableId> {
        let is_bounded = select.filter.is_some()
            || select.having.is_some()
            || select.distinct != Distinct::No
            || select.is_aggregated();
        select
            .from
            .as_ref()
            .filter(|_| !is_bounded)
            .map(|from| self.of_joined(from))
            .unwrap_or_default()
    }

    fn of_joined(&mut self, joined: &Joined) -> Vec<TableId> {
        let join = match joined {
            Joined::Relation(id) => return self.of_relation(*id),
            Joined::Join(join) => join,
        };
        let (left, right) =
            with_stack(|| (self.of_joined(&join.left), self.of_joined(&join.right)));
        // A condition on one table, or a join to rows that are bounded, does the work of a WHERE.
        let is_narrowed = join.on.as_ref().is_some_and(|on| {
            left.is_empty()
                || right.is_empty()
                || on.conjuncts().into_iter().any(|term| self.is_filter(term))
        });
        match join.kind {
            JoinKind::Inner if is_narrowed => Vec::new(),
            JoinKind::Left if is_narrowed => left,
            JoinKind::Right if is_narrowed => right,
            _ => distinct(left.into_iter().chain(right)),
        }
    }

    fn is_filter(&self, condition: &Expr) -> bool {
        self.tree.free_relations(crate::ast::Part::Expr(condition)).len() == 1
    }

    pub(super) fn of_relation(&mut self, id: RelationId) -> Vec<TableId> {
        let tree = self.tree;
        match &tree[id].source {
            Source::Table(table, options) if options.sample.is_none() => vec![*table],
            Source::Table(..)
            | Source::TableSubquery { .. }
            | Source::Stored(..)
            | Source::Function(_) => Vec::new(),
            Source::Subquery { query, is_lateral: _ } => self.of_query(query),
            Source::Cte(cte) => {
                if let Some(known) = self.ctes.get(cte) {
                    return known.clone();
                }
                // A CTE that reads itself finds this entry.
                self.ctes.insert(*cte, Vec::new());
                let tables = self.of_query(&tree[*cte].query);
                self.ctes.insert(*cte, tables.clone());
                tables
            }
        }
    }
}
