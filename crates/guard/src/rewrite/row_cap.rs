//! Adds a `LIMIT` to the outermost query, or tightens its own. Wrapping the query in another would
//! lose its order on MariaDB.

use askql_catalog::TypeKind;
use askql_dialect::RowCapRules;

use crate::ast::{BoundStatement, Expr, Limit, Literal, SetExpr};

/// A query whose own limit cannot be tightened in SQL keeps it. The engine's reader stops anyway.
pub(super) fn apply_row_cap(statement: &mut BoundStatement, row_limit: u64) {
    let dialect = statement.catalog.dialect();
    let (query, rules) = (&mut statement.query, dialect.get_row_cap_rules());
    let cap = Expr::from_integer(row_limit);
    match &mut query.limit {
        Limit { count: Some(count), with_ties: false, offset: _ }
            if count.as_literal().is_none() && rules.computes_limits =>
        {
            *count = Expr::from_keyword_call("least", vec![count.take(), cap], TypeKind::Integer);
        }
        Limit { count, with_ties, offset: _ } => {
            let exceeds_cap = count.as_ref().is_none_or(|it| is_above(it, row_limit, &rules));
            if exceeds_cap && accepts_limit(&query.body, &rules) {
                (*count, *with_ties) = (Some(cap), false);
            }
        }
    }
}

/// Whether `count` is a literal that allows more than `row_limit` rows.
fn is_above(count: &Expr, row_limit: u64, rules: &RowCapRules) -> bool {
    match (count.as_count(), count.as_literal()) {
        (Some(count), _) => count > row_limit,
        // `2.0` is a limit too.
        (None, Some(Literal::Number(digits))) => digits.parse().is_ok_and(|count: f64| {
            count > row_limit as f64 || count < 0.0 && rules.has_negative_limits
        }),
        (None, literal) => literal == Some(&Literal::Null),
    }
}

fn accepts_limit(body: &SetExpr, rules: &RowCapRules) -> bool {
    match body {
        SetExpr::Select(_) => true,
        SetExpr::Values { .. } => rules.limits_values,
        SetExpr::Compound { arms, operators: _ } => {
            rules.limits_values || !matches!(arms.last(), Some(SetExpr::Values { .. }))
        }
        SetExpr::Nested(query) => query.limit.count.is_none() && accepts_limit(&query.body, rules),
    }
}
