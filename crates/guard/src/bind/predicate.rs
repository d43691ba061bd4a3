//! Tests such as `IN`, `BETWEEN`, `LIKE` and `IS NULL`.

use askql_catalog::TypeKind;
use sqlparser::ast::{
    self as syntax, BinaryOperator, InTarget, JsonPredicateType, SearchModifier, UnaryOperator,
};

use super::{Binder, Result, deny_foreign, foreign, split_name};
use crate::ast::{Call, Expr, ExprKind, Operator, PostfixOperator};
use crate::parse::unsupported;
use crate::window_subquery::remove_unread_windows;

impl<'a> Binder<'a> {
    /// The forms that yield a truth value. Whatever is left over is refused here.
    pub(super) fn predicate(&mut self, expr: &'a syntax::Expr) -> Result<ExprKind> {
        use syntax::Expr as E;
        match expr {
            E::UnaryOp { op: UnaryOperator::Not, expr } => Ok(ExprKind::Not(self.boxed(expr)?)),
            E::IsNull(operand) => {
                Ok(ExprKind::IsNull { operand: self.boxed(operand)?, is_negated: false })
            }
            E::IsNotNull(operand) => {
                Ok(ExprKind::IsNull { operand: self.boxed(operand)?, is_negated: true })
            }
            E::IsTrue(operand) => self.test(operand, "IS TRUE"),
            E::IsNotTrue(operand) => self.test(operand, "IS NOT TRUE"),
            E::IsFalse(operand) => self.test(operand, "IS FALSE"),
            E::IsNotFalse(operand) => self.test(operand, "IS NOT FALSE"),
            E::IsUnknown(operand) => self.test(operand, "IS UNKNOWN"),
            E::IsNotUnknown(operand) => self.test(operand, "IS NOT UNKNOWN"),
            E::IsJson { expr, kind, unique_keys: None, negated } => {
                let json_type = kind.as_ref().map(|kind| match kind {
                    JsonPredicateType::Value => "VALUE",
                    JsonPredicateType::Scalar => "SCALAR",
                    JsonPredicateType::Array => "ARRAY",
                    JsonPredicateType::Object => "OBJECT",
                });
                let operator = PostfixOperator::IsJson { json_type, is_negated: *negated };
                Ok(ExprKind::Postfix { operand: self.boxed(expr)?, operator })
            }
            E::IsDistinctFrom(left, right) => self.infix(left, "IS DISTINCT FROM", right),
            E::IsNotDistinctFrom(left, right) => self.infix(left, "IS NOT DISTINCT FROM", right),
            E::MemberOf(syntax::MemberOf { value, array }) => {
                let (left, right) = (self.boxed(value)?, self.parenthesised(array)?);
                Ok(ExprKind::Binary { left, operator: Operator::Other("MEMBER OF"), right })
            }
            E::AnyOp { left, compare_op, right, is_some: _ } => {
                self.quantified(left, compare_op, "ANY", right)
            }
            E::AllOp { left, compare_op, right } => self.quantified(left, compare_op, "ALL", right),
            E::In { expr, target, negated, global: false } => {
                self.membership(expr, target, *negated)
            }
            E::Between { expr, negated, low, high } => self.between(expr, low, high, *negated),
            E::Like { negated, any, expr, pattern, escape_char } => {
                self.like(expr, ("LIKE", *negated, *any), pattern, escape_char.as_deref())
            }
            E::ILike { negated, any, expr, pattern, escape_char } => {
                if !self.features.syntax.has_ilike {
                    return Err(unsupported("ILIKE", "write lower(text) LIKE lower(pattern)"));
                }
                self.like(expr, ("ILIKE", *negated, *any), pattern, escape_char.as_deref())
            }
            E::SimilarTo { negated, expr, pattern, escape_char } => {
                self.like(expr, ("SIMILAR TO", *negated, false), pattern, escape_char.as_deref())
            }
            E::RLike { negated, expr, pattern, regexp: _ } => {
                self.like(expr, ("REGEXP", *negated, false), pattern, None)
            }
            E::Exists { subquery, negated } => {
                let mut query = Box::new(self.query(subquery, None)?);
                if self.features.rewrite.miscomputes_correlated_windows {
                    remove_unread_windows(&mut query);
                }
                let exists = ExprKind::Exists(query);
                Ok(if *negated {
                    ExprKind::Not(Box::new(Expr::new(exists, TypeKind::Boolean)))
                } else {
                    exists
                })
            }
            _ => Err(foreign("expression")),
        }
    }

    fn test(&mut self, operand: &'a syntax::Expr, words: &'static str) -> Result<ExprKind> {
        let operator = PostfixOperator::TruthTest(words);
        Ok(ExprKind::Postfix { operand: self.boxed(operand)?, operator })
    }

    fn infix(
        &mut self,
        left: &'a syntax::Expr,
        words: &'static str,
        right: &'a syntax::Expr,
    ) -> Result<ExprKind> {
        Ok(ExprKind::Binary {
            left: self.boxed(left)?,
            operator: Operator::Other(words),
            right: self.boxed(right)?,
        })
    }

    /// An operand whose parentheses the parser may have dropped.
    fn parenthesised(&mut self, expr: &'a syntax::Expr) -> Result<Box<Expr>> {
        let inner = self.boxed(expr)?;
        Ok(match inner.kind {
            ExprKind::Nested(_) | ExprKind::Subquery(_) => inner,
            _ => Box::new(Expr { data_type: inner.data_type, kind: ExprKind::Nested(inner) }),
        })
    }

    fn quantified(
        &mut self,
        left: &'a syntax::Expr,
        op: &BinaryOperator,
        quantifier: &'static str,
        right: &'a syntax::Expr,
    ) -> Result<ExprKind> {
        let (left, operator) = (self.boxed(left)?, self.operator(op)?);
        let right = ExprKind::Prefix { operator: quantifier, operand: self.parenthesised(right)? };
        Ok(ExprKind::Binary { left, operator, right: Box::new(Expr::new(right, TypeKind::Other)) })
    }

    fn membership(
        &mut self,
        operand: &'a syntax::Expr,
        target: &'a InTarget,
        is_negated: bool,
    ) -> Result<ExprKind> {
        let operand = self.boxed(operand)?;
        match target {
            InTarget::List(items) => {
                let takes_quoted_string = self.takes_quoted_string(&operand);
                let list = items
                    .iter()
                    .map(|item| self.compared_with(takes_quoted_string, item))
                    .collect::<Result<_>>()?;
                Ok(ExprKind::InList { operand, list, is_negated })
            }
            InTarget::Subquery(query) => Ok(ExprKind::InQuery {
                operand,
                query: Box::new(self.query(query, None)?),
                is_negated,
            }),
            InTarget::Table { name: _, args: _ } | InTarget::Unnest(_) => {
                Err(unsupported("IN with a bare table", "write IN (SELECT column FROM the table)"))
            }
        }
    }

    fn between(
        &mut self,
        operand: &'a syntax::Expr,
        low: &'a syntax::Expr,
        high: &'a syntax::Expr,
        is_negated: bool,
    ) -> Result<ExprKind> {
        let (low, is_symmetric) = match low {
            syntax::Expr::Prefixed { prefix, value } if prefix.value == "SYMMETRIC" => {
                (&**value, true)
            }
            low => (low, false),
        };
        let (operand, low, high) = (self.boxed(operand)?, self.boxed(low)?, self.boxed(high)?);
        Ok(ExprKind::Between { operand, low, high, is_negated, is_symmetric })
    }

    fn like(
        &mut self,
        operand: &'a syntax::Expr,
        (operator, is_negated, is_any): (&'static str, bool, bool),
        pattern: &'a syntax::Expr,
        escape: Option<&'a syntax::Expr>,
    ) -> Result<ExprKind> {
        let operand = self.boxed(operand)?;
        let pattern = Box::new(if is_any {
            Expr::new(
                ExprKind::Prefix { operator: "ANY", operand: self.parenthesised(pattern)? },
                TypeKind::Other,
            )
        } else {
            self.compared_with(self.takes_quoted_string(&operand), pattern)?
        });
        Ok(ExprKind::Like {
            operand,
            operator,
            pattern,
            escape: self.optional(escape)?,
            is_negated,
        })
    }

    /// MySQL's `MATCH (columns) AGAINST ('words')`.
    pub(super) fn match_against(
        &mut self,
        columns: &[syntax::ObjectName],
        words: &syntax::ValueWithSpan,
        modifier: Option<&SearchModifier>,
    ) -> Result<Expr> {
        deny_foreign(columns.is_empty(), "MATCH")?;
        let mut call = Call { name: "match".to_owned(), ..Call::default() };
        for name in columns {
            let (last, qualifiers) = split_name(name)?;
            call.args.push(self.dotted_name(&[qualifiers, vec![last]].concat())?);
        }
        let modifier = modifier.map(|modifier| match modifier {
            SearchModifier::InNaturalLanguageMode => "IN NATURAL LANGUAGE MODE",
            SearchModifier::InNaturalLanguageModeWithQueryExpansion => {
                "IN NATURAL LANGUAGE MODE WITH QUERY EXPANSION"
            }
            SearchModifier::InBooleanMode => "IN BOOLEAN MODE",
            SearchModifier::WithQueryExpansion => "WITH QUERY EXPANSION",
        });
        let operator = PostfixOperator::Against { search_text: self.bind_string(words)?, modifier };
        let operand = Box::new(Expr::new(ExprKind::Call(Box::new(call)), TypeKind::Other));
        Ok(Expr::new(ExprKind::Postfix { operand, operator }, TypeKind::Float))
    }
}
