//! Type names, which all become [`DataType::Custom`]. The binder checks the name. The modifiers do
//! not fit sqlparser's tree, so they are returned beside it.

use askql_catalog::Dialect;
use askql_dialect::features::SyntaxFeatures;
use sqlparser::ast::{DataType, ObjectName};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::{bare_word, keyword};
use crate::ast::{IntervalUnit, TypeModifiers, TypeToken};

/// Words that continue a type's name, as in `double precision`.
const SECOND_WORDS: &[&str] = &["precision", "varying", "integer", "int"];

pub(super) fn parse(
    parser: &mut Parser,
    dialect: Dialect,
) -> Result<(DataType, TypeModifiers), ParserError> {
    if !matches!(parser.peek_token_ref().token, Token::Word(_)) {
        return parser.expected_ref("a type", parser.peek_token_ref());
    }
    let syntax = &dialect.features().syntax;
    let follows_as = keyword(parser.get_current_token()) == Keyword::AS;
    let mut name = parser.parse_identifier()?;
    let mut parts = Vec::new();
    while parser.consume_token(&Token::Period) {
        parts.push(std::mem::replace(&mut name, parser.parse_identifier()?));
    }
    if let Some(word) = take_one_of(parser, SECOND_WORDS) {
        name.value.extend([" ", word]);
    }
    while let Some(word) = bare_word(parser.peek_token_ref())
        .filter(|_| follows_as && syntax.has_multi_word_type_names)
    {
        name.value.extend([" ", word]);
        parser.advance_token();
    }
    let mut modifiers = TypeModifiers::default();
    if name.value.eq_ignore_ascii_case("interval") {
        modifiers.interval_unit = parse_interval_unit(parser, syntax)?;
    }
    if parser.consume_token(&Token::LParen) {
        modifiers.arguments = parse_arguments(parser, syntax)?;
    }
    parse_suffixes(parser, syntax, &mut modifiers)?;
    parts.push(name);
    Ok((DataType::Custom(ObjectName::from(parts), Vec::new()), modifiers))
}

/// Reads to the closing parenthesis: numbers, or the types and fields of a nested type.
fn parse_arguments(
    parser: &mut Parser,
    syntax: &SyntaxFeatures,
) -> Result<Vec<TypeToken>, ParserError> {
    let (mut tokens, mut depth) = (vec![TypeToken::Open], 1);
    while depth > 0 {
        let token = parser.next_token();
        tokens.push(match &token.token {
            Token::Number(digits, false) => TypeToken::Number(digits.clone()),
            Token::Minus => TypeToken::Minus,
            Token::Comma => TypeToken::Comma,
            Token::LParen if syntax.has_nested_type_arguments => {
                depth += 1;
                TypeToken::Open
            }
            Token::RParen => {
                depth -= 1;
                TypeToken::Close
            }
            Token::Word(word) if syntax.has_nested_type_arguments => match word.quote_style {
                Some(_) => TypeToken::Identifier(word.value.clone()),
                None => TypeToken::Word(word.value.clone()),
            },
            _ => return parser.expected_ref("a length or a precision", &token),
        });
    }
    Ok(tokens)
}

fn parse_suffixes(
    parser: &mut Parser,
    syntax: &SyntaxFeatures,
    modifiers: &mut TypeModifiers,
) -> Result<(), ParserError> {
    let zones = [("with time zone", true), ("without time zone", false)];
    modifiers.has_time_zone = zones.iter().find(|it| take_phrase(parser, it.0)).map(|it| it.1);
    if syntax.has_character_set_clauses
        && (take_phrase(parser, "character set") || take_phrase(parser, "charset"))
    {
        modifiers.character_set = Some(parser.parse_identifier()?.value);
    }
    if syntax.has_array_type_suffixes {
        // PostgreSQL ignores an array type's size and its number of dimensions.
        modifiers.is_array = take_phrase(parser, "array");
        while parser.consume_token(&Token::LBracket) {
            if matches!(parser.peek_token_ref().token, Token::Number(..)) {
                parser.advance_token();
            }
            parser.expect_token(&Token::RBracket)?;
            modifiers.is_array = true;
        }
    }
    Ok(())
}

pub(super) fn parse_interval_unit(
    parser: &mut Parser,
    syntax: &SyntaxFeatures,
) -> Result<Option<IntervalUnit>, ParserError> {
    let units = syntax.interval_units;
    let Some(leading_field) = take_one_of(parser, units) else { return Ok(None) };
    if !take_phrase(parser, "to") {
        return Ok(Some(IntervalUnit { leading_field, trailing_field: None }));
    }
    match take_one_of(parser, units) {
        None => parser.expected_ref("a unit of time", parser.peek_token_ref()),
        trailing_field => Ok(Some(IntervalUnit { leading_field, trailing_field })),
    }
}

fn take_one_of(parser: &mut Parser, words: &[&'static str]) -> Option<&'static str> {
    bare_word(parser.peek_token_ref())?;
    words.iter().copied().find(|word| take_phrase(parser, word))
}

fn take_phrase(parser: &mut Parser, phrase: &str) -> bool {
    let is_next = phrase.split(' ').enumerate().all(|(index, expected)| {
        bare_word(parser.peek_nth_token_ref(index))
            .is_some_and(|word| word.eq_ignore_ascii_case(expected))
    });
    if is_next {
        phrase.split(' ').for_each(|_| parser.advance_token());
    }
    is_next
}
