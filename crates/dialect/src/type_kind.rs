//! Families of types.

use serde::{Deserialize, Serialize};

/// A family of types that behave alike in comparisons and arithmetic.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TypeKind {
    Integer,
    Decimal,
    Float,
    Text,
    Boolean,
    Date,
    Time,
    Timestamp,
    #[serde(rename = "timestamptz")]
    TimestampTz,
    Interval,
    Binary,
    Uuid,
    Json,
    Array,
    Enum,
    #[default]
    Other,
}

impl TypeKind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal | Self::Float)
    }

    pub fn is_timestamp(self) -> bool {
        matches!(self, Self::Timestamp | Self::TimestampTz)
    }
}

/// The family of a lower-case type name that means the same in every engine that has it.
pub(crate) fn classify_common_type(name: &str) -> TypeKind {
    match name.split(' ').next().unwrap_or_default() {
        "tinyint" | "smallint" | "int" | "integer" | "bigint" => TypeKind::Integer,
        "int2" | "int4" | "int8" | "signed" | "unsigned" => TypeKind::Integer,
        "numeric" | "decimal" | "dec" => TypeKind::Decimal,
        "real" | "double" | "float" | "float4" | "float8" => TypeKind::Float,
        "text" | "varchar" | "char" | "character" | "nchar" | "bpchar" => TypeKind::Text,
        "bool" | "boolean" => TypeKind::Boolean,
        "date" => TypeKind::Date,
        "time" => TypeKind::Time,
        "timestamp" | "datetime" => TypeKind::Timestamp,
        "timestamptz" => TypeKind::TimestampTz,
        "interval" => TypeKind::Interval,
        "binary" | "varbinary" | "bytea" => TypeKind::Binary,
        "uuid" => TypeKind::Uuid,
        "json" | "jsonb" => TypeKind::Json,
        "array" => TypeKind::Array,
        _ => TypeKind::Other,
    }
}
