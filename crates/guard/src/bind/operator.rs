//! Operators.

use askql_catalog::TypeKind;
use sqlparser::ast::{self as syntax, BinaryOperator, Ident};

use super::{Binder, Result, at, deny, kinds};
use crate::ast::{Expr, ExprKind, Literal, Operator};
use crate::parse::{excerpt, unsupported};

impl<'a> Binder<'a> {
    pub(super) fn binary(
        &mut self,
        left: &'a syntax::Expr,
        op: &BinaryOperator,
        right: &'a syntax::Expr,
    ) -> Result<Expr> {
        if matches!(op, BinaryOperator::And | BinaryOperator::Or) {
            let terms = self.chain(left, op, right)?;
            let node =
                if *op == BinaryOperator::And { ExprKind::And(terms) } else { ExprKind::Or(terms) };
            return Ok(Expr::new(node, TypeKind::Boolean));
        }
        if matches!(op, BinaryOperator::Custom(symbol) if symbol == "||") {
            return self.mysql_or(left, op, right);
        }
        let operator = self.operator(op)?;
        let left = self.boxed(left)?;
        let right = Box::new(match operator {
            Operator::Eq | Operator::NotEq => {
                self.compared_with(self.takes_quoted_string(&left), right)?
            }
            _ => self.expr(right)?,
        });
        if let (Operator::Other(test @ ("IS" | "IS NOT")), ExprKind::Literal(Literal::Null)) =
            (operator, &right.kind)
        {
            return Ok(Expr::new(
                ExprKind::IsNull { operand: left, is_negated: test != "IS" },
                TypeKind::Boolean,
            ));
        }
        let kind = kinds::of_binary(self.features, left.data_type, operator, right.data_type);
        Ok(Expr::new(ExprKind::Binary { left, operator, right }, kind))
    }

    /// MySQL's `||` is `OR`. Between strings it runs all the same, and gives 0 or 1.
    fn mysql_or(
        &mut self,
        left: &'a syntax::Expr,
        op: &BinaryOperator,
        right: &'a syntax::Expr,
    ) -> Result<Expr> {
        let terms = self.chain(left, op, right)?;
        let joins_text = terms
            .iter()
            .any(|term| term.data_type == TypeKind::Text && term.as_literal().is_none());
        deny(joins_text, "joining text with ||", "here || means OR: write concat(a, b)")?;
        Ok(Expr::new(ExprKind::Or(terms), TypeKind::Boolean))
    }

    /// The terms of a run of one operator, found without recursion.
    fn chain(
        &mut self,
        mut first: &'a syntax::Expr,
        op: &BinaryOperator,
        last: &'a syntax::Expr,
    ) -> Result<Vec<Expr>> {
        let mut later = vec![last];
        while let syntax::Expr::BinaryOp { left, op: same, right } = first
            && same == op
        {
            later.push(right);
            first = left;
        }
        [first].into_iter().chain(later.into_iter().rev()).map(|term| self.expr(term)).collect()
    }

    pub(super) fn operator(&self, op: &BinaryOperator) -> Result<Operator> {
        Ok(match op {
            BinaryOperator::Eq => Operator::Eq,
            BinaryOperator::NotEq => Operator::NotEq,
            BinaryOperator::Lt => Operator::Lt,
            BinaryOperator::LtEq => Operator::LtEq,
            BinaryOperator::Gt => Operator::Gt,
            BinaryOperator::GtEq => Operator::GtEq,
            BinaryOperator::Plus => Operator::Add,
            BinaryOperator::Minus => Operator::Subtract,
            BinaryOperator::Multiply => Operator::Multiply,
            BinaryOperator::Divide => Operator::Divide,
            BinaryOperator::Modulo => Operator::Modulo,
            BinaryOperator::StringConcat => Operator::Concat,
            BinaryOperator::PGCustomBinaryOperator(parts) => {
                let name = parts.join(".");
                let symbol = match name.split_once('.') {
                    Some((schema, symbol))
                        if Some(schema) == self.features.binding.builtin_schema =>
                    {
                        symbol
                    }
                    _ => &name,
                };
                let common = ["=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "||"];
                Operator::Builtin(self.listed_operator(
                    &[&common, self.features.syntax.infix_operators].concat(),
                    symbol,
                )?)
            }
            other => Operator::Other(
                self.listed_operator(self.features.syntax.infix_operators, &other.to_string())?,
            ),
        })
    }

    fn listed_operator(&self, list: &[&'static str], written: &str) -> Result<&'static str> {
        list.iter().copied().find(|listed| *listed == written).ok_or_else(|| {
            let hint = format!("use {}'s built-in operators, or a function", self.dialect.name());
            unsupported(&format!("the operator {}", excerpt(written)), &hint)
        })
    }

    /// SQLite reads a double-quoted name that is no column as a string, which turns a slip into a
    /// wrong answer. That reading is kept only for the value that a column is compared with.
    pub(super) fn compared_with(
        &mut self,
        takes_quoted_string: bool,
        value: &'a syntax::Expr,
    ) -> Result<Expr> {
        if let syntax::Expr::Identifier(ident) = value
            && takes_quoted_string
            && ident.quote_style == Some('"')
            && self.meaning(ident)?.is_none()
        {
            return Ok(Expr::new(
                ExprKind::Literal(Literal::String(ident.value.clone())),
                TypeKind::Text,
            ));
        }
        self.expr(value)
    }

    pub(super) fn takes_quoted_string(&self, operand: &Expr) -> bool {
        self.features.binding.quoted_names_may_be_strings
            && operand
                .any(&mut |expr| matches!(expr.kind, ExprKind::Column(_) | ExprKind::Output(_)))
    }

    pub(super) fn prefixed(&mut self, prefix: &Ident, value: &'a syntax::Expr) -> Result<Expr> {
        if let (true, syntax::Expr::Value(value)) = (prefix.value.starts_with('_'), value) {
            return self.introduced_string(prefix, value);
        }
        let operator = match prefix.value.as_str() {
            "ANY" => "ANY",
            "ALL" => "ALL",
            "VARIADIC" => "VARIADIC",
            written => self
                .listed_operator(self.features.syntax.prefix_operators, written)
                .map_err(|refusal| at(refusal, prefix))?,
        };
        let mut operand = self.boxed(value)?;
        if let ("-", ExprKind::Literal(Literal::Number(digits))) = (operator, &mut operand.kind)
            && !digits.starts_with('-')
        {
            digits.insert(0, '-');
            return Ok(*operand);
        }
        let kind = if matches!(operator, "-" | "+") { operand.data_type } else { TypeKind::Other };
        Ok(Expr::new(ExprKind::Prefix { operator, operand }, kind))
    }
}
