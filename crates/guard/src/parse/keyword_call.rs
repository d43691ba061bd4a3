//! Calls with keywords among their arguments, such as `SUBSTRING(x FROM 2 FOR 3)`.
//!
//! Each becomes an ordinary function. An argument that follows keywords is named by them.

use askql_catalog::Dialect;
use sqlparser::ast::{
    CastKind, Expr, Function, FunctionArg, FunctionArgOperator, FunctionArgumentList,
    FunctionArguments, Ident, ObjectName,
};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::precedence;

const ARGUMENT_KEYWORDS: [(Keyword, &str); 10] = [
    (Keyword::FROM, "FROM"),
    (Keyword::FOR, "FOR"),
    (Keyword::IN, "IN"),
    (Keyword::PLACING, "PLACING"),
    (Keyword::BOTH, "BOTH"),
    (Keyword::LEADING, "LEADING"),
    (Keyword::TRAILING, "TRAILING"),
    (Keyword::SIMILAR, "SIMILAR"),
    (Keyword::ESCAPE, "ESCAPE"),
    (Keyword::USING, "USING"),
];

pub(super) fn is_one(name: Keyword, dialect: Dialect) -> bool {
    use Keyword::*;
    match name {
        SUBSTRING | SUBSTR | TRIM | POSITION | OVERLAY | EXTRACT => true,
        CONVERT | CHAR => dialect.features().syntax.has_character_set_clauses,
        _ => false,
    }
}

pub(super) fn parse(parser: &mut Parser, function_name: Keyword) -> Result<Expr, ParserError> {
    let name = parser.parse_identifier()?;
    parser.expect_token(&Token::LParen)?;
    // The first argument of POSITION ends at IN.
    let level = if function_name == Keyword::POSITION { precedence::OTHER - 1 } else { 0 };
    let mut args = Vec::new();
    let mut words = keywords(parser);
    loop {
        let expr = parser.parse_subexpr(level)?;
        if function_name == Keyword::CONVERT
            && args.is_empty()
            && parser.consume_token(&Token::Comma)
        {
            let data_type = parser.parse_data_type()?;
            parser.expect_token(&Token::RParen)?;
            return Ok(Expr::Cast {
                kind: CastKind::Cast,
                expr: Box::new(expr),
                data_type,
                format: None,
            });
        }
        args.push(match words {
            Some(name) => {
                FunctionArg::Named { name, arg: expr.into(), operator: FunctionArgOperator::Space }
            }
            None => FunctionArg::Unnamed(expr.into()),
        });
        words = keywords(parser);
        if words.is_none() && !parser.consume_token(&Token::Comma) {
            parser.expect_token(&Token::RParen)?;
            return Ok(function(name, args));
        }
    }
}

fn keywords(parser: &mut Parser) -> Option<Ident> {
    let mut parse_keyword = || ARGUMENT_KEYWORDS.iter().find(|it| parser.parse_keyword(it.0));
    let words: Vec<_> = std::iter::from_fn(|| parse_keyword().map(|it| it.1)).collect();
    (!words.is_empty()).then(|| Ident::new(words.join(" ")))
}

/// The keywords by which this module named an argument.
pub(crate) fn list_argument_keywords(name: &Ident) -> Option<Vec<&'static str>> {
    let find_keyword = |word| ARGUMENT_KEYWORDS.iter().map(|it| it.1).find(|it| *it == word);
    name.value.split(' ').map(find_keyword).collect()
}

pub(super) fn function(name: Ident, args: Vec<FunctionArg>) -> Expr {
    let list = FunctionArgumentList { duplicate_treatment: None, args, clauses: Vec::new() };
    Expr::Function(Function {
        name: ObjectName::from(vec![name]),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(list),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    })
}
