//! Follows a masked value through an expression.
//!
//! An expression either passes the mask's text on, as `upper(email)` does, or consumes it, as
//! `length(email)` does. A consumed value is refused only where it is returned or used, so
//! `EXISTS (SELECT ...)` may select anything.

use askql_catalog::TypeKind;

use super::usage::{Taint, Usage};
use super::{Analysis, Result};
use crate::ast::{
    Call, ColumnRef, Expr, ExprKind, FunctionKind, Literal, Operator, OutputRef, PostfixOperator,
    RelationId, Select, Window,
};
use crate::limits::with_stack;

/// The functions whose result shows the text of any argument.
const PASSING_FUNCTIONS: &str = "any_value arbitrary array_to_json array_to_string btrim coalesce \
    concat concat_ws first_value format ifnull initcap json_array json_build_array \
    json_build_object json_format json_object json_quote json_strip_nulls jsonb_build_array \
    jsonb_build_object jsonb_pretty jsonb_strip_nulls lag last_value lcase lead lower ltrim \
    nth_value nvl printf quote quote_literal quote_nullable row row_to_json rtrim to_json \
    to_jsonb trim ucase upper";

impl<'a> Analysis<'a> {
    pub(super) fn trace_exprs(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Result<Option<Taint>> {
        exprs
            .into_iter()
            .try_fold(None, |taint, expr| Ok(Taint::merge(taint, self.trace_expr(expr, None)?)))
    }

    /// `select` is the one whose rows a window function in `expr` reads, if that is known.
    pub(super) fn trace_expr(
        &mut self,
        expr: &'a Expr,
        select: Option<&'a Select>,
    ) -> Result<Option<Taint>> {
        with_stack(|| match &expr.kind {
            ExprKind::Column(column) => Ok(self.get_taint(*column)),
            ExprKind::Output(output) => Ok(self.get_output_taint(output)),
            ExprKind::WholeRow(relation) => Ok(self.get_row_taint(*relation, |_| true)),
            ExprKind::Exists(query) => self.trace_query(query, None).map(|_| None),
            ExprKind::Call(call) => self.trace_call(call, select),
            ExprKind::IsNull { operand, is_negated: false } if self.is_keyed_row(operand) => {
                Ok(None)
            }
            ExprKind::Binary { left, operator: Operator::Other("->" | "->>"), right }
                if let Some(relation) = find_json_row(left)
                    && let Some(Literal::String(field)) = right.as_literal() =>
            {
                Ok(self.get_row_taint(relation, |name| name == field))
            }
            ExprKind::Case { operand, branches, otherwise } => {
                let conditions =
                    operand.as_deref().into_iter().chain(branches.iter().map(|it| &it.0));
                let results = branches.iter().map(|it| &it.1).chain(otherwise.as_deref());
                let condition = self.trace_exprs(conditions)?.map(|it| it.consume(Usage::Case));
                Ok(Taint::merge(condition, self.trace_exprs(results)?))
            }
            _ => {
                let (mut children, mut taint) = (Vec::new(), None);
                expr.for_each_child(&mut |child| children.push(child));
                for child in children {
                    taint = Taint::merge(taint, self.trace_expr(child, select)?);
                }
                if let Some(query) = expr.subquery() {
                    let columns = self.trace_query(query, None)?;
                    taint = columns.iter().map(|it| it.taint).fold(taint, Taint::merge);
                }
                Ok(taint
                    .map(|it| if passes_text(expr) { it } else { it.consume(Usage::Expression) }))
            }
        })
    }

    fn trace_call(&mut self, call: &'a Call, select: Option<&'a Select>) -> Result<Option<Taint>> {
        let mut taint = None;
        for (index, argument) in call.args.iter().enumerate() {
            // It counts the rows that an outer join did not add.
            if call.name == "count"
                && !call.is_distinct
                && matches!(argument.without_parentheses().kind, ExprKind::WholeRow(_))
            {
                continue;
            }
            let Some(inner) = self.trace_expr(argument, select)? else { continue };
            let is_passed = match call.name.as_str() {
                "nullif" => index == 0,
                "if" | "iif" => index > 0,
                name => PASSING_FUNCTIONS.split(' ').any(|listed| listed == name),
            };
            let inner = match call.kind {
                // The number of rows must not depend on the value.
                FunctionKind::Table
                    if matches!(argument.without_parentheses().kind, ExprKind::Array(_))
                        || find_json_row(argument).is_some() =>
                {
                    inner
                }
                FunctionKind::Table => return Err(inner.reject(self.tree, Usage::TableFunction)),
                _ if is_passed && !call.is_distinct => inner,
                FunctionKind::Aggregate => inner.consume(Usage::Aggregate),
                FunctionKind::Scalar | FunctionKind::Window => inner.consume(Usage::Expression),
            };
            taint = Taint::merge(taint, Some(inner));
        }
        let keys = call.order_by.iter().chain(&call.within_group).map(|key| &key.expr);
        let in_clauses = self.trace_exprs(keys.chain(&call.filter))?;
        taint = Taint::merge(taint, in_clauses.map(|it| it.consume(Usage::Aggregate)));
        if let Some(window) = &call.over {
            let in_window = self.trace_window(window, select)?;
            taint = Taint::merge(taint, in_window.map(|it| it.consume(Usage::Window)));
        }
        Ok(taint)
    }

    /// The taint of a key or frame offset that affects the window.
    pub(super) fn trace_window(
        &mut self,
        window: &'a Window,
        select: Option<&'a Select>,
    ) -> Result<Option<Taint>> {
        let partition_count = window.partition_by.len();
        self.trace_keys(select, window.exprs(), |other, masked| other < masked.max(partition_count))
    }

    fn get_output_taint(&self, output: &OutputRef) -> Option<Taint> {
        // The label of an alias is unique among the enclosing select lists.
        let mut lists = self.select_lists.iter().rev();
        let (_, columns) = lists.find(|(outputs, _)| {
            let label = outputs.get(output.position).map(|it| &it.label);
            !output.is_outer || label == output.label.as_ref()
        })?;
        columns.get(output.position)?.taint
    }

    /// The taint of those columns of a relation whose name passes `is_read`.
    fn get_row_taint(&self, relation: RelationId, is_read: impl Fn(&str) -> bool) -> Option<Taint> {
        (0..self.tree[relation].used.len())
            .map(|position| ColumnRef { relation, position })
            .filter(|column| is_read(self.tree.column_name(*column)))
            .map(|column| self.get_taint(column))
            .fold(None, Taint::merge)
    }

    /// Whether `expr` is a whole row that is NULL only where an outer join added it.
    fn is_keyed_row(&self, expr: &Expr) -> bool {
        matches!(expr.without_parentheses().kind, ExprKind::WholeRow(relation)
            if self.tree.table(relation).is_some_and(|table| !table.primary_key.is_empty()))
    }
}

/// Whether the value of this very node shows the text of its operands.
fn passes_text(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Nested(_) | ExprKind::Row(_) | ExprKind::Array(_) => true,
        ExprKind::Subquery(_) | ExprKind::ArrayQuery(_) => true,
        ExprKind::Binary { operator: Operator::Concat, .. } => true,
        ExprKind::Binary { left, operator: Operator::Subtract, .. } => {
            left.data_type == TypeKind::Json
        }
        ExprKind::Cast { .. } => matches!(expr.data_type, TypeKind::Text | TypeKind::Json),
        ExprKind::Postfix { operator: PostfixOperator::Collate(_), operand: _ } => true,
        _ => false,
    }
}

/// The relation of `to_jsonb(t)` and its kin.
fn find_json_row(expr: &Expr) -> Option<RelationId> {
    let mut expr = expr.without_parentheses();
    while let (ExprKind::Cast { operand, .. }, TypeKind::Json) = (&expr.kind, expr.data_type) {
        expr = operand.without_parentheses();
    }
    let ExprKind::Call(call) = &expr.kind else { return None };
    match (call.name.as_str(), &call.args.first()?.without_parentheses().kind) {
        ("to_json" | "to_jsonb" | "row_to_json", ExprKind::WholeRow(relation)) => Some(*relation),
        _ => None,
    }
}
