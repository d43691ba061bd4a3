//! How a column is compared with a tenant or a user, so that only that exact value matches.

use std::str::FromStr;

use crate::TypeKind;

/// What the choice of a [`MatchStrategy`] depends on.
#[derive(Debug, Clone, Copy)]
pub struct MatchedColumn<'a> {
    pub type_name: &'a str,
    pub kind: TypeKind,
    /// `=` may hold between different strings, because of a collation or of padding.
    pub compares_loosely: bool,
    /// Empty if the type is not an enum, or if its labels are unknown.
    pub enum_labels: &'a [String],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MatchStrategy {
    /// No value of the column's type is written that way.
    Impossible,
    /// `=` with the value as a number. The value is printed unquoted, so it must be only digits and
    /// a sign.
    Number,
    /// `=` with a string literal.
    String,
    /// `=` with a literal of the named type.
    TypedString(&'static str),
    /// `=` for the index, and a bytewise comparison for exactness.
    StringAndBytes,
    Bytes,
}

impl MatchStrategy {
    /// `self`, or [`Self::Impossible`] unless `is_possible`.
    pub(crate) fn require(self, is_possible: bool) -> Self {
        if is_possible { self } else { Self::Impossible }
    }
}

/// How to compare any value with a string byte for byte.
#[derive(Debug, Clone, Copy)]
pub struct BytewiseComparison {
    pub cast_type: &'static str,
    /// The parts of the collation's name, if the cast alone is not enough.
    pub collation: &'static [&'static str],
    /// The value is converted to this first, and the string is cast too.
    pub character_set: Option<&'static str>,
}

/// Whether `value` is a `T` with no `+`, no leading zero and no white space.
pub(crate) fn is_canonical_integer<T: FromStr + ToString>(value: &str) -> bool {
    value.parse::<T>().is_ok_and(|number| number.to_string() == value)
}

/// Whether `value` is a UUID in lower case, with hyphens.
pub(crate) fn is_canonical_uuid(value: &str) -> bool {
    value.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && value.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f' | '-'))
}

impl MatchedColumn<'_> {
    /// Whether `value` is within the declared length, range or labels, where the engine enforces them.
    pub(crate) fn admits(&self, value: &str) -> bool {
        let base_name = self.type_name.split(['(', ' ']).next().unwrap_or_default();
        let length = self.type_name.split(['(', ')']).nth(1).and_then(|it| it.parse().ok());
        let bit_count = match base_name {
            "varchar" | "char" => return length.is_none_or(|it| value.chars().count() <= it),
            "tinyint" => 8,
            "smallint" => 16,
            "mediumint" => 24,
            "int" | "integer" => 32,
            _ if self.kind == TypeKind::Enum && !self.enum_labels.is_empty() => {
                return self.enum_labels.iter().any(|label| label == value);
            }
            _ => return true,
        };
        let minimum = if self.type_name.contains("unsigned") { 0 } else { -1 << (bit_count - 1) };
        value.parse::<i64>().is_ok_and(|it| (minimum..minimum + (1 << bit_count)).contains(&it))
    }
}
