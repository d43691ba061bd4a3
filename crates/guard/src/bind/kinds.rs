//! Infers the family of an expression's type. Where in doubt, it is [`TypeKind::Other`].

use askql_catalog::TypeKind::{self, *};
use askql_dialect::features::{DialectFeatures, IntegerSum};

use super::Binder;
use crate::ast::{Call, Expr, Literal, Operator, SetExpr};
use crate::limits::with_stack;

fn widest(left: TypeKind, right: TypeKind) -> TypeKind {
    match (left, right) {
        _ if left == right => left,
        _ if !left.is_numeric() || !right.is_numeric() => Other,
        (Float, _) | (_, Float) => Float,
        _ => Decimal,
    }
}

/// `None` for NULL, which takes any type.
fn of_value(expr: &Expr) -> Option<TypeKind> {
    (expr.as_literal() != Some(&Literal::Null)).then_some(expr.data_type)
}

/// The type of a value that may be any of `exprs`.
pub(super) fn common<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> TypeKind {
    exprs.into_iter().filter_map(of_value).reduce(widest).unwrap_or_default()
}

/// The type of a result column over all arms and rows, or `None` if it holds only NULL.
pub(super) fn of_column(body: &SetExpr, position: usize) -> Option<TypeKind> {
    match body {
        SetExpr::Select(select) => of_value(&select.outputs.get(position)?.expr),
        SetExpr::Values { outputs, more_rows } => {
            let first = outputs.get(position).map(|output| &output.expr);
            let values =
                first.into_iter().chain(more_rows.iter().map_while(|row| row.get(position)));
            values.filter_map(of_value).reduce(widest)
        }
        SetExpr::Compound { arms, operators: _ } => {
            arms.iter().filter_map(|arm| of_column(arm, position)).reduce(widest)
        }
        SetExpr::Nested(query) => with_stack(|| of_column(&query.body, position)),
    }
}

pub(super) fn of_binary(
    features: &DialectFeatures,
    left: TypeKind,
    operator: Operator,
    right: TypeKind,
) -> TypeKind {
    use Operator::{Add, Concat, Divide, Modulo, Multiply, Subtract};
    match (left, operator, right) {
        _ if operator.is_comparison() => Boolean,
        (Integer, Divide, Integer) if !features.types.divides_integers => Decimal,
        (_, Add | Subtract | Multiply | Divide | Modulo, _)
            if left.is_numeric() && right.is_numeric() =>
        {
            widest(left, right)
        }
        (Timestamp | TimestampTz | Interval, Add | Subtract, Interval) => left,
        (Text, Concat, Text) => Text,
        (_, Operator::Other("DIV"), _) => Integer,
        _ => Other,
    }
}

impl Binder<'_> {
    pub(super) fn call_kind(&self, call: &Call) -> TypeKind {
        let listed =
            self.dialect.functions().find(&call.name).map_or(Other, |builtin| builtin.result);
        let first = call.args.first().map_or(Other, |arg| arg.data_type);
        match call.name.as_str() {
            "coalesce" | "ifnull" | "greatest" | "least" => common(&call.args),
            "min" | "max" if self.features.evaluation.has_variadic_min_max => common(&call.args),
            "if" | "iif" => common(call.args.iter().skip(1)),
            "min" | "max" if call.args.len() == 1 => first,
            "nullif" | "any_value" | "first_value" | "last_value" | "nth_value" | "lag"
            | "lead" => first,
            "abs" if first.is_numeric() => first,
            "sum" if first == Integer => self.integer_sum_kind(&call.args[0]),
            "sum" if first.is_numeric() => first,
            _ if listed != Other => listed,
            "avg" if first.is_numeric() && first != Integer => first,
            "current_date" => Date,
            "current_timestamp" => TimestampTz,
            "localtimestamp" => Timestamp,
            _ => Other,
        }
    }

    fn integer_sum_kind(&self, argument: &Expr) -> TypeKind {
        let narrow_types = match self.features.types.integer_sum {
            IntegerSum::Integer => return Integer,
            IntegerSum::Decimal => return Decimal,
            IntegerSum::IntegerOnlyFor(types) => types,
        };
        let may_be_wide = &mut |expr: &Expr| match expr.as_column() {
            Some(column) if expr.data_type == Integer => {
                self.relations[column.relation.0].table().is_none_or(|id| {
                    !narrow_types
                        .contains(&self.catalog[id].columns[column.position].type_name.as_str())
                })
            }
            _ => {
                matches!(
                    expr.kind,
                    crate::ast::ExprKind::Call(_) | crate::ast::ExprKind::Cast { .. }
                ) && expr.data_type == Integer
            }
        };
        if argument.any(may_be_wide) { Other } else { Integer }
    }
}
