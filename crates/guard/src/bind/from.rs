//! `FROM` and its joins.

use sqlparser::ast::{self as syntax, JoinConstraint, JoinOperator, TableFactor, TableWithJoins};

use super::scope::{Extent, Scope};
use super::{Binder, Result, deny, deny_foreign, foreign};
use crate::ast::{Join, JoinKind, Joined, Query, Select, SetExpr};
use crate::parse::unsupported;

/// For each join in the order made, the condition that waits for the rest of `FROM`.
type Deferred<'a> = Vec<Option<&'a syntax::Expr>>;

impl<'a> Binder<'a> {
    /// Adds the relations to the innermost scope.
    pub(super) fn from(&mut self, items: &'a [TableWithJoins]) -> Result<Option<Joined>> {
        if self.is_dual(items) {
            return Ok(None);
        }
        let (mut joined, mut deferred) = (None, Vec::new());
        let depth = self.usage.depth;
        for TableWithJoins { relation, joins } in items {
            let start = self.scope().extent();
            let first = self.factor(relation, &mut deferred)?;
            joined = Some(match joined {
                None => self.joins(first, start, joins, &mut deferred)?,
                Some(left) if self.features.binding.has_flat_from => {
                    let left = self.comma(left, first, &mut deferred);
                    self.joins(left, Extent::default(), joins, &mut deferred)?
                }
                Some(left) => {
                    let right = self.joins(first, start, joins, &mut deferred)?;
                    self.comma(left, right, &mut deferred)
                }
            });
        }
        // Each join put what came before it one level further down.
        self.deeper(0, |_| Ok(()))?;
        self.usage.depth = depth;
        if let Some(joined) = joined.as_mut().filter(|_| self.features.binding.has_flat_from) {
            self.bind_deferred(joined, &mut deferred.into_iter())?;
        }
        Ok(joined)
    }

    fn is_dual(&self, items: &[TableWithJoins]) -> bool {
        let [TableWithJoins { relation: TableFactor::Table { name, .. }, joins }] = items else {
            return false;
        };
        let is_named_dual = matches!(name.0.as_slice(), [syntax::ObjectNamePart::Identifier(ident)]
            if ident.quote_style.is_none() && ident.value.eq_ignore_ascii_case("dual"));
        self.features.binding.has_dual && is_named_dual && joins.is_empty()
    }

    fn comma(&mut self, left: Joined, right: Joined, deferred: &mut Deferred<'a>) -> Joined {
        self.usage.depth += 1;
        deferred.push(None);
        Joined::Join(Box::new(Join { kind: JoinKind::Comma, left, right, on: None }))
    }

    /// Joins each of `joins` to `left`, whose names begin at `start`.
    fn joins(
        &mut self,
        mut left: Joined,
        start: Extent,
        joins: &'a [syntax::Join],
        deferred: &mut Deferred<'a>,
    ) -> Result<Joined> {
        for syntax::Join { relation, global, join_operator } in joins {
            deny_foreign(*global, "join")?;
            let (mut kind, constraint) = join_kind(join_operator)?;
            let hint = "combine a LEFT JOIN and a RIGHT JOIN with UNION";
            deny(kind == JoinKind::Full && !self.features.syntax.has_full_join, "FULL JOIN", hint)?;
            self.usage.depth += 1;
            let middle = self.scope().extent();
            let right = self.factor(relation, deferred)?;
            deferred.push(None);
            let on = match constraint {
                JoinConstraint::None => None,
                JoinConstraint::On(condition) if self.features.binding.has_flat_from => {
                    deferred.splice(deferred.len() - 1.., [Some(condition)]);
                    None
                }
                JoinConstraint::On(condition) => {
                    Some(self.without(start, |binder| binder.expr(condition))?)
                }
                JoinConstraint::Using(names) => Some(self.using(names, kind, start, middle)?),
                JoinConstraint::Natural => Some(self.natural(kind, start, middle)?),
                JoinConstraint::UsingAlias(..) => return Err(foreign("USING")),
            };
            if kind == JoinKind::Cross && !matches!(constraint, JoinConstraint::None) {
                kind = JoinKind::Inner;
            }
            left = Joined::Join(Box::new(Join { kind, left, right, on }));
        }
        Ok(left)
    }

    fn bind_deferred(
        &mut self,
        joined: &mut Joined,
        deferred: &mut impl Iterator<Item = Option<&'a syntax::Expr>>,
    ) -> Result<()> {
        let Joined::Join(join) = joined else { return Ok(()) };
        self.deeper(1, |binder| {
            binder.bind_deferred(&mut join.left, deferred)?;
            binder.bind_deferred(&mut join.right, deferred)?;
            if let Some(condition) = deferred.next().flatten() {
                join.on = Some(binder.expr(condition)?);
            }
            Ok(())
        })
    }

    fn factor(&mut self, factor: &'a TableFactor, deferred: &mut Deferred<'a>) -> Result<Joined> {
        match factor {
            TableFactor::NestedJoin { table_with_joins, alias: None } => {
                let TableWithJoins { relation, joins } = &**table_with_joins;
                let start = self.scope().extent();
                let first = self.deeper(1, |binder| binder.factor(relation, deferred))?;
                self.joins(first, start, joins, deferred)
            }
            TableFactor::NestedJoin { table_with_joins, alias: Some(alias) } => {
                let neighbours = self.scope().extent();
                let query =
                    self.without(neighbours, |binder| binder.select_star(table_with_joins))?;
                self.subquery_relation(query, false, Some(alias)).map(Joined::Relation)
            }
            _ => self.relation(factor).map(Joined::Relation),
        }
    }

    /// `SELECT * FROM joined`, which is what a join with an alias amounts to.
    fn select_star(&mut self, joined: &'a TableWithJoins) -> Result<Query> {
        self.inside(&mut Scope::default(), |binder| {
            let from = binder.deeper(3, |binder| binder.from(std::slice::from_ref(joined)))?;
            let mut select = Select { from, ..Select::default() };
            binder.push_fields(&mut select.outputs)?;
            Ok(Query { body: SetExpr::Select(Box::new(select)), ..Query::default() })
        })
    }
}

fn join_kind(operator: &JoinOperator) -> Result<(JoinKind, &JoinConstraint)> {
    use JoinOperator::*;
    match operator {
        Join(on) | Inner(on) | StraightJoin(on) => Ok((JoinKind::Inner, on)),
        Left(on) | LeftOuter(on) => Ok((JoinKind::Left, on)),
        Right(on) | RightOuter(on) => Ok((JoinKind::Right, on)),
        FullOuter(on) => Ok((JoinKind::Full, on)),
        CrossJoin(on) => Ok((JoinKind::Cross, on)),
        Semi(_) | LeftSemi(_) | RightSemi(_) | Anti(_) | LeftAnti(_) | RightAnti(_) => {
            Err(unsupported("a semi or anti join", "use EXISTS or NOT EXISTS"))
        }
        CrossApply | OuterApply | ArrayJoin | LeftArrayJoin | InnerArrayJoin => {
            Err(foreign("join"))
        }
        AsOf { match_condition: _, constraint: _ } => Err(foreign("join")),
    }
}
