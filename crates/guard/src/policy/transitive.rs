//! Extends each exact match to the text columns that a filter equates with the matched one.
//!
//! In `org IN (SELECT org FROM members WHERE org = :tenant)`, the outer `org` is compared with the
//! tenant too, under a collation that may hold `ACME` and `acme` equal.

use askql_catalog::TypeKind;

use crate::ast::{
    BoundStatement, ColumnRef, Expr, ExprKind, JoinKind, Operator, Parameter, Part, PartMut, Query,
    RelationId, Select, SetExpr,
};

/// The error says why the filter cannot be made exact.
pub(super) fn add_transitive_matches(filter: &mut BoundStatement) -> Result<(), &'static str> {
    filter.transform(&mut |part, _| {
        let PartMut::Select(select, _) = part else { return };
        let equalities = list_required_conditions(select).into_iter().filter_map(get_equated_pair);
        let implied_matches: Vec<_> = (equalities.flatten())
            .filter_map(|(matched, other)| {
                match_text(other, find_parameter(select, matched.as_column()?)?)
            })
            .collect();
        if let Some(condition) = select.filter.as_mut().filter(|_| !implied_matches.is_empty()) {
            require_also(condition, implied_matches);
        }
    });
    filter.transform(&mut |part, _| {
        if let PartMut::Select(select, _) = part {
            select.filter.iter_mut().for_each(extend_subquery_comparisons);
        }
    });
    match has_correlated_loose_match(filter) {
        true => Err("inside a subquery, a column of the enclosing query would not be matched \
                     exactly; compare it with the parameter outside the subquery"),
        false => Ok(()),
    }
}

/// MariaDB caches a subquery's result by the outer values that it reads, under their collation. An
/// exact match on one of them would give `ACME` the result of `acme`.
fn has_correlated_loose_match(filter: &BoundStatement) -> bool {
    let mut is_found = false;
    filter.walk_all(&mut |part| {
        let Part::Query(_) = part else { return };
        let outer_relations = filter.free_relations(part);
        filter.walk(part, &mut |inner| {
            if let Part::Expr(Expr { kind: ExprKind::ExactMatch { operand, .. }, .. }) = inner {
                is_found |= operand.any(&mut |expr| {
                    let column =
                        expr.as_column().filter(|it| outer_relations.contains(&it.relation));
                    column.and_then(|it| filter.stored(it)).is_some_and(|it| it.compares_loosely)
                });
            }
        });
    });
    is_found
}

/// Moves each conjunct that exactly matches a column outside `inner_relations` to `matches`.
fn take_outer_matches(
    condition: &mut Expr,
    inner_relations: &[RelationId],
    matches: &mut Vec<Expr>,
) {
    match &mut condition.kind {
        ExprKind::Nested(inner) => take_outer_matches(inner, inner_relations, matches),
        ExprKind::And(terms) => {
            terms.iter_mut().for_each(|term| take_outer_matches(term, inner_relations, matches));
        }
        ExprKind::ExactMatch { operand, .. }
            if operand.as_column().is_some_and(|it| !inner_relations.contains(&it.relation)) =>
        {
            let always = Expr::from_integer(1).equal_to(Expr::from_integer(1));
            matches.push(std::mem::replace(condition, always));
        }
        _ => {}
    }
}

/// Follows `AND` and `OR`, under which a stricter operand never lets more rows pass.
fn extend_subquery_comparisons(condition: &mut Expr) {
    let implied_match = match &mut condition.kind {
        ExprKind::Nested(inner) => return extend_subquery_comparisons(inner),
        ExprKind::And(terms) | ExprKind::Or(terms) => {
            return terms.iter_mut().for_each(extend_subquery_comparisons);
        }
        ExprKind::InQuery { operand, query, is_negated: false } => match_output(operand, query),
        ExprKind::Binary { left, operator: Operator::Eq, right } => {
            [(&**left, &**right), (right, left)].into_iter().find_map(|(operand, other)| {
                let other = match &other.kind {
                    ExprKind::Prefix { operator: "ANY", operand } => operand,
                    _ => other,
                };
                let ExprKind::Subquery(query) = &other.without_parentheses().kind else {
                    return None;
                };
                match_output(operand, query)
            })
        }
        _ => None,
    };
    let mut matches = Vec::from_iter(implied_match);
    if let ExprKind::Exists(query) | ExprKind::InQuery { query, is_negated: false, .. } =
        &mut condition.kind
        && let SetExpr::Select(select) = &mut query.body
        && !select.is_aggregated()
        && select.having.is_none()
    {
        let inner_relations = select.relations();
        select
            .filter
            .iter_mut()
            .for_each(|it| take_outer_matches(it, &inner_relations, &mut matches));
    }
    if !matches.is_empty() {
        require_also(condition, matches);
    }
}

fn require_also(condition: &mut Expr, mut matches: Vec<Expr>) {
    matches.insert(0, condition.take().parenthesize());
    *condition = Expr::from_condition(ExprKind::And(matches)).parenthesize();
}

fn match_output(operand: &Expr, query: &Query) -> Option<Expr> {
    let select = query.as_select()?;
    let [output] = &select.outputs[..] else { return None };
    match_text(operand, find_parameter(select, output.expr.as_column()?)?)
}

fn match_text(operand: &Expr, parameter: Parameter) -> Option<Expr> {
    let is_text_column = operand.as_column().is_some() && operand.data_type == TypeKind::Text;
    let operand = Box::new(operand.without_parentheses().clone());
    is_text_column
        .then(|| Expr::from_condition(ExprKind::ExactMatch { operand, parameter, is_array: false }))
}

/// The parameter that `column` is in every row of `select`.
fn find_parameter(select: &Select, column: ColumnRef) -> Option<Parameter> {
    list_required_conditions(select).into_iter().find_map(|condition| match &condition.kind {
        ExprKind::ExactMatch { operand, parameter, is_array: false } => {
            (operand.as_column() == Some(column)).then_some(*parameter)
        }
        _ => None,
    })
}

fn list_required_conditions(select: &Select) -> Vec<&Expr> {
    let joins = select.joins();
    let has_outer_join = joins
        .iter()
        .any(|join| !matches!(join.kind, JoinKind::Inner | JoinKind::Cross | JoinKind::Comma));
    let join_conditions = joins.into_iter().filter(|_| !has_outer_join).flat_map(|join| &join.on);
    select.filter.iter().chain(join_conditions).flat_map(Expr::conjuncts).collect()
}

/// The operands of `=`, in both orders.
fn get_equated_pair(condition: &Expr) -> Option<[(&Expr, &Expr); 2]> {
    match &condition.kind {
        ExprKind::Binary { left, operator: Operator::Eq, right } => {
            Some([(left, right), (right, left)])
        }
        _ => None,
    }
}
