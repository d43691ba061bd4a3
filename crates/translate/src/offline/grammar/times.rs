//! Conditions on dates: "issued in 2024", "since March 2023", "that have shipped".

use askql_catalog::{JoinPath, TableId};

use super::leads::Lead;
use super::{After, At, Parser, Parses, pick};
use crate::offline::dates::{self, Days};
use crate::offline::english::Word::{self, *};
use crate::offline::plan::{ColumnId, Field, Filter, Literal, Operator, Test};
use crate::offline::schema::{Column, Kind};

/// Dates that may lie ahead, so that having one does not mean that the thing has happened.
const PLANNED: &str = "expire expiry expiration due end start scheduled planned expected \
    estimated required effective valid next deadline until";
/// Dates that are not when the row's own event took place.
const INCIDENTAL: &str = "birth born death died updated modified deleted last expire expiry \
    expiration due end required deadline until";

impl Parser<'_> {
    /// A time with no column named: the lead's verb names it, or the table has only one.
    pub(super) fn times(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let is_timely =
            lead.preposition.is_none_or(|word| word.is_in("in during on for from of within over"));
        if !is_timely || lead.has(&[Have, With, No]) && lead.verb.is_none() || lead.has(&[Relate]) {
            return Vec::new();
        }
        let starts_range = lead.preposition.is_some_and(|word| word.text == "from");
        let mut found = Vec::new();
        for field in self.dates_meant(table, lead, at) {
            let mut tests = self.time_tests(
                &field,
                at,
                lead.preposition.is_some() || self.number(at).is_none(),
            );
            if lead.preposition.is_some_and(|word| word.text == "over") {
                tests.retain(|_| self.number(at).is_none());
            }
            tests.extend(self.time_range(&field, at, To).filter(|_| starts_range));
            found.extend(
                tests.into_iter().map(|(test, at)| (Filter::on(field.clone(), test), at.plus(1))),
            );
        }
        found
    }

    /// The dates that a lead may refer to. Several make the question ambiguous.
    pub(super) fn dates_meant(&self, table: TableId, lead: &Lead, at: At) -> Vec<Field> {
        let times = self.schema[table].columns.iter().filter(|column| column.is_time());
        let named =
            times.filter(|column| lead.verb.is_some_and(|verb| self.names_column(verb, column.id)));
        let named: Vec<Field> = named.map(|column| Field::own(column.id)).collect();
        match lead.verb {
            _ if !named.is_empty() => named,
            Some(verb) if !self.names_table(verb, table) => Vec::new(),
            None if at.after == After::Participle => Vec::new(),
            _ => self.own_dates(table),
        }
    }

    /// When a row of the table happened. An order's item happened when the order did.
    pub(super) fn own_dates(&self, table: TableId) -> Vec<Field> {
        let own = &self.schema[table];
        let is_dated = |column: &&Column| {
            column.is_time()
                || column.is_declared_date()
                || column.head.is_in("date")
                || column.source.name.ends_with("_at")
        };
        let dates: Vec<_> = own
            .columns
            .iter()
            .filter(is_dated)
            .filter(|column| !column.has_word_in(INCIDENTAL))
            .collect();
        if !dates.is_empty() {
            let is_readable = dates.iter().all(|column| column.is_time());
            return dates
                .iter()
                .filter(|_| is_readable)
                .map(|column| Field::own(column.id))
                .collect();
        }
        let wholes = self.schema.tables.iter().filter(|whole| whole.words.len() < own.words.len());
        let wholes = wholes.filter(|whole| {
            whole.words.iter().zip(&own.words).all(|(a, b)| a.meaning == b.meaning)
        });
        let paths = wholes.flat_map(|whole| self.schema.paths(table, whole.id));
        let behind = |path: JoinPath| match &path[..] {
            [edge] if edge.is_to_parent => {
                self.own_dates(edge.to()).into_iter().map(|date| date.behind(&path)).collect()
            }
            _ => Vec::new(),
        };
        paths.flat_map(behind).collect()
    }

    pub(super) fn is_past(&self, column: ColumnId) -> bool {
        !self.schema[column].has_word_in(PLANNED)
    }

    /// "were shipped": the verb names a date, and the row has one.
    pub(super) fn events(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let Some(verb) = lead.verb.filter(|_| lead.preposition.is_none()) else {
            return Vec::new();
        };
        // In "not shipped by Ann", the negation is of more than the verb.
        let is_last = self.token(at).is_none() || self.word(at, &[Stop, Comma, And]).is_some();
        let dates = self.schema[table].columns.iter().filter(|column| column.kind == Kind::Date);
        let dates =
            dates.filter(|column| self.names_column(verb, column.id) && self.is_past(column.id));
        let dates = dates.filter(|_| is_last || !lead.is_negated());
        let at = At { after: After::Participle, ..at };
        dates.map(|column| (self.missing(Field::own(column.id)).negated(), at)).collect()
    }

    /// "after 2020", "between 2020 and 2022", and if `may_be_bare`, "2020" and "2020 or later".
    pub(super) fn time_tests(&self, field: &Field, at: At, may_be_bare: bool) -> Parses<Test> {
        let mut found = Vec::new();
        let mut operators = pick!(self, at, CompareTime(operator) => operator);
        if self.schema[field.column].kind == Kind::Year && self.names_year(at) {
            operators.extend(self.comparisons(at));
        }
        for (operator, at) in operators {
            found.extend(
                self.period(at)
                    .and_then(|(days, at)| Some((self.time_test(field, operator, days)?, at))),
            );
        }
        found.extend(self.word(at, &[Between]).and_then(|at| self.time_range(field, at, And)));
        if let Some((days, at)) = self.period(at).filter(|_| may_be_bare) {
            let beyond = pick!(self, at, OrBeyond(operator) => operator);
            for (operator, at) in beyond.into_iter().chain([(Operator::Equal, at)]) {
                found.extend(self.time_test(field, operator, days).map(|test| (test, at)));
            }
        }
        found
    }

    /// Whether a column of years has been named, so that "over 1990" can be about it.
    fn names_year(&self, at: At) -> bool {
        self.tokens[..at.position].iter().rev().take(4).any(|token| token.form.is_in("year"))
    }

    fn time_range(&self, field: &Field, at: At, joint: Word) -> Option<(Test, At)> {
        let ((from, _), at) = self.period(at)?;
        let ((_, until), at) = self.period(self.word(at, &[joint])?)?;
        Some((self.time_test(field, Operator::Equal, (from, until)).filter(|_| from < until)?, at))
    }

    fn period(&self, at: At) -> Option<(Days, At)> {
        let (days, length) = dates::period(self.tokens.get(at.position..)?, self.today)?;
        Some((days, at.past(length)))
    }

    fn time_test(&self, field: &Field, operator: Operator, (from, until): Days) -> Option<Test> {
        if self.schema[field.column].kind == Kind::Date {
            return Some(match operator {
                Operator::Equal => Test::During(Some(from), Some(until)),
                Operator::Less => Test::During(None, Some(from)),
                Operator::AtMost => Test::During(None, Some(until)),
                Operator::More => Test::During(Some(until), None),
                Operator::AtLeast => Test::During(Some(from), None),
            });
        }
        let year = |year: i16| Literal::Number(year.to_string());
        let (first, last) = (from.year(), until.year() - 1);
        let is_whole_years = from.day_of_year() == 1 && until.day_of_year() == 1;
        is_whole_years.then(|| match operator {
            Operator::Equal if first == last => Test::OneOf(vec![year(first)]),
            Operator::Equal => Test::Between(year(first), year(last)),
            Operator::Less | Operator::AtLeast => Test::Compare(operator, year(first)),
            Operator::AtMost | Operator::More => Test::Compare(operator, year(last)),
        })
    }
}
