//! Queries, set operations, `VALUES` and limits.

use askql_catalog::TypeKind;
use sqlparser::ast::{self as syntax, LimitClause, SetQuantifier};

use super::scope::Scope;
use super::{Binder, Result, deny, deny_empty, deny_foreign, foreign};
use crate::ast::{CteId, Expr, ExprKind, Limit, Literal, Query, SetExpr, SetOperator};
use crate::parse::{not_select, unsupported};

/// Binding a query takes about as much stack as this many levels of an expression.
const QUERY_LEVELS: usize = 3;

/// A query's clauses, gathered from any parentheses around the whole of it.
struct Clauses<'a> {
    with: Option<&'a syntax::With>,
    body: &'a syntax::SetExpr,
    order_by: Option<&'a syntax::OrderBy>,
    limit: Option<&'a LimitClause>,
    fetch: Option<&'a syntax::Fetch>,
}

impl<'a> Clauses<'a> {
    fn of(query: &'a syntax::Query) -> Result<Self> {
        let syntax::Query {
            with,
            body,
            order_by,
            limit_clause,
            fetch,
            locks,
            for_clause,
            settings,
            format_clause,
            pipe_operators,
        } = query;
        if !locks.is_empty() {
            return Err(not_select("the query locks rows"));
        }
        let has_output_format = for_clause.is_some() || format_clause.is_some();
        deny_foreign(
            has_output_format || settings.is_some() || !pipe_operators.is_empty(),
            "query",
        )?;
        Ok(Self {
            with: with.as_ref(),
            body,
            order_by: order_by.as_ref(),
            limit: limit_clause.as_ref(),
            fetch: fetch.as_ref(),
        })
    }

    fn is_limited(&self) -> bool {
        self.limit.is_some() || self.fetch.is_some()
    }
}

impl<'a> Binder<'a> {
    /// `defines` is the CTE that this query is the body of.
    pub(super) fn query(
        &mut self,
        query: &'a syntax::Query,
        defines: Option<CteId>,
    ) -> Result<Query> {
        self.deeper(QUERY_LEVELS, |binder| {
            let clauses = binder.clauses(query)?;
            let outer_ctes = binder.visible_ctes.len();
            let with = clauses.with.map(|with| binder.with(with)).transpose()?.unwrap_or_default();
            let mut scopes = Vec::new();
            let mut body = binder.body(clauses.body, defines, &mut scopes)?;
            let order_by = match clauses.order_by {
                Some(order_by) => binder.query_order(order_by, &mut body, &mut scopes)?,
                None => Vec::new(),
            };
            let limit = binder.inside(&mut Scope::default(), |binder| binder.limit(&clauses))?;
            binder.visible_ctes.truncate(outer_ctes);
            let is_with_recursive = clauses.with.is_some_and(|with| with.recursive);
            Ok(Query { with, is_with_recursive, body, order_by, limit })
        })
    }

    fn clauses(&self, query: &'a syntax::Query) -> Result<Clauses<'a>> {
        let mut outer = Clauses::of(query)?;
        while let syntax::SetExpr::Query(inner) = outer.body {
            let inner = Clauses::of(inner)?;
            let sorts_a_limited_result = outer.order_by.is_some() && inner.is_limited();
            if outer.with.is_some() && inner.with.is_some()
                || outer.order_by.is_some() && inner.order_by.is_some()
                || outer.is_limited() && inner.is_limited()
                || sorts_a_limited_result && !self.features.binding.merges_nested_clauses
            {
                break;
            }
            outer = Clauses {
                with: outer.with.or(inner.with),
                body: inner.body,
                order_by: outer.order_by.or(inner.order_by),
                limit: outer.limit.or(inner.limit),
                fetch: outer.fetch.or(inner.fetch),
            };
        }
        Ok(outer)
    }

    /// Adds to `scopes` that of each arm, for the `ORDER BY`.
    fn body(
        &mut self,
        body: &'a syntax::SetExpr,
        defines: Option<CteId>,
        scopes: &mut Vec<Scope>,
    ) -> Result<SetExpr> {
        let mut scope = Scope::default();
        let bound = match body {
            syntax::SetExpr::SetOperation { left: _, op: _, set_quantifier: _, right: _ } => {
                return self.compound(body, defines, scopes);
            }
            syntax::SetExpr::Select(select) => {
                SetExpr::Select(Box::new(self.inside(&mut scope, |binder| binder.select(select))?))
            }
            syntax::SetExpr::Values(values) => {
                self.inside(&mut scope, |binder| binder.values(values))?
            }
            syntax::SetExpr::Query(query) => SetExpr::Nested(Box::new(self.query(query, defines)?)),
            syntax::SetExpr::Insert(_)
            | syntax::SetExpr::Update(_)
            | syntax::SetExpr::Delete(_)
            | syntax::SetExpr::Merge(_) => {
                return Err(not_select("the statement changes data"));
            }
            syntax::SetExpr::Table(_) => {
                return Err(unsupported("TABLE", "write SELECT * FROM the table"));
            }
        };
        scopes.push(scope);
        Ok(bound)
    }

    fn compound(
        &mut self,
        body: &'a syntax::SetExpr,
        defines: Option<CteId>,
        scopes: &mut Vec<Scope>,
    ) -> Result<SetExpr> {
        let (mut arms, mut operators) = (Vec::<SetExpr>::new(), Vec::new());
        let mut pending = vec![(None, body)];
        while let Some((before, part)) = pending.pop() {
            if let syntax::SetExpr::SetOperation { left, op, set_quantifier, right } = part {
                pending.push((Some(set_operator(op, set_quantifier)?), right));
                pending.push((before, left));
                continue;
            }
            self.count_relations(1)?;
            let arm = self.body(part, None, scopes)?;
            if let (None, Some(cte)) = (before, defines) {
                self.name_cte_columns(cte, &arm)?;
            }
            operators.extend(before);
            arms.push(arm);
        }
        Ok(SetExpr::Compound { arms, operators })
    }

    fn values(&mut self, values: &'a syntax::Values) -> Result<SetExpr> {
        let syntax::Values { explicit_row: _, value_keyword, rows } = values;
        deny_foreign(*value_keyword, "VALUES")?;
        rows.iter().try_for_each(|row| deny_empty(&row.content, "VALUES"))?;
        let mut more_rows: Vec<_> =
            rows.iter().map(|row| self.exprs(&row.content)).collect::<Result<_>>()?;
        let first_row = more_rows.drain(..more_rows.len().min(1)).flatten();
        let mut outputs = Vec::new();
        for expr in first_row {
            let name = self.values_column_name(&expr, outputs.len());
            self.push_output(&mut outputs, expr, name, false)?;
        }
        Ok(SetExpr::Values { outputs, more_rows })
    }

    fn limit(&mut self, clauses: &Clauses<'a>) -> Result<Limit> {
        let (count, offset) = match clauses.limit {
            None => (None, None),
            Some(LimitClause::OffsetCommaLimit { offset, limit }) => (Some(limit), Some(offset)),
            Some(LimitClause::LimitOffset { limit, offset, limit_by }) => {
                deny_foreign(!limit_by.is_empty(), "LIMIT")?;
                (limit.as_ref(), offset.as_ref().map(|syntax::Offset { value, rows: _ }| value))
            }
        };
        let mut limit = Limit {
            count: count.map(|count| self.expr(count)).transpose()?,
            offset: offset.map(|offset| self.expr(offset)).transpose()?,
            with_ties: false,
        };
        if let Some(syntax::Fetch { with_ties, percent, quantity }) = clauses.fetch {
            deny(*percent, "FETCH with PERCENT", "use ntile or percent_rank")?;
            deny(limit.count.is_some(), "LIMIT together with FETCH", "keep one of them")?;
            let one =
                Expr::new(ExprKind::Literal(Literal::Number("1".to_owned())), TypeKind::Integer);
            limit.count = Some(quantity.as_ref().map_or(Ok(one), |count| self.expr(count))?);
            limit.with_ties = *with_ties;
        }
        Ok(limit)
    }
}

fn set_operator(operator: &syntax::SetOperator, quantifier: &SetQuantifier) -> Result<SetOperator> {
    let keeps_duplicates = match quantifier {
        SetQuantifier::All => true,
        SetQuantifier::Distinct | SetQuantifier::None => false,
        SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName => {
            return Err(foreign("set operation"));
        }
    };
    Ok(match (operator, keeps_duplicates) {
        (syntax::SetOperator::Union, false) => SetOperator::Union,
        (syntax::SetOperator::Union, true) => SetOperator::UnionAll,
        (syntax::SetOperator::Intersect, false) => SetOperator::Intersect,
        (syntax::SetOperator::Intersect, true) => SetOperator::IntersectAll,
        (syntax::SetOperator::Except, false) => SetOperator::Except,
        (syntax::SetOperator::Except, true) => SetOperator::ExceptAll,
        (syntax::SetOperator::Minus, _) => return Err(unsupported("MINUS", "use EXCEPT")),
    })
}
