//! Binds each operator symbol that the user has overloaded to the built-in operator or an
//! extension's, and never to the user's.

use crate::ast::{BoundStatement, Expr, ExprKind, Operator};
use crate::functions::{
    Resolution, TypeInference, cast_arguments, is_overloaded_by_user, resolve_overload,
};

pub(super) fn qualify_overloaded_operators(statement: &mut BoundStatement) {
    if statement.catalog.whole().operators.is_empty() {
        return;
    }
    // Types are inferred from subqueries, which the transformation changes as it goes.
    let unchanged = statement.clone();
    let inference = TypeInference::for_tree(&unchanged);
    let is_overloaded = |symbol| is_overloaded_by_user(&unchanged.catalog, symbol);
    statement.transform_exprs(&mut |expr| {
        let (symbol, mut operands) = match &mut expr.kind {
            ExprKind::Binary { operator: Operator::Builtin(_), .. } => return,
            ExprKind::Binary { left, operator, right } if is_overloaded(operator.text()) => {
                (operator.text(), vec![left.take(), right.take()])
            }
            ExprKind::Prefix { operator, operand } if is_overloaded(operator) => {
                (*operator, vec![operand.take()])
            }
            _ => return,
        };
        let resolution =
            resolve_overload(&inference, None, symbol, &Vec::<&Expr>::from_iter(&operands));
        let schema = match resolution {
            Resolution::Extension { overload, needs_cast } => {
                cast_arguments(&mut operands, overload, &needs_cast);
                Some(overload.schema.clone())
            }
            Resolution::Builtin | Resolution::Undecided { .. } => None,
        };
        expr.kind = ExprKind::QualifiedOperation { schema, symbol, operands };
    });
}
