//! Links words to tables and columns.

use askql_context::words::is_filler;

use super::{Cost, Meaning, Mention};
use crate::offline::plan::ColumnId;
use crate::offline::schema::{Column, Kind, Schema, Table};
use crate::offline::thesaurus::{Form, singular};
use crate::offline::tokens::{Shape, Token};

const MAX_NAME_TOKENS: usize = 6;
/// Words of a column's name that people leave out: "phone" for `phone_number`.
const UNSPOKEN: &str = "name code number count address amount usd dollar cent million thousand kg \
    km cm mm ms m percent";
/// Alone, these stand for no longer name: "the id" is not `customer_id`.
const NEVER_ALONE: &str = "id number count";

const LOOSE_WORD: Cost = 1;
const UNSPOKEN_WORD: Cost = 1;
const PART_OF_NAME: Cost = 2;

/// The tables and columns whose names may start at `start`.
pub fn mentions(schema: &Schema, tokens: &[Token], start: usize) -> Vec<Mention> {
    let mut found = Vec::new();
    let is_word = |token: &&Token| matches!(token.shape, Shape::Word | Shape::Number(_));
    let run: Vec<&Form> =
        tokens[start..].iter().take_while(is_word).map(|token| &token.form).collect();
    for length in 1..=run.len().min(MAX_NAME_TOKENS) {
        let (said, end) = (&run[..length], start + length);
        let Some(phrase) = Phrase::new(said) else { continue };
        let shared = shared_head(&tokens[end..]).map(|head| [said, &[head]].concat());
        let shared = shared.as_deref().and_then(Phrase::new);
        let tables =
            schema.tables.iter().filter_map(|table| Some((table.id, phrase.as_table(table)?)));
        let tables: Vec<_> = tables.collect();
        let cheapest = tables.iter().map(|(_, cost)| *cost).min();
        for (table, cost) in tables.into_iter().filter(|(_, cost)| Some(*cost) == cheapest) {
            found.push(Mention { meaning: Meaning::Table(table), end, cost });
        }
        for table in &schema.tables {
            let mut columns = phrase.as_columns(table);
            if let Some(shared) =
                shared.as_ref().filter(|_| columns.is_empty() && cheapest.is_none())
            {
                columns = shared.as_columns(table);
            }
            // A number named after a table stands for a row of it, which only a key can lead to.
            let rival = Cost::from(cheapest == Some(0));
            columns.retain(|(id, _)| rival == 0 || schema[*id].kind != Kind::Number);
            let is_qualified = table
                .words
                .last()
                .is_some_and(|last| phrase.words.iter().any(|word| word.meaning == last.meaning));
            found.extend(columns.into_iter().map(|(id, cost)| Mention {
                meaning: Meaning::Column { id, is_qualified },
                end,
                cost: cost + rival,
            }));
        }
    }
    found
}

/// The word that "first" shares in "first and last name", given the tokens after "first".
fn shared_head(rest: &[Token]) -> Option<&Form> {
    let text = |at: usize| rest.get(at).map_or("", |token| token.form.text.as_str());
    match (text(0), text(1)) {
        (",", "and") => Some(&rest.get(3)?.form),
        ("and", _) => Some(&rest.get(2)?.form),
        (",", _) => shared_head(rest.get(2..)?),
        _ => None,
    }
}

/// Words that might be a name.
struct Phrase<'a> {
    words: Vec<&'a Form>,
    /// All of them run together, for names such as `unitprice`.
    joined: String,
    /// The little words between them, which the name must have too.
    inner: Vec<&'a str>,
    /// How many words come before an "of".
    before_of: Option<usize>,
    /// It starts or ends with a little word, so it can only spell a name out: "placed at".
    is_ragged: bool,
}

impl<'a> Phrase<'a> {
    fn new(said: &[&'a Form]) -> Option<Self> {
        let is_little = |form: &&Form| is_filler(&form.text) || form.text == "'s";
        let is_ragged = is_little(said.first()?) || is_little(said.last()?);
        let (little, words): (Vec<&Form>, Vec<&Form>) = said.iter().copied().partition(is_little);
        let inner = little
            .iter()
            .map(|form| &*form.text)
            .filter(|text| !["of", "the", "'s"].contains(text));
        let joined = singular(&said.iter().map(|form| &*form.text).collect::<String>());
        let before_of = said.iter().position(|form| form.text == "of");
        (!words.is_empty()).then(|| Self {
            words,
            joined,
            inner: inner.collect(),
            before_of,
            is_ragged,
        })
    }

    fn spells(&self, name: &str) -> bool {
        let letters = name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
        name.len() >= self.joined.len()
            && letters.clone().next() == self.joined.chars().next()
            && singular(&letters.collect::<String>()) == self.joined
    }

    fn as_table(&self, table: &Table) -> Option<Cost> {
        let name: String = table.words.iter().map(|word| &*word.text).collect();
        if table.qualified.as_ref().is_some_and(|qualified| self.spells(qualified)) {
            return Some(0);
        } else if self.spells(&name) {
            return Some(Cost::from(table.qualified.is_some()));
        }
        // The end of a name may stand for it, but `singer_in_concert` is not a kind of concert.
        let dropped = table.words.len().checked_sub(self.words.len())?;
        let is_plain = !self.is_ragged
            && self.inner.is_empty()
            && !table.words.iter().any(|word| is_filler(&word.text));
        let agrees =
            table.words[dropped..].iter().zip(&self.words).all(|(a, b)| a.meaning == b.meaning);
        let cost = if dropped == 0 { LOOSE_WORD } else { PART_OF_NAME };
        (is_plain && agrees && self.before_of.is_none()).then_some(cost)
    }

    /// The columns of `table` that fit best.
    fn as_columns(&self, table: &Table) -> Vec<(ColumnId, Cost)> {
        let fits = table
            .columns
            .iter()
            .filter_map(|column| Some((column.id, self.as_column(table, column)?)));
        let mut fits: Vec<_> = fits.collect();
        // Whatever it is called, a table's label is its "name".
        if let ([label], [owner @ .., last]) = (&table.label[..], &self.words[..])
            && last.is_in("name")
            && !self.is_ragged
            && owner.iter().all(|word| table.has_word(word))
        {
            fits.push((*label, LOOSE_WORD));
        }
        let cheapest = fits.iter().map(|(_, cost)| *cost).min();
        fits.retain(|(_, cost)| Some(*cost) == cheapest);
        fits.dedup();
        fits
    }

    fn as_column(&self, table: &Table, column: &Column) -> Option<Cost> {
        if self.spells(&column.source.name) {
            return Some(0);
        } else if self.is_ragged {
            return None;
        }
        // In "orders shipped", the participle starts a condition on the orders.
        let may_be_qualified = self.before_of.is_none() && !self.words.last()?.text.ends_with("ed");
        let mut unsaid: Vec<&Form> = column.words.iter().collect();
        let mut cost = 0;
        for (index, word) in self.words.iter().enumerate() {
            let exact = unsaid.iter().position(|own| own.singular == word.singular);
            let may_be_cut = self.words.len() > 1;
            match exact.or_else(|| unsaid.iter().position(|own| resembles(word, own, may_be_cut))) {
                Some(at) => {
                    unsaid.remove(at);
                    cost = cost.max(if exact.is_some() { 0 } else { LOOSE_WORD });
                }
                None if table.has_word(word)
                    && index + 1 < self.words.len()
                    && may_be_qualified => {}
                None => return None,
            }
        }
        let name = column.source.name.to_lowercase();
        let is_counting = self.before_of == Some(1) && self.words[0].is_in("number count");
        let is_a_count = column.words.first()?.is_in("number") || column.has_word_in("count");
        if !self.inner.iter().all(|little| name.contains(little)) || is_counting && !is_a_count {
            return None;
        }
        let names_only_the_table = self.words.iter().all(|word| table.has_word(word));
        if names_only_the_table && !unsaid.is_empty() {
            return None;
        }
        unsaid.retain(|own| !table.has_word(own) && !is_short_for(own, table));
        if unsaid.is_empty() {
            return Some(cost);
        }
        if self.words.iter().all(|word| word.is_in(NEVER_ALONE) || table.has_word(word)) {
            return None;
        }
        if unsaid.iter().all(|own| own.is_in(UNSPOKEN)) {
            return Some(cost + UNSPOKEN_WORD);
        }
        let has_head = !unsaid.contains(&&column.head) && column.head.text != "id";
        (has_head && cost == 0).then_some(PART_OF_NAME)
    }
}

/// Whether `said` is another form of a name's word, or the word that it was cut from.
fn resembles(said: &Form, own: &Form, may_be_cut: bool) -> bool {
    said.root == own.root
        || own.text.ends_with("ed") && own.is_done_by(said)
        || may_be_cut
            && own.text.len() >= 3
            && said.text.len() >= own.text.len() + 3
            && said.text.starts_with(&own.text)
}

/// Whether a word of a column's name abbreviates the table's, as in `stu_id`.
fn is_short_for(word: &Form, table: &Table) -> bool {
    table.words.iter().any(|own| own.text.starts_with(&word.text))
}
