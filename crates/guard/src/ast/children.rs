//! The direct children of an expression, by shared or by mutable reference.

use super::{Expr, ExprKind, Query, Window};

/// Defines the accessors once for `&` and once for `&mut`.
macro_rules! define_child_accessors {
    ($for_each_child:ident, $subquery:ident, $exprs:ident, $iter:ident $(, $mutability:tt)?) => {
        impl Expr {
            /// Calls `visit` with each expression directly inside this one, but not in a subquery.
            pub fn $for_each_child<'a>(
                &'a $($mutability)? self,
                visit: &mut dyn FnMut(&'a $($mutability)? Expr),
            ) {
                match & $($mutability)? self.kind {
                    ExprKind::Column(_)
                    | ExprKind::StoredColumn { .. }
                    | ExprKind::Output(_)
                    | ExprKind::WholeRow(_)
                    | ExprKind::RowId(_)
                    | ExprKind::Literal(_)
                    | ExprKind::Parameter(_)
                    | ExprKind::Word(_)
                    | ExprKind::LambdaParameter(_)
                    | ExprKind::Subquery(_)
                    | ExprKind::Exists(_)
                    | ExprKind::ArrayQuery(_) => {}
                    ExprKind::Nested(operand)
                    | ExprKind::Not(operand)
                    | ExprKind::Prefix { operand, operator: _ }
                    | ExprKind::Postfix { operand, operator: _ }
                    | ExprKind::IsNull { operand, is_negated: _ }
                    | ExprKind::ExactMatch { operand, parameter: _, is_array: _ }
                    | ExprKind::InQuery { operand, query: _, is_negated: _ }
                    | ExprKind::Cast { operand, target: _, form: _ }
                    | ExprKind::Interval { value: operand, unit: _ }
                    | ExprKind::Field { operand, name: _ }
                    | ExprKind::Lambda { body: operand, parameters: _ } => visit(operand),
                    ExprKind::And(items)
                    | ExprKind::Or(items)
                    | ExprKind::Row(items)
                    | ExprKind::Array(items)
                    | ExprKind::QualifiedOperation { operands: items, schema: _, symbol: _ }
                    | ExprKind::Grouping { sets: items, keyword: _ } => items.$iter().for_each(visit),
                    ExprKind::Binary { left, right, operator: _ } => {
                        visit(left);
                        visit(right);
                    }
                    ExprKind::Between { operand, low, high, is_negated: _, is_symmetric: _ } => {
                        [operand, low, high].into_iter().for_each(|expr| visit(expr));
                    }
                    ExprKind::InList { operand, list, is_negated: _ } => {
                        visit(operand);
                        list.$iter().for_each(visit);
                    }
                    ExprKind::Like { operand, pattern, escape, operator: _, is_negated: _ } => {
                        [operand, pattern].into_iter().chain(escape).for_each(|expr| visit(expr));
                    }
                    ExprKind::Case { operand, branches, otherwise } => {
                        operand.$iter().for_each(|expr| visit(expr));
                        branches.$iter().flat_map(|(when, then)| [when, then]).for_each(&mut *visit);
                        otherwise.$iter().for_each(|expr| visit(expr));
                    }
                    ExprKind::Subscript { operand, from, to, is_slice: _ } => {
                        [operand].into_iter().chain(from).chain(to).for_each(|expr| visit(expr));
                    }
                    ExprKind::Call(call) => {
                        let call = & $($mutability)? **call;
                        let keys = call.order_by.$iter().chain(call.within_group.$iter());
                        let keys = keys.map(|key| & $($mutability)? key.expr);
                        let window = call.over.$iter().flat_map(Window::$exprs);
                        let filter = call.filter.$iter();
                        call.args.$iter().chain(keys).chain(filter).chain(window).for_each(visit);
                    }
                }
            }

            /// The query that this very node holds.
            pub fn $subquery(& $($mutability)? self) -> Option<& $($mutability)? Query> {
                match & $($mutability)? self.kind {
                    ExprKind::Subquery(query)
                    | ExprKind::Exists(query)
                    | ExprKind::ArrayQuery(query)
                    | ExprKind::InQuery { query, .. } => Some(query),
                    _ => None,
                }
            }
        }

        impl Window {
            /// Its keys and its frame's offsets.
            pub fn $exprs(& $($mutability)? self) -> impl Iterator<Item = & $($mutability)? Expr> {
                let bounds = self.frame.$iter().flat_map(|frame| {
                    [& $($mutability)? frame.start].into_iter().chain(frame.end.$iter())
                });
                let sort_keys = self.order_by.$iter().map(|key| & $($mutability)? key.expr);
                let offsets = bounds.flat_map(|bound| bound.offset.$iter());
                self.partition_by.$iter().chain(sort_keys).chain(offsets)
            }
        }
    };
}

define_child_accessors!(for_each_child, subquery, exprs, iter);
define_child_accessors!(for_each_child_mut, subquery_mut, exprs_mut, iter_mut, mut);
