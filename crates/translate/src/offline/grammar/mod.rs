//! Stage 3: finds every reading that uses every token.
//!
//! A rule takes a place in the question and returns all the ways to read on from it. Rules are
//! told which table's rows are in hand, so a reading that makes no sense is never built.

mod comparisons;
mod conditions;
mod draft;
mod finish;
mod groups;
mod leads;
mod measures;
mod merge;
mod order;
mod outputs;
mod question;
mod sets;
mod times;

use std::cell::{Cell, RefCell};

use askql_catalog::TableId;
use foldhash::HashMap;
use jiff::civil::Date;

use super::english::Word;
use super::join_paths::{is_same_entity, is_to_one};
use super::link::{Cost, Meaning, Mention};
use super::plan::{Field, Plan, Set};
use super::schema::Schema;
use super::tokens::{Shape, Token};

/// The steps after which a question is given up as too tangled. Everyday ones take a few hundred.
const MAX_STEPS: usize = 20_000;

/// Every table has these, so said alone they never mean another table's.
const GENERIC_COLUMNS: &str = "id name title type status description date code note";
const NAMED_ROUTE: Cost = 1;
const IMPLIED_ROUTE: Cost = 3;

/// A place in the question, and the cost of the reading that led there.
#[derive(Debug, Clone, Copy, Default)]
struct At {
    position: usize,
    cost: Cost,
    after: After,
}

/// What has just been read, where that decides what the next words can belong to.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum After {
    #[default]
    Other,
    /// A set of another table, reached by this kind of path. The next words may be about it.
    Parent,
    Children,
    /// A word such as "refunded". A date that follows would be the refund's.
    Participle,
}

type Parses<T> = Vec<(T, At)>;

pub struct Parser<'a> {
    schema: &'a Schema<'a>,
    tokens: &'a [Token],
    mentions: &'a [Vec<Mention>],
    today: Date,
    /// For each token, whether it could be a verb about the schema.
    verbs: Vec<bool>,
    steps: Cell<usize>,
    sets: RefCell<HashMap<usize, Parses<Set>>>,
}

impl At {
    fn past(self, tokens: usize) -> Self {
        Self { position: self.position + tokens, cost: self.cost, after: After::Other }
    }

    fn plus(self, cost: Cost) -> Self {
        Self { cost: self.cost + cost, ..self }
    }
}

impl<'a> Parser<'a> {
    pub fn new(
        schema: &'a Schema,
        tokens: &'a [Token],
        mentions: &'a [Vec<Mention>],
        today: Date,
    ) -> Self {
        let verbs = tokens.iter().map(|token| schema.knows_verb(&token.form)).collect();
        Self {
            schema,
            tokens,
            mentions,
            today,
            verbs,
            steps: Cell::new(0),
            sets: RefCell::default(),
        }
    }

    /// Every reading, with its cost. There is none if the search was cut short.
    pub fn readings(&self) -> Vec<(Plan, Cost)> {
        let readings =
            self.tables_in_play().into_iter().flat_map(|table| self.question(table)).collect();
        if self.steps.get() > MAX_STEPS { Vec::new() } else { readings }
    }

    /// The tables that the question names, or has a column of.
    fn tables_in_play(&self) -> Vec<TableId> {
        let table = |mention: &Mention| match mention.meaning {
            Meaning::Table(table) => Some(table),
            Meaning::Column { id, .. } => Some(id.table),
            Meaning::Word(_) | Meaning::Value(..) => None,
        };
        let mut tables: Vec<TableId> = self.mentions.iter().flatten().filter_map(table).collect();
        tables.sort();
        tables.dedup();
        tables
    }

    fn may_step(&self) -> bool {
        self.steps.set(self.steps.get() + 1);
        self.steps.get() <= MAX_STEPS
    }

    fn meanings(&self, at: At) -> impl Iterator<Item = (&'a Meaning, At)> + use<'a> {
        let mentions = self.mentions.get(at.position).into_iter().flatten();
        mentions.map(move |mention| {
            (&mention.meaning, at.past(mention.end - at.position).plus(mention.cost))
        })
    }

    /// What `choose` makes of the grammar's words here.
    fn pick<T>(&self, at: At, choose: impl Fn(Word) -> Option<T>) -> Parses<T> {
        let chosen = |(meaning, at): (&Meaning, At)| match meaning {
            Meaning::Word(word) => Some((choose(*word)?, at)),
            _ => None,
        };
        self.meanings(at).filter_map(chosen).collect()
    }

    /// The place after the longest phrase that is one of `words`.
    fn word(&self, at: At, words: &[Word]) -> Option<At> {
        let is_wanted =
            |meaning: &Meaning| matches!(meaning, Meaning::Word(word) if words.contains(word));
        self.meanings(at)
            .filter(|(meaning, _)| is_wanted(meaning))
            .map(|(_, at)| at)
            .max_by_key(|at| at.position)
    }

    /// The place after any run of `words`.
    fn skip(&self, mut at: At, words: &[Word]) -> At {
        while let Some(next) = self.word(at, words) {
            at = next;
        }
        at
    }

    fn token(&self, at: At) -> Option<&'a Token> {
        self.tokens.get(at.position)
    }

    fn literally(&self, at: At, list: &str) -> Option<At> {
        let text = &self.token(at)?.form.text;
        list.split(' ').any(|word| word == text).then(|| at.past(1))
    }

    fn number(&self, at: At) -> Option<(String, At)> {
        match &self.token(at)?.shape {
            Shape::Number(digits) => Some((digits.clone(), at.past(1))),
            _ => None,
        }
    }

    /// A column, by every path from `table` that its words allow.
    fn far_fields(&self, table: TableId, at: At) -> Parses<Field> {
        let columns = || {
            self.meanings(at).filter_map(|(meaning, next)| match meaning {
                Meaning::Column { id, is_qualified } => Some((*id, *is_qualified, next)),
                _ => None,
            })
        };
        let mut fields = Vec::new();
        for (id, is_qualified, next) in columns() {
            let is_shadowed =
                columns().any(|(own, _, end)| own.table == table && end.position == next.position);
            let is_anothers =
                (is_shadowed || self.is_generic(at, next)) && !self.is_grouped_by(id.table);
            for path in self.schema.paths(table, id.table) {
                let cost = match () {
                    _ if path.is_empty() => 0,
                    _ if is_qualified || is_same_entity(&path) => NAMED_ROUTE,
                    _ if is_anothers => continue,
                    _ => IMPLIED_ROUTE + Cost::from(!is_to_one(&path)),
                };
                fields.push((Field::new(path, id), next.plus(cost)));
            }
        }
        fields
    }

    fn is_generic(&self, start: At, end: At) -> bool {
        self.tokens[start.position..end.position]
            .iter()
            .all(|token| token.form.is_in(GENERIC_COLUMNS))
    }

    /// Whether the question says "each" of the table, anywhere.
    fn is_grouped_by(&self, table: TableId) -> bool {
        let eaches = (0..self.tokens.len())
            .filter_map(|position| self.word(At { position, ..At::default() }, &[Word::Each]));
        eaches
            .flat_map(|at| self.meanings(at))
            .any(|(meaning, _)| *meaning == Meaning::Table(table))
    }

    /// A column that has one value for each row of `table`.
    fn fields(&self, table: TableId, at: At) -> Parses<Field> {
        let mut fields = self.far_fields(table, at);
        fields.retain(|(field, _)| is_to_one(&field.path));
        fields
    }
}

/// `pick!(self, at, Word::Most(direction) => direction)`: the grammar's words that fit a pattern.
macro_rules! pick {
    ($parser:expr, $at:expr, $word:pat => $value:expr) => {
        $parser.pick($at, |word| if let $word = word { Some($value) } else { None })
    };
}
use pick;
