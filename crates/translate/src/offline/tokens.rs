//! Stage 1: a question becomes tokens.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::civil::Date;

use super::thesaurus::{Form, singular};

const QUOTES: [(char, char); 5] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’'), ('`', '`')];
const NUMBERS: &str = "zero one two three four five six seven eight nine ten eleven twelve \
    thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty";

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Word,
    /// Its digits, with no separators.
    Number(String),
    Date(Date),
    /// The text between the quotation marks.
    Quoted(String),
    Mark,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub shape: Shape,
    /// Empty for a quotation, which is never a name or a word of the grammar.
    pub form: Form,
    /// Its bytes in the question.
    pub span: Range<usize>,
}

/// Longer questions are declined unread.
pub const MAX_QUESTION_BYTES: usize = 400;

/// There are none in a question that is too long.
pub fn tokens(question: &str) -> Vec<Token> {
    if question.len() > MAX_QUESTION_BYTES {
        return Vec::new();
    }
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = question[start..].chars().next() {
        let rest = &question[start..];
        let is_attached = question[..start].ends_with(char::is_alphanumeric);
        let joins_words =
            matches!(first, '-' | '.') && is_attached && rest[1..].starts_with(char::is_alphabetic);
        if first.is_whitespace() || first == '_' || joins_words {
            start += first.len_utf8();
            continue;
        }
        let (shape, length) = match is_attached {
            true => attached(rest, first),
            false => quotation(rest, first).or_else(|| figure(rest)).unwrap_or(word(rest, first)),
        };
        let text = match shape {
            Shape::Quoted(_) => String::new(),
            _ if is_attached && matches!(first, '\'' | '’') => "'s".to_owned(),
            _ => rest[..length].to_lowercase().replace('’', "'"),
        };
        let spelt = NUMBERS.split_whitespace().position(|number| number == text);
        let shape = spelt.map_or(shape, |number| Shape::Number(number.to_string()));
        tokens.push(Token { shape, form: Form::new(&text), span: start..start + length });
        start += length;
    }
    tokens
}

/// What directly follows a word: a possessive ending or a mark.
fn attached(rest: &str, first: char) -> (Shape, usize) {
    let mark = first.len_utf8();
    match first {
        '\'' | '’' => (Shape::Word, mark + usize::from(rest[mark..].starts_with('s'))),
        _ => word(rest, first),
    }
}

fn quotation(rest: &str, first: char) -> Option<(Shape, usize)> {
    let (_, close) = QUOTES.into_iter().find(|(open, _)| *open == first)?;
    let inner = &rest[first.len_utf8()..];
    let closes = |end: &usize| !inner[end + close.len_utf8()..].starts_with(char::is_alphanumeric);
    let end = inner.match_indices(close).map(|(end, _)| end).find(closes)?;
    Some((Shape::Quoted(inner[..end].to_owned()), first.len_utf8() + end + close.len_utf8()))
}

/// A date such as 2024-03-01, or a number such as -1,250.5.
fn figure(rest: &str) -> Option<(Shape, usize)> {
    let end = rest.find(|c: char| !c.is_ascii_digit() && !"-,.".contains(c)).unwrap_or(rest.len());
    let text = rest[..end].trim_end_matches(['-', ',', '.']);
    if rest[text.len()..].starts_with(char::is_alphanumeric) {
        return None;
    }
    if let Some(date) = text.parse().ok().filter(|_| text.len() == 10 && text.contains('-')) {
        return Some((Shape::Date(date), text.len()));
    }
    let whole = text.split('.').next()?;
    let is_grouped = whole.split(',').skip(1).all(|group| group.len() == 3);
    let digits = whole.replace(',', "") + &text[whole.len()..];
    let is_number = is_grouped && !text.starts_with(',') && digits.parse::<f64>().is_ok();
    is_number.then_some((Shape::Number(digits), text.len()))
}

fn word(rest: &str, first: char) -> (Shape, usize) {
    if !first.is_alphanumeric() {
        let is_pair = ["<=", ">=", "<>", "!="].iter().any(|pair| rest.starts_with(pair));
        return (Shape::Mark, if is_pair { 2 } else { first.len_utf8() });
    }
    // An apostrophe belongs to "don't" and "O'Neil", but not to "shop's".
    let is_inside = |(at, c): &(usize, char)| {
        let mut after = rest[at + c.len_utf8()..].chars().take_while(|c| c.is_alphanumeric());
        c.is_alphanumeric()
            || matches!(c, '\'' | '’')
                && !matches!((after.next(), after.next()), (None | Some('s'), None))
    };
    (Shape::Word, rest.char_indices().find(|at| !is_inside(at)).map_or(rest.len(), |(at, _)| at))
}

/// The question with each of the source's `synonyms` replaced by what it stands for.
///
/// Phrases match as whole words, in any case and in the plural too, the longest first. Quotations
/// and replacements are left as they are.
pub fn reword(question: &str, synonyms: &BTreeMap<String, String>) -> String {
    let keys = |text: &str| tokens(text).into_iter().map(|token| singular(&token.form.text));
    let mut phrases: Vec<(Vec<String>, &String)> =
        synonyms.iter().map(|(phrase, meaning)| (keys(phrase).collect(), meaning)).collect();
    phrases.retain(|(words, _)| !words.is_empty() && !words.contains(&String::new()));
    phrases.sort_by_key(|(words, _)| std::cmp::Reverse(words.len()));

    let tokens = tokens(question);
    let said: Vec<String> = tokens.iter().map(|token| token.form.singular.clone()).collect();
    let (mut reworded, mut copied, mut position) = (String::new(), 0, 0);
    while position < tokens.len() {
        let found = phrases.iter().find(|(words, _)| said[position..].starts_with(words));
        let length = found.map_or(1, |(words, _)| words.len());
        if let Some((_, meaning)) = found {
            reworded += &question[copied..tokens[position].span.start];
            reworded += meaning;
            copied = tokens[position + length - 1].span.end;
        }
        position += length;
    }
    reworded + &question[copied..]
}
