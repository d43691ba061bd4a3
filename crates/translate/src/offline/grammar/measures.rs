//! Things to rank and compare by: "the highest price", "the most orders", "a total fee over 90".

use askql_catalog::{JoinPath, TableId};

use super::leads::Lead;
use super::{After, At, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::join_paths::{is_same_entity, is_to_one};
use crate::offline::link::Cost;
use crate::offline::plan::Direction::{self, Ascending, Descending};
use crate::offline::plan::{
    Field, Filter, Function, Operator, Plan, Set, Term, Test, Top as Ranking,
};
use crate::offline::schema::Kind;
use crate::offline::thesaurus::singular;

impl Ranking {
    pub(super) fn by(measure: Term, direction: Direction) -> Self {
        Self { measure: Some(measure), direction: Some(direction), ..Self::default() }
    }
}

impl Parser<'_> {
    /// "with the 3 highest prices", "whose age is the lowest", "is the oldest", "by price"
    pub(super) fn rankings(&self, set: &Set, lead: &Lead, at: At) -> Parses<Ranking> {
        let (table, mut found) = (set.table, Vec::new());
        if lead.is_negated() {
            return found;
        }
        let start = self.skip(at, &[Article, Their]);
        let (count, first) =
            self.top_count(start).map_or((None, start), |(count, at)| (Some(count), at));
        for (direction, at) in pick!(self, first, Extreme(direction) => direction)
            .into_iter()
            .filter(|_| lead.relates() || lead.has(&[Be]))
        {
            let mut measures = self.measures(table, lead, self.skip(at, &[Article]));
            if self.word(first, &[Most(direction)]).is_some_and(|most| most.position == at.position)
            {
                measures.retain(|(term, _)| {
                    term.field().is_none_or(|field| !self.schema[field.column].is_time())
                });
                measures.extend(self.counts(table, lead, self.literally(at, "of").unwrap_or(at)));
            }
            found.extend(
                measures
                    .into_iter()
                    .map(|(term, at)| (Ranking { count, ..Ranking::by(term, direction) }, at)),
            );
        }
        let is_awaited =
            set.top != Ranking::default() && lead.is_by() && lead.is_only(&[Preposition]);
        let direction = set.top.direction.is_none().then_some(Descending);
        let awaited =
            |term| Ranking { measure: Some(term), direction, is_shown: true, count: None };
        for (term, at) in self.measures(table, lead, start) {
            found.extend(is_awaited.then(|| (awaited(term.clone()), at)));
            let extremes = self
                .word(at, &[Be])
                .map(|at| pick!(self, self.skip(at, &[Article]), Extreme(direction) => direction));
            found.extend(
                extremes
                    .into_iter()
                    .flatten()
                    .map(|(direction, at)| (Ranking::by(term.clone(), direction), at)),
            );
        }
        // "Top customers by revenue" adds up each one's revenue.
        let amounts = is_awaited.then(|| self.aggregates_of_sets(Function::Sum, start));
        for ((rows, sum), at) in amounts.into_iter().flatten() {
            let is_cumulative =
                sum.field().is_some_and(|field| self.schema[field.column].is_cumulative());
            let sums = self
                .rollups(table, lead, rows, sum, at.plus(1))
                .into_iter()
                .filter(|_| is_cumulative);
            found.extend(sums.map(|(sum, at)| (awaited(sum), at)));
        }
        if lead.has(&[Be]) && !lead.relates() {
            found.extend(
                self.superlatives(table, start)
                    .into_iter()
                    .filter(|(top, _)| top.measure.is_some()),
            );
        }
        for (direction, at) in pick!(self, at, Often(direction) => direction) {
            for (set, at) in
                self.sets_named_by(lead, at).into_iter().filter(|(set, _)| set.table != table)
            {
                let counts = self.rollups(table, lead, set, Term::Count, at).into_iter();
                found.extend(counts.map(|(term, at)| (Ranking::by(term, direction), at)));
            }
        }
        found
    }

    /// "with more than 2 orders", "whose average fee is over 90"
    pub(super) fn measure_tests(&self, table: TableId, lead: &Lead, at: At) -> Parses<Filter> {
        let mut found = Vec::new();
        for (test, at) in
            self.quantities(at).into_iter().filter(|_| lead.relates() || lead.has(&[Adverb, And]))
        {
            found.extend(
                self.counts(table, lead, at)
                    .into_iter()
                    .map(|(term, at)| (Filter::Test(term, test.clone()), at)),
            );
        }
        for (term, at) in self.measures(table, lead, self.skip(at, &[Article])) {
            let Term::Rollup(_, _, inner) = &term else { continue };
            let at = self.skip(self.literally(at, "of").unwrap_or(at), &[Be]);
            let tests = match inner.field() {
                Some(field) if self.schema[field.column].kind == Kind::Number => {
                    self.bounds(at, &|at| self.amount(field, at))
                }
                Some(_) => Vec::new(),
                None => self.quantities(at),
            };
            found
                .extend(tests.into_iter().map(|(test, at)| (Filter::Test(term.clone(), test), at)));
        }
        found
    }

    /// "price", "number of orders", "order count", "average fee of open permits"
    pub(super) fn measures(&self, table: TableId, lead: &Lead, at: At) -> Parses<Term> {
        let mut found = Vec::new();
        for (field, at) in self.amounts(table, at) {
            if self.schema[field.column].is_ordered()
                && self.explains(lead, &field.path, Some(field.column))
            {
                found.push((Term::Field(field), at));
            }
        }
        found.extend(
            self.word(at, &[Count]).map(|at| self.counts(table, lead, at)).unwrap_or_default(),
        );
        let counts = self.counts(table, lead, at).into_iter();
        found.extend(counts.filter_map(|(term, at)| Some((term, self.final_count(at)?))));
        for (function, at) in pick!(self, at, Aggregate(function) => function) {
            for ((set, term), at) in self.aggregates_of_sets(function, at) {
                found.extend(self.rollups(table, lead, set, term, at));
            }
        }
        found
    }

    pub(super) fn amounts(&self, table: TableId, at: At) -> Parses<Field> {
        [self.fields(table, at), self.counters(table, at)].concat()
    }

    /// "number of seats", where `seats` is a column of numbers.
    pub(super) fn counters(&self, table: TableId, at: At) -> Parses<Field> {
        let Some(at) = self.word(at, &[AmountOf]) else { return Vec::new() };
        let mut fields = self.fields(table, at.plus(2));
        fields.retain(|(field, _)| self.schema[field.column].kind == Kind::Number);
        fields
    }

    fn counts(&self, table: TableId, lead: &Lead, at: At) -> Parses<Term> {
        // "The most of the orders" is a majority.
        let sets = self.sets(at).into_iter().filter(|_| self.word(at, &[Article]).is_none());
        sets.flat_map(|(set, at)| self.rollups(table, lead, set, Term::Count, at)).collect()
    }

    /// A total over `set` for each row of `table`, or for each group if they are the same table.
    pub(super) fn rollups(
        &self,
        table: TableId,
        lead: &Lead,
        set: Set,
        term: Term,
        at: At,
    ) -> Parses<Term> {
        let is_sound = |path: &JoinPath| {
            (path.is_empty() || !is_to_one(path))
                && (!term.is_additive() || path.iter().all(|edge| !edge.is_to_parent))
                && set.top.measure.is_none()
                && (self.explains(lead, path, None)
                    || lead.verb.is_some_and(|verb| self.names_table(verb, set.table)))
        };
        let at =
            if at.after == After::Participle { at } else { At { after: After::Children, ..at } };
        let paths = self.schema.paths(table, set.table).into_iter().filter(is_sound);
        let rollup = |path: JoinPath| {
            let at = at.plus(Cost::from(term != Term::Count && path.len() > 1));
            (Term::Rollup(path, Box::new(set.clone()), Box::new(term.clone())), at)
        };
        paths.map(rollup).collect()
    }

    /// After "average": "fee", "fee of open permits", "fee in 2024".
    fn aggregates_of_sets(&self, function: Function, at: At) -> Parses<(Set, Term)> {
        let mut found = Vec::new();
        for table in self.tables_in_play() {
            for (term, at) in self.aggregates(table, function, at) {
                let owners = self
                    .word(at, &[Of])
                    .map(|at| self.sets(self.skip(at, &[All])))
                    .unwrap_or_default();
                let owners = owners.into_iter().filter(|(set, _)| set.table == table);
                let sets = owners.chain(self.restricted(Set::all(table), at.plus(1)));
                found.extend(sets.map(|(set, at)| ((set, term.clone()), at)));
            }
        }
        found
    }

    /// The function of a column of `table`. A parent's column would be counted once for each child.
    pub(super) fn aggregates(&self, table: TableId, function: Function, at: At) -> Parses<Term> {
        let fields = self.amounts(table, self.skip(at, &[Article, Their])).into_iter();
        fields.filter_map(|(field, at)| Some((self.aggregate(function, field)?, at))).collect()
    }

    pub(super) fn aggregate(&self, function: Function, field: Field) -> Option<Term> {
        let column = &self.schema[field.column];
        let fits = match function {
            Function::Sum | Function::Average => column.kind == Kind::Number,
            Function::Minimum | Function::Maximum => column.is_ordered(),
            Function::CountDistinct => column.kind != Kind::Opaque,
        };
        let is_own = is_same_entity(&field.path) || function == Function::CountDistinct;
        (fits && is_own).then_some(Term::Aggregate(function, field))
    }

    /// After a comparison of `field`: "average", "the minimum price of tools".
    pub(super) fn scalars(&self, field: &Field, operator: Operator, at: At) -> Parses<Test> {
        let table = field.column.table;
        let own = Field::own(field.column);
        let mut found: Parses<Test> = self
            .averages(table, operator, at)
            .into_iter()
            .filter(|(said, ..)| *said == own)
            .map(|(_, test, at)| (test, at))
            .collect();
        if let Some(at) = self.word(self.skip(at, &[Article]), &[Aggregate(Function::Average)]) {
            let plan = Plan::new(Set::all(table), vec![Term::Aggregate(Function::Average, own)]);
            found.push((Test::Versus(operator, Box::new(plan)), at.plus(1)));
        }
        found
    }

    /// After a comparison: "the average age", which also says what is compared.
    pub(super) fn averages(
        &self,
        table: TableId,
        operator: Operator,
        at: At,
    ) -> Vec<(Field, Test, At)> {
        let mut found = Vec::new();
        for (function, at) in
            pick!(self, self.skip(at, &[Article]), Aggregate(function) => function)
        {
            for ((set, term), at) in self.aggregates_of_sets(function, at) {
                if let Some(field) = term
                    .field()
                    .cloned()
                    .filter(|_| set.table == table && set.top.measure.is_none())
                {
                    let test = Test::Versus(operator, Box::new(Plan::new(set, vec![term])));
                    // Words that follow may narrow the average, or the rows compared with it.
                    found.push((field, test, At { after: After::Other, ..at }));
                }
            }
        }
        found
    }

    /// "older than 30", "cheaper than average"
    pub(super) fn comparatives(&self, table: TableId, at: At) -> Parses<(Field, Test)> {
        let mut found = Vec::new();
        for (scale, at) in pick!(self, at, MoreSo(scale) => scale) {
            for (field, direction) in self.scale(table, scale) {
                let operator =
                    if direction == Descending { Operator::More } else { Operator::Less };
                let tests = self.operands(&field, operator, at).into_iter();
                found.extend(tests.map(|(test, at)| ((field.clone(), test), at)));
            }
        }
        found
    }

    /// The columns that an adjective measures, and the end of them that it means.
    pub(super) fn scale(&self, table: TableId, scale: &str) -> Vec<(Field, Direction)> {
        let paths = self
            .schema
            .tables
            .iter()
            .flat_map(|other| Some(other).zip(self.schema.paths(table, other.id).pop()));
        let facets: Vec<_> = paths.filter(|(_, path)| is_same_entity(path)).collect();
        for entry in scale.split(' ') {
            let direction = if entry.ends_with('+') { Descending } else { Ascending };
            let measure = entry.trim_end_matches(['+', '-']);
            let columns = facets
                .iter()
                .flat_map(|(other, path)| other.columns.iter().map(move |column| (column, path)));
            let named: Vec<_> = columns
                .filter(|(column, _)| {
                    column.words.iter().any(|word| word.meaning == singular(measure))
                })
                .collect();
            let fields: Vec<Field> = match measure {
                "time" => self.own_dates(table),
                _ if named.is_empty() => continue,
                _ => named
                    .iter()
                    .filter(|(column, _)| column.is_ordered())
                    .map(|(column, path)| Field::new((*path).clone(), column.id))
                    .collect(),
            };
            return fields.into_iter().map(|field| (field, direction)).collect();
        }
        Vec::new()
    }
}
