//! The precedence of the next operator, by the levels of the dialect.
//!
//! The printer adds no parentheses, so the engine would read the text its own way whatever the
//! tree said. But conditions are copied and judged by the tree, so the two have to agree.

pub(super) use askql_dialect::features::precedence::*;
use sqlparser::keywords::Keyword;
use sqlparser::parser::Parser;
use sqlparser::tokenizer::Token;

use super::keyword;

const NONE: u8 = 0;

/// The precedence of the operator that comes next, or zero if none does.
pub(super) fn get_next_precedence(parser: &Parser, levels: &OperatorPrecedence) -> u8 {
    match &parser.peek_token_ref().token {
        Token::Word(word) => get_keyword_precedence(word.keyword, parser, levels),
        Token::Eq | Token::DoubleEq | Token::Neq => EQUALITY,
        Token::Lt | Token::LtEq | Token::Gt | Token::GtEq => levels.ordering,
        Token::Spaceship => levels.spaceship,
        Token::Plus | Token::Minus => SUM,
        Token::Mul | Token::Div | Token::Mod => PRODUCT,
        Token::Caret => POWER,
        Token::DoubleColon => CAST,
        Token::StringConcat => levels.concatenation,
        Token::Arrow | Token::LongArrow => levels.arrow,
        Token::Overlap => levels.double_ampersand,
        Token::Ampersand => levels.bitwise_and,
        Token::ShiftLeft | Token::ShiftRight => levels.shift,
        Token::CustomBinaryOperator(word) if word == "DIV" => PRODUCT,
        Token::CustomBinaryOperator(word) if word == "||" => OR,
        Token::CustomBinaryOperator(_) => levels.custom_infix,
        token if is_other_symbol(token) => OTHER,
        _ => NONE,
    }
}

fn get_keyword_precedence(word: Keyword, parser: &Parser, levels: &OperatorPrecedence) -> u8 {
    use Keyword::{BETWEEN, ILIKE, IN, LIKE, NULL, REGEXP, RLIKE, SIMILAR};
    let following = || keyword(parser.peek_nth_token_ref(1));
    match word {
        Keyword::OR => OR,
        Keyword::XOR => XOR,
        Keyword::AND => AND,
        Keyword::IS | Keyword::NOTNULL => levels.is,
        IN | BETWEEN | LIKE | ILIKE | REGEXP | RLIKE | Keyword::OVERLAPS => levels.pattern,
        SIMILAR if following() == Keyword::TO => PATTERN,
        Keyword::MEMBER if following() == Keyword::OF => PATTERN,
        Keyword::NOT => match following() {
            IN | BETWEEN | LIKE | ILIKE | REGEXP | RLIKE | SIMILAR => levels.pattern,
            NULL => levels.is,
            _ => NONE,
        },
        Keyword::AT if following() == Keyword::TIME => TIME_ZONE,
        Keyword::COLLATE => COLLATE,
        Keyword::OPERATOR if parser.peek_nth_token_ref(1).token == Token::LParen => OTHER,
        _ => NONE,
    }
}

fn is_other_symbol(token: &Token) -> bool {
    use Token::*;
    matches!(
        token,
        Pipe | Sharp
            | DoubleSharp
            | Tilde
            | TildeAsterisk
            | ExclamationMarkTilde
            | ExclamationMarkTildeAsterisk
            | DoubleTilde
            | DoubleTildeAsterisk
            | ExclamationMarkDoubleTilde
            | ExclamationMarkDoubleTildeAsterisk
            | TildeEqual
            | CaretAt
            | HashArrow
            | HashLongArrow
            | HashMinus
            | AtArrow
            | ArrowAt
            | AtQuestion
            | AtAt
            | Question
            | QuestionAnd
            | QuestionPipe
            | QuestionMarkDash
            | QuestionMarkSharp
            | QuestionMarkDashVerticalBar
            | QuestionMarkDoubleVerticalBar
            | TwoWayArrow
            | AmpersandLeftAngleBracket
            | AmpersandRightAngleBracket
            | AmpersandLeftAngleBracketVerticalBar
            | VerticalBarAmpersandRightAngleBracket
            | LeftAngleBracketCaret
            | RightAngleBracketCaret
            | ShiftLeftVerticalBar
            | VerticalBarShiftRight
    )
}
