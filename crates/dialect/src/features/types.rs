//! The type system.

use crate::TypeKind;

/// Which types a dialect has, and the types of its literals and operations.
#[derive(Debug)]
pub struct TypeFeatures {
    /// A column holds only values of its declared type.
    pub enforces_column_types: bool,
    /// Dates, times and intervals are types. Otherwise they are stored as text or numbers.
    pub has_temporal_types: bool,
    /// `DECIMAL` is an exact type. Otherwise it stores 12.00 as the integer 12.
    pub has_decimal_type: bool,
    /// A cast's target is resolved in the catalog, on the search path, and may be qualified.
    pub has_user_defined_types: bool,
    /// An enum value is not text: comparing it with a string that is none of its labels is an
    /// error.
    pub has_strict_enum_types: bool,
    /// Text is accepted in arithmetic and in comparison with a number, even if it is not numeric.
    pub coerces_text_to_numbers: bool,
    /// `/` between integers yields an integer.
    pub divides_integers: bool,
    /// A quotient of decimals has only as many fractional digits as its operands have.
    pub decimal_division_keeps_scale: bool,
    /// The type of `sum` over integers.
    pub integer_sum: IntegerSum,
    /// The type of `0x1F`.
    pub radix_literal_type: TypeKind,
    /// The type of `1.5`.
    pub fraction_literal_type: TypeKind,
    /// The type of `1e5`.
    pub exponent_literal_type: TypeKind,
    /// The type to which a mask's text is cast, if a bare literal would not have the right one.
    pub mask_cast_type: Option<&'static str>,
    /// The type to which a number that is stored as text is cast.
    pub numeric_cast_type: &'static str,
    /// Long type names of this engine's catalog, each with a shorter name that the engine accepts.
    pub abbreviations: &'static [(&'static str, &'static str)],
}

/// The type of `sum` over integers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IntegerSum {
    Integer,
    Decimal,
    /// An integer for arguments of these declared types, and a decimal for wider ones.
    IntegerOnlyFor(&'static [&'static str]),
}
