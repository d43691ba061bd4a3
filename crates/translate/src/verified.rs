//! Questions whose answer the operator has written down.

use askql_context::words;
use foldhash::HashSet;
use serde::Deserialize;

use crate::Proposal;

/// A question with its agreed SQL, or with what to ask back.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verified {
    pub question: String,
    pub sql: Option<String>,
    pub clarify: Option<String>,
}

impl Verified {
    /// Whether `question` is this one. See [`question_key`].
    pub fn matches(&self, question: &str) -> bool {
        question_key(&self.question) == question_key(question)
    }

    /// What this entry proposes; `None` unless it has exactly one of `sql` and `clarify`.
    pub fn proposal(&self) -> Option<Proposal> {
        match (&self.sql, &self.clarify) {
            (Some(sql), None) => Some(Proposal::Sql { sql: sql.clone(), assumptions: None }),
            (None, Some(clarify)) => Some(Proposal::Clarify(clarify.clone())),
            _ => None,
        }
    }
}

/// Text that is equal for two questions when they differ only in case, spacing and a final
/// question mark or full stop.
pub fn question_key(question: &str) -> String {
    let question = question.trim_end();
    let question = question.strip_suffix(['?', '.']).unwrap_or(question);
    question.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The entries that share a word with `question`, the most alike first.
pub fn most_alike<'a>(entries: &'a [Verified], question: &str) -> Vec<&'a Verified> {
    let asked = telling_words(question);
    let likeness = |entry: &Verified| {
        let own = telling_words(&entry.question);
        own.intersection(&asked).count() as f64 / own.union(&asked).count().max(1) as f64
    };
    let mut scored: Vec<_> = entries.iter().map(|entry| (likeness(entry), entry)).collect();
    scored.retain(|(likeness, _)| *likeness > 0.0);
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    scored.into_iter().map(|(_, entry)| entry).collect()
}

fn telling_words(text: &str) -> HashSet<String> {
    let all = words::split(text);
    all.iter().filter(|word| !words::is_filler(word)).map(|word| words::stem(word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verified(question: &str) -> Verified {
        Verified { question: question.into(), sql: Some("SELECT 1".into()), clarify: None }
    }

    #[test]
    fn only_case_spacing_and_the_final_mark_are_ignored() {
        let entry = verified("How many orders are over 10?");
        for same in ["how many orders are over 10", " HOW  many\norders are over 10 . "] {
            assert!(entry.matches(same), "{same}");
        }
        for other in [
            "How many orders are over 1.0?",
            "How many orders are over 1 0?",
            "How many orders are over -10?",
            "How many orders are over 10%?",
            "How many orders are not over 10?",
            "How many orders are over 10 today?",
        ] {
            assert!(!entry.matches(other), "{other}");
        }
    }

    #[test]
    fn examples_are_ordered_by_the_words_that_they_share() {
        let entries =
            ["How many are there?", "Orders by city", "What is the total of paid orders?"]
                .map(verified);
        assert_eq!(most_alike(&entries, "How many orders are paid?"), [&entries[2], &entries[1]]);
    }
}
