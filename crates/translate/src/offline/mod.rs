//! Answers everyday questions with no model: a small compiler from English to SQL.
//!
//! It follows one rule: answer only when every word is accounted for, in exactly one best reading.
//!
//! | stage | module | makes |
//! | --- | --- | --- |
//! | 1 | `tokens` | words, numbers, dates and quotations |
//! | 2 | `link` | all that each run of them could mean, in `english` or in the `schema` |
//! | 3 | `grammar` | every typed `plan` that uses every token, each with a cost |
//! | 4 | `sql` | the cheapest plan in the catalog's dialect |
//! | 5 | `reading` | the same plan in words |
//! | 6 | `storage` | what the plan assumes about stored formats, for the caller to verify |

mod dates;
mod english;
mod examples;
mod grammar;
mod join_paths;
mod link;
mod plan;
mod reading;
mod schema;
mod sql;
mod storage;
#[cfg(test)]
mod tests;
mod thesaurus;
mod tokens;

use askql_catalog::{TableId, TableProfile, VisibleCatalog};
use askql_context::SchemaIndex;
use jiff::civil::Date;

use self::english::Word;
use self::grammar::Parser;

use self::link::{Meaning, Mention};
use self::schema::{Column, Schema};
pub use self::storage::{Assumption, Claim};
pub use self::tokens::reword;
use self::tokens::{MAX_QUESTION_BYTES, Shape, Token};
use crate::Proposal;

const MAX_READINGS_NAMED: usize = 4;

/// Translates questions about some tables of a catalog. It does no I/O.
pub struct Translator<'a> {
    schema: Schema<'a>,
    today: Date,
}

impl<'a> Translator<'a> {
    /// It knows only of `tables`, and only of the values in their profiles.
    pub fn new(
        catalog: &'a VisibleCatalog,
        index: &SchemaIndex,
        tables: &[(TableId, &'a TableProfile)],
        today: Date,
    ) -> Self {
        Self { schema: Schema::new(catalog, index, tables), today }
    }

    /// The question's one best reading, or the readings that tie, or why there is none.
    ///
    /// It takes the profiles as representative. Use [`Self::compile`] before running the SQL.
    pub fn translate(&self, question: &str) -> Proposal {
        self.compile(question).0
    }

    /// The proposal, and the assumptions about unsampled values under which its SQL is right.
    pub fn compile(&self, question: &str) -> (Proposal, Vec<Assumption>) {
        if question.len() > MAX_QUESTION_BYTES {
            let reason = format!("the question is longer than {MAX_QUESTION_BYTES} bytes");
            return (cannot(reason), Vec::new());
        }
        let tokens = tokens::tokens(question);
        let mentions = link::link(&self.schema, question, &tokens);
        let readings = Parser::new(&self.schema, &tokens, &mentions, self.today).readings();
        let cheapest = readings.iter().map(|(_, cost)| *cost).min();
        let best = readings.iter().filter(|(_, cost)| Some(*cost) == cheapest);
        let mut best: Vec<_> =
            best.map(|(plan, _)| (sql::print(&self.schema, plan), plan)).collect();
        best.sort_by(|a, b| a.0.0.cmp(&b.0.0));
        best.dedup_by(|a, b| a.0.0 == b.0.0);
        let say = |plan| reading::say(&self.schema, plan);
        let proposal = match &best[..] {
            [] => decline(&self.schema, question, &tokens, &mentions),
            [((sql, dependencies), plan)] => {
                match storage::list_assumptions(&self.schema, &tokens, dependencies) {
                    Ok(unverified) => {
                        let assumptions = Some(say(plan));
                        return (Proposal::Sql { sql: sql.clone(), assumptions }, unverified);
                    }
                    Err(reason) => cannot(reason),
                }
            }
            several => {
                let named = several
                    .iter()
                    .take(MAX_READINGS_NAMED)
                    .map(|(_, plan)| format!("\"{}\"", say(plan)));
                Proposal::Clarify(format!(
                    "Do you mean {}?",
                    reading::listed(named.collect(), "or")
                ))
            }
        };
        (proposal, Vec::new())
    }

    /// The tables whose values can change how `question` is read: those that it names or names a
    /// column of, and those that keys connect them with. If it names none, all of them.
    pub fn list_related_tables(&self, question: &str) -> Vec<TableId> {
        if question.len() > MAX_QUESTION_BYTES {
            return Vec::new();
        }
        let mentions = link::link(&self.schema, question, &tokens::tokens(question));
        let named: Vec<TableId> = (mentions.iter().flatten())
            .filter_map(|mention| match mention.meaning {
                Meaning::Table(table) => Some(table),
                Meaning::Column { id, .. } => Some(id.table),
                Meaning::Word(_) | Meaning::Value(..) => None,
            })
            .collect();
        let is_related = |table: &TableId| {
            named.is_empty()
                || named.contains(table)
                || named.iter().any(|from| !self.schema.paths(*from, *table).is_empty())
        };
        self.schema.tables.iter().map(|table| table.id).filter(is_related).collect()
    }

    /// The phrases of a question that are worth seeking in columns whose values are not all known.
    pub fn value_phrases(&self, question: &str) -> Vec<String> {
        link::value_phrases(&self.schema, question, &tokens::tokens(question))
    }

    /// Up to `limit` questions about the tables, each of which it answers.
    pub fn examples(&self, limit: usize) -> Vec<String> {
        let is_answered =
            |question: &String| matches!(self.translate(question), Proposal::Sql { .. });
        examples::candidates(&self.schema).into_iter().filter(is_answered).take(limit).collect()
    }
}

/// Says what stood in the way of a reading.
fn decline(
    schema: &Schema,
    question: &str,
    tokens: &[Token],
    mentions: &[Vec<Mention>],
) -> Proposal {
    let says =
        |at: usize, word| mentions[at].iter().any(|mention| mention.meaning == Meaning::Word(word));
    let quoted =
        |at: usize| format!("\"{}\"", question[tokens[at].span.clone()].trim_matches(['"', '\'']));
    if (0..tokens.len().min(2)).any(|at| says(at, Word::Write)) {
        return cannot("that asks for a change, and askql only reads".to_owned());
    }
    let is_known = |at: &usize| {
        let token = &tokens[*at];
        mentions[..=*at].iter().flatten().any(|mention| mention.end > *at)
            || matches!(token.shape, Shape::Number(_) | Shape::Date(_))
            || dates::is_calendar_word(token)
            || askql_context::words::is_filler(&token.form.text)
            || token.shape == Shape::Word && schema.knows_verb(&token.form)
    };
    let unknown: Vec<String> = (0..tokens.len()).filter(|at| !is_known(at)).map(quoted).collect();
    if !unknown.is_empty() {
        return cannot(format!(
            "no table, column or value here matches {}",
            reading::listed(unknown, "or")
        ));
    }
    if let Some(reason) = explain_unreadable_column(schema, tokens, mentions) {
        return cannot(reason);
    }
    let qualifies_table = |at: usize| {
        let is_counted =
            tokens.get(at + 1).is_some_and(|token| matches!(token.shape, Shape::Number(_)));
        let mut next = mentions.get(at + 1 + usize::from(is_counted)).into_iter().flatten();
        next.any(|mention| matches!(mention.meaning, Meaning::Table(_) | Meaning::Word(Word::Stop)))
    };
    match (0..tokens.len()).find(|at| says(*at, Word::Vague) && qualifies_table(*at)) {
        Some(at) => Proposal::Clarify(format!("{} by what measure? Name a column, or something to count.", quoted(at))),
        None => cannot("its words are known, but they do not make a kind of question that can be read without a model".to_owned()),
    }
}

/// Why a column that the question refers to cannot be compared, if that is so of any.
fn explain_unreadable_column(
    schema: &Schema,
    tokens: &[Token],
    mentions: &[Vec<Mention>],
) -> Option<String> {
    let meanings = || mentions.iter().flatten().map(|mention| &mention.meaning);
    let has_date = (0..tokens.len())
        .any(|start| dates::period(&tokens[start..], Date::ZERO).is_some())
        || tokens.iter().any(dates::is_calendar_word);
    let is_referred_to = |column: &&Column| {
        let has_verb = || {
            tokens.iter().any(|token| column.words.iter().any(|noun| token.form.is_verb_of(noun)))
        };
        meanings().any(|meaning| match meaning {
            Meaning::Column { id, .. } => *id == column.id,
            Meaning::Table(table) => {
                *table == column.id.table && column.is_declared_date() && (has_date || has_verb())
            }
            Meaning::Word(_) | Meaning::Value(..) => false,
        })
    };
    let columns = schema.tables.iter().flat_map(|table| &table.columns);
    columns
        .filter(is_referred_to)
        .find_map(|column| storage::explain_unreadable_format(schema, column))
}

fn cannot(reason: String) -> Proposal {
    Proposal::Cannot { reason, hint: None }
}
