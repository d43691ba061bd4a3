//! A small thesaurus, for questions that do not use the schema's own words.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::words::stem;

static RELATED: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let mut related = HashMap::<String, Vec<String>>::default();
    for line in include_str!("related_words.txt").lines().filter(|line| !line.starts_with('#')) {
        let (suggested, suggesting) = line.split_once('<').unwrap_or((line, line));
        let suggested: Vec<String> = suggested.split_whitespace().map(stem).collect();
        for word in suggesting.split_whitespace().map(stem) {
            let others = suggested.iter().filter(|other| **other != word);
            related.entry(word.clone()).or_default().extend(others.cloned());
        }
    }
    related
});

/// The stems that a schema may use for what a question calls `stem`.
pub fn related(stem: &str) -> &'static [String] {
    RELATED.get(stem).map_or(&[], Vec::as_slice)
}

/// Whether the thesaurus knows `stem` as an English word.
pub fn is_known(stem: &str) -> bool {
    RELATED.contains_key(stem)
}
