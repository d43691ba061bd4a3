//! Finds the stored values that a question mentions.

use askql_catalog::{TableId, TableProfile};

use crate::words::is_filler;

/// Words past this many are ignored, which bounds the work for each value.
const MAX_WORDS: usize = 128;
/// A value this short is mentioned only in its own case: `US` is a country, and "us" is not.
const MAX_CODE_BYTES: usize = 2;
const MAX_NAME_WORDS: usize = 4;

/// A column that holds a value which the question mentions.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub table: TableId,
    pub column: usize,
    /// As it is stored.
    pub value: String,
}

/// A question, split once so that many values can be sought in it.
pub struct Question<'a> {
    text: &'a str,
    words: Vec<&'a str>,
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, words: words_of(text).take(MAX_WORDS).collect() }
    }

    /// The values of a profile that the question mentions.
    pub fn mentions_in(&self, table: TableId, profile: &TableProfile) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for (column, known) in profile.values.iter().enumerate() {
            let values = known.iter().flat_map(|known| &known.values);
            let found = values.filter(|value| self.mentions(value));
            mentions.extend(found.map(|value| Mention { table, column, value: value.clone() }));
        }
        mentions
    }

    /// Whether the words of `value` stand together in the question, whatever their case or number.
    pub fn mentions(&self, value: &str) -> bool {
        let Some(first) = words_of(value).next() else { return false };
        let starts_at = |start: usize| {
            let mut rest = self.words[start..].iter();
            words_of(value).all(|word| rest.next().is_some_and(|said| same_word(said, word)))
        };
        let is_found =
            (0..self.words.len()).any(|at| same_word(self.words[at], first) && starts_at(at));
        is_found
            && !(first == value && is_filler(&value.to_lowercase()) && !self.is_stressed(value))
            && (value.len() > MAX_CODE_BYTES || self.words.contains(&value))
    }

    /// Whether the question has `word` in capitals, other than as its first word.
    fn is_stressed(&self, word: &str) -> bool {
        !word.contains(char::is_lowercase) && self.words.iter().skip(1).any(|said| *said == word)
    }

    /// The phrases that look like stored values: those in quotes, and runs of capitalised words.
    pub fn names(&self) -> Vec<String> {
        let quoted =
            ['"', '\''].into_iter().flat_map(|mark| self.text.split(mark).skip(1).step_by(2));
        let mut names: Vec<String> = quoted.take(MAX_WORDS).map(str::to_owned).collect();
        let is_capitalised = |word: &&str| word.starts_with(char::is_uppercase);
        let after_first = self.words.get(1..).unwrap_or_default();
        for run in after_first.split(|word| !is_capitalised(word)) {
            for length in (1..=run.len().min(MAX_NAME_WORDS)).rev() {
                names.extend(run.windows(length).map(|words| words.join(" ")));
            }
        }
        names
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn same_word(said: &str, stored: &str) -> bool {
    let same = |said: &str| {
        said.len() == stored.len()
            && (said.eq_ignore_ascii_case(stored)
                || !said.is_ascii() && said.to_lowercase() == stored.to_lowercase())
    };
    same(said) || stored.len() > MAX_CODE_BYTES && said.strip_suffix('s').is_some_and(same)
}

#[cfg(test)]
mod tests {
    use super::Question;

    #[test]
    fn a_value_is_mentioned_by_its_whole_words() {
        let question =
            Question::new("Show us the dogs of NEW YORK that are in progress in CA, or École");
        for value in ["dog", "New York", "in_progress", "CA", "école"] {
            assert!(question.mentions(value), "{value}");
        }
        for value in ["US", "the", "York City", "press", "ca", "", "-"] {
            assert!(!question.mentions(value), "{value}");
        }
        assert!(Question::new("sales in the US").mentions("US"));
    }

    #[test]
    fn names_are_quoted_or_capitalised() {
        let names = Question::new("Did Ada King buy \"red rope\"?").names();
        assert_eq!(names, ["red rope", "Ada King", "Ada", "King"]);
    }
}
