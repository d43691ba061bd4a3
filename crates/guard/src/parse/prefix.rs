//! The start of an expression.
//!
//! sqlparser tries every operand as a typed literal first, which is most of its time. So the
//! common operands are read here, with the forms that it lacks. An operator before an operand
//! becomes [`Expr::Prefixed`], and an interval's unit a [`DateTimeField::Custom`].

use askql_catalog::Dialect;
use askql_dialect::features::{DialectFeatures, IntervalValue};
use sqlparser::ast::{self, DateTimeField, Expr, Ident, ObjectName, TypedString, Value};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::{bare_word, keyword, keyword_call, precedence, types};

type Parsed = Result<Option<Expr>, ParserError>;

/// The operand that comes next, or `None` to leave it to sqlparser.
pub(super) fn parse(parser: &mut Parser, dialect: Dialect) -> Parsed {
    let operator = match &parser.peek_token_ref().token {
        Token::Word(word) => return after_word(word.keyword, parser, dialect),
        Token::Number(..) => return Ok(Some(Expr::Value(parser.parse_value()?))),
        token if is_string(token) => return Ok(Some(Expr::Value(string(parser, dialect)?))),
        Token::LParen => return parenthesised_set_operation(parser),
        token => token.to_string(),
    };
    let features = dialect.features();
    if !features.syntax.prefix_operators.contains(&operator.as_str()) {
        return Ok(None);
    }
    let is_sign = matches!(operator.as_str(), "-" | "+");
    prefixed(
        parser,
        operator,
        if is_sign { precedence::SIGN } else { features.precedence.prefix_symbol },
    )
}

fn prefixed(parser: &mut Parser, operator: String, level: u8) -> Parsed {
    let prefix = Ident::with_span(parser.next_token().span, operator);
    Ok(Some(Expr::Prefixed { prefix, value: Box::new(parser.parse_subexpr(level)?) }))
}

fn is_string(token: &Token) -> bool {
    matches!(
        token,
        Token::SingleQuotedString(_)
            | Token::DoubleQuotedString(_)
            | Token::EscapedStringLiteral(_)
            | Token::DollarQuotedString(_)
    )
}

/// A string, with those that continue it on later lines if the dialect has that form.
fn string(parser: &mut Parser, dialect: Dialect) -> Result<ast::ValueWithSpan, ParserError> {
    let mut string = parser.parse_value()?;
    while let Value::SingleQuotedString(text) | Value::EscapedStringLiteral(text) =
        &mut string.value
        && let Token::SingleQuotedString(more) = &parser.peek_token_ref().token
        && dialect.features().lexical.continues_strings_across_lines
        && parser.peek_token_ref().span.start.line > parser.get_current_token().span.end.line
    {
        text.push_str(more);
        parser.advance_token();
    }
    Ok(string)
}

/// `((SELECT 1) UNION (SELECT 2))`, which sqlparser takes for an expression in parentheses.
fn parenthesised_set_operation(parser: &mut Parser) -> Parsed {
    if parser.peek_nth_token_ref(1).token != Token::LParen {
        return Ok(None);
    }
    let (mut at, mut depth) = (parser.index() + 2, 1);
    while depth > 0 {
        match parser.token_at(at).token {
            Token::LParen => depth += 1,
            Token::RParen | Token::EOF => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    if !matches!(
        keyword(parser.token_at(at)),
        Keyword::UNION | Keyword::INTERSECT | Keyword::EXCEPT
    ) {
        return Ok(None);
    }
    parser.advance_token();
    let query = parser.parse_query()?;
    parser.expect_token(&Token::RParen)?;
    Ok(Some(Expr::Subquery(query)))
}

fn after_word(word: Keyword, parser: &mut Parser, dialect: Dialect) -> Parsed {
    use Keyword::*;
    let next = &parser.peek_nth_token_ref(1).token;
    let is_call = *next == Token::LParen;
    let DialectFeatures { lexical, syntax, precedence: levels, .. } = dialect.features();
    match word {
        CASE | NOT | NULL | TRUE | FALSE | EXISTS => Ok(None),
        CURRENT_DATE | CURRENT_TIME | CURRENT_TIMESTAMP => Ok(None),
        LOCALTIME | LOCALTIMESTAMP if syntax.keyword_functions.contains(&"localtime") => Ok(None),
        USER | CURRENT_USER | SESSION_USER | CURRENT_CATALOG if syntax.has_session_keywords => {
            Ok(None)
        }
        CAST | TRY_CAST | ARRAY if is_call || *next == Token::LBracket => Ok(None),
        MATCH if syntax.has_match_against => Ok(None),
        _ if !is_call && is_next_one_of(parser, syntax.niladic_functions) => {
            Ok(Some(keyword_call::function(parser.parse_identifier()?, Vec::new())))
        }
        SELECT | FROM | WHERE | GROUP | HAVING | ORDER | LIMIT | UNION | JOIN | ON | AS | AND
        | OR | WHEN | THEN | ELSE | DISTINCT => {
            parser.expected_ref("an expression", parser.peek_token_ref())
        }
        ANY | SOME | ALL if is_call => quantified(parser, if word == ALL { "ALL" } else { "ANY" }),
        SYMMETRIC if syntax.has_between_symmetric => {
            prefixed(parser, "SYMMETRIC".to_owned(), levels.pattern)
        }
        VARIADIC if syntax.has_variadic_arguments => {
            prefixed(parser, "VARIADIC".to_owned(), levels.pattern)
        }
        BINARY if syntax.prefix_operators.contains(&"BINARY") => {
            prefixed(parser, "BINARY".to_owned(), precedence::SIGN)
        }
        INTERVAL if starts_interval_value(next, syntax.interval_value) => interval(parser, dialect),
        _ if *next == Token::Arrow && syntax.has_lambdas => lambda(parser),
        _ if is_call && keyword_call::is_one(word, dialect) => {
            keyword_call::parse(parser, word).map(Some)
        }
        _ if may_begin_typed_literal(word, parser, dialect) => {
            match typed_literal(parser, dialect)? {
                Some(literal) => Ok(Some(literal)),
                None => name_or_call(parser),
            }
        }
        _ if !lexical.character_set_introducers.is_empty() && is_introducer(parser) => Ok(None),
        _ => name_or_call(parser),
    }
}

fn name_or_call(parser: &mut Parser) -> Parsed {
    let name = parser.parse_identifier()?;
    if parser.peek_token_ref().token == Token::LParen {
        return parser.parse_function(ObjectName::from(vec![name])).map(Some);
    }
    // sqlparser would build the usual `table.column` as a chain of field accesses first.
    if let [Token::Period, Token::Word(_), after] = parser.peek_tokens_ref().map(|it| &it.token)
        && !matches!(after, Token::Period | Token::LParen | Token::LBracket)
    {
        parser.advance_token();
        return Ok(Some(Expr::CompoundIdentifier(vec![name, parser.parse_identifier()?])));
    }
    Ok(Some(Expr::Identifier(name)))
}

fn is_next_one_of(parser: &Parser, words: &[&str]) -> bool {
    bare_word(parser.peek_token_ref())
        .is_some_and(|next| words.iter().any(|word| word.eq_ignore_ascii_case(next)))
}

fn starts_interval_value(token: &Token, form: IntervalValue) -> bool {
    match form {
        IntervalValue::String => is_string(token),
        IntervalValue::SignedString => {
            is_string(token) || matches!(token, Token::Minus | Token::Plus)
        }
        IntervalValue::Expression => true,
    }
}

/// `_utf8mb4'text'`.
fn is_introducer(parser: &Parser) -> bool {
    matches!(&parser.peek_token_ref().token, Token::Word(word) if word.value.starts_with('_'))
        && is_string(&parser.peek_nth_token_ref(1).token)
}

fn lambda(parser: &mut Parser) -> Parsed {
    let parameter =
        ast::LambdaFunctionParameter { name: parser.parse_identifier()?, data_type: None };
    parser.advance_token();
    Ok(Some(Expr::Lambda(ast::LambdaFunction {
        params: ast::OneOrManyWithParens::One(parameter),
        body: Box::new(parser.parse_expr()?),
        syntax: ast::LambdaSyntax::Arrow,
    })))
}

/// The `ALL (...)` of `LIKE ALL (...)`.
fn quantified(parser: &mut Parser, quantifier: &str) -> Parsed {
    prefixed(parser, quantifier.to_owned(), u8::MAX)
}

fn may_begin_typed_literal(word: Keyword, parser: &Parser, dialect: Dialect) -> bool {
    use Keyword::{CHARACTER, DATE, DOUBLE, TIME, TIMESTAMP};
    let is_before_string = is_string(&parser.peek_nth_token_ref(1).token);
    if dialect.features().syntax.has_generic_typed_literals {
        is_before_string || matches!(word, TIME | TIMESTAMP | DOUBLE | CHARACTER)
    } else {
        is_before_string && matches!(word, DATE | TIME | TIMESTAMP)
    }
}

fn typed_literal(parser: &mut Parser, dialect: Dialect) -> Parsed {
    parser.maybe_parse(|parser| {
        let data_type = parser.parse_data_type()?;
        if !is_string(&parser.peek_token_ref().token) {
            return parser.expected_ref("a string", parser.peek_token_ref());
        }
        let value = string(parser, dialect)?;
        Ok(Expr::TypedString(TypedString { data_type, value, uses_odbc_syntax: false }))
    })
}

fn interval(parser: &mut Parser, dialect: Dialect) -> Parsed {
    let keyword = parser.parse_identifier()?;
    let syntax = &dialect.features().syntax;
    let value = if syntax.interval_value == IntervalValue::Expression {
        parser.parse_expr()?
    } else if is_string(&parser.peek_token_ref().token) {
        Expr::Value(string(parser, dialect)?)
    } else {
        parser.parse_subexpr(precedence::SIGN)?
    };
    let unit = types::parse_interval_unit(parser, syntax)?;
    if unit.is_none()
        && let Some(example) = syntax.required_interval_unit_example
    {
        // MySQL also has a function called INTERVAL.
        if let Expr::Tuple(args) = value {
            let args = args.into_iter().map(|arg| ast::FunctionArg::Unnamed(arg.into()));
            return Ok(Some(keyword_call::function(keyword, args.collect())));
        }
        return parser
            .expected_ref(&format!("a unit, as in INTERVAL {example}"), parser.peek_token_ref());
    }
    let to_field = |word| DateTimeField::Custom(Ident::new(word));
    Ok(Some(Expr::Interval(ast::Interval {
        value: Box::new(value),
        leading_field: unit.map(|unit| to_field(unit.leading_field)),
        leading_precision: None,
        last_field: unit.and_then(|unit| unit.trailing_field).map(to_field),
        fractional_seconds_precision: None,
    })))
}
