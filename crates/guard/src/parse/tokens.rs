//! Reads tokens, and corrects those that sqlparser reads otherwise than the engine does.

use askql_dialect::features::{DialectFeatures, SyntaxFeatures};
use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Span, Token, TokenWithSpan, Tokenizer, Whitespace, Word};

use super::{Grammar, Source, bare_word, excerpt, keyword, placed, unsupported};
use crate::limits::{MAX_NESTING, MAX_TOKENS, too_many};
use crate::{Code, Rejection};

/// The tokens of the text, without white space and comments.
pub(super) fn read(source: &Source, grammar: &Grammar) -> Result<Vec<TokenWithSpan>, Rejection> {
    let features = grammar.features;
    if source.text.contains('\0') {
        return Err(Rejection::new(Code::SyntaxError, "the query holds a NUL character"));
    }
    let mut raw = Vec::with_capacity((source.text.len() / 2).min(1024));
    Tokenizer::new(grammar, source.text).tokenize_with_location_into_buf(&mut raw).map_err(
        |error| placed(Rejection::new(Code::SyntaxError, excerpt(&error.message)), error.location),
    )?;
    let mut tokens = Vec::with_capacity((raw.len() * 2 / 3).min(MAX_TOKENS));
    let mut nesting = 0_usize;
    for mut token in raw {
        match &token.token {
            Token::Whitespace(Whitespace::MultiLineComment(text))
                if (features.lexical.executable_comment_prefixes.iter())
                    .any(|prefix| text.starts_with(prefix)) =>
            {
                let refusal = unsupported("an executable comment", "write the SQL outside /*! */");
                return Err(placed(refusal, token.span.start));
            }
            Token::Whitespace(_) => continue,
            Token::LParen | Token::LBracket => nesting += 1,
            Token::RParen | Token::RBracket if nesting == 0 => {
                let refusal = Rejection::new(
                    Code::SyntaxError,
                    format!("this {} closes nothing", token.token),
                );
                return Err(placed(refusal, token.span.start));
            }
            Token::RParen | Token::RBracket => nesting -= 1,
            _ => {}
        }
        if nesting > MAX_NESTING {
            return Err(too_many(MAX_NESTING, "levels of parentheses"));
        }
        if tokens.len() >= MAX_TOKENS {
            return Err(too_many(MAX_TOKENS, "words and symbols"));
        }
        correct_literal(&mut token, tokens.last(), source, features);
        push(&mut tokens, token, &features.syntax);
    }
    Ok(tokens)
}

fn correct_literal(
    token: &mut TokenWithSpan,
    previous: Option<&TokenWithSpan>,
    source: &Source,
    features: &DialectFeatures,
) {
    let escapes = features.lexical.backslash_escapes;
    let written = || source.slice(token.span);
    token.token = match &mut token.token {
        // `0x1F` is not `X'1F'`.
        Token::HexStringLiteral(_) if written().starts_with('0') => {
            Token::Number(written().to_owned(), false)
        }
        Token::Word(word) if word.quote_style.is_none() && is_binary_number(&word.value) => {
            Token::Number(std::mem::take(&mut word.value), false)
        }
        // sqlparser gives `\a` and `\f` the meaning that they have in C.
        Token::SingleQuotedString(text) | Token::DoubleQuotedString(text)
            if !escapes.is_empty() && text.contains(['\x07', '\x0c']) =>
        {
            Token::SingleQuotedString(unescape_string(written(), escapes))
        }
        // sqlparser takes a plain string at the start of a window bound for an interval.
        Token::SingleQuotedString(text)
            if features.syntax.has_string_frame_offsets
                && matches!(
                    previous.map(keyword),
                    Some(Keyword::RANGE | Keyword::BETWEEN | Keyword::AND)
                ) =>
        {
            Token::EscapedStringLiteral(std::mem::take(text))
        }
        _ => return,
    };
}

fn is_binary_number(word: &str) -> bool {
    word.strip_prefix("0b")
        .is_some_and(|bits| !bits.is_empty() && bits.trim_matches(['0', '1']).is_empty())
}

/// The value of a string with backslash `escapes`, from its text with the quotes.
fn unescape_string(written: &str, escapes: &[(char, &str)]) -> String {
    let mut chars = written.chars();
    let quote = chars.next();
    chars.next_back();
    let mut value = String::new();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' || Some(c) == quote { chars.next() } else { None };
        match escapes.iter().find(|(letter, _)| Some(*letter) == escaped) {
            Some((_, replacement)) => value.push_str(replacement),
            None => value.push(escaped.unwrap_or(c)),
        }
    }
    value
}

/// Appends `token`, or what stands for it.
fn push(tokens: &mut Vec<TokenWithSpan>, mut token: TokenWithSpan, syntax: &SyntaxFeatures) {
    let span = token.span;
    let previous = tokens.last_mut();
    let follows_period = previous.as_ref().is_some_and(|previous| previous.token == Token::Period);
    match (&mut token.token, previous) {
        (Token::Period, Some(TokenWithSpan { token: Token::Word(qualifier), .. })) => {
            qualifier.keyword = Keyword::NoKeyword;
        }
        (Token::Word(word), _) if follows_period || is_foreign(word, syntax) => {
            word.keyword = Keyword::NoKeyword;
        }
        (Token::Word(word), previous) if word.quote_style.is_none() => {
            if let Some(phrase) = spelt_out(&word.value, previous.as_deref(), syntax) {
                tokens.extend(phrase.iter().map(|word| synthetic(word, span)));
                return;
            }
            if let Some((operator, is_pair)) = word_operator(&word.value, tokens, syntax) {
                let first = tokens.pop_if(|_| is_pair).map_or(span, |first| first.span);
                token = TokenWithSpan::new(operator, first.union(&span));
            }
        }
        (Token::StringConcat, _) if syntax.has_c_style_logical_operators => {
            token.token = Token::CustomBinaryOperator("||".to_owned())
        }
        (Token::Minus, Some(TokenWithSpan { token: Token::CustomBinaryOperator(start), .. }))
            if start == "-|" =>
        {
            start.push('-');
            return;
        }
        _ => {}
    }
    tokens.push(token);
}

pub(super) fn synthetic(word: &str, span: Span) -> TokenWithSpan {
    TokenWithSpan::new(if word == "*" { Token::Mul } else { Token::make_keyword(word) }, span)
}

/// Words to which sqlparser gives a meaning from some other product. Here they are plain names.
fn is_foreign(word: &Word, syntax: &SyntaxFeatures) -> bool {
    use Keyword::*;
    match word.keyword {
        ANTI | APPLY | ASOF | CLUSTER | CONNECT | DISTRIBUTE | EXCLUDE | FORMAT | GLOBAL
        | MATCH_CONDITION | MINUS | OPEN | OPENJSON | OUTPUT | PIVOT | PREWHERE | SAMPLE | SEMI
        | SETTINGS | SORT | START | STRUCT | TOP | UNNEST | UNPIVOT | VIEW => true,
        XOR | DIV | MEMBER | STRAIGHT_JOIN | JSON_TABLE => !syntax
            .optional_keywords
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(&word.value)),
        _ => false,
    }
}

/// The longer spelling of a shorthand that sqlparser lacks.
fn spelt_out(
    word: &str,
    previous: Option<&TokenWithSpan>,
    syntax: &SyntaxFeatures,
) -> Option<&'static [&'static str]> {
    use Keyword::{ALL, DISTINCT, EXCEPT, EXPLAIN, INTERSECT, UNION};
    if word.eq_ignore_ascii_case("table") && syntax.has_table_statement {
        let begins_query = previous.is_none_or(|previous| {
            matches!(previous.token, Token::LParen | Token::RParen)
                || matches!(
                    keyword(previous),
                    UNION | INTERSECT | EXCEPT | ALL | DISTINCT | EXPLAIN
                )
        });
        return begins_query.then_some(&["SELECT", "*", "FROM"]);
    }
    (syntax.has_postfix_null_tests
        && word.eq_ignore_ascii_case("isnull")
        && previous.is_some_and(ends_operand))
    .then_some(&["IS", "NULL"])
}

/// The operator that a word is, and whether the word before it is a part of it. sqlparser's own
/// handling of these copies the left operand, which takes quadratic time.
fn word_operator(
    word: &str,
    earlier_tokens: &[TokenWithSpan],
    syntax: &SyntaxFeatures,
) -> Option<(Token, bool)> {
    let (previous, before_previous) = earlier_tokens.split_last()?;
    let (first, last) = syntax.word_operators.iter().find(|(first, last)| {
        word.eq_ignore_ascii_case(last)
            && match *first {
                "" => ends_operand(previous),
                // With no operand before it, `NOT glob(...)` negates a call.
                _ => {
                    bare_word(previous).is_some_and(|word| word.eq_ignore_ascii_case(first))
                        && before_previous.last().is_some_and(ends_operand)
                }
            }
    })?;
    let operator = match (*first, *last) {
        (_, "MOD") => Token::Mod,
        ("", _) => Token::CustomBinaryOperator((*last).to_owned()),
        _ => Token::CustomBinaryOperator(format!("{first} {last}")),
    };
    Some((operator, !first.is_empty()))
}

/// Whether an operator, rather than an operand, may come next.
fn ends_operand(token: &TokenWithSpan) -> bool {
    use Keyword::*;
    match &token.token {
        Token::Word(word) => !matches!(
            word.keyword,
            SELECT
                | DISTINCT
                | ALL
                | FROM
                | JOIN
                | ON
                | WHERE
                | BY
                | HAVING
                | AS
                | AND
                | OR
                | XOR
                | NOT
                | CASE
                | WHEN
                | THEN
                | ELSE
                | BETWEEN
                | LIKE
                | IS
                | IN
                | INTERVAL
                | WITH
                | LIMIT
                | FOR
        ),
        Token::RParen
        | Token::RBracket
        | Token::Number(..)
        | Token::SingleQuotedString(_)
        | Token::DoubleQuotedString(_) => true,
        _ => false,
    }
}
