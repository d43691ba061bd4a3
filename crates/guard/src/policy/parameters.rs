//! Turns each comparison with `:tenant` or `:user` into a [`ExprKind::ExactMatch`].
//!
//! Anywhere else the engine would convert or collate the value, or read it as a pattern, and two
//! tenants could match the same rows. So a filter with any other use is refused.

use askql_catalog::TypeKind;

use crate::ast::{BoundStatement, Expr, ExprKind, Operator, Parameter, Part, Query, SetExpr};

/// The error says which parameter cannot be matched exactly, and what would work.
pub(super) fn resolve_parameters(tree: &mut BoundStatement) -> Result<(), String> {
    tree.transform_exprs(&mut |expr| {
        if let Some(exact_condition) = build_exact_condition(&expr.kind) {
            *expr = exact_condition;
        }
    });
    let mut inexact_parameter = None;
    tree.walk_all(&mut |part| {
        if let Part::Expr(Expr { kind: ExprKind::Parameter(parameter), .. }) = part {
            inexact_parameter = Some(parameter.name());
        }
    });
    inexact_parameter.map_or(Ok(()), |name| {
        Err(format!(
            ":{name} would not be matched exactly there; compare it by =, <> or IN with a text, \
             integer or UUID value. To pass it to a function, look it up first, as in \
             EXISTS (SELECT 1 FROM {name}s p WHERE p.id = :{name} AND f(p.id))"
        ))
    })
}

fn build_exact_condition(node: &ExprKind) -> Option<Expr> {
    let (condition, is_negated) = match node {
        ExprKind::Binary { left, operator, right } => match (operator.text(), &right.kind) {
            ("=", ExprKind::Prefix { operator: "ANY", operand }) => {
                (match_any(left, operand)?, false)
            }
            ("<>", ExprKind::Prefix { operator: "ALL", operand }) => {
                (match_any(left, operand)?, true)
            }
            (_, ExprKind::Prefix { operator: "ANY" | "ALL", operand: _ }) => return None,
            (text @ ("=" | "<>"), _) => (match_either_side(left, right)?, text == "<>"),
            ("<=>" | "IS" | "IS NOT DISTINCT FROM", _) => (match_null_safely(left, right)?, false),
            ("IS NOT" | "IS DISTINCT FROM", _) => (match_null_safely(left, right)?, true),
            _ => return None,
        },
        ExprKind::InList { operand, list, is_negated } => (match_list(operand, list)?, *is_negated),
        ExprKind::InQuery { operand, query, is_negated } => {
            (match_subquery(get_parameter(operand)?, query)?, *is_negated)
        }
        _ => return None,
    };
    Some(if is_negated { parenthesize(ExprKind::Not(Box::new(condition))) } else { condition })
}

/// A cast such as `:tenant::uuid` is dropped: the exact match converts to the column's own type.
fn get_parameter(expr: &Expr) -> Option<Parameter> {
    match &expr.without_parentheses().kind {
        ExprKind::Parameter(parameter) => Some(*parameter),
        ExprKind::Cast { operand, .. } => get_parameter(operand),
        _ => None,
    }
}

fn match_either_side(left: &Expr, right: &Expr) -> Option<Expr> {
    match get_parameter(right) {
        Some(parameter) => match_value(left, parameter),
        None => match_value(right, get_parameter(left)?),
    }
}

fn match_value(operand: &Expr, parameter: Parameter) -> Option<Expr> {
    use TypeKind::{Decimal, Enum, Integer, Other, Text, Uuid};
    let operand = operand.without_parentheses();
    // `->` yields JSON, whose text has quotes around a string.
    let is_json = matches!(operand.kind, ExprKind::Binary { operator: Operator::Other("->"), .. });
    let is_matchable = matches!(operand.data_type, Text | Integer | Decimal | Uuid | Enum | Other);
    let node =
        ExprKind::ExactMatch { operand: Box::new(operand.clone()), parameter, is_array: false };
    (is_matchable && !is_json).then(|| Expr::from_condition(node))
}

/// False rather than NULL where the operand is NULL.
fn match_null_safely(left: &Expr, right: &Expr) -> Option<Expr> {
    let exact_match = match_either_side(left, right)?;
    let ExprKind::ExactMatch { operand, .. } = &exact_match.kind else { return None };
    let operand = Box::new(operand.clone().parenthesize());
    let is_not_null = Expr::from_condition(ExprKind::IsNull { operand, is_negated: true });
    Some(parenthesize(ExprKind::And(vec![is_not_null, exact_match])))
}

fn match_list(operand: &Expr, list: &[Expr]) -> Option<Expr> {
    list.iter().chain([operand]).find_map(get_parameter)?;
    let compare = |item: &Expr| {
        match_either_side(operand, item).unwrap_or_else(|| operand.clone().equal_to(item.clone()))
    };
    Some(parenthesize(ExprKind::Or(list.iter().map(compare).collect())))
}

fn match_any(left: &Expr, collection: &Expr) -> Option<Expr> {
    let (parameter, collection) = (get_parameter(left)?, collection.without_parentheses());
    if let ExprKind::Subquery(query) = &collection.kind {
        return match_subquery(parameter, query);
    }
    let operand = Box::new(collection.clone());
    Some(Expr::from_condition(ExprKind::ExactMatch { operand, parameter, is_array: true }))
}

/// `:p IN (SELECT x FROM ...)` becomes `EXISTS (SELECT x FROM ... WHERE x = :p)`.
fn match_subquery(parameter: Parameter, query: &Query) -> Option<Expr> {
    let mut query = query.clone();
    let SetExpr::Select(select) = &mut query.body else { return None };
    let [output] = &select.outputs[..] else { return None };
    let is_plain_selection = !select.is_aggregated()
        && select.having.is_none()
        && !matches!(select.distinct, crate::ast::Distinct::On(_))
        && query.limit == Default::default()
        && !output.expr.has_window_function();
    let exact_match = match_value(&output.expr, parameter).filter(|_| is_plain_selection)?;
    let filter = select.filter.take().map(|filter| parenthesize(filter.kind));
    let conjuncts = filter.into_iter().chain([exact_match]).collect();
    select.filter = Some(Expr::from_condition(ExprKind::And(conjuncts)));
    Some(Expr::from_condition(ExprKind::Exists(Box::new(query))))
}

fn parenthesize(condition: ExprKind) -> Expr {
    Expr::from_condition(condition).parenthesize()
}
