//! What can be said of a row: "status is open", "in Paris", "with no email", "older than 30".

use askql_catalog::{JoinEdge, TableId};

use super::leads::Lead;
use super::{After, At, IMPLIED_ROUTE, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::join_paths::{is_same_entity, is_to_one};
use crate::offline::link::Cost;
use crate::offline::plan::{ColumnId, Field, Filter, Literal, Place, Test};
use crate::offline::schema::Kind;

impl Parser<'_> {
    /// One condition on the rows of `table`, negated if its lead is.
    pub(super) fn conditions(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        if !self.may_step() {
            return Vec::new();
        }
        let mut found = self.times(table, lead, at);
        found.extend(self.events(table, lead, at));
        found.extend(self.deeds(table, lead, at));
        if lead.preposition.is_none() || lead.has(&[Preposition]) || lead.verb.is_some() {
            found.extend(self.relations(table, lead, at));
            found.extend(self.identities(table, lead, at));
            found.extend(self.bare_values(table, lead, at));
            found.extend(self.column_tests(table, lead, at));
            found.extend(self.tests_before_columns(table, lead, at));
            found.extend(self.measure_tests(table, lead, at));
        }
        if lead.verb.is_none() && lead.preposition.is_none() {
            found.extend(self.predicates(table, lead, at));
        }
        let sense = |filter: Filter| if lead.is_negated() { filter.negated() } else { filter };
        found.into_iter().map(|(filter, at)| (sense(filter), at)).collect()
    }

    /// "price is over 10", "a status other than paid", "an email"
    fn column_tests(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found = Vec::new();
        let start = self.skip(at, &[Article, Their]);
        for (field, at) in
            self.far_fields(table, start).into_iter().chain(self.counters(table, start))
        {
            if !self.explains(lead, &field.path, Some(field.column)) {
                continue;
            }
            let column = &self.schema[field.column];
            // "The invoice total of 2023" is no invoice whose total is 2023.
            let is_one_name = lead.is_only(&[])
                && column.kind == Kind::Number
                && self.number(self.skip(at, &[Of])).is_some();
            found.extend(self.tested(&field, at).into_iter().filter(|_| !is_one_name));
            if lead.has(&[Have, With, No])
                && field.path.is_empty()
                && column.may_be_absent()
                && self.word(at, &[With, Relative, Named]).is_none()
            {
                found.push((self.missing(field).negated(), at.plus(2)));
            }
        }
        found
    }

    /// "the English language", "above age 20", "more than 10 seats", "'x' in the title"
    fn tests_before_columns(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found = self.values_with_columns(table, lead, at);
        let mut add = |field: &Field, test, at| {
            if self.explains(lead, &field.path, Some(field.column)) {
                found.push((Filter::on(field.clone(), test), at));
            }
        };
        let is_number = |(field, _): &(Field, At)| self.schema[field.column].kind == Kind::Number;
        let article = self.skip(at, &[Article]);
        for (operator, at) in self.comparisons(article) {
            for (field, at) in
                self.fields(table, self.skip(at, &[Article])).into_iter().filter(is_number)
            {
                let operands = self.operands(&field, operator, self.skip(at, &[Of]));
                operands.into_iter().for_each(|(test, at)| add(&field, test, at));
            }
            for (field, test, at) in self.averages(table, operator, at) {
                add(&field, test, at);
            }
        }
        for (operator, at) in pick!(self, article, Comparative(operator) => operator) {
            for (field, at) in self.fields(table, at).into_iter().filter(is_number) {
                let operands = self.word(at, &[Than]).map(|at| self.operands(&field, operator, at));
                operands.into_iter().flatten().for_each(|(test, at)| add(&field, test, at));
            }
        }
        for (test, at) in self.quantities(at) {
            let fields = self.fields(table, at).into_iter().filter(is_number);
            fields
                .filter(|(field, _)| !self.is_scaled(field))
                .for_each(|(field, at)| add(&field, test.clone(), at));
        }
        if let Some((text, at)) = self.fragment(article).filter(|_| lead.relates()) {
            for (field, at) in
                self.word(at, &[Within]).map(|at| self.fields(table, at)).unwrap_or_default()
            {
                if self.is_searchable(&field) {
                    add(&field, Test::Matches(Place::Anywhere, text.clone()), at.plus(1));
                }
            }
        }
        if let Some(at) = self.word(article, &[Missing]) {
            let fields = self.fields(table, self.skip(at, &[Article])).into_iter();
            let fields = fields.filter(|(field, _)| {
                lead.verb.is_none()
                    && field.path.is_empty()
                    && self.schema[field.column].kind != Kind::Opaque
            });
            found.extend(fields.map(|(field, at)| (self.missing(field), at)));
        }
        found
    }

    /// "the English language", "cash as their method"
    fn values_with_columns(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found = Vec::new();
        for ((column, values), at) in self.values(at) {
            for start in [Some(at), self.word(at, &[As])].into_iter().flatten() {
                for (field, at) in self.far_fields(table, start) {
                    if field.column == column && self.explains(lead, &field.path, Some(column)) {
                        found.push((Filter::on(field, Test::OneOf(values.clone())), at));
                    }
                }
            }
        }
        found
    }

    /// A value with no column named: "are open", "from Paris", "written by Ann Lee".
    fn bare_values(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let is_present = at.position > 0 && self.tokens[at.position - 1].form.is_in("is are");
        let start = self.skip(at, &[Still]);
        let mut found = Vec::new();
        for ((column, values), next) in self
            .values(start)
            .into_iter()
            .filter(|_| !lead.is_only(&[Comma, And]) || lead.is_only(&[]))
        {
            let is_participle = !lead.relates() || lead.has(&[Have]) && lead.has(&[Be]);
            let after = if is_participle && !self.schema.is_label(column) {
                After::Participle
            } else {
                After::Other
            };
            for path in self.schema.paths(table, column.table) {
                let Some(cost) = self.value_cost(table, lead, &path, column, &values) else {
                    continue;
                };
                // "Were issued" may as well be about a date of issue; "are issued" is a status.
                let cost = cost
                    + Cost::from(is_participle && !is_present && start.position == at.position);
                let filter = Filter::on(Field::new(path, column), Test::OneOf(values.clone()));
                found.push((filter, At { after, ..next.plus(cost) }));
            }
        }
        found
    }

    /// The 3 of "order 3".
    fn identities(&self, table: TableId, lead: &Lead, at: At) -> Option<(Filter, At)> {
        let (own, noun) = (&self.schema[table], &self.tokens[at.position.checked_sub(1)?].form);
        let (digits, at) = self.number(at)?;
        let [key] = own.key[..] else { return None };
        let is_clear = lead.is_only(&[])
            && own.has_word(noun)
            && !noun.is_plural()
            && !own.columns.iter().any(|column| column.head.is_in("number"));
        let filter = Filter::on(Field::own(key), Test::OneOf(vec![Literal::Number(digits)]));
        (is_clear && self.schema[key].kind == Kind::Id).then_some((filter, at.plus(1)))
    }

    /// What it costs to read a bare value as one of `column`, if it can be so read.
    fn value_cost(
        &self,
        table: TableId,
        lead: &Lead,
        path: &[JoinEdge],
        column: ColumnId,
        values: &[Literal],
    ) -> Option<Cost> {
        let own = &self.schema[column];
        if own.kind != Kind::Text || !self.explains(lead, path, Some(column)) {
            return None;
        }
        let is_label = self.schema.is_label(column);
        if is_same_entity(path) || is_label && is_to_one(path) {
            return Some(Cost::from(!is_label && own.head.is_in("name")));
        }
        // A city that only employees live in is still a question about the customers' own city.
        let has_its_own =
            self.schema[table].columns.iter().any(|other| other.head.meaning == own.head.meaning);
        let is_name = matches!(values.first(), Some(Literal::Text(text)) if text.starts_with(char::is_uppercase));
        let is_state = own.has_word_in("status result stage");
        match () {
            _ if !lead.relates() || !is_label && (has_its_own || is_state) => None,
            _ if is_to_one(path) => (is_name || lead.verb.is_some()).then_some(1),
            _ => (lead.verb.is_some() || is_label && lead.has(&[Relate, Have, With]))
                .then_some(IMPLIED_ROUTE),
        }
    }

    /// A word before a noun: "open", "active", "type A".
    pub(super) fn adjectives(&self, table: TableId, at: At) -> Parses<Filter> {
        if let Some(at) = self.literally(at, "non") {
            return self
                .adjectives(table, at)
                .into_iter()
                .map(|(filter, at)| (filter.negated(), at))
                .collect();
        }
        let lead = Lead::default();
        let mut found = self.flags(table, at);
        found.extend(
            self.values_with_columns(table, &lead, at)
                .into_iter()
                .filter(|(filter, _)| matches!(filter, Filter::Test(..))),
        );
        found.extend(self.bare_values(table, &lead, at));
        for (field, at) in
            self.fields(table, at).into_iter().filter(|(field, _)| field.path.is_empty())
        {
            let values =
                self.values(at).into_iter().filter(|((column, _), _)| *column == field.column);
            found.extend(
                values
                    .map(|((_, values), at)| (Filter::on(field.clone(), Test::OneOf(values)), at)),
            );
        }
        found
    }

    fn flags(&self, table: TableId, at: At) -> Parses<Filter> {
        let flag = |(field, at): (Field, At)| match &self.schema[field.column].kind {
            Kind::Flag(yes) if is_same_entity(&field.path) => {
                // A column may hold both 'Y' and 'y'.
                let spellings = match yes {
                    Literal::Text(yes) => (self.schema[field.column].values.iter())
                        .filter(|value| value.eq_ignore_ascii_case(yes))
                        .map(|value| Literal::Text(value.clone()))
                        .collect(),
                    _ => vec![yes.clone()],
                };
                let test = Test::OneOf(spellings);
                Some((Filter::on(field, test), At { after: After::Participle, ..at }))
            }
            _ => None,
        };
        self.fields(table, self.skip(at, &[Still, Article])).into_iter().filter_map(flag).collect()
    }

    /// "are active", "older than 30", "named Ann"
    fn predicates(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found =
            if lead.has(&[Be, Have, With, Not, No]) { self.flags(table, at) } else { Vec::new() };
        found.extend(
            self.comparatives(table, at)
                .into_iter()
                .map(|((field, test), at)| (Filter::on(field, test), at)),
        );
        for label in &self.schema[table].label {
            let tests = self.word(at, &[Named]).map(|at| self.equalities(&Field::own(*label), at));
            found.extend(
                tests
                    .into_iter()
                    .flatten()
                    .map(|(test, at)| (Filter::on(Field::own(*label), test), at)),
            );
        }
        found
    }

    pub(super) fn missing(&self, field: Field) -> Filter {
        let null = Filter::on(field.clone(), Test::Missing);
        let column = &self.schema[field.column];
        let may_hold_empty_text = !column.has_all_values && self.is_searchable(&field);
        if !may_hold_empty_text && !column.values.iter().any(String::is_empty) {
            return null;
        }
        Filter::Any(vec![null, Filter::on(field, Test::OneOf(vec![Literal::Text(String::new())]))])
    }
}
