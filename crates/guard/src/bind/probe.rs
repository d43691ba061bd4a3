//! Binds a [`ProbeQuery`], with the same name resolution and limits as a caller's SQL.

use askql_catalog::{TableId, TableKind, TypeKind, VisibleCatalog};
use askql_dialect::{MismatchTest, TextFormat};
use sqlparser::ast::{Ident, ObjectName};

use super::scope::Scope;
use super::{Binder, Result, deny, deny_empty, kinds};
use crate::ast::{
    ColumnRef, Distinct, Expr, ExprKind, Join, Joined, Limit, Operator, OrderKey, ProbeExpr,
    ProbeExprKind, ProbeQuery, ProbeRelation, Query, RelationId, Select, SetExpr, Source,
    TableOptions, TypeName, Window,
};
use crate::rewrite::{decode_bytes, encode_as_bytes};
use crate::{Code, Rejection};

pub(super) struct ProbeBinder<'a, 'b> {
    pub binder: &'b mut Binder<'a>,
    /// The catalog that the probe's table ids and column positions refer to.
    pub probe_catalog: &'b VisibleCatalog,
    /// For each enclosing `SELECT`, outermost first, its relations and their tables in `probe_catalog`.
    pub from_items: Vec<Vec<(RelationId, Option<TableId>)>>,
}

impl ProbeBinder<'_, '_> {
    pub(super) fn bind_query(&mut self, probe: &ProbeQuery) -> Result<Query> {
        let ProbeQuery {
            is_distinct,
            outputs,
            from,
            joins,
            filter,
            group_by,
            having,
            order_by,
            limit,
        } = probe;
        deny_empty(outputs, "SELECT")?;
        self.binder.scopes.push(Scope::default());
        self.from_items.push(Vec::new());

        let mut from = from.as_ref().map(|relation| self.bind_relation(relation)).transpose()?;
        for (kind, right, on) in joins {
            let left = from.ok_or_else(|| reject_unknown(Code::UnknownTable, "left join side"))?;
            let (right, on) = (self.bind_relation(right)?, Some(self.bind_expr(on)?));
            from = Some(Joined::Join(Box::new(Join { kind: *kind, left, right, on })));
        }
        let mut select = Select {
            distinct: if *is_distinct { Distinct::Rows } else { Distinct::No },
            from,
            filter: filter.as_ref().map(|filter| self.bind_expr(filter)).transpose()?,
            group_by: self.bind_exprs(group_by)?,
            having: having.as_ref().map(|having| self.bind_expr(having)).transpose()?,
            ..Select::default()
        };
        for (position, expr) in self.bind_exprs(outputs)?.into_iter().enumerate() {
            let column_name = expr.as_column().map(|it| self.binder.column_name(it).to_owned());
            let is_aliased = column_name.is_none();
            let name = column_name.unwrap_or_else(|| format!("c{position}"));
            self.binder.push_output(&mut select.outputs, expr, name, is_aliased)?;
        }
        let to_key = |expr| OrderKey { expr, is_descending: false, nulls_first: None };
        let order_by = self.bind_exprs(order_by)?.into_iter().map(to_key).collect();

        self.from_items.pop();
        self.binder.scopes.pop();
        Ok(Query {
            body: SetExpr::Select(Box::new(select)),
            order_by,
            limit: Limit { count: limit.map(Expr::from_integer), ..Limit::default() },
            ..Query::default()
        })
    }

    fn bind_relation(&mut self, relation: &ProbeRelation) -> Result<Joined> {
        let item = match relation {
            ProbeRelation::Table(table) => (self.bind_table(*table, false)?, Some(*table)),
            ProbeRelation::TableOnly(table) => (self.bind_table(*table, true)?, Some(*table)),
            ProbeRelation::Subquery(query) => {
                let query = self.bind_query(query)?;
                (self.binder.subquery_relation(query, false, None)?, None)
            }
        };
        self.from_items.last_mut().into_iter().for_each(|items| items.push(item));
        Ok(Joined::Relation(item.0))
    }

    /// Tables are matched by name, since a migration or another policy renumbers them.
    fn bind_table(&mut self, table: TableId, excludes_child_tables: bool) -> Result<RelationId> {
        let name = self.probe_catalog.tables().get(table.0).map(|table| &table.name);
        let catalog = self.binder.catalog;
        let table = name.and_then(|name| catalog.find_by_name(name));
        let table = table.ok_or_else(|| reject_unknown(Code::UnknownTable, "table"))?;
        let is_only = excludes_child_tables
            && table.kind == TableKind::Table
            && self.binder.features.catalog.has_table_inheritance;
        let source = Source::Table(table.id, TableOptions { is_only, sample: None });
        self.binder.add_relation(&table.name.name, source, Vec::new(), None)
    }

    fn find_column(&self, is_outer: bool, relation: usize, position: usize) -> Option<ColumnRef> {
        let items = self.from_items.iter().nth_back(usize::from(is_outer))?;
        let (relation, probe_table) = *items.get(relation)?;
        let bound = &self.binder.relations[relation.0];
        let position = match probe_table.zip(bound.table()) {
            Some((probe_table, table)) => {
                let name = &self.probe_catalog[probe_table].columns.get(position)?.name;
                self.binder.catalog[table].columns.iter().position(|column| column.name == *name)?
            }
            None => (position < bound.columns.len()).then_some(position)?,
        };
        Some(ColumnRef { relation, position })
    }

    fn bind_exprs(&mut self, exprs: &[ProbeExpr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.bind_expr(expr)).collect()
    }

    fn bind_expr(&mut self, expr: &ProbeExpr) -> Result<Expr> {
        use ProbeExprKind as Probe;
        let dialect = self.binder.dialect;
        Ok(match &*expr.0 {
            Probe::Column { is_outer, relation, position } => {
                let column = self.find_column(*is_outer, *relation, *position);
                self.binder
                    .read(column.ok_or_else(|| reject_unknown(Code::UnknownColumn, "column"))?)
            }
            Probe::Integer(value) => Expr::from_integer(*value),
            Probe::String(text) => {
                self.binder.check_string(text)?;
                Expr::from_string(text)
            }
            Probe::Call { name, args } => {
                let args = self.bind_exprs(args)?;
                self.bind_call(name, args, None)?
            }
            Probe::CountRows { is_window } => {
                let star = Expr::new(ExprKind::Word("*"), TypeKind::Other);
                self.bind_call("count", vec![star], is_window.then(Window::default))?
            }
            Probe::Cast { operand, target } => {
                let operand = self.bind_expr(operand)?;
                self.cast(operand, target.as_keyword())
            }
            Probe::Binary { left, operator, right } => {
                let (left, right) = (self.bind_operand(left)?, self.bind_operand(right)?);
                let is_listed = !matches!(operator, Operator::Builtin(_) | Operator::Other(_));
                deny(!is_listed, "this operator in a probe", "use a comparison or arithmetic")?;
                self.build_binary(left, *operator, right)
            }
            Probe::And(terms) => self.bind_terms(terms, ExprKind::And, 1)?,
            Probe::Or(terms) => self.bind_terms(terms, ExprKind::Or, 0)?,
            Probe::IsNull { operand, is_negated } => Expr::from_condition(ExprKind::IsNull {
                operand: Box::new(self.bind_operand(operand)?),
                is_negated: *is_negated,
            }),
            Probe::InList { list, is_negated, .. } if list.is_empty() => {
                build_constant_condition(u64::from(*is_negated))
            }
            Probe::InList { operand, list, is_negated } => Expr::from_condition(ExprKind::InList {
                operand: Box::new(self.bind_operand(operand)?),
                list: self.bind_exprs(list)?,
                is_negated: *is_negated,
            }),
            Probe::InQuery { operand, query, is_negated } => {
                Expr::from_condition(ExprKind::InQuery {
                    operand: Box::new(self.bind_operand(operand)?),
                    query: Box::new(self.bind_query(query)?),
                    is_negated: *is_negated,
                })
            }
            Probe::Like { operand, pattern, ignores_case } => {
                Expr::from_condition(ExprKind::Like {
                    operand: Box::new(self.bind_operand(operand)?),
                    operator: if *ignores_case { "ILIKE" } else { "LIKE" },
                    pattern: Box::new(self.bind_operand(pattern)?),
                    escape: None,
                    is_negated: false,
                })
            }
            Probe::FormatMismatch { operand, format } => self.bind_mismatch(operand, *format)?,
            Probe::When { condition, value } => {
                let (condition, value) = (self.bind_expr(condition)?, self.bind_expr(value)?);
                let (data_type, branches) = (value.data_type, vec![(condition, value)]);
                Expr::new(ExprKind::Case { operand: None, branches, otherwise: None }, data_type)
            }
            Probe::Subquery(query) => {
                let query = Box::new(self.bind_query(query)?);
                let data_type = kinds::of_column(&query.body, 0).unwrap_or_default();
                Expr::new(ExprKind::Subquery(query), data_type)
            }
            Probe::Exists { query, is_negated } => {
                let exists =
                    Expr::from_condition(ExprKind::Exists(Box::new(self.bind_query(query)?)));
                if *is_negated { negate(exists) } else { exists }
            }
            Probe::EncodeAsBytes(operand) => {
                encode_as_bytes(dialect, self.bind_expr(operand)?).parenthesize()
            }
            Probe::DecodeBytes(operand) => decode_bytes(dialect, self.bind_expr(operand)?),
        })
    }

    /// Binds the operand of an operator, in parentheses unless it is a primary expression.
    fn bind_operand(&mut self, operand: &ProbeExpr) -> Result<Expr> {
        let expr = self.bind_expr(operand)?;
        Ok(match expr.kind {
            ExprKind::Column(_)
            | ExprKind::Literal(_)
            | ExprKind::Call(_)
            | ExprKind::Cast { .. }
            | ExprKind::Subquery(_)
            | ExprKind::Nested(_) => expr,
            _ => expr.parenthesize(),
        })
    }

    /// Binds a conjunction or a disjunction. `identity` is its truth value if it has no term.
    fn bind_terms(
        &mut self,
        terms: &[ProbeExpr],
        combine: fn(Vec<Expr>) -> ExprKind,
        identity: u64,
    ) -> Result<Expr> {
        let parenthesize_or = |term: Expr| match term.kind {
            ExprKind::Or(_) => term.parenthesize(),
            _ => term,
        };
        Ok(match terms {
            [] => build_constant_condition(identity),
            [only] => self.bind_expr(only)?,
            _ => {
                let terms = self.bind_exprs(terms)?.into_iter().map(parenthesize_or);
                Expr::from_condition(combine(terms.collect()))
            }
        })
    }

    fn bind_call(&self, name: &str, args: Vec<Expr>, over: Option<Window>) -> Result<Expr> {
        let name = ObjectName::from(vec![Ident::new(name)]);
        let mut call = Box::new(self.binder.callee(&name)?);
        (call.args, call.over) = (args, over);
        self.binder.bind_overload(&mut call, &name)?;
        Ok(Expr { data_type: self.binder.call_kind(&call), kind: ExprKind::Call(call) })
    }

    fn bind_mismatch(&mut self, operand: &ProbeExpr, format: TextFormat) -> Result<Expr> {
        let value = self.bind_operand(operand)?;
        Ok(match self.binder.dialect.get_mismatch_test(format) {
            MismatchTest::Operator { symbol, pattern } => {
                self.build_binary(value, Operator::Other(symbol), Expr::from_string(pattern))
            }
            MismatchTest::NegatedCall { function, pattern } => {
                negate(self.bind_call(function, vec![value, Expr::from_string(pattern)], None)?)
            }
            MismatchTest::LossyCast { type_name } => {
                self.build_binary(self.cast(value.clone(), type_name), Operator::NotEq, value)
            }
        })
    }

    fn cast(&self, operand: Expr, type_name: &'static str) -> Expr {
        let data_type = self.binder.dialect.classify_type(type_name).unwrap_or_default();
        operand.cast(TypeName::from_keyword(type_name), data_type)
    }

    fn build_binary(&self, left: Expr, operator: Operator, right: Expr) -> Expr {
        let data_type =
            kinds::of_binary(self.binder.features, left.data_type, operator, right.data_type);
        let (left, right) = (Box::new(left), Box::new(right));
        Expr::new(ExprKind::Binary { left, operator, right }, data_type)
    }
}

/// `1 = 1` or `1 = 0`. SQLite reads `TRUE` as a column if one has that name.
fn build_constant_condition(truth_value: u64) -> Expr {
    Expr::from_integer(1).equal_to(Expr::from_integer(truth_value))
}

fn negate(condition: Expr) -> Expr {
    Expr::from_condition(ExprKind::Not(Box::new(condition)))
}

/// The name is left out: the policy may hide it in the catalog that the probe is bound to.
fn reject_unknown(code: Code, object: &str) -> Rejection {
    Rejection::new(code, format!("a probe refers to a {object} that does not exist"))
}
