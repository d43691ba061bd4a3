//! Clauses that sqlparser lacks. They are lifted out of the tokens, and found again by place.

use foldhash::HashMap;
use sqlparser::ast::Ident;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Token, TokenWithSpan};

use super::{begins_with, keyword};

const EXCLUSIONS: [&str; 4] =
    ["EXCLUDE CURRENT ROW", "EXCLUDE GROUP", "EXCLUDE TIES", "EXCLUDE NO OTHERS"];

#[derive(Default)]
pub(crate) struct Lifted {
    /// A frame's `EXCLUDE`, by the place of its function's name or its window's name.
    pub exclusions: HashMap<Location, &'static str>,
    /// By the place of the CTE's closing parenthesis.
    pub traversals: HashMap<Location, Vec<Traversal>>,
}

/// A `SEARCH` or `CYCLE` clause.
pub(crate) struct Traversal {
    /// Its words up to the list of columns.
    pub keywords: &'static str,
    pub columns: Vec<Ident>,
    /// The column after `SET`. MariaDB has `RESTRICT` instead.
    pub set: Option<Ident>,
    pub using: Option<Ident>,
}

/// Removes those clauses from `tokens`.
pub(super) fn lift(tokens: &mut Vec<TokenWithSpan>) -> Lifted {
    let mut lifted = Lifted::default();
    if !(0..tokens.len())
        .any(|at| exclusion(&tokens[at..]).is_some() || opening(&tokens[at..]).is_some())
    {
        return lifted;
    }
    let (mut kept, mut rest) = (Vec::<TokenWithSpan>::new(), tokens.as_slice());
    while let Some((first, after)) = rest.split_first() {
        if let Some((words, after)) = exclusion(rest)
            && let Some(owner) = frame_owner(&kept)
        {
            lifted.exclusions.insert(owner, words);
            rest = after;
        } else if let Some(closing) = kept.last().filter(|last| last.token == Token::RParen)
            && let Some((clause, after)) = traversal(rest)
        {
            lifted.traversals.entry(closing.span.start).or_default().push(clause);
            rest = after;
        } else {
            kept.push(first.clone());
            rest = after;
        }
    }
    *tokens = kept;
    lifted
}

fn after_phrase<'a>(tokens: &'a [TokenWithSpan], phrase: &str) -> Option<&'a [TokenWithSpan]> {
    begins_with(tokens, phrase).then(|| &tokens[phrase.split(' ').count()..])
}

fn exclusion(tokens: &[TokenWithSpan]) -> Option<(&'static str, &[TokenWithSpan])> {
    after_phrase(tokens, "EXCLUDE")?;
    let (words, after) =
        EXCLUSIONS.iter().find_map(|words| Some((*words, after_phrase(tokens, words)?)))?;
    (after.first()?.token == Token::RParen).then_some((words, after))
}

/// The tokens before the parenthesis that is still open at their end.
fn before_opening(tokens: &[TokenWithSpan]) -> Option<&[TokenWithSpan]> {
    let mut depth = 1;
    let at = tokens.iter().rposition(|token| {
        depth += i32::from(token.token == Token::RParen) - i32::from(token.token == Token::LParen);
        depth == 0
    })?;
    Some(&tokens[..at])
}

/// The place of the name to which the frame at the end of `tokens` belongs.
fn frame_owner(tokens: &[TokenWithSpan]) -> Option<Location> {
    if !matches!(keyword(tokens.last()?), Keyword::PRECEDING | Keyword::FOLLOWING | Keyword::ROW) {
        return None;
    }
    let (introducer, mut before) = before_opening(tokens)?.split_last()?;
    match keyword(introducer) {
        Keyword::AS => return Some(before.last()?.span.start),
        Keyword::OVER => {}
        _ => return None,
    }
    loop {
        let closing = before.iter().rposition(|token| token.token == Token::RParen)?;
        let (name, earlier) = before_opening(&before[..closing])?.split_last()?;
        if !matches!(keyword(name), Keyword::FILTER | Keyword::GROUP) {
            return Some(name.span.start);
        }
        before = earlier;
    }
}

fn opening(tokens: &[TokenWithSpan]) -> Option<(&'static str, &[TokenWithSpan])> {
    let openings: &[&str] = match keyword(tokens.first()?) {
        Keyword::CYCLE => &["CYCLE"],
        Keyword::SEARCH => &["SEARCH DEPTH FIRST BY", "SEARCH BREADTH FIRST BY"],
        _ => return None,
    };
    openings.iter().find_map(|words| Some((*words, after_phrase(tokens, words)?)))
}

fn traversal(tokens: &[TokenWithSpan]) -> Option<(Traversal, &[TokenWithSpan])> {
    let (keywords, mut rest) = opening(tokens)?;
    let mut clause =
        Traversal { keywords, columns: vec![take_name(&mut rest)?], set: None, using: None };
    while rest.first()?.token == Token::Comma {
        rest = &rest[1..];
        clause.columns.push(take_name(&mut rest)?);
    }
    if let Some(after) = after_phrase(rest, "RESTRICT") {
        return Some((clause, after));
    }
    rest = after_phrase(rest, "SET")?;
    clause.set = Some(take_name(&mut rest)?);
    if keywords == "CYCLE" {
        rest = after_phrase(rest, "USING")?;
        clause.using = Some(take_name(&mut rest)?);
    }
    Some((clause, rest))
}

fn take_name(tokens: &mut &[TokenWithSpan]) -> Option<Ident> {
    let token = tokens.split_off_first()?;
    match &token.token {
        Token::Word(word) => Some(word.to_ident(token.span)),
        _ => None,
    }
}
