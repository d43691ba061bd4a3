//! Words sqlparser's errors for a model.

use askql_catalog::Dialect;
use sqlparser::parser::ParserError;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::{bare_word, begins_with, excerpt, placed, unsupported};
use crate::limits::{MAX_DEPTH, too_many};
use crate::{Code, Rejection};

/// Forms that some engine has and that cannot be parsed here, with what to write instead.
const KNOWN_FORMS: [(&str, &str); 8] = [
    ("SELECT TOP", "end the query with LIMIT n"),
    ("SELECT DISTINCT TOP", "end the query with LIMIT n"),
    ("CROSS APPLY", "use a join, or a correlated subquery"),
    ("OUTER APPLY", "use a left join, or a correlated subquery"),
    ("CONNECT BY", "use WITH RECURSIVE"),
    ("PIVOT", "use one aggregate over a CASE for each column"),
    ("MATCH_RECOGNIZE", "use window functions such as lag and lead"),
    ("MINUS", "use EXCEPT"),
];

pub(super) fn explain(error: ParserError, tokens: &[TokenWithSpan], dialect: Dialect) -> Rejection {
    let message = match error {
        ParserError::RecursionLimitExceeded => return too_many(MAX_DEPTH, "levels of nesting"),
        ParserError::TokenizerError(message) | ParserError::ParserError(message) => message,
    };
    let (message, location) = split_location(&message);
    let failed_at = match location {
        Some(location) => tokens.partition_point(|token| token.span.start < location),
        None => tokens.len(),
    };
    let near = failed_at.saturating_sub(3)..tokens.len().min(failed_at + 2);
    if let Some(refusal) = near.into_iter().find_map(|at| known_form(&tokens[at..], dialect)) {
        return refusal;
    }
    let advice = match tokens.get(failed_at.saturating_sub(2)..).unwrap_or_default() {
        _ if message.contains("INTERVAL") => "",
        rest if rest
            .iter()
            .take(3)
            .filter_map(bare_word)
            .any(|word| word.contains(['‘', '’', '“', '”'])) =>
        {
            "; write straight quotes"
        }
        _ => "; quote a name that is a keyword",
    };
    let message = message.replacen("Expected: ", "expected ", 1).replacen("found: ", "found ", 1);
    let refusal = Rejection::new(
        Code::SyntaxError,
        excerpt(&message.replace("found EOF", "but the query ends")),
    )
    .with_hint(format!("the database speaks {}{advice}", dialect.name()));
    let end = tokens.last().map_or(Location::empty(), |last| last.span.end);
    placed(refusal, location.unwrap_or(end))
}

fn known_form(tokens: &[TokenWithSpan], dialect: Dialect) -> Option<Rejection> {
    let first = tokens.first()?;
    let refusal = match first.token {
        Token::Char('`') => unsupported(
            "a name in backticks",
            &format!("{} quotes names as \"name\"", dialect.name()),
        ),
        Token::AtSign | Token::AtAt | Token::Assignment
            if dialect.features().syntax.has_user_variables =>
        {
            unsupported("a variable", "use a CTE or a window function")
        }
        _ => {
            let (form, hint) = KNOWN_FORMS.iter().find(|(form, _)| begins_with(tokens, form))?;
            unsupported(form, hint)
        }
    };
    Some(placed(refusal, first.span.start))
}

/// sqlparser gives the place only as the end of its message.
fn split_location(message: &str) -> (&str, Option<Location>) {
    let split = message.rsplit_once(" at Line: ").and_then(|(text, place)| {
        let (line, column) = place.split_once(", Column: ")?;
        Some((text, Some(Location::new(line.parse().ok()?, column.parse().ok()?))))
    });
    split.unwrap_or((message, None))
}
