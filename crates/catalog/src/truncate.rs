//! Limits the length of text that a message or a rendering quotes.

use std::borrow::Cow;

/// The first `max_chars` characters of `text`, followed by `…` if it has more.
pub fn truncate_chars(text: &str, max_chars: usize) -> Cow<'_, str> {
    let end = text.char_indices().nth(max_chars).map_or(text.len(), |(index, _)| index);
    truncate_bytes(text, end)
}

/// The whole characters in the first `max_bytes` bytes of `text`, followed by `…` if it has more.
pub fn truncate_bytes(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(max_bytes)]).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ellipsis_is_added_only_when_text_is_removed() {
        assert_eq!(truncate_chars("日本語", 3), "日本語");
        assert_eq!(truncate_chars("日本語", 2), "日本…");
        assert_eq!(truncate_chars("", 0), "");
    }

    #[test]
    fn byte_limit_never_splits_a_character() {
        assert_eq!(truncate_bytes("日本語", 9), "日本語");
        assert_eq!(truncate_bytes("日本語", 8), "日本…");
        assert_eq!(truncate_bytes("日本語", 2), "…");
    }
}
