//! Expressions.

use askql_catalog::TypeKind;
use sqlparser::ast::{
    self as syntax, AccessExpr, CastKind, DateTimeField, Ident, OneOrManyWithParens, Subscript,
};

use super::{Binder, Result, at, deny, deny_empty, deny_foreign, foreign, kinds, split_name};
use crate::ast::{CastForm, Expr, ExprKind, IntervalUnit, Operator, PostfixOperator};
use crate::parse::unsupported;

impl<'a> Binder<'a> {
    pub(super) fn expr(&mut self, expr: &'a syntax::Expr) -> Result<Expr> {
        self.deeper(1, |binder| binder.value(expr))
    }

    pub(super) fn boxed(&mut self, expr: &'a syntax::Expr) -> Result<Box<Expr>> {
        self.expr(expr).map(Box::new)
    }

    pub(super) fn optional(&mut self, expr: Option<&'a syntax::Expr>) -> Result<Option<Box<Expr>>> {
        expr.map(|expr| self.boxed(expr)).transpose()
    }

    pub(super) fn exprs(&mut self, exprs: &'a [syntax::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn value(&mut self, expr: &'a syntax::Expr) -> Result<Expr> {
        use syntax::Expr as E;
        match expr {
            E::Identifier(ident) => self.bare_name(ident),
            E::CompoundIdentifier(parts) => match parts.as_slice() {
                [relation, column] => self.dotted_name(&[relation, column]),
                parts => self.dotted_name(&Vec::from_iter(parts)),
            },
            E::Value(value) => self.literal(value),
            E::Function(function) => self.call(function),
            E::BinaryOp { left, op, right } => self.binary(left, op, right),
            E::Nested(inner) => {
                let inner = self.boxed(inner)?;
                Ok(Expr { data_type: inner.data_type, kind: ExprKind::Nested(inner) })
            }
            E::Prefixed { prefix, value } => self.prefixed(prefix, value),
            E::Subquery(query) => {
                let query = Box::new(self.query(query, None)?);
                let kind = kinds::of_column(&query.body, 0).filter(|_| query.outputs().len() == 1);
                Ok(Expr::new(ExprKind::Subquery(query), kind.unwrap_or_default()))
            }
            E::Case { case_token: _, end_token: _, operand, conditions, else_result } => {
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            E::Cast { kind, expr, data_type, format } => {
                deny_foreign(format.is_some() || *kind == CastKind::SafeCast, "cast")?;
                let form =
                    if *kind == CastKind::TryCast { CastForm::TryCast } else { CastForm::Cast };
                let operand = self.expr(expr)?;
                if *kind == CastKind::DoubleColon {
                    self.deny_borrowed_date(data_type)?;
                }
                self.cast(operand, data_type, form)
            }
            E::TypedString(syntax::TypedString { data_type, value, uses_odbc_syntax }) => {
                deny_foreign(*uses_odbc_syntax, "literal")?;
                self.deny_borrowed_date(data_type)?;
                self.cast(self.literal(value)?, data_type, CastForm::Literal)
            }
            E::Interval(interval) => self.interval(interval),
            E::AtTimeZone { timestamp, time_zone } => {
                let (left, right) = (self.boxed(timestamp)?, self.boxed(time_zone)?);
                Ok(Expr::new(
                    ExprKind::Binary { left, operator: Operator::Other("AT TIME ZONE"), right },
                    TypeKind::Other,
                ))
            }
            E::Collate { expr, collation } => {
                let operand = self.expr(expr)?;
                self.collate(operand, collation)
            }
            E::Tuple(items) => Ok(Expr::new(ExprKind::Row(self.exprs(items)?), TypeKind::Other)),
            E::Array(syntax::Array { elem, named: _ }) => {
                Ok(Expr::new(ExprKind::Array(self.exprs(elem)?), TypeKind::Array))
            }
            E::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            E::QualifiedWildcard(name, _) => self.starred_row(name),
            E::Lambda(lambda) => self.lambda(lambda),
            E::MatchAgainst { columns, match_value, opt_search_modifier } => {
                self.match_against(columns, match_value, opt_search_modifier.as_ref())
            }
            _ => Ok(Expr::new(self.predicate(expr)?, TypeKind::Boolean)),
        }
    }

    pub(super) fn starred_row(&mut self, name: &syntax::ObjectName) -> Result<Expr> {
        deny(
            !self.features.binding.has_whole_row_references,
            "table.* inside an expression",
            "name a column, or use count(*)",
        )?;
        let (last, qualifiers) = split_name(name)?;
        Ok(self.whole_row(self.relation_named(&qualifiers, last)?))
    }

    fn case(
        &mut self,
        operand: Option<&'a syntax::Expr>,
        written: &'a [syntax::CaseWhen],
        otherwise: Option<&'a syntax::Expr>,
    ) -> Result<Expr> {
        let operand = self.optional(operand)?;
        let branch = |syntax::CaseWhen { condition, result }: &'a _| {
            Ok((self.expr(condition)?, self.expr(result)?))
        };
        let branches: Vec<_> = written.iter().map(branch).collect::<Result<_>>()?;
        let otherwise = self.optional(otherwise)?;
        let kind =
            kinds::common(branches.iter().map(|(_, result)| result).chain(otherwise.as_deref()));
        Ok(Expr::new(ExprKind::Case { operand, branches, otherwise }, kind))
    }

    fn cast(&self, operand: Expr, target: &syntax::DataType, form: CastForm) -> Result<Expr> {
        let (target, kind) = self.type_name(target)?;
        let target = Box::new(target);
        Ok(Expr::new(ExprKind::Cast { operand: Box::new(operand), target, form }, kind))
    }

    /// SQLite has neither `x::date` nor `DATE 'x'`, and as a cast either would yield a number.
    fn deny_borrowed_date(&self, target: &syntax::DataType) -> Result<()> {
        let is_temporal = |name: &str| name.starts_with("date") || name.starts_with("time");
        let hint =
            "SQLite keeps dates as text: use date(x), or a plain string such as '2024-01-31'";
        deny(
            !self.features.types.has_temporal_types
                && is_temporal(self.type_name(target)?.0.base_name()),
            "a date or time type",
            hint,
        )
    }

    fn interval(&mut self, interval: &'a syntax::Interval) -> Result<Expr> {
        let syntax::Interval {
            value,
            leading_field,
            leading_precision: None,
            last_field,
            fractional_seconds_precision: None,
        } = interval
        else {
            return Err(foreign("INTERVAL"));
        };
        deny(
            !self.features.types.has_temporal_types,
            "INTERVAL",
            "use a modifier, as in date(x, '-7 days')",
        )?;
        // Only the grammar's own hook makes a custom field, from a fixed list.
        let bind_field = |field: &DateTimeField| match field {
            DateTimeField::Custom(word) => {
                self.features.syntax.interval_units.iter().copied().find(|unit| *unit == word.value)
            }
            _ => None,
        };
        let [leading_field, trailing_field] = [leading_field, last_field].map(|field| {
            field.as_ref().map(|it| bind_field(it).ok_or_else(|| foreign("INTERVAL"))).transpose()
        });
        let trailing_field = trailing_field?;
        let unit =
            leading_field?.map(|leading_field| IntervalUnit { leading_field, trailing_field });
        Ok(Expr::new(ExprKind::Interval { value: self.boxed(value)?, unit }, TypeKind::Interval))
    }

    pub(super) fn collate(&self, operand: Expr, collation: &syntax::ObjectName) -> Result<Expr> {
        let (last, qualifiers) = split_name(collation)?;
        let parts = qualifiers.iter().chain([&last]).map(|part| self.fold(part).into_owned());
        let operator = PostfixOperator::Collate(parts.collect());
        Ok(Expr {
            data_type: operand.data_type,
            kind: ExprKind::Postfix { operand: Box::new(operand), operator },
        })
    }

    /// Subscripts and fields.
    fn access(&mut self, root: &'a syntax::Expr, mut chain: &'a [AccessExpr]) -> Result<Expr> {
        let mut operand = if let syntax::Expr::Identifier(first) = root {
            let mut parts = vec![first];
            while let [AccessExpr::Dot(syntax::Expr::Identifier(part)), rest @ ..] = chain {
                parts.push(part);
                chain = rest;
            }
            self.dotted_name(&parts)?
        } else {
            self.expr(root)?
        };
        // `1 .x` would be printed as the number `1.` with an alias.
        deny_foreign(
            matches!(operand.kind, ExprKind::Literal(_) | ExprKind::Interval { .. }),
            "field or subscript",
        )?;
        self.deeper(chain.len(), |binder| {
            for access in chain {
                operand = match access {
                    AccessExpr::Dot(syntax::Expr::Identifier(name)) => {
                        binder.field(operand, name)?
                    }
                    AccessExpr::Dot(_) => return Err(foreign("field")),
                    AccessExpr::Subscript(subscript) => binder.subscript(operand, subscript)?,
                };
            }
            Ok(operand)
        })
    }

    fn subscript(&mut self, operand: Expr, subscript: &'a Subscript) -> Result<Expr> {
        let (from, to, is_slice) = match subscript {
            Subscript::Index { index } => (Some(index), None, false),
            Subscript::Slice { lower_bound, upper_bound, stride } => {
                deny_foreign(stride.is_some(), "slice")?;
                (lower_bound.as_ref(), upper_bound.as_ref(), true)
            }
        };
        let (from, to) = (self.optional(from)?, self.optional(to)?);
        Ok(Expr::new(
            ExprKind::Subscript { operand: Box::new(operand), from, to, is_slice },
            TypeKind::Other,
        ))
    }

    /// PostgreSQL reads `(x).f` as the call `f(x)` when `x` has no such field, so there the field
    /// has to be known to exist.
    pub(super) fn field(&mut self, operand: Expr, ident: &Ident) -> Result<Expr> {
        let name = self.fold(ident).into_owned();
        let is_known = match &operand.without_parentheses().kind {
            _ if self.features.binding.has_row_fields => true,
            ExprKind::WholeRow(relation) => {
                let found =
                    self.columns_of(*relation).find(|column| self.column_name(*column) == name);
                return found
                    .map(|column| self.read(column))
                    .ok_or_else(|| self.unknown_column(Some(*relation), ident));
            }
            ExprKind::Call(call) => self
                .dialect
                .functions()
                .find(&call.name)
                .and_then(|builtin| builtin.columns)
                .is_some_and(|columns| {
                    columns.contains(',') && columns.split(',').any(|own| own == name)
                }),
            _ => false,
        };
        if !is_known {
            return Err(at(
                unsupported("a field of this value", "use to_jsonb(value) ->> 'field'"),
                ident,
            ));
        }
        Ok(Expr::new(ExprKind::Field { operand: Box::new(operand), name }, TypeKind::Other))
    }

    fn lambda(&mut self, lambda: &'a syntax::LambdaFunction) -> Result<Expr> {
        let syntax::LambdaFunction { params, body, syntax: _ } = lambda;
        let written = match params {
            OneOrManyWithParens::One(only) => std::slice::from_ref(only),
            OneOrManyWithParens::Many(several) => several,
        };
        deny_empty(written, "a lambda")?;
        let outer = self.lambda_parameters.len();
        for syntax::LambdaFunctionParameter { name, data_type } in written {
            deny_foreign(data_type.is_some(), "lambda")?;
            let label = self
                .generated_label(&name.value, format_args!("l{}", self.lambda_parameters.len()));
            self.lambda_parameters.push((name.value.clone(), label));
        }
        let body = self.boxed(body)?;
        let parameters = self.lambda_parameters.drain(outer..).map(|(_, label)| label).collect();
        Ok(Expr::new(ExprKind::Lambda { parameters, body }, TypeKind::Other))
    }
}
