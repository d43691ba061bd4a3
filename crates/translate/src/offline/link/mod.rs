//! Stage 2: every run of tokens is linked to all that it could mean. The grammar chooses.

mod names;
mod values;

use askql_catalog::TableId;

use super::english::{self, Word};
use super::plan::ColumnId;
use super::schema::Schema;
use super::tokens::Token;

/// How far-fetched a reading is. The cheapest wins, and a tie is an ambiguity.
pub type Cost = u32;

#[derive(Debug, Clone, PartialEq)]
pub enum Meaning {
    Word(Word),
    Table(TableId),
    /// It is qualified when the words name the table too, as "order status" does.
    Column {
        id: ColumnId,
        is_qualified: bool,
    },
    /// The column's own spellings of the value.
    Value(ColumnId, Vec<String>),
}

#[derive(Debug, Clone)]
pub struct Mention {
    pub meaning: Meaning,
    /// The position of the first token after it.
    pub end: usize,
    pub cost: Cost,
}

/// The mentions that start at each token.
pub fn link(schema: &Schema, question: &str, tokens: &[Token]) -> Vec<Vec<Mention>> {
    let mut mentions = words_and_names(schema, tokens);
    values::add_mentions(schema, question, tokens, &mut mentions);
    mentions
}

pub fn value_phrases(schema: &Schema, question: &str, tokens: &[Token]) -> Vec<String> {
    values::phrases(question, tokens, &words_and_names(schema, tokens))
}

fn words_and_names(schema: &Schema, tokens: &[Token]) -> Vec<Vec<Mention>> {
    let starting_at = |start: usize| {
        let word =
            |(word, length)| Mention { meaning: Meaning::Word(word), end: start + length, cost: 0 };
        let words = english::phrases(&tokens[start..]).map(word);
        words.chain(names::mentions(schema, tokens, start)).collect()
    };
    (0..tokens.len()).map(starting_at).collect()
}
