//! The caller's text, by sqlparser's places.

use std::cell::OnceCell;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Location, Span, Token, TokenWithSpan};

use super::keyword;

#[derive(Default)]
pub(crate) struct Source<'a> {
    pub text: &'a str,
    pub tokens: Vec<TokenWithSpan>,
    offsets: OnceCell<Offsets>,
}

/// sqlparser counts lines and characters, and slicing needs bytes.
struct Offsets {
    /// For each line, the number of characters before it.
    lines: Vec<usize>,
    /// For each character, its byte offset. Empty for ASCII text.
    chars: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, tokens: Vec::new(), offsets: OnceCell::new() }
    }

    pub(crate) fn slice(&self, span: Span) -> &'a str {
        self.text.get(self.offset(span.start)..self.offset(span.end)).unwrap_or_default()
    }

    /// The span of each item of the select list that follows the `SELECT` at `select`. The tree's
    /// own spans will not do: that of `COUNT(*)` covers only `COUNT`.
    pub(crate) fn select_items(&self, select: Location) -> Vec<Span> {
        let after = self.tokens.partition_point(|token| token.span.start <= select);
        let tokens = self.tokens[after..].iter().skip_while(|token| is_select_modifier(token));
        let (mut items, mut current, mut depth) = (Vec::new(), None::<Span>, 0_usize);
        let mut previous = Keyword::NoKeyword;
        for token in tokens {
            match token.token {
                Token::LParen => depth += 1,
                Token::RParen if depth > 0 => depth -= 1,
                _ if depth > 0 => {}
                Token::Comma => {
                    items.extend(current.take());
                    continue;
                }
                Token::RParen => break,
                // `IS DISTINCT FROM` and `WITHIN GROUP` go on.
                _ if matches!(previous, Keyword::DISTINCT | Keyword::WITHIN) => {}
                _ if ends_select_list(keyword(token)) => break,
                _ => {}
            }
            current.get_or_insert(token.span).end = token.span.end;
            previous = keyword(token);
        }
        items.extend(current);
        items
    }

    fn offset(&self, location: Location) -> usize {
        let offsets = self.offsets.get_or_init(|| {
            let breaks = self.text.chars().enumerate().filter(|(_, c)| *c == '\n');
            let wide = if self.text.is_ascii() { "" } else { self.text };
            Offsets {
                lines: [0].into_iter().chain(breaks.map(|(at, _)| at + 1)).collect(),
                chars: wide.char_indices().map(|(at, _)| at).collect(),
            }
        });
        let line = offsets.lines.get((location.line as usize).saturating_sub(1));
        let index = line.unwrap_or(&0) + (location.column as usize).saturating_sub(1);
        if offsets.chars.is_empty() {
            return index;
        }
        offsets.chars.get(index).copied().unwrap_or(self.text.len())
    }
}

fn is_select_modifier(token: &TokenWithSpan) -> bool {
    use Keyword::*;
    matches!(
        keyword(token),
        ALL | DISTINCT
            | DISTINCTROW
            | HIGH_PRIORITY
            | STRAIGHT_JOIN
            | SQL_SMALL_RESULT
            | SQL_BIG_RESULT
            | SQL_BUFFER_RESULT
            | SQL_NO_CACHE
            | SQL_CALC_FOUND_ROWS
    )
}

fn ends_select_list(keyword: Keyword) -> bool {
    use Keyword::*;
    matches!(keyword, FROM | WHERE | GROUP | HAVING | ORDER | LIMIT | UNION | EXCEPT | INTERSECT)
}
