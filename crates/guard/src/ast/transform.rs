//! Changes the parts of a tree in place.

use super::{
    BoundStatement, Distinct, Expr, Joined, OrderKey, Query, Relation, RelationId, Select, SetExpr,
    Source,
};
use crate::limits::with_stack;

/// What [`BoundStatement::transform`] meets.
pub(crate) enum PartMut<'a> {
    Query(&'a mut Query),
    /// With the `ORDER BY` that belongs to it.
    Select(&'a mut Select, &'a [OrderKey]),
    /// An item of a `FROM` clause.
    Relation(&'a mut RelationId),
    Expr(&'a mut Expr),
}

/// It is also given the statement's relations, to read their labels and to add more. The relation
/// whose subquery is being transformed has an empty one meanwhile.
type Visitor<'a> = &'a mut dyn FnMut(PartMut, &mut Vec<Relation>);

impl BoundStatement {
    /// Calls `visit` with every part of the statement, each before those inside it. What `visit`
    /// puts into a part, and the relations that it adds, are visited too.
    pub(crate) fn transform(&mut self, visit: Visitor) {
        let mut transformer = Transformer { relations: &mut self.relations, visit };
        transformer.transform_query(&mut self.query);
        self.ctes.iter_mut().for_each(|cte| transformer.transform_query(&mut cte.query));
        let mut index = 0;
        while index < transformer.relations.len() {
            transformer.transform_source(index);
            index += 1;
        }
    }

    pub(crate) fn transform_exprs(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.transform(&mut |part, _| {
            if let PartMut::Expr(expr) = part {
                visit(expr);
            }
        });
    }
}

impl Expr {
    /// Calls `visit` with this expression and those inside it, but not in a subquery.
    pub(crate) fn transform(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        with_stack(|| self.for_each_child_mut(&mut |child| child.transform(visit)));
    }
}

struct Transformer<'a> {
    relations: &'a mut Vec<Relation>,
    visit: Visitor<'a>,
}

impl Transformer<'_> {
    fn transform_source(&mut self, index: usize) {
        if let Source::Function(function) = &mut self.relations[index].source {
            let mut call = function.call.take();
            self.transform_expr(&mut call);
            if let Source::Function(function) = &mut self.relations[index].source {
                function.call = call;
            }
        } else if let Some(mut query) = self.get_subquery(index).map(std::mem::take) {
            self.transform_query(&mut query);
            if let Some(slot) = self.get_subquery(index) {
                *slot = query;
            }
        }
    }

    fn get_subquery(&mut self, index: usize) -> Option<&mut Query> {
        match &mut self.relations[index].source {
            Source::Subquery { query, .. } | Source::TableSubquery { query, .. } => Some(query),
            Source::Table(..) | Source::Stored(..) | Source::Cte(_) | Source::Function(_) => None,
        }
    }

    fn transform_query(&mut self, query: &mut Query) {
        (self.visit)(PartMut::Query(query), self.relations);
        let Query { with: _, is_with_recursive: _, body, order_by, limit } = query;
        self.transform_body(body, order_by);
        let keys = order_by.iter_mut().map(|key| &mut key.expr);
        for expr in keys.chain(&mut limit.count).chain(&mut limit.offset) {
            self.transform_expr(expr);
        }
    }

    fn transform_body(&mut self, body: &mut SetExpr, order_by: &[OrderKey]) {
        with_stack(|| match body {
            SetExpr::Select(select) => self.transform_select(select, order_by),
            SetExpr::Values { outputs, more_rows } => {
                let first_row = outputs.iter_mut().map(|output| &mut output.expr);
                for expr in first_row.chain(more_rows.iter_mut().flatten()) {
                    self.transform_expr(expr);
                }
            }
            SetExpr::Compound { arms, operators: _ } => {
                arms.iter_mut().for_each(|arm| self.transform_body(arm, &[]));
            }
            SetExpr::Nested(query) => self.transform_query(query),
        });
    }

    fn transform_select(&mut self, select: &mut Select, order_by: &[OrderKey]) {
        (self.visit)(PartMut::Select(select, order_by), self.relations);
        let Select { distinct, outputs, from, filter, group_by, with_rollup: _, having, windows } =
            select;
        from.iter_mut().for_each(|joined| self.transform_joined(joined));
        let distinct_keys = match distinct {
            Distinct::On(keys) => keys.as_mut_slice(),
            Distinct::No | Distinct::Rows => &mut [],
        };
        let window_exprs = windows.iter_mut().flat_map(|(_, window)| window.exprs_mut());
        let outputs = outputs.iter_mut().map(|output| &mut output.expr);
        let late_exprs = outputs.chain(having).chain(window_exprs).chain(distinct_keys);
        late_exprs.chain(filter).chain(group_by).for_each(|expr| self.transform_expr(expr));
    }

    fn transform_joined(&mut self, joined: &mut Joined) {
        match joined {
            Joined::Relation(id) => (self.visit)(PartMut::Relation(id), self.relations),
            Joined::Join(join) => with_stack(|| {
                self.transform_joined(&mut join.left);
                self.transform_joined(&mut join.right);
                join.on.iter_mut().for_each(|condition| self.transform_expr(condition));
            }),
        }
    }

    fn transform_expr(&mut self, expr: &mut Expr) {
        (self.visit)(PartMut::Expr(expr), self.relations);
        with_stack(|| {
            expr.for_each_child_mut(&mut |child| self.transform_expr(child));
            expr.subquery_mut().into_iter().for_each(|query| self.transform_query(query));
        });
    }
}
