//! The text formats that generated SQL produces or tests for.

/// The last field of a date that is formatted as `2024`, `2024-03` or `2024-03-01`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DatePrecision {
    Year,
    Month,
    Day,
}

impl DatePrecision {
    /// The format in the notation of ISO 8601, which is as long as the formatted date.
    pub fn to_iso_pattern(self) -> &'static str {
        match self {
            Self::Year => "YYYY",
            Self::Month => "YYYY-MM",
            Self::Day => "YYYY-MM-DD",
        }
    }

    pub(crate) fn to_strftime_pattern(self) -> &'static str {
        match self {
            Self::Year => "%Y",
            Self::Month => "%Y-%m",
            Self::Day => "%Y-%m-%d",
        }
    }
}

/// A format that the values of a column may be expected to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum TextFormat {
    Number,
    /// Text that starts with `YYYY-MM-DD`.
    IsoDate,
}

/// A condition that is true of a value which is not in some [`TextFormat`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MismatchTest {
    /// `value symbol 'pattern'`.
    Operator { symbol: &'static str, pattern: &'static str },
    /// `NOT function(value, 'pattern')`.
    NegatedCall { function: &'static str, pattern: &'static str },
    /// `CAST(value AS type_name) <> value`.
    LossyCast { type_name: &'static str },
}

impl TextFormat {
    pub(crate) fn to_regex(self) -> &'static str {
        match self {
            Self::Number => "^-?((0|[1-9][0-9]*)([.][0-9]*)?|[.][0-9]+)([eE][-+]?[0-9]+)?$",
            Self::IsoDate => "^[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]",
        }
    }
}
