//! Keeps text from the database inside its place in a rendering.

use askql_catalog::Dialect;

/// `text` with nothing that starts a line, drives a terminal, hides from a reader or closes a tag.
pub fn one_line(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_unseen(c) {
            out.extend(c.escape_default());
            continue;
        }
        if c == '/' && out.ends_with('<') {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

/// Controls, line separators, and the characters that are invisible or reorder their neighbours.
fn is_unseen(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{feff}')
        || matches!(c, '\u{2060}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}

/// A value as a string literal on one line.
pub fn shown_literal(dialect: Dialect, value: &str) -> String {
    one_line(&dialect.string(value))
}

pub(super) fn comment(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    format!("/* {} */", one_line(&words.join(" ")).replace("*/", "* /").replace("/*", "/ *"))
}

/// A type in its short spelling. SQLite takes any text as a type, so an odd one is quoted.
pub(super) fn type_name(dialect: Dialect, name: &str) -> String {
    let mut depth = 0;
    let is_plain = name.chars().all(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c.is_alphanumeric() || " _.()[]\"".contains(c) && depth >= 0 || c == ',' && depth > 0
    });
    if !is_plain || depth != 0 || !name.matches('"').count().is_multiple_of(2) {
        return one_line(&dialect.quoted(name));
    }
    let abbreviations = dialect.features().types.abbreviations.iter();
    match abbreviations.chain(&[("integer", "int")]).find(|(long, _)| *long == name) {
        Some((_, short)) => (*short).to_owned(),
        None => name.replace("character varying", "varchar").replace(" without time zone", ""),
    }
}
