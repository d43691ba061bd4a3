//! Prints conditions.

use askql_catalog::{JoinEdge, TypeKind};
use jiff::civil::Date;

use super::{Printer, Scope, Use};
use crate::offline::plan::{Field, Filter, Literal, Operator, Place, Plan, Set, Term, Test};
use crate::offline::storage::Usage;

impl Printer<'_> {
    pub(super) fn filter(&mut self, scope: &mut Scope, filter: &Filter) -> String {
        let any = |printer: &mut Self, scope: &mut Scope, filters: &[Filter], joint| {
            let parts: Vec<String> =
                filters.iter().map(|filter| printer.filter(scope, filter)).collect();
            format!("({})", parts.join(joint))
        };
        match filter {
            Filter::Test(term, test) => self.test(scope, term, test, false),
            Filter::Related(edge, set) => self.semi_join(scope, edge, set),
            Filter::Any(filters) => any(self, scope, filters, " OR "),
            Filter::Not(inner) => match &**inner {
                Filter::Test(term, test) => self.test(scope, term, test, true),
                Filter::Related(edge, set) => {
                    let outer = scope.alias.clone().unwrap_or_default();
                    format!(
                        "NOT EXISTS ({})",
                        self.select(
                            &Plan::new(set.clone(), Vec::new()),
                            Use::Correlated(edge, &outer)
                        )
                    )
                }
                Filter::Any(filters) => any(
                    self,
                    scope,
                    &Vec::from_iter(filters.iter().cloned().map(Filter::negated)),
                    " AND ",
                ),
                Filter::Not(filter) => self.filter(scope, filter),
            },
        }
    }

    fn semi_join(&mut self, scope: &mut Scope, edge: &JoinEdge, set: &Set) -> String {
        let near: Vec<String> =
            edge.columns().map(|(near, _)| self.column(scope.alias.as_deref(), near)).collect();
        let near = if near.len() == 1 { near.concat() } else { format!("({})", near.join(", ")) };
        let far = edge.columns().map(|(_, far)| Term::Field(Field::own(far))).collect();
        let keys = self.select(&Plan::new(set.clone(), far), Use::Subquery);
        let allows_limit = self.dialect.features().syntax.allows_limit_in_in_subqueries;
        match set.top.measure.is_some() && !allows_limit {
            true => format!("{near} IN (SELECT * FROM ({keys}) {})", self.alias(set.table)),
            false => format!("{near} IN ({keys})"),
        }
    }

    fn test(&mut self, scope: &mut Scope, term: &Term, test: &Test, is_negated: bool) -> String {
        let usage = match test {
            Test::OneOf(_) => Usage::Equality,
            Test::During(..) => Usage::Calendar,
            _ => Usage::Value,
        };
        self.record_usage(term, usage);
        let value = self.value(scope, term);
        let not = if is_negated { "NOT " } else { "" };
        let sign = |operator| sign(operator, is_negated);
        match test {
            Test::OneOf(literals) => {
                match &Vec::from_iter(literals.iter().map(|literal| self.literal(literal)))[..] {
                    [only] => format!("{value} {} {only}", sign(Operator::Equal)),
                    all => format!("{value} {not}IN ({})", all.join(", ")),
                }
            }
            Test::Compare(operator, bound) => {
                format!("{value} {} {}", sign(*operator), self.literal(bound))
            }
            Test::Between(low, high) => {
                format!("{value} {not}BETWEEN {} AND {}", self.literal(low), self.literal(high))
            }
            Test::Versus(operator, plan) => {
                format!("{value} {} ({})", sign(*operator), self.select(plan, Use::Subquery))
            }
            Test::Missing => format!("{value} IS {not}NULL"),
            Test::Matches(place, text) => self.like(&value, not, *place, text),
            Test::During(from, until) => {
                let bounds = [(Operator::AtLeast, from), (Operator::Less, until)].into_iter();
                let bounds = bounds.filter_map(|(operator, day)| {
                    Some(format!("{value} {} {}", sign(operator), self.date(term, (*day)?)))
                });
                let bounds: Vec<String> = bounds.collect();
                if is_negated { format!("({})", bounds.join(" OR ")) } else { bounds.join(" AND ") }
            }
        }
    }

    fn like(&self, value: &str, not: &str, place: Place, text: &str) -> String {
        let (value, text) = match self.dialect.features().evaluation.like_ignores_ascii_case {
            true => (value.to_owned(), text.to_owned()),
            false => (format!("lower({value})"), text.to_lowercase()),
        };
        let escaped = text.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let (before, after) = (
            if place == Place::Start { "" } else { "%" },
            if place == Place::End { "" } else { "%" },
        );
        let escape = if escaped != text || text.contains('\\') { " ESCAPE '!'" } else { "" };
        format!(
            "{value} {not}LIKE {}{escape}",
            self.dialect.string(&format!("{before}{escaped}{after}"))
        )
    }

    fn literal(&self, literal: &Literal) -> String {
        match literal {
            Literal::Number(digits) => digits.clone(),
            Literal::Text(text) => self.dialect.string(text),
            Literal::Truth(truth) => truth.to_string().to_uppercase(),
        }
    }

    fn date(&self, term: &Term, day: Date) -> String {
        let is_text = !self.dialect.features().types.has_temporal_types
            || term.field().is_some_and(|field| self.is_text(field));
        format!("{}'{day}'", if is_text { "" } else { "DATE " })
    }

    pub(super) fn is_text(&self, field: &Field) -> bool {
        !matches!(self.schema[field.column].source.kind, kind if kind.is_numeric() || kind.is_timestamp() || kind == TypeKind::Date)
    }
}

fn sign(operator: Operator, is_negated: bool) -> &'static str {
    let signs = match operator {
        Operator::Equal => ["=", "<>"],
        Operator::Less => ["<", ">="],
        Operator::AtMost => ["<=", ">"],
        Operator::More => [">", "<="],
        Operator::AtLeast => [">=", "<"],
    };
    signs[usize::from(is_negated)]
}
