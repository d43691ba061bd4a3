//! Ways to visit the parts of a tree.

use super::{
    BoundStatement, Distinct, Expr, ExprKind, Joined, Query, RelationId, Select, SetExpr, Source,
};
use crate::limits::with_stack;

/// What [`BoundStatement::walk`] meets.
#[derive(Debug, Clone, Copy)]
pub enum Part<'a> {
    Query(&'a Query),
    Select(&'a Select),
    Relation(RelationId),
    Expr(&'a Expr),
}

impl Expr {
    /// Calls `visit` with this expression and, wherever it returns true, with those inside. It
    /// does not enter subqueries.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr) -> bool) {
        if visit(self) {
            with_stack(|| self.for_each_child(&mut |child| child.walk(visit)));
        }
    }

    /// Whether `test` holds for this expression or one inside it, outside subqueries.
    pub fn any<'a>(&'a self, test: &mut dyn FnMut(&'a Expr) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |expr| {
            is_found = is_found || test(expr);
            !is_found
        });
        is_found
    }

    /// The relation that this very node reads.
    pub fn relation(&self) -> Option<RelationId> {
        match self.kind {
            ExprKind::Column(column) => Some(column.relation),
            ExprKind::WholeRow(relation)
            | ExprKind::RowId(relation)
            | ExprKind::StoredColumn { relation, .. } => Some(relation),
            _ => None,
        }
    }
}

impl Select {
    /// The expressions that are computed after grouping: outputs, `HAVING`, windows, `DISTINCT ON`.
    pub fn late_exprs(&self) -> impl Iterator<Item = &Expr> {
        let distinct_on = match &self.distinct {
            Distinct::On(keys) => keys.as_slice(),
            Distinct::No | Distinct::Rows => &[],
        };
        let windows = self.windows.iter().flat_map(|(_, window)| window.exprs());
        let outputs = self.outputs.iter().map(|output| &output.expr);
        outputs.chain(&self.having).chain(windows).chain(distinct_on)
    }
}

impl BoundStatement {
    /// Calls `visit` with `part` and everything written inside it, outermost first. A CTE is
    /// visited where it is defined, not where it is read.
    pub fn walk<'a>(&'a self, part: Part<'a>, visit: &mut dyn FnMut(Part<'a>)) {
        visit(part);
        with_stack(|| match part {
            Part::Query(query) => {
                query.with.iter().for_each(|id| self.walk(Part::Query(&self[*id].query), visit));
                self.walk_body(&query.body, visit);
                let keys = query.order_by.iter().map(|key| &key.expr);
                for expr in keys.chain(&query.limit.count).chain(&query.limit.offset) {
                    self.walk(Part::Expr(expr), visit);
                }
            }
            Part::Select(select) => {
                select.from.iter().for_each(|from| self.walk_joined(from, visit));
                for expr in select.filter.iter().chain(&select.group_by).chain(select.late_exprs())
                {
                    self.walk(Part::Expr(expr), visit);
                }
            }
            Part::Relation(id) => match &self[id].source {
                Source::Subquery { query, is_lateral: _ }
                | Source::TableSubquery { query, table: _ } => self.walk(Part::Query(query), visit),
                Source::Function(function) => self.walk(Part::Expr(&function.call), visit),
                Source::Table(..) | Source::Stored(..) | Source::Cte(_) => {}
            },
            Part::Expr(expr) => {
                expr.for_each_child(&mut |child| self.walk(Part::Expr(child), visit));
                expr.subquery().into_iter().for_each(|query| self.walk(Part::Query(query), visit));
            }
        });
    }

    /// Calls `visit` with every part of the statement.
    pub fn walk_all<'a>(&'a self, visit: &mut dyn FnMut(Part<'a>)) {
        self.walk(Part::Query(&self.query), visit);
    }

    /// The relations that `part` reads but does not itself define, in order of id.
    pub fn free_relations(&self, part: Part<'_>) -> Vec<RelationId> {
        let (mut read, mut defined) = (Vec::new(), Vec::new());
        self.walk(part, &mut |part| match part {
            Part::Expr(expr) => read.extend(expr.relation()),
            Part::Relation(id) => defined.push(id),
            Part::Query(_) | Part::Select(_) => {}
        });
        defined.sort_unstable();
        read.sort_unstable();
        read.dedup();
        read.retain(|id| defined.binary_search(id).is_err());
        read
    }

    /// Whether `query` reads a row of a query around it. Any mention of an outer alias counts.
    pub fn is_correlated(&self, query: &Query) -> bool {
        let mut reads_alias = false;
        self.walk(Part::Query(query), &mut |part| {
            reads_alias |=
                matches!(part, Part::Expr(Expr { kind: ExprKind::Output(it), .. }) if it.is_outer);
        });
        reads_alias || !self.free_relations(Part::Query(query)).is_empty()
    }

    fn walk_body<'a>(&'a self, body: &'a SetExpr, visit: &mut dyn FnMut(Part<'a>)) {
        match body {
            SetExpr::Select(select) => self.walk(Part::Select(select), visit),
            SetExpr::Values { outputs, more_rows } => {
                let first_row = outputs.iter().map(|output| &output.expr);
                for expr in first_row.chain(more_rows.iter().flatten()) {
                    self.walk(Part::Expr(expr), visit);
                }
            }
            SetExpr::Compound { arms, operators: _ } => {
                arms.iter().for_each(|arm| self.walk_body(arm, visit));
            }
            SetExpr::Nested(query) => self.walk(Part::Query(query), visit),
        }
    }

    fn walk_joined<'a>(&'a self, joined: &'a Joined, visit: &mut dyn FnMut(Part<'a>)) {
        match joined {
            Joined::Relation(id) => self.walk(Part::Relation(*id), visit),
            Joined::Join(join) => with_stack(|| {
                self.walk_joined(&join.left, visit);
                self.walk_joined(&join.right, visit);
                join.on.iter().for_each(|on| self.walk(Part::Expr(on), visit));
            }),
        }
    }
}
