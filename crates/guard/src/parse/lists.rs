//! Respells two kinds of list that sqlparser cannot read.

use askql_dialect::features::SyntaxFeatures;
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::keyword;
use super::tokens::synthetic;

/// What the commas directly inside a pair of parentheses separate.
#[derive(Clone, Copy, PartialEq)]
enum List {
    /// `VALUES 1, 2`, which becomes `VALUES (1), (2)`.
    BareValues,
    /// `JOIN (a, b)`, which becomes `JOIN (a CROSS JOIN b)`.
    Tables,
    Other,
}

pub(super) fn regularise(
    tokens: Vec<TokenWithSpan>,
    syntax: &SyntaxFeatures,
) -> Vec<TokenWithSpan> {
    let opened_by = |at: usize| list_opened_by(&tokens, at, syntax);
    if (0..tokens.len()).all(|at| opened_by(at) == List::Other) {
        return tokens;
    }
    let (mut out, mut current, mut enclosing) = (Vec::new(), List::Other, Vec::new());
    for (at, token) in tokens.iter().enumerate() {
        let symbol = |symbol| TokenWithSpan::new(symbol, token.span);
        if current == List::BareValues && ends_values(token) {
            out.push(symbol(Token::RParen));
            current = List::Other;
        }
        match (&token.token, current) {
            (Token::Comma, List::Tables) => {
                out.extend(["CROSS", "JOIN"].map(|word| synthetic(word, token.span)))
            }
            (Token::Comma, List::BareValues) => {
                out.extend([Token::RParen, Token::Comma, Token::LParen].map(symbol))
            }
            _ => out.push(token.clone()),
        }
        match token.token {
            Token::LParen | Token::LBracket => {
                enclosing.push(std::mem::replace(&mut current, opened_by(at)))
            }
            Token::RParen | Token::RBracket => current = enclosing.pop().unwrap_or(List::Other),
            _ if opened_by(at) == List::BareValues => {
                out.push(symbol(Token::LParen));
                current = List::BareValues;
            }
            // A query that begins with a parenthesis goes on like this.
            _ if ends_values(token) => current = List::Other,
            _ => {}
        }
    }
    let end = tokens.last().filter(|_| current == List::BareValues);
    out.extend(end.map(|last| TokenWithSpan::new(Token::RParen, last.span)));
    out
}

fn list_opened_by(tokens: &[TokenWithSpan], at: usize, syntax: &SyntaxFeatures) -> List {
    use Keyword::{JOIN, ROW, SELECT, VALUES, WITH};
    let (token, Some(next)) = (&tokens[at], tokens.get(at + 1)) else { return List::Other };
    let follows_join = || at.checked_sub(1).is_some_and(|before| keyword(&tokens[before]) == JOIN);
    if syntax.allows_unparenthesized_values_rows
        && keyword(token) == VALUES
        && next.token != Token::LParen
        && keyword(next) != ROW
    {
        List::BareValues
    } else if syntax.allows_table_lists_in_joins
        && token.token == Token::LParen
        && follows_join()
        && !matches!(keyword(next), SELECT | WITH | VALUES)
    {
        List::Tables
    } else {
        List::Other
    }
}

fn ends_values(token: &TokenWithSpan) -> bool {
    use Keyword::{EXCEPT, FETCH, INTERSECT, LIMIT, OFFSET, ORDER, UNION};
    token.token == Token::RParen
        || matches!(keyword(token), UNION | INTERSECT | EXCEPT | ORDER | LIMIT | OFFSET | FETCH)
}
