//! What a question asks to see: "the names of customers", "the average and maximum price".

use askql_catalog::{JoinPath, TableId};

use super::draft::{Draft, Role};
use super::leads::Lead;
use super::{At, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::join_paths::is_to_one;
use crate::offline::link::Meaning;
use crate::offline::plan::{Field, Function, Set, Term, Top as Ranking, Unit};
use crate::offline::schema::Kind;

impl Parser<'_> {
    /// The draft with one more thing to show.
    pub(super) fn outputs(&self, draft: &Draft, at: At) -> Parses<Draft> {
        let mut draft = draft.clone();
        let is_bare = self.word(at, &[Article, All, Their]).is_none();
        let mut at = self.skip(at, &[Article, All, Their]);
        if let Some(next) = self.word(at, &[Distinct, Each]) {
            (draft.is_distinct, at) = (true, next);
        }
        let mut found = self.columns(&draft, is_bare, at);
        found.extend(self.columns_of_others(&draft, at));
        found.extend(self.totals(&draft, at));
        found.extend(self.ranked_columns(&draft, at));
        found
            .extend(self.word(at, &[Count]).map(|at| self.counted(&draft, at)).unwrap_or_default());
        // "The customer count"
        let counted = self.subjects(&draft.clone().showing([Term::Count]), Role::Counted, at);
        found.extend(
            counted.into_iter().filter_map(|(draft, at)| Some((draft, self.final_count(at)?))),
        );
        found.extend(
            self.word(at, &[Everything])
                .map(|at| (draft.clone().showing([Term::Everything]), at.plus(2))),
        );
        // "The names of customers and employees" asks for two lists.
        let is_second_owner = is_bare && draft.role == Role::Owner;
        for ((path, other, draft), at) in
            self.others(&draft, at).into_iter().filter(|_| !is_second_owner)
        {
            found.push((draft.showing(self.label(&path, other)), at.plus(2)));
        }
        for (term, at) in self.periods(draft.rows.table, &Lead::default(), at) {
            found.push((draft.clone().showing([term]), at.plus(1)));
        }
        found
    }

    fn columns(&self, draft: &Draft, is_bare: bool, start: At) -> Parses<Draft> {
        let mut found = Vec::new();
        for (field, at) in self.far_fields(draft.rows.table, start) {
            let mut draft = draft.clone();
            let is_qualified = self.meanings(start).any(|(meaning, end)| {
                end.position == at.position && matches!(meaning, Meaning::Column { id, is_qualified: true } if id.table == draft.rows.table)
            });
            draft.is_hinted |= is_qualified;
            draft.is_contested |= self.is_contested(draft.rows.table, start, at);
            if is_qualified && self.schema.identifies(field.column) {
                draft.role = draft.role.max(Role::Identified);
            }
            // "The total amount" of many rows is their sum, even where a column has that name.
            let mut is_rather_a_sum = false;
            if self.token(start).is_some_and(|token| token.form.text == "total") {
                let sum = self.aggregate(Function::Sum, field.clone());
                is_rather_a_sum = sum.is_some() && draft.outputs.is_empty();
                found.extend(sum.map(|sum| (draft.clone().showing([sum]), at)));
            }
            let is_singular = !self.tokens[at.position - 1].form.is_plural()
                || self.schema[field.column].head.is_plural();
            if draft.outputs.is_empty() && is_singular && self.schema[field.column].is_cumulative()
            {
                draft.is_amount = true;
                let sum = self.aggregate(Function::Sum, field.clone());
                found.extend(sum.map(|sum| (draft.clone().showing([sum]), at.plus(1))));
            }
            // A person's name is their first and last names.
            if self.is_generic(start, at) && self.schema.is_label(field.column) {
                found.push((draft.showing(self.label(&field.path, field.column.table)), at));
                continue;
            }
            // In "the average age and weight", both are averaged.
            let term = match draft.outputs.last() {
                Some(Term::Aggregate(function, _)) if is_bare && draft.role == Role::Unnamed => {
                    self.aggregate(*function, field.clone())
                }
                _ => None,
            };
            found.push((
                draft.showing([term.unwrap_or(Term::Field(field))]),
                at.plus(is_rather_a_sum.into()),
            ));
        }
        found
    }

    /// Whether the words could as well be a column of another table that the question names.
    fn is_contested(&self, table: TableId, start: At, end: At) -> bool {
        let is_named = |other| {
            self.mentions.iter().flatten().any(|mention| mention.meaning == Meaning::Table(other))
        };
        let mut rivals = self.meanings(start).filter(|(_, at)| at.position == end.position);
        self.is_generic(start, end)
            || rivals.any(|(meaning, _)| matches!(meaning, Meaning::Column { id, is_qualified: false } if id.table != table && is_named(id.table)))
    }

    /// "the name and city of each customer", when the rows in hand are another table's.
    fn columns_of_others(&self, draft: &Draft, start: At) -> Parses<Draft> {
        let mut found = Vec::new();
        for table in self.tables_in_play().into_iter().filter(|table| *table != draft.rows.table) {
            let mut lists = vec![(Vec::new(), start)];
            while let Some((list, at)) = lists.pop().filter(|_| self.may_step()) {
                for (field, at) in self.fields(table, self.skip(at, &[Article])) {
                    let list = [list.clone(), vec![field]].concat();
                    lists.extend(self.separator(at).map(|at| (list.clone(), at)));
                    let owner = self
                        .word(at, &[Of])
                        .map(|at| self.others(draft, self.skip(at, &[All, Each])));
                    for ((path, _, draft), at) in
                        owner.into_iter().flatten().filter(|((_, other, _), _)| *other == table)
                    {
                        let terms =
                            list.iter().map(|field| Term::Field(field.clone().behind(&path)));
                        found.push((draft.showing(terms), at.plus(1)));
                    }
                }
            }
        }
        found
    }

    /// Rows of another table to show or group by, with the draft narrowed to match.
    pub(super) fn others(&self, draft: &Draft, at: At) -> Parses<(JoinPath, TableId, Draft)> {
        let other = |((path, set), at): ((JoinPath, Set), At)| {
            let (table, mut draft) = (path.last()?.to(), draft.clone());
            if !set.is_whole() {
                draft.rows = draft.rows.and(set.reached_by(&path)).filter(|_| is_to_one(&path))?;
            }
            Some(((path, table, draft), at))
        };
        self.related_sets(draft.rows.table, at).into_iter().filter_map(other).collect()
    }

    /// What stands for a row of `table`: its name, or else its key.
    pub(super) fn label(&self, path: &JoinPath, table: TableId) -> Vec<Term> {
        let mut columns = self.schema[table].label.clone();
        if let Some(last) = path.last().filter(|_| columns.is_empty()) {
            columns.extend(&self.schema[table].key);
            columns.extend(
                last.columns().map(|(_, key)| key).filter(|_| self.schema[table].key.is_empty()),
            );
        }
        columns.into_iter().map(|column| Term::Field(Field::new(path.clone(), column))).collect()
    }

    /// "the average price", "the minimum and maximum age"
    fn totals(&self, draft: &Draft, at: At) -> Parses<Draft> {
        let (mut open, mut found) = (vec![(Vec::new(), at)], Vec::new());
        while let Some((functions, at)) = open.pop().filter(|_| self.may_step()) {
            for (function, at) in
                pick!(self, self.skip(at, &[Article]), Aggregate(function) => function)
            {
                let functions = [functions.clone(), vec![function]].concat();
                open.extend(self.separator(at).map(|at| (functions.clone(), at)));
                let start = self.skip(at, &[Article, All, Their]);
                for (field, at) in self.amounts(draft.rows.table, start) {
                    let terms: Option<Vec<Term>> = functions
                        .iter()
                        .map(|function| self.aggregate(*function, field.clone()))
                        .collect();
                    let is_contested =
                        draft.is_contested || self.is_contested(draft.rows.table, start, at);
                    found.extend(
                        terms.map(|terms| {
                            (Draft { is_contested, ..draft.clone() }.showing(terms), at)
                        }),
                    );
                }
            }
        }
        found
    }

    /// "the 3 highest prices", "the most common type", "the top 5 cities"
    fn ranked_columns(&self, draft: &Draft, start: At) -> Parses<Draft> {
        let table = draft.rows.table;
        let (count, at) =
            self.top_count(start).map_or((None, start), |(count, at)| (Some(count), at));
        let mut tops = Vec::new();
        for (direction, at) in pick!(self, at, Common(direction) => direction) {
            let fields = self.fields(table, at).into_iter();
            tops.extend(
                fields.map(|(field, at)| {
                    (field, Ranking::by(Term::group_size(table), direction), at)
                }),
            );
        }
        if count.is_some() {
            for (direction, at) in pick!(self, at, Extreme(direction) => direction) {
                let fields = self.fields(table, at).into_iter().filter(|(field, _)| {
                    field.path.is_empty() && self.schema[field.column].is_ordered()
                });
                tops.extend(fields.map(|(field, at)| {
                    (field.clone(), Ranking::by(Term::Field(field), direction), at)
                }));
            }
            tops.extend(
                self.fields(table, at)
                    .into_iter()
                    .map(|(field, at)| (field, Ranking::default(), at)),
            );
        }
        let ranked = |(field, top, at): (Field, Ranking, At)| {
            let mut draft = draft.clone().showing([Term::Field(field)]);
            draft.rows = draft.rows.ranked(Ranking { count, ..top })?;
            Some((draft, at))
        };
        tops.into_iter().filter_map(ranked).collect()
    }

    /// After "how many" or "the number of": "open permits", "different cities".
    pub(super) fn counted(&self, draft: &Draft, at: At) -> Parses<Draft> {
        let table = draft.rows.table;
        let subjects = self.subjects(
            &draft.clone().showing([Term::Count]),
            Role::Counted,
            self.skip(at, &[All]),
        );
        let mut found = subjects;
        let distinct = self.word(self.skip(at, &[Article]), &[Distinct]);
        for (field, at) in self.fields(table, distinct.unwrap_or(at)) {
            // "How many seats" asks for a sum or a value, never for how many numbers there are.
            let is_countable = distinct.is_some()
                || self.schema[field.column].kind == Kind::Text && field.path.is_empty();
            let count = self.aggregate(Function::CountDistinct, field).filter(|_| is_countable);
            found.extend(count.map(|count| (draft.clone().showing([count]), at.plus(1))));
        }
        // Counts of two tables side by side are each worked out apart.
        for (set, at) in self
            .sets(at)
            .into_iter()
            .filter(|(set, _)| draft.role == Role::Each && set.table != table)
        {
            let counts = self.rollups(table, &Lead::default(), set, Term::Count, at.plus(4));
            found
                .extend(counts.into_iter().map(|(count, at)| (draft.clone().showing([count]), at)));
        }
        found
    }

    /// The last word of "order count". A column of that name is the better reading.
    pub(super) fn final_count(&self, at: At) -> Option<At> {
        self.literally(at, "count counts").map(|at| at.plus(4))
    }

    /// "month", "year", of the date that the lead means.
    pub(super) fn periods(&self, table: TableId, lead: &Lead, at: At) -> Parses<Term> {
        let mut found = Vec::new();
        for (unit, next) in
            pick!(self, at, Period(unit @ (Unit::Day | Unit::Month | Unit::Year)) => unit)
        {
            for field in self.dates_meant(table, lead, at) {
                match self.schema[field.column].kind {
                    Kind::Date => found.push((Term::Period(field, unit), next.plus(1))),
                    _ if unit == Unit::Year => found.push((Term::Field(field), next.plus(1))),
                    _ => {}
                }
            }
        }
        found
    }

    /// ",", "and", ", and"
    pub(super) fn separator(&self, at: At) -> Option<At> {
        let comma = self.word(at, &[Comma]);
        self.word(comma.unwrap_or(at), &[And]).or(comma)
    }
}
