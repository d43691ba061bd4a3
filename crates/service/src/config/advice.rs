//! Says what is wrong with a line of TOML, where the parser's message gives only the symptom.

/// The parser's `message` about `line`, with the likely cause and without the line's values.
pub(super) fn explained(message: &str, line: &str) -> String {
    let symptom = (message.strip_prefix("invalid type: string "))
        .and_then(|rest| rest.rsplit_once(", expected "))
        .map_or(message.to_owned(), |(_, expected)| format!("expected {expected}, not a string"));
    match cause(&symptom, line) {
        Some(cause) => format!("{symptom}; {cause}"),
        None => symptom,
    }
}

fn cause(symptom: &str, line: &str) -> Option<&'static str> {
    let says = |words: &str| symptom.contains(words);
    let is_about_shape =
        ["invalid type", "unknown ", "expected "].iter().any(|start| symptom.starts_with(start));
    Some(if says("escape") || says("unicode value") {
        WINDOWS_PATH
    } else if !is_about_shape && line.contains(['“', '”', '„', '‘', '’']) {
        "the line has curly quotes: write straight ones"
    } else if line.contains(['\u{a0}', '\u{200b}', '\u{202f}']) {
        "the line has a no-break or zero-width space: type it again"
    } else if says("map, expected a sequence") {
        "a table that can repeat takes double brackets, as in [[sources.shop.verified]]"
    } else if says("map, expected a string") || says("unknown variant") && has_dotted_key(line) {
        "put a name that has a dot in quotes, as in \"orders.status\" = ..."
    } else if says("sequence, expected a string") {
        "a key belongs to the nearest [heading] above it, so check which that is"
    } else if says("a sequence, not a string") {
        "write a list in brackets, as in [\"a\", \"b\"]"
    } else {
        return None;
    })
}

pub(super) const WINDOWS_PATH: &str = "put a Windows path in single quotes";

fn has_dotted_key(line: &str) -> bool {
    let mut keys = line.rsplit('=').skip(1).filter_map(|before| before.split_whitespace().last());
    keys.any(|key| key.contains('.') && !key.ends_with(['"', '\'']))
}
