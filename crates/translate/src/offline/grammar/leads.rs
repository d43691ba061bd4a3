//! The little words that lead into a condition: "that were not written by".

use askql_catalog::{JoinEdge, TableId};

use super::{At, Parser, Parses};
use crate::offline::english::Word::{self, *};
use crate::offline::link::Meaning;
use crate::offline::plan::ColumnId;
use crate::offline::schema::Kind;
use crate::offline::thesaurus::Form;
use crate::offline::tokens::Shape;

const GLUE: [Word; 12] =
    [Relative, Be, Do, Have, With, Relate, Happen, Adverb, Not, No, Preposition, During];

#[derive(Debug, Clone, Default)]
pub(super) struct Lead<'a> {
    words: Vec<Word>,
    /// A verb that the grammar does not know. The condition must be one that explains it.
    pub verb: Option<&'a Form>,
    pub preposition: Option<&'a Form>,
}

impl Lead<'_> {
    pub fn has(&self, words: &[Word]) -> bool {
        self.words.iter().any(|word| words.contains(word))
    }

    pub fn is_negated(&self) -> bool {
        self.has(&[Not, No])
    }

    /// Whether it says that the rows stand in some relation to what follows.
    pub fn relates(&self) -> bool {
        self.verb.is_some() || self.has(&[Have, With, Relate, Do, Preposition, No])
    }

    pub fn is_only(&self, words: &[Word]) -> bool {
        self.verb.is_none() && self.words.iter().all(|word| words.contains(word))
    }

    /// Whether it starts the sentence's own predicate, which is about the sentence's subject.
    pub fn is_main_verb(&self) -> bool {
        matches!(self.words.first(), Some(Be | Do | Have))
    }

    pub fn is_by(&self) -> bool {
        self.preposition.is_some_and(|word| word.text == "by")
    }

    fn admits(&self, word: Word) -> bool {
        match word {
            _ if self.preposition.is_some() || self.has(&[No]) => false,
            Not | No => !self.is_negated(),
            Relative => self.is_only(&[Comma, And]),
            Relate | Happen => self.verb.is_none() && !self.has(&[Relate, Happen]),
            _ => self.words.len() < 6,
        }
    }
}

impl<'a> Parser<'a> {
    /// Every lead from here, the empty one too.
    pub(super) fn leads(&self, table: TableId, mut at: At) -> Parses<Lead<'a>> {
        let mut first = Lead::default();
        for word in [Comma, And] {
            if let Some(next) = self.word(at, &[word]) {
                first.words.push(word);
                at = next;
            }
        }
        let mut leads = vec![(first, at)];
        let mut done = 0;
        while let Some((lead, at)) = leads.get(done).cloned().filter(|_| self.may_step()) {
            leads.extend(self.longer_leads(table, &lead, at));
            done += 1;
        }
        leads
    }

    fn longer_leads(&self, table: TableId, lead: &Lead<'a>, at: At) -> Parses<Lead<'a>> {
        let Some(token) = self.token(at) else { return Vec::new() };
        let glue = self.pick(at, |word| GLUE.contains(&word).then_some(word));
        let mut leads = Vec::new();
        for (word, next) in &glue {
            // "Isn't" is both a verb and a negation, and is read as the negation alone.
            let is_negation = glue.iter().any(|(other, _)| matches!(other, Not | No));
            let is_repeat = *word == During && glue.iter().any(|(other, _)| *other == Preposition);
            let is_named = matches!(word, Relate | Happen) && self.means_more(table, at);
            if !lead.admits(*word)
                || is_negation && !matches!(word, Not | No)
                || is_repeat
                || is_named
            {
                continue;
            }
            let mut longer = lead.clone();
            longer.words.push(*word);
            if matches!(word, Preposition | During) {
                longer.preposition = Some(&token.form);
            }
            leads.push((longer, *next));
        }
        let is_little = glue.iter().any(|(word, _)| !matches!(word, Relate | Happen));
        // In "customer orders" and "media types", the second word and the first are nouns.
        let is_noun = self.meanings(at).any(|(meaning, end)| {
            matches!(meaning, Meaning::Table(_))
                && (end.position > at.position + 1
                    || !lead.has(&[Do, Not, Relative])
                        && !token.form.text.ends_with("ed")
                        && end.cost == at.cost)
        });
        if token.shape == Shape::Word
            && !is_little
            && !is_noun
            && lead.admits(Relate)
            && self.verbs[at.position]
        {
            let next = at.past(1).plus(1);
            let longer = Lead { verb: Some(&token.form), ..lead.clone() };
            let to = self.literally(next, "to").map(|after| (self.token(next), after));
            leads.extend(to.map(|(to, after)| {
                (Lead { preposition: to.map(|to| &to.form), ..longer.clone() }, after)
            }));
            leads.push((longer, next));
        }
        leads
    }

    /// Whether a verb that is usually empty, such as "received", is a value or a column here.
    fn means_more(&self, table: TableId, at: At) -> bool {
        let Some(token) = self.token(at) else { return false };
        self.is_own_value(table, at)
            || self.schema[table]
                .columns
                .iter()
                .any(|column| self.names_column(&token.form, column.id))
    }

    pub(super) fn is_own_value(&self, table: TableId, at: At) -> bool {
        self.meanings(at).any(
            |(meaning, _)| matches!(meaning, Meaning::Value(column, _) if column.table == table),
        )
    }

    pub(super) fn names_column(&self, verb: &Form, column: ColumnId) -> bool {
        let table = &self.schema[column.table];
        self.schema[column].words.iter().any(|noun| verb.is_verb_of(noun) && !table.has_word(noun))
    }

    /// Whether the verb is true of every row of the table: it names the table, or a date that
    /// every row has.
    pub(super) fn names_table(&self, verb: &Form, table: TableId) -> bool {
        self.is_deed(verb, table)
            || self.schema[table].words.iter().any(|noun| verb.is_verb_of(noun))
    }

    /// Whether each row of the table is one doing of the verb, as an inspection is of "inspect".
    pub(super) fn is_deed(&self, verb: &Form, table: TableId) -> bool {
        let table = &self.schema[table];
        let always_dated = table
            .columns
            .iter()
            .filter(|column| column.kind == Kind::Date && !column.source.nullable);
        table.words.last().is_some_and(|noun| verb.is_verb_of(noun) && !verb.is_done_by(noun))
            || always_dated
                .filter(|column| self.is_past(column.id))
                .any(|column| self.names_column(verb, column.id))
    }

    /// Whether the lead's verb, if it has one, says no more than the path and the column do.
    pub(super) fn explains(
        &self,
        lead: &Lead,
        path: &[JoinEdge],
        column: Option<ColumnId>,
    ) -> bool {
        let names_edge = |verb, edge: &JoinEdge| {
            self.names_table(verb, edge.from())
                || self.names_table(verb, edge.to())
                || edge.columns().any(|(near, far)| {
                    self.names_column(verb, if edge.is_to_parent { near } else { far })
                })
        };
        lead.verb.is_none_or(|verb| {
            path.iter().any(|edge| names_edge(verb, edge))
                || column.is_some_and(|id| {
                    self.names_column(verb, id) || self.names_table(verb, id.table)
                })
        })
    }
}
