//! The primitives from which each dialect builds its quoting and its name comparison.

use std::sync::LazyLock;

use foldhash::HashSet;

/// Words that at least one engine reserves. Needless quotes are harmless, so the dialects share it.
static RESERVED_WORDS: LazyLock<HashSet<&str>> =
    LazyLock::new(|| include_str!("reserved_words.txt").split_whitespace().collect());

/// Appends `text` between two `quote` characters, and doubles each one inside it.
pub(crate) fn push_quoted(out: &mut String, text: &str, quote: char) {
    out.push(quote);
    for part in text.split_inclusive(quote) {
        out.push_str(part);
        if part.ends_with(quote) {
            out.push(quote);
        }
    }
    out.push(quote);
}

/// Whether `name` is invalid, or another name, without quotes. `keeps_case` is false if the engine
/// folds an unquoted name to lower case.
pub(crate) fn needs_quotes(name: &str, keeps_case: bool) -> bool {
    let is_plain =
        |c: char| matches!(c, '_' | 'a'..='z' | '0'..='9') || keeps_case && c.is_ascii_uppercase();
    let is_word = name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(is_plain);
    !is_word || RESERVED_WORDS.contains(name.to_ascii_lowercase().as_str())
}

/// Whether the two are equal in Unicode lower case, which is the loosest comparison of any dialect.
pub fn eq_ignore_case(left: &str, right: &str) -> bool {
    if left.is_ascii() && right.is_ascii() {
        return left.eq_ignore_ascii_case(right);
    }
    left.chars().flat_map(char::to_lowercase).eq(right.chars().flat_map(char::to_lowercase))
}
