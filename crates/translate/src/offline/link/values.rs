//! Links words to the values that columns hold.

use askql_context::words::is_filler;
use foldhash::HashMap;

use super::{Cost, Meaning, Mention};
use crate::offline::plan::ColumnId;
use crate::offline::schema::{Kind, Schema};
use crate::offline::thesaurus::places;
use crate::offline::tokens::{Shape, Token};

const MAX_PHRASE_TOKENS: usize = 6;
const OTHER_FORM: Cost = 1;

pub fn add_mentions(
    schema: &Schema,
    question: &str,
    tokens: &[Token],
    mentions: &mut [Vec<Mention>],
) {
    let initial = |text: &str| text.chars().next().map(plain);
    let mut by_initial = HashMap::<_, Vec<Spelling>>::default();
    for spelling in (0..tokens.len()).flat_map(|start| spellings(question, tokens, start)) {
        by_initial.entry(initial(spelling.text)).or_default().push(spelling);
    }
    let columns = schema.tables.iter().flat_map(|table| &table.columns);
    for column in columns.filter(|column| matches!(column.kind, Kind::Text | Kind::Flag(_))) {
        for stored in column.values {
            let value = stored.trim();
            for spelling in by_initial.get(&initial(value)).into_iter().flatten() {
                let found = spelling.find(value, question, tokens).or_else(|| {
                    let (end, cost) = spelling.find(common_singular(value)?, question, tokens)?;
                    Some((end, cost + OTHER_FORM))
                });
                if let Some((end, cost)) = found {
                    add(&mut mentions[spelling.start], column.id, stored, end, cost);
                }
            }
        }
    }
}

/// "tool" for 'tools', but not "William" for 'Williams'.
fn common_singular(value: &str) -> Option<&str> {
    value.strip_suffix('s').filter(|rest| rest.len() > 3 && !rest.contains(char::is_uppercase))
}

/// Text that a value may begin, and the token at which that text starts.
struct Spelling<'a> {
    start: usize,
    text: &'a str,
    /// The value must be all of `text`, which stands for one token, at this cost.
    whole: Option<Cost>,
}

fn spellings<'a>(question: &'a str, tokens: &'a [Token], start: usize) -> Vec<Spelling<'a>> {
    let token = &tokens[start];
    let own = match &token.shape {
        Shape::Quoted(text) => Spelling { start, text: text.trim(), whole: Some(0) },
        _ => Spelling { start, text: &question[token.span.start..], whole: None },
    };
    let places =
        places(&token.form.text).map(|text| Spelling { start, text, whole: Some(OTHER_FORM) });
    places.chain([own]).collect()
}

impl Spelling<'_> {
    /// Where `value` ends, if it is said here.
    fn find(&self, value: &str, question: &str, tokens: &[Token]) -> Option<(usize, Cost)> {
        let rest = strip_value(self.text, value)?;
        if let Some(cost) = self.whole {
            return rest.is_empty().then_some((self.start + 1, cost));
        }
        let stop = question.len() - rest.len();
        let last = tokens
            .iter()
            .position(|token| token.span.end >= stop)
            .filter(|last| *last >= self.start)?;
        let cost = match question.get(stop..tokens[last].span.end)? {
            "" => 0,
            "s" | "es" if value.len() > 2 => OTHER_FORM,
            _ => return None,
        };
        // 'IN' may be a state and 'No' an answer, but only when written just so. A number is a
        // value only beside its column's name.
        let said = &tokens[self.start..=last];
        let is_exact =
            self.start > 0 && self.text.starts_with(value) && value.contains(char::is_uppercase);
        let is_figure = matches!(said, [Token { shape: Shape::Number(_) | Shape::Mark, .. }]);
        (!is_figure && (is_exact || !said.iter().all(is_grammar))).then_some((last + 1, cost))
    }
}

/// What is left of `text` after `value`, ignoring case and how words are joined.
fn strip_value<'a>(text: &'a str, value: &str) -> Option<&'a str> {
    let mut rest = text.chars();
    let is_prefix = value.chars().all(|c| rest.next().is_some_and(|said| plain(said) == plain(c)));
    (is_prefix && !value.is_empty()).then_some(rest.as_str())
}

fn plain(c: char) -> char {
    match c {
        '_' | '-' => ' ',
        '’' => '\'',
        c if c.is_ascii() => c.to_ascii_lowercase(),
        c => c.to_lowercase().next().unwrap_or(c),
    }
}

fn is_grammar(token: &Token) -> bool {
    token.shape == Shape::Mark || is_filler(&token.form.text)
}

fn add(mentions: &mut Vec<Mention>, column: ColumnId, stored: &str, end: usize, cost: Cost) {
    for mention in mentions.iter_mut().filter(|mention| (mention.end, mention.cost) == (end, cost))
    {
        if let Meaning::Value(own, spellings) = &mut mention.meaning
            && *own == column
        {
            return spellings.push(stored.to_owned());
        }
    }
    mentions.push(Mention { meaning: Meaning::Value(column, vec![stored.to_owned()]), end, cost });
}

/// The phrases of a question that could be values: they start and end with a word that is
/// capitalised, or that is neither the grammar's nor part of a name.
pub fn phrases(question: &str, tokens: &[Token], names: &[Vec<Mention>]) -> Vec<String> {
    let is_plain = |at: usize| {
        let is_capital =
            at > 0 && question[tokens[at].span.clone()].starts_with(char::is_uppercase);
        let is_name = names[..=at].iter().flatten().any(|mention| mention.end > at);
        !is_capital && (is_name || is_grammar(&tokens[at]))
    };
    let mut phrases = Vec::new();
    for (start, first) in tokens.iter().enumerate().filter(|(start, _)| !is_plain(*start)) {
        if let Shape::Quoted(text) = &first.shape {
            phrases.push(text.trim().to_owned());
            continue;
        }
        phrases.extend(places(&first.form.text).map(str::to_owned));
        let is_figure = |last: usize| last == start && first.shape != Shape::Word;
        let lasts = (start..tokens.len()).take(MAX_PHRASE_TOKENS);
        for last in lasts.filter(|last| !is_plain(*last) && !is_figure(*last)) {
            phrases.push(question[first.span.start..tokens[last].span.end].to_owned());
        }
    }
    phrases
}
