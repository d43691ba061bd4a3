//! The list of what is leakproof: it cannot fail at run time, whatever the rows hold.
//!
//! Even an error that quotes no data is a leak: that it was raised at all shows that a hidden row
//! got as far as the expression. Errors raised before any row is read are harmless.

use askql_catalog::{TableKind, TypeKind};
use askql_dialect::features::LeakproofFeatures;

use crate::ast::{
    BoundStatement, Call, CastForm, ColumnRef, Expr, ExprKind, FunctionKind, Literal, Operator,
    Part, Query, SetExpr, Source,
};

/// SQLite refuses a very long pattern only when a row reaches it.
const MAX_PATTERN_BYTES: usize = 1_000;
/// A number this short converts to every numeric type, and is a valid `LIMIT`.
const MAX_NUMBER_BYTES: usize = 15;

#[derive(Debug, Default)]
pub(super) struct LeakproofAnalysis {
    pub may_fail: bool,
    pub may_fail_in_planning: bool,
}

pub(super) fn analyze(statement: &BoundStatement) -> LeakproofAnalysis {
    let rules = LeakproofRules::new(statement);
    let final_totals = find_final_totals(&statement.query);
    let mut analysis = LeakproofAnalysis::default();
    statement.walk_all(&mut |part| match part {
        Part::Query(query) => analysis.may_fail |= !rules.is_leakproof_query(query),
        Part::Select(select) => {
            analysis.may_fail |= select.windows.iter().any(|(_, window)| has_offset(window));
        }
        Part::Relation(id) => {
            analysis.may_fail |= match &statement[id].source {
                Source::Function(_) | Source::TableSubquery { .. } | Source::Stored(..) => true,
                Source::Cte(cte) => statement[*cte].is_recursive,
                Source::Table(..) | Source::Subquery { .. } => false,
            };
        }
        Part::Expr(expr)
            if rules.is_leakproof_node(expr)
                || final_totals.contains(&std::ptr::from_ref(expr)) => {}
        Part::Expr(expr) => {
            analysis.may_fail = true;
            analysis.may_fail_in_planning |=
                rules.features.plans_with_sampled_values && is_tried_on_samples(expr);
        }
    });
    analysis
}

/// Whether the planner may evaluate it on sampled values, in a way that can fail on some of them.
fn is_tried_on_samples(expr: &Expr) -> bool {
    let has_parts = |operand: &Expr| {
        operand.as_column().is_some()
            && matches!(operand.data_type, TypeKind::Array | TypeKind::Other)
    };
    match &expr.kind {
        ExprKind::Like { .. }
        | ExprKind::Binary { operator: Operator::Other(_) | Operator::Builtin(_), .. } => true,
        // A test is estimated as its operator is: `like(a, b)` as `a LIKE b`.
        ExprKind::Call(call) => expr.data_type == TypeKind::Boolean || !call.is_builtin(),
        // Rows and arrays are compared part by part, until a part cannot be.
        _ if expr.data_type == TypeKind::Boolean => {
            let mut compares_parts = false;
            expr.for_each_child(&mut |operand| compares_parts |= has_parts(operand));
            compares_parts
        }
        _ => false,
    }
}

/// A sum can overflow. But those of the outermost query see only rows that passed every filter.
fn find_final_totals(query: &Query) -> foldhash::HashSet<*const Expr> {
    let mut totals = foldhash::HashSet::default();
    let late = query.as_select().into_iter().flat_map(|select| select.late_exprs());
    for expr in late.chain(query.order_by.iter().map(|key| &key.expr)) {
        expr.walk(&mut |expr| {
            if matches!(&expr.kind, ExprKind::Call(call) if matches!(call.name.as_str(), "sum" | "avg") && call.is_builtin()) {
                totals.insert(std::ptr::from_ref(expr));
            }
            true
        });
    }
    totals
}

fn has_offset(window: &crate::ast::Window) -> bool {
    window.exprs().count() > window.partition_by.len() + window.order_by.len()
}

pub(super) struct LeakproofRules<'a> {
    statement: &'a BoundStatement,
    features: &'static LeakproofFeatures,
}

impl<'a> LeakproofRules<'a> {
    pub(super) fn new(statement: &'a BoundStatement) -> Self {
        Self { statement, features: &statement.catalog.dialect().features().leakproof }
    }

    fn is_leakproof_query(&self, query: &Query) -> bool {
        let mut limits = query.limit.count.iter().chain(&query.limit.offset);
        let has_plain_limits =
            limits.all(|limit| limit.as_count().is_some() && is_short_number(limit));
        has_plain_limits && self.is_leakproof_body(&query.body)
    }

    /// Arms and rows of different types are converted, which can fail.
    fn is_leakproof_body(&self, body: &SetExpr) -> bool {
        let first = || body.outputs().iter().map(|output| &output.expr);
        let is_same = |(left, right): (&Expr, &Expr)| {
            left.data_type == right.data_type && self.are_comparable(left, right)
        };
        match body {
            SetExpr::Select(_) | SetExpr::Nested(_) => true,
            SetExpr::Values { outputs: _, more_rows } => {
                more_rows.iter().all(|row| first().zip(row).all(is_same))
            }
            SetExpr::Compound { arms, operators: _ } => arms.iter().all(|arm| {
                self.is_leakproof_body(arm)
                    && first().zip(arm.outputs().iter().map(|output| &output.expr)).all(is_same)
            }),
        }
    }

    /// Whether the node itself cannot fail. Those inside it are judged by themselves.
    pub(super) fn is_leakproof_node(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Column(column) => !self.is_computed(*column),
            ExprKind::Output(_) | ExprKind::RowId(_) | ExprKind::Literal(_) | ExprKind::Word(_) => {
                true
            }
            ExprKind::Nested(_) | ExprKind::Not(_) | ExprKind::And(_) | ExprKind::Or(_) => true,
            ExprKind::IsNull { .. } | ExprKind::Exists(_) => true,
            ExprKind::Binary { left, operator, right } if operator.is_comparison() => {
                self.are_comparable(left, right)
            }
            ExprKind::Binary { left, operator: Operator::Add | Operator::Subtract, right } => {
                is_clock(left) && matches!(right.kind, ExprKind::Interval { .. })
            }
            ExprKind::Between { operand, low, high, .. } => {
                self.are_comparable(operand, low) && self.are_comparable(operand, high)
            }
            ExprKind::InList { operand, list, .. } => {
                list.iter().all(|item| self.are_comparable(operand, item))
            }
            ExprKind::InQuery { operand, query, .. } => {
                matches!(query.outputs(), [only] if self.are_comparable(operand, &only.expr))
            }
            ExprKind::Like {
                operand, operator: "LIKE" | "ILIKE", pattern, escape: None, ..
            } => self.is_leakproof_like(operand, pattern),
            ExprKind::Case { operand: None, branches, otherwise } => self
                .are_alike(branches.iter().map(|(_, result)| result).chain(otherwise.as_deref())),
            ExprKind::Cast { operand, form, .. } => {
                let is_early =
                    self.features.casts_literals_while_parsing || *form == CastForm::Literal;
                let is_known = !matches!(expr.data_type, TypeKind::Other | TypeKind::Array);
                is_early
                    && is_known
                    && matches!(operand.kind, ExprKind::Literal(Literal::String(_)))
            }
            ExprKind::Interval { value, unit: _ } => is_short_interval(value),
            ExprKind::Call(call) => self.is_leakproof_call(call) || is_clock(expr),
            ExprKind::Subquery(query) => {
                let is_one_total = query.as_select().is_some_and(|select| {
                    let counts_own_rows = |output: &crate::ast::ProjectionItem| {
                        output.expr.has_aggregate()
                            && self
                                .statement
                                .free_relations(Part::Expr(&output.expr))
                                .iter()
                                .all(|id| select.relations().contains(id))
                    };
                    select.group_by.is_empty() && select.outputs.iter().any(counts_own_rows)
                });
                is_one_total
                    || query.limit.count.as_ref().and_then(Expr::as_count) == Some(1)
                        && !query.limit.with_ties
            }
            _ => false,
        }
    }

    /// A view's column, or a virtual one, is an expression that reading it evaluates.
    fn is_computed(&self, column: ColumnRef) -> bool {
        let table = self.statement.table(column.relation);
        table.is_some_and(|table| {
            table.kind == TableKind::View || table.columns[column.position].is_computed
        })
    }

    fn is_leakproof_call(&self, call: &Call) -> bool {
        let is_leakproof = match (call.name.as_str(), call.kind) {
            ("count", _) | ("row_number" | "rank" | "dense_rank", FunctionKind::Window) => true,
            ("min" | "max", _) => call.args.iter().all(|arg| self.are_comparable(arg, arg)),
            ("coalesce", _) => self.are_alike(call.args.iter()),
            _ => false,
        };
        is_leakproof && call.is_builtin() && !call.over.as_ref().is_some_and(has_offset)
    }

    fn is_leakproof_like(&self, operand: &Expr, pattern: &Expr) -> bool {
        let is_plain = matches!(pattern.as_literal(), Some(Literal::String(text)) if text.len() <= MAX_PATTERN_BYTES && !text.contains('\\'));
        let takes_patterns = !self.features.checks_collations_at_run_time
            || self.stored(operand).is_some_and(|column| !column.compares_loosely);
        is_plain
            && (self.features.comparisons_never_fail
                || operand.data_type == TypeKind::Text && takes_patterns)
    }

    fn stored(&self, expr: &Expr) -> Option<&'a askql_catalog::VisibleColumn> {
        self.statement.stored(self.statement.origin(expr.as_column()?)?)
    }

    /// Whether any of `exprs` can be a value of one expression with no conversion.
    fn are_alike<'e>(&self, exprs: impl Iterator<Item = &'e Expr>) -> bool {
        let mut values = exprs.filter(|expr| expr.as_literal() != Some(&Literal::Null));
        values.next().is_none_or(|first| {
            values.all(|other| {
                first.data_type == other.data_type && self.are_comparable(first, other)
            })
        })
    }

    fn are_comparable(&self, left: &Expr, right: &Expr) -> bool {
        use TypeKind::*;
        let can_overflow = self.features.decimal_comparisons_can_overflow;
        let takes = |value: &Expr, literal: &Expr| match literal.as_literal() {
            Some(Literal::Null) => true,
            Some(Literal::Number(_)) => {
                value.data_type.is_numeric()
                    && is_short_number(literal)
                    && !(can_overflow && value.data_type == Decimal && literal.data_type == Decimal)
            }
            Some(Literal::String(_)) => !matches!(value.data_type, Other | Json | Array),
            _ => false,
        };
        if self.features.comparisons_never_fail || takes(left, right) || takes(right, left) {
            return true;
        }
        match (left.data_type, right.data_type) {
            (Text, Text) if self.features.checks_collations_at_run_time => self
                .stored(left)
                .zip(self.stored(right))
                .is_some_and(|(left, right)| left.collation == right.collation),
            (Integer | Decimal, Decimal) | (Decimal, Integer) => !can_overflow,
            (Date | Timestamp | TimestampTz, Date | Timestamp | TimestampTz) => true,
            (Other | Json | Array, _) => false,
            (left, right) => left == right,
        }
    }
}

fn is_short_number(expr: &Expr) -> bool {
    matches!(expr.as_literal(), Some(Literal::Number(digits)) if digits.len() <= MAX_NUMBER_BYTES && !digits.contains(['e', 'E']))
}

fn is_clock(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Call(call) if call.args.is_empty()
        && call.is_builtin()
        && matches!(call.name.as_str(), "now" | "curdate" | "current_date" | "current_timestamp" | "localtimestamp"))
}

/// Under a thousand of a unit no longer than a year, so adding it to today cannot overflow.
fn is_short_interval(value: &Expr) -> bool {
    let Some(Literal::String(text) | Literal::Number(text)) = value.as_literal() else {
        return false;
    };
    let (count, unit) = text.split_once(' ').unwrap_or((text, "day"));
    let units = ["second", "minute", "hour", "day", "week", "month", "year"];
    count.parse::<u16>().is_ok_and(|count| count < 1_000)
        && units.contains(&unit.trim_end_matches('s'))
}
