//! Sorting: "sorted by age", "in descending order of price", "by age from oldest to youngest".

use askql_catalog::TableId;

use super::draft::{Draft, Role};
use super::leads::Lead;
use super::{At, Parser, Parses, pick};
use crate::offline::english::Word::*;
use crate::offline::plan::{Direction, Term, Top as Ranking};
use crate::offline::schema::Kind;

impl Parser<'_> {
    pub(super) fn orderings(&self, draft: &Draft, start: At) -> Parses<Draft> {
        let start = self.skip(start, &[Comma, And, Stop]);
        let (mut direction, at) = self.announcement(start);
        let (table, top) = (draft.rows.table, &draft.rows.top);
        let mut keys = Vec::new();
        if let Some(at) = self.literally(at, "by of").filter(|_| at.position > start.position) {
            let at = self.skip(at, &[Article, Their]);
            let said = self.direction(at).filter(|_| direction.is_none());
            direction = direction.or(said.map(|(said, _)| said));
            keys = self.sort_keys(draft, said.map_or(at, |(_, at)| at));
        } else if let Some(at) = self.word(at, &[By]) {
            // Of an amount, or of a top few, a bare "by" says what to group or to rank by.
            let is_list = draft.role == Role::Listed && *top == Ranking::default();
            keys = self.sort_keys(draft, self.skip(at, &[Their]));
            keys.retain(|(key, at)| {
                is_list && matches!(key, Term::Field(_))
                    || self.direction(self.skip(*at, &[Comma])).is_some()
            });
        } else if direction.is_some() && direction == top.direction && top.count.is_some() {
            return vec![(draft.clone(), at)];
        } else if direction.is_some() {
            let own = self.label(&Vec::new(), table);
            let shown = if draft.outputs.is_empty() { &own } else { &draft.outputs };
            keys.extend(shown.first().filter(|_| shown.len() == 1).map(|term| (term.clone(), at)));
        }
        let ordered = |(term, at): (Term, At)| {
            let next = self.skip(at, &[Comma]);
            let said = || self.direction(next).or_else(|| self.ends(table, &term, next));
            let (direction, at) =
                direction.zip(Some(at)).or_else(said).unwrap_or((Direction::Ascending, at));
            let mut draft = draft.clone();
            draft.order.push((term, direction));
            (draft, at)
        };
        keys.into_iter().map(ordered).collect()
    }

    /// "sorted", "in descending order", "sort the results alphabetically"
    fn announcement(&self, mut at: At) -> (Option<Direction>, At) {
        let mut direction = None;
        loop {
            if let Some((said, next)) = self.direction(at).filter(|_| direction.is_none()) {
                (direction, at) = (Some(said), next);
            } else if let Some(next) = self.word(at, &[Sort]) {
                at = self.skip(next, &[Aside]);
            } else {
                return (direction, at);
            }
        }
    }

    fn sort_keys(&self, draft: &Draft, at: At) -> Parses<Term> {
        let table = draft.rows.table;
        let fields = self
            .fields(table, at)
            .into_iter()
            .filter(|(field, _)| self.schema[field.column].kind != Kind::Opaque);
        let mut keys: Parses<Term> = fields.map(|(field, at)| (Term::Field(field), at)).collect();
        keys.extend(self.measures(table, &Lead::default(), at));
        keys.extend(self.word(at, &[Frequency]).map(|at| (Term::group_size(table), at.plus(1))));
        keys
    }

    /// "from the oldest to the youngest", "newest first"
    fn ends(&self, table: TableId, key: &Term, at: At) -> Option<(Direction, At)> {
        let end = |at: At| {
            let tops = self.superlatives(table, self.skip(at, &[Article])).into_iter();
            tops.filter(|(top, _)| top.measure.as_ref() == Some(key))
                .find_map(|(top, at)| Some((top.direction?, at)))
        };
        let (direction, at) = end(self.literally(at, "from").unwrap_or(at))?;
        let last = self.word(at, &[To]).and_then(end).filter(|(other, _)| *other != direction);
        Some((direction, last.map(|(_, at)| at).or(self.literally(at, "first"))?))
    }

    /// "descending", "in alphabetical order"
    fn direction(&self, at: At) -> Option<(Direction, At)> {
        let start = self.skip(self.literally(at, "in").unwrap_or(at), &[Article]);
        let (direction, at) = pick!(self, start, Toward(direction) => direction)
            .into_iter()
            .max_by_key(|(_, at)| at.position)?;
        Some((direction, self.literally(at, "order").unwrap_or(at)))
    }
}
