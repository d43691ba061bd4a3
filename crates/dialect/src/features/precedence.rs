//! Operator precedence levels. A higher level binds more tightly.

pub const OR: u8 = 5;
pub const XOR: u8 = 7;
pub const AND: u8 = 10;
pub const NOT: u8 = 15;
pub const IS: u8 = 17;
pub const EQUALITY: u8 = 20;
pub const ORDERING: u8 = 22;
pub const PATTERN: u8 = 25;
/// Every symbol that has no level of its own.
pub const OTHER: u8 = 30;
pub const BITWISE_AND: u8 = 32;
pub const SHIFT: u8 = 34;
pub const SUM: u8 = 40;
pub const PRODUCT: u8 = 50;
pub const POWER: u8 = 60;
pub const TIME_ZONE: u8 = 70;
pub const COLLATE: u8 = 80;
pub const SIGN: u8 = 90;
pub const CAST: u8 = 100;

/// The level of each operator on which the engines disagree.
#[derive(Debug)]
pub struct OperatorPrecedence {
    /// `IS` and the postfix null tests.
    pub is: u8,
    /// `<`, `<=`, `>` and `>=`.
    pub ordering: u8,
    /// `<=>`.
    pub spaceship: u8,
    /// `BETWEEN`, `IN`, `LIKE` and `REGEXP`.
    pub pattern: u8,
    /// `||`, where it is not `OR`.
    pub concatenation: u8,
    /// `->` and `->>`.
    pub arrow: u8,
    /// `&&`.
    pub double_ampersand: u8,
    /// `&`.
    pub bitwise_and: u8,
    /// `<<` and `>>`.
    pub shift: u8,
    /// Word operators such as `GLOB`, and symbols that the parser does not know.
    pub custom_infix: u8,
    /// Prefix symbols other than `+` and `-`.
    pub prefix_symbol: u8,
}
