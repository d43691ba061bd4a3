//! Queries and their clauses.

use super::Printer;
use crate::ast::{
    Cte, CteId, Distinct, JoinKind, Joined, Limit, OrderKey, Query, Select, SetExpr, SetOperator,
    Traversal,
};
use crate::limits::with_stack;

impl Printer<'_> {
    pub(super) fn query(&mut self, query: &Query) {
        let Query { with, is_with_recursive, body, order_by, limit } = query;
        with_stack(|| {
            self.with(with, *is_with_recursive);
            self.body(body);
            self.order_by(" ORDER BY ", order_by);
            self.limit(limit);
        });
    }

    fn with(&mut self, ctes: &[CteId], is_recursive: bool) {
        let statement = self.statement;
        self.each(
            if is_recursive { "WITH RECURSIVE " } else { "WITH " },
            ", ",
            ctes,
            |printer, id| {
                let cte = &statement[*id];
                printer.name(&cte.label);
                printer.each(" (", ", ", &cte.columns[..cte.listed_columns], |printer, column| {
                    printer.name(&column.label)
                });
                printer.text_if(cte.listed_columns > 0, ")");
                printer.text(match cte.materialized {
                    None => " AS (",
                    Some(true) => " AS MATERIALIZED (",
                    Some(false) => " AS NOT MATERIALIZED (",
                });
                printer.query(&cte.query);
                printer.text(")");
                cte.traversals.iter().for_each(|clause| printer.traversal(cte, clause));
            },
        );
        self.text_if(!ctes.is_empty(), " ");
    }

    fn traversal(&mut self, cte: &Cte, Traversal { keywords, columns, set, using }: &Traversal) {
        let print_column =
            |printer: &mut Self, index: &usize| printer.name(&cte.columns[*index].label);
        self.out.extend([" ", keywords]);
        self.each(" ", ", ", columns, print_column);
        self.text_if(set.is_none(), " RESTRICT");
        self.each(" SET ", "", set, print_column);
        self.each(" USING ", "", using, print_column);
    }

    fn body(&mut self, body: &SetExpr) {
        match body {
            SetExpr::Select(select) => self.select(select),
            SetExpr::Values { outputs, more_rows } => {
                let open =
                    if self.features.syntax.requires_row_keyword_in_values { "ROW(" } else { "(" };
                self.text("VALUES ");
                self.exprs(open, outputs.iter().map(|output| &output.expr));
                for row in more_rows {
                    self.text("), ");
                    self.exprs(open, row);
                }
                self.text(")");
            }
            SetExpr::Compound { arms, operators } => {
                let before_each = [""].into_iter().chain(operators.iter().map(set_operator));
                for (operator, arm) in before_each.zip(arms) {
                    self.text(operator);
                    self.body(arm);
                }
            }
            SetExpr::Nested(query) => self.subquery(query),
        }
    }

    pub(super) fn subquery(&mut self, query: &Query) {
        self.text("(");
        self.query(query);
        self.text(")");
    }

    fn select(&mut self, select: &Select) {
        let Select { distinct, outputs, from, filter, group_by, with_rollup, having, windows } =
            select;
        self.text("SELECT");
        match distinct {
            Distinct::No => {}
            Distinct::Rows => self.text(" DISTINCT"),
            Distinct::On(keys) => {
                self.exprs(" DISTINCT ON (", keys);
                self.text(")");
            }
        }
        self.each(" ", ", ", outputs, |printer, output| {
            printer.expr(&output.expr);
            if !output.label.is_empty() {
                printer.text(" AS ");
                printer.name(&output.label);
            }
        });
        self.each(" FROM ", "", from, Self::joined);
        self.exprs(" WHERE ", filter);
        self.exprs(" GROUP BY ", group_by);
        self.text_if(*with_rollup, " WITH ROLLUP");
        self.exprs(" HAVING ", having);
        self.each(" WINDOW ", ", ", windows, |printer, (name, window)| {
            printer.name(name);
            printer.text(" AS ");
            printer.window(window);
        });
    }

    fn joined(&mut self, joined: &Joined) {
        let join = match joined {
            Joined::Relation(id) => return self.relation(*id),
            Joined::Join(join) => join,
        };
        with_stack(|| {
            self.joined(&join.left);
            self.text(match join.kind {
                JoinKind::Comma => ", ",
                JoinKind::Cross => " CROSS JOIN ",
                JoinKind::Inner => " JOIN ",
                JoinKind::Left => " LEFT JOIN ",
                JoinKind::Right => " RIGHT JOIN ",
                JoinKind::Full => " FULL JOIN ",
            });
            let binds_tighter =
                join.kind == JoinKind::Comma && !self.features.binding.has_flat_from;
            let is_grouped = matches!(join.right, Joined::Join(_)) && !binds_tighter;
            self.text_if(is_grouped, "(");
            self.joined(&join.right);
            self.text_if(is_grouped, ")");
            self.exprs(" ON ", &join.on);
        });
    }

    pub(super) fn order_by(&mut self, first: &str, keys: &[OrderKey]) {
        self.each(first, ", ", keys, |printer, key| {
            printer.expr(&key.expr);
            printer.text_if(key.is_descending, " DESC");
            printer.text_if(key.nulls_first == Some(true), " NULLS FIRST");
            printer.text_if(key.nulls_first == Some(false), " NULLS LAST");
        });
    }

    fn limit(&mut self, Limit { count, offset, with_ties }: &Limit) {
        let is_offset_first = *with_ties || self.features.syntax.offset_precedes_limit;
        self.exprs(" OFFSET ", offset.iter().filter(|_| is_offset_first));
        match (count, self.features.syntax.unbounded_limit) {
            (Some(count), _) if *with_ties => {
                self.text_if(offset.is_some(), " ROWS");
                self.exprs(" FETCH FIRST ", [count]);
                self.text(" ROWS WITH TIES");
            }
            (Some(count), _) => self.exprs(" LIMIT ", [count]),
            (None, Some(all)) if offset.is_some() => self.out.extend([" LIMIT ", all]),
            (None, _) => {}
        }
        self.exprs(" OFFSET ", offset.iter().filter(|_| !is_offset_first));
    }
}

fn set_operator(operator: &SetOperator) -> &'static str {
    match operator {
        SetOperator::Union => " UNION ",
        SetOperator::UnionAll => " UNION ALL ",
        SetOperator::Intersect => " INTERSECT ",
        SetOperator::IntersectAll => " INTERSECT ALL ",
        SetOperator::Except => " EXCEPT ",
        SetOperator::ExceptAll => " EXCEPT ALL ",
    }
}
