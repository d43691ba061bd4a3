//! The `NAME=value` lines of a `.env` file.
//!
//! The file is often another program's too, and holds passwords and Windows paths. So a value is
//! taken as it stands, as Docker and Node take it. The dotenv crates follow the shell instead, which
//! cuts `pa$sword` to `pa` and refuses `My App` and `C:\data`.

use super::EnvSyntaxError;

/// One line's name and value.
pub(super) struct Assignment<'a> {
    pub name: &'a str,
    pub value: String,
    /// It was in single quotes, so `${NAME}` in it is text.
    pub is_literal: bool,
}

/// An error is an offset and a cause. It quotes nothing, since a line may hold a password.
pub(super) fn parse(text: &str) -> Result<Vec<Assignment<'_>>, (usize, EnvSyntaxError)> {
    let mut assignments = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let offset = text.len() - rest.len();
        rest = if rest.starts_with('#') {
            split_line(rest).1
        } else {
            let (assignment, after) = assignment(rest).map_err(|cause| (offset, cause))?;
            assignments.push(assignment);
            after
        }
        .trim_start();
    }
    Ok(assignments)
}

/// The assignment that starts `text`, and what follows it.
fn assignment(text: &str) -> Result<(Assignment<'_>, &str), EnvSyntaxError> {
    let text = text.strip_prefix("export ").unwrap_or(text);
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
    let (name, spaced) = (text.split_once('='))
        .filter(|(name, _)| is_name(name.trim_matches(is_blank)))
        .ok_or(EnvSyntaxError::NotAnAssignment)?;
    let written = spaced.trim_start_matches(is_blank);
    let (value, rest) = match written.chars().next() {
        Some(quote @ ('\'' | '"')) => quoted(&written[1..], quote)?,
        Some('‘' | '“' | '„') => return Err(EnvSyntaxError::CurlyQuotes),
        _ => {
            let (line, rest) = split_line(spaced);
            let comment = [" #", "\t#"].iter().filter_map(|start| line.find(start)).min();
            (line[..comment.unwrap_or(line.len())].trim().to_owned(), rest)
        }
    };
    Ok((Assignment { name: name.trim(), value, is_literal: written.starts_with('\'') }, rest))
}

/// The text before the closing `quote`, which may be on a later line, and the lines after it.
fn quoted(text: &str, quote: char) -> Result<(String, &str), EnvSyntaxError> {
    let is_escaped = |at: usize| quote == '"' && text[..at].ends_with('\\');
    let end = (text.match_indices(quote).map(|(at, _)| at))
        .find(|at| !is_escaped(*at))
        .ok_or(EnvSyntaxError::UnclosedQuote)?;
    let (tail, rest) = split_line(&text[end + 1..]);
    if tail.trim_start().starts_with(|c| c != '#') {
        return Err(EnvSyntaxError::TextAfterQuote);
    }
    let value = &text[..end];
    Ok((if quote == '"' { value.replace("\\\"", "\"") } else { value.to_owned() }, rest))
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once(['\n', '\r']).unwrap_or((text, ""))
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() && !matches!(c, '\n' | '\r')
}
