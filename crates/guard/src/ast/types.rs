//! The types that a query names, in a cast or a column definition.

use askql_catalog::Dialect;

/// A type with its modifiers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TypeName {
    pub base: BaseType,
    pub modifiers: TypeModifiers,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BaseType {
    /// Lower-case ASCII words that the engine's grammar resolves, such as `double precision`.
    Keyword(String),
    /// A type in the engine's own schema.
    Builtin(String),
    /// A type that the database defines.
    UserDefined { schema: Option<String>, name: String },
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TypeModifiers {
    pub interval_unit: Option<IntervalUnit>,
    /// A length or a precision, or a nested type's fields, with the parentheses around them.
    pub arguments: Vec<TypeToken>,
    /// `WITH TIME ZONE` or `WITHOUT TIME ZONE`.
    pub has_time_zone: Option<bool>,
    pub character_set: Option<String>,
    pub is_array: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TypeToken {
    Open,
    Close,
    Comma,
    Minus,
    Number(String),
    /// An unquoted word, as the tokenizer delimited it.
    Word(String),
    Identifier(String),
}

/// `DAY`, or `YEAR TO MONTH`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IntervalUnit {
    pub leading_field: &'static str,
    pub trailing_field: Option<&'static str>,
}

impl TypeName {
    pub fn new(base: BaseType) -> Self {
        Self { base, modifiers: TypeModifiers::default() }
    }

    pub fn from_keyword(keyword: &str) -> Self {
        Self::new(BaseType::Keyword(keyword.to_owned()))
    }

    pub fn from_qualified_name(schema: &str, name: &str) -> Self {
        Self::new(BaseType::UserDefined { schema: Some(schema.to_owned()), name: name.to_owned() })
    }

    /// The catalog's name for the type, or for its elements if it is an array.
    pub fn get_canonical_name(&self, dialect: Dialect) -> &str {
        match &self.base {
            BaseType::Keyword(name) => {
                dialect.get_canonical_type_name(name, self.modifiers.has_time_zone == Some(true))
            }
            BaseType::Builtin(name) | BaseType::UserDefined { name, schema: _ } => name,
        }
    }

    /// The name with no schema and no modifiers.
    pub fn base_name(&self) -> &str {
        match &self.base {
            BaseType::Keyword(name) | BaseType::Builtin(name) => name,
            BaseType::UserDefined { name, schema: _ } => name,
        }
    }
}
