//! Prints columns and totals, joining the tables that they need.

use askql_dialect::DatePrecision;

use askql_catalog::{JoinEdge, JoinPath};

use super::{Printer, Scope, Use, counts_from_zero};
use crate::offline::join_paths::is_to_one;
use crate::offline::plan::{ColumnId, Field, Function, Plan, Term, Unit};
use crate::offline::schema::Kind;
use crate::offline::storage::Usage;

impl Printer<'_> {
    /// A term to compare or to compute with: a number kept as text is cast.
    pub(super) fn value(&mut self, scope: &mut Scope, term: &Term) -> String {
        let sql = self.term(scope, term);
        match term {
            Term::Field(field)
                if self.is_text(field)
                    && matches!(self.schema[field.column].kind, Kind::Number | Kind::Year) =>
            {
                self.record_usage(term, Usage::Value);
                format!("CAST({sql} AS {})", self.dialect.features().types.numeric_cast_type)
            }
            _ => sql,
        }
    }

    pub(super) fn term(&mut self, scope: &mut Scope, term: &Term) -> String {
        match term {
            Term::Everything => {
                scope.alias.as_ref().map_or("*".to_owned(), |alias| format!("{alias}.*"))
            }
            Term::Field(field) => {
                let alias = self.join(scope, &field.path);
                self.column(alias.as_deref(), field.column)
            }
            Term::Period(field, unit) => {
                self.dependencies.columns.push((field.column, Usage::Calendar));
                let date = self.term(scope, &Term::Field(field.clone()));
                self.period(&date, self.is_text(field), *unit)
            }
            Term::Count => {
                let far = scope
                    .plan
                    .groups
                    .iter()
                    .filter_map(Term::field)
                    .find(|field| !is_to_one(&field.path));
                let key = far.and_then(|field| field.path.first()?.columns().next());
                key.map_or("count(*)".to_owned(), |(key, _)| {
                    format!("count(DISTINCT {})", self.column(scope.alias.as_deref(), key))
                })
            }
            Term::Aggregate(function, field) => {
                if *function != Function::CountDistinct {
                    self.dependencies.columns.push((field.column, Usage::Value));
                }
                let opening = match function {
                    Function::Sum => "sum(",
                    Function::Average => "avg(",
                    Function::Minimum => "min(",
                    Function::Maximum => "max(",
                    Function::CountDistinct => "count(DISTINCT ",
                };
                format!("{opening}{})", self.value(scope, &Term::Field(field.clone())))
            }
            Term::Rollup(path, set, inner) => {
                self.rollup(scope, term, path, Plan::new((**set).clone(), vec![(**inner).clone()]))
            }
        }
    }

    /// As text, so that every engine gives the same: 2024, 2024-03, 2024-03-01.
    fn period(&self, date: &str, is_text: bool, unit: Unit) -> String {
        let precision = match unit {
            Unit::Year => DatePrecision::Year,
            Unit::Month | Unit::Quarter => DatePrecision::Month,
            Unit::Day | Unit::Week => DatePrecision::Day,
        };
        match is_text {
            true => format!("substr({date}, 1, {})", precision.to_iso_pattern().len()),
            false => self.dialect.format_date_as_text(date, precision),
        }
    }

    /// Joins the totals of `inner`, worked out for each key, and returns the one for this row.
    fn rollup(
        &mut self,
        scope: &mut Scope,
        term: &Term,
        path: &[JoinEdge],
        mut inner: Plan,
    ) -> String {
        if let Some((_, sql)) = scope.rollups.iter().find(|(own, _)| own == term) {
            return sql.clone();
        }
        let back: JoinPath = path[1..].iter().rev().map(JoinEdge::reversed).collect();
        inner.groups = path[0]
            .columns()
            .map(|(_, key)| Term::Field(Field { path: back.clone(), column: key }))
            .collect();
        inner.outputs.extend(inner.groups.clone());
        let (totals, alias) = (self.select(&inner, Use::Derived), self.alias(inner.rows.table));
        let keys = path[0].columns().zip(2..).map(|((own, _), index)| {
            format!("{alias}.c{index} = {}", self.column(scope.alias.as_deref(), own))
        });
        scope.joins +=
            &format!(" LEFT JOIN ({totals}) {alias} ON {}", Vec::from_iter(keys).join(" AND "));
        let sql = if counts_from_zero(&inner.outputs[0]) {
            format!("coalesce({alias}.c1, 0)")
        } else {
            format!("{alias}.c1")
        };
        scope.rollups.push((term.clone(), sql.clone()));
        sql
    }

    /// Joins the tables along a path, and returns the alias of the last.
    fn join(&mut self, scope: &mut Scope, path: &[JoinEdge]) -> Option<String> {
        let Some((edge, before)) = path.split_last() else { return scope.alias.clone() };
        if let Some((_, alias)) = scope.joined.iter().find(|(own, _)| own == path) {
            return Some(alias.clone());
        }
        let (near, far) = (self.join(scope, before)?, self.alias(edge.to()));
        // A row with no parent is still listed, but it belongs to no group.
        let is_optional = path
            .iter()
            .flat_map(JoinEdge::columns)
            .any(|(own, _)| self.schema[own].source.nullable);
        let kind = if is_optional && scope.plan.groups.is_empty() { "LEFT JOIN" } else { "JOIN" };
        scope.joins += &format!(
            " {kind} {} {far} ON {}",
            self.schema.catalog.sql_name(edge.to()),
            self.on(edge, &near, &far)
        );
        scope.joined.push((path.to_vec(), far.clone()));
        Some(far)
    }

    pub(super) fn on(&self, edge: &JoinEdge, near: &str, far: &str) -> String {
        let equal = |(own, other)| {
            format!("{} = {}", self.column(Some(far), other), self.column(Some(near), own))
        };
        Vec::from_iter(edge.columns().map(equal)).join(" AND ")
    }

    pub(super) fn column(&self, alias: Option<&str>, column: ColumnId) -> String {
        let name = self.dialect.identifier(&self.schema[column].source.name);
        alias.map_or(name.clone(), |alias| format!("{alias}.{name}"))
    }
}
