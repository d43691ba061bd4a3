//! What may follow a column's name: "is not 'x' or 'y'", "between 1 and 5", "contains 'x'".

use askql_catalog::TypeKind;

use super::merge::is_range;
use super::{At, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::join_paths::is_to_one;
use crate::offline::link::Meaning;
use crate::offline::plan::{ColumnId, Field, Filter, Literal, Operator, Test};
use crate::offline::schema::Kind;
use crate::offline::storage::is_date_like;
use crate::offline::thesaurus::Form;
use crate::offline::tokens::{Shape, Token};

const MULTIPLIERS: [(&str, f64); 3] = [("thousand", 1e3), ("million", 1e6), ("billion", 1e9)];
/// A column in these units holds another number than the one that people say.
const SCALES: [&str; 4] = ["cent", "thousand", "million", "billion"];
const UNITS: &str = "dollar euro pound cent percent year month week day hour minute second \
    millisecond meter metre mile kg km cm thousand million billion";

impl Parser<'_> {
    /// One test on the field, or two joined by "and" or "or".
    pub(super) fn tested(&self, field: &Field, at: At) -> Parses<Filter> {
        let verb = self.skip(self.skip(at, &[Relative]), &[Be, Do]);
        let is_contracted = self.word(self.skip(at, &[Relative]), &[Not]).is_some();
        let negation = self.word(verb, &[Not]).or(is_contracted.then_some(verb));
        let at = self.skip(negation.unwrap_or(verb), &[Either]);
        // Of many children, "is not" and "is over" could mean any, all or their sum.
        let is_clear = |test: &Test| {
            is_to_one(&field.path) || negation.is_none() && matches!(test, Test::OneOf(_))
        };
        let mut found = Vec::new();
        for (test, at) in self.tests(field, at).into_iter().filter(|(test, _)| is_clear(test)) {
            let first = if test == Test::Missing {
                self.missing(field.clone())
            } else {
                Filter::on(field.clone(), test.clone())
            };
            found.push((
                if negation.is_some() { first.clone().negated() } else { first.clone() },
                at,
            ));
            if negation.is_some() || matches!(test, Test::OneOf(_)) {
                continue;
            }
            for (other, at) in
                self.word(at, &[Or]).map(|at| self.tests(field, at)).unwrap_or_default()
            {
                found
                    .push((Filter::Any(vec![first.clone(), Filter::on(field.clone(), other)]), at));
            }
            for (other, at) in
                self.word(at, &[And]).map(|at| self.tests(field, at)).unwrap_or_default()
            {
                if is_range(&test, &other) {
                    let outside = |test: &Test| Filter::on(field.clone(), test.clone()).negated();
                    found.push((Filter::Any(vec![outside(&test), outside(&other)]).negated(), at));
                }
            }
        }
        found
    }

    fn tests(&self, field: &Field, at: At) -> Parses<Test> {
        let kind = &self.schema[field.column].kind;
        let mut found = Vec::new();
        found.extend(
            self.word(at, &[Missing])
                .filter(|_| *kind != Kind::Opaque)
                .map(|at| (Test::Missing, at)),
        );
        let joints = if *kind == Kind::Number { "of" } else { "of in" };
        let equal = self.literally(at, joints).or(self.word(at, &[Compare(Operator::Equal)]));
        for start in [Some(at), equal].into_iter().flatten() {
            found.extend(self.equalities(field, start));
        }
        match kind {
            Kind::Number | Kind::Id => {
                let at = self.literally(at, "of").unwrap_or(at);
                found.extend(self.bounds(at, &|at| self.amount(field, at)));
                for (operator, at) in self.comparisons(at) {
                    found.extend(self.scalars(field, operator, at));
                }
                let compared = self.comparatives(field.column.table, at).into_iter();
                found.extend(
                    compared
                        .filter(|((said, _), _)| said.column == field.column)
                        .map(|((_, test), at)| (test, at)),
                );
            }
            Kind::Date | Kind::Year => {
                found.extend(self.time_tests(field, self.skip(at, &[During]), true))
            }
            Kind::Text if self.is_searchable(field) => {
                for (place, at) in pick!(self, at, Match(place) => place) {
                    let fragment = self.letter(at).or(self.fragment(self.skip(at, &[Article])));
                    found.extend(fragment.map(|(text, at)| (Test::Matches(place, text), at)));
                }
            }
            _ => {}
        }
        found
    }

    /// "'x'", "x, y or z", "3 or 4"
    pub(super) fn equalities(&self, field: &Field, at: At) -> Parses<Test> {
        let column = &self.schema[field.column];
        let is_key_of = |other: &ColumnId| {
            self.schema
                .paths(field.column.table, other.table)
                .into_iter()
                .any(|path| Field::new(path, *other).column == field.column)
        };
        let one = |at: At| -> Parses<Vec<Literal>> {
            let mut known = self.value(at);
            known.retain(|((other, _), _)| *other == field.column || is_key_of(other));
            let known: Parses<_> =
                known.into_iter().map(|((_, values), at)| (values, at)).collect();
            let spelt = match (&column.kind, self.token(at).map(|token| &token.shape)) {
                _ if !known.is_empty() => return known,
                (Kind::Number | Kind::Id | Kind::Year, _) => self.amount(field, at),
                (Kind::Text, Some(Shape::Quoted(text) | Shape::Number(text))) => {
                    // The 2024 of "packed in 2024" is part of a date, never all of one.
                    let is_date_part = text.parse::<u32>().is_ok()
                        && column.values.iter().any(|value| is_date_like(value));
                    let may_hold =
                        !column.has_all_values && !is_date_part || column.values.contains(text);
                    may_hold.then(|| (Literal::Text(text.clone()), at.past(1).plus(2)))
                }
                _ => None,
            };
            spelt.into_iter().map(|(literal, at)| (vec![literal], at)).collect()
        };
        self.any_of(at, &one)
            .into_iter()
            .map(|(literals, at)| (Test::OneOf(literals), at))
            .collect()
    }

    /// One or more known values of one column.
    pub(super) fn values(&self, at: At) -> Parses<(ColumnId, Vec<Literal>)> {
        let mut columns: Vec<ColumnId> =
            self.value(at).into_iter().map(|((column, _), _)| column).collect();
        columns.dedup();
        let lists = |column: ColumnId| {
            let own = |at| {
                self.value(at)
                    .into_iter()
                    .filter(|((own, _), _)| *own == column)
                    .map(|((_, values), at)| (values, at))
                    .collect()
            };
            self.any_of(at, &own).into_iter().map(move |(values, at)| ((column, values), at))
        };
        columns.into_iter().flat_map(lists).collect()
    }

    fn value(&self, at: At) -> Parses<(ColumnId, Vec<Literal>)> {
        let starts = [Some(at), self.word(at, &[Article])].into_iter().flatten();
        let value = |(meaning, at): (&Meaning, At)| match meaning {
            Meaning::Value(column, texts) => {
                Some(((*column, texts.iter().cloned().map(Literal::Text).collect()), at))
            }
            _ => None,
        };
        starts.flat_map(|start| self.meanings(start)).filter_map(value).collect()
    }

    /// "x", "x or y", "x, y or z"
    fn any_of(&self, at: At, one: &dyn Fn(At) -> Parses<Vec<Literal>>) -> Parses<Vec<Literal>> {
        let mut found = one(at);
        for (first, at) in found.clone().into_iter().filter(|_| self.may_step()) {
            let comma = self.word(at, &[Comma]);
            let or = self.word(comma.unwrap_or(at), &[Or]);
            let rest = or.or(comma).map(|at| self.any_of(at, one)).unwrap_or_default();
            let rest = rest.into_iter().filter(|(rest, _)| or.is_some() || rest.len() > 1);
            found.extend(rest.map(|(rest, at)| ([first.clone(), rest].concat(), at)));
        }
        found
    }

    /// "over", "at least", "greater than"
    pub(super) fn comparisons(&self, at: At) -> Parses<Operator> {
        let than = pick!(self, at, Comparative(operator) => operator).into_iter();
        let than = than.filter_map(|(operator, at)| Some((operator, self.word(at, &[Than])?)));
        than.chain(pick!(self, at, Compare(operator) => operator)).collect()
    }

    /// What a number is compared with: "10", "the average".
    pub(super) fn operands(&self, field: &Field, operator: Operator, at: At) -> Parses<Test> {
        let amount =
            self.amount(field, at).map(|(literal, at)| (Test::Compare(operator, literal), at));
        amount.into_iter().chain(self.scalars(field, operator, at)).collect()
    }

    /// "over 5", "5 or more", "between 5 and 9", "5 to 9"
    pub(super) fn bounds(
        &self,
        at: At,
        number: &dyn Fn(At) -> Option<(Literal, At)>,
    ) -> Parses<Test> {
        let compared =
            self.comparisons(at).into_iter().filter(|(operator, _)| *operator != Operator::Equal);
        let compared = compared.filter_map(|(operator, at)| {
            number(at).map(|(bound, at)| (Test::Compare(operator, bound), at))
        });
        let mut found: Parses<Test> = compared.collect();
        let between = self.word(at, &[Between]);
        if let Some((low, at)) = number(between.or(self.literally(at, "from")).unwrap_or(at)) {
            let high = self.word(at, &[if between.is_some() { And } else { To }]).and_then(number);
            found.extend(high.map(|(high, at)| (Test::Between(low.clone(), high), at)));
            let beyond = pick!(self, at, OrBeyond(operator) => operator)
                .into_iter()
                .filter(|_| between.is_none());
            found.extend(beyond.map(|(operator, at)| (Test::Compare(operator, low.clone()), at)));
        }
        found
    }

    /// How many of something: "3", "at least two". "A single" is left unread, since after a
    /// negation it means "any".
    pub(super) fn quantities(&self, at: At) -> Parses<Test> {
        let number = |at: At| {
            let (digits, at) = self.number(at)?;
            Some((Literal::Number(digits), at))
        };
        let exactly = number(self.skip(at, &[Compare(Operator::Equal)]));
        let mut found = self.bounds(at, &number);
        found.extend(exactly.map(|(count, at)| (Test::OneOf(vec![count]), at)));
        found
    }

    /// A number, with its unit if the column's name or note says that it is in that unit.
    pub(super) fn amount(&self, field: &Field, at: At) -> Option<(Literal, At)> {
        let column = &self.schema[field.column];
        let is_in = |unit: &str| column.mentions(&Form::new(unit));
        let sign = self.literally(at, "$").filter(|_| is_in("dollar") || is_in("usd"));
        let (mut digits, mut at) = self.number(sign.unwrap_or(at))?;
        let unit = |at: At| self.token(at).map(|token| &token.form);
        if let Some((name, factor)) =
            MULTIPLIERS.into_iter().find(|(name, _)| unit(at).is_some_and(|unit| unit.is_in(name)))
            && !is_in(name)
        {
            digits = ((digits.parse::<f64>().ok()? * factor * 100.0).round() / 100.0).to_string();
            at = at.past(1);
        }
        let said = unit(at).filter(|unit| unit.is_in(UNITS) && column.mentions(unit));
        if self.is_scaled(field)
            && !said.is_some_and(|unit| SCALES.iter().any(|scale| unit.is_in(scale)))
        {
            return None;
        }
        if column.head.is_in("age") && unit(at).is_some_and(|unit| unit.is_in("year")) {
            at = self.literally(at.past(1), "old").unwrap_or(at.past(1));
        } else if said.is_some() {
            at = at.past(1);
        }
        Some((Literal::Number(digits), at))
    }

    pub(super) fn is_scaled(&self, field: &Field) -> bool {
        SCALES.iter().any(|scale| self.schema[field.column].mentions(&Form::new(scale)))
    }

    pub(super) fn is_searchable(&self, field: &Field) -> bool {
        let column = &self.schema[field.column];
        column.kind == Kind::Text && column.source.kind == TypeKind::Text
    }

    /// Text to search for: "'x'", "the letter x".
    pub(super) fn fragment(&self, at: At) -> Option<(String, At)> {
        let announced = self.word(at, &[Text]);
        let at = announced.unwrap_or(at);
        let token = self.token(at)?;
        match &token.shape {
            Shape::Quoted(text) if !text.is_empty() => Some((text.clone(), at.past(1))),
            Shape::Word if announced.is_some() => Some((token.form.text.clone(), at.past(1))),
            _ => None,
        }
    }

    /// The S of "starts with S". Before any other word, "a" is an article.
    fn letter(&self, at: At) -> Option<(String, At)> {
        let Token { shape: Shape::Word, form, .. } = self.token(at)? else { return None };
        let next = at.past(1);
        let is_last = self.token(next).is_none() || self.word(next, &[Stop]).is_some();
        let is_letter = form.text.parse().is_ok_and(char::is_alphabetic);
        (is_letter && is_last).then(|| (form.text.clone(), next))
    }
}
