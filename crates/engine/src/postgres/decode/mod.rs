//! From the text that PostgreSQL prints for a value to a [`Value`].

mod array;
mod timestamp;

use askql_catalog::TypeKind;

use crate::Value;
use crate::value::lossy_string;

/// How the cells of one type are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Decoder {
    /// The kind of the innermost values.
    pub element: TypeKind,
    /// 1 for an array of any shape. More only for an array of a domain that is itself an array.
    pub array_depth: u8,
    /// What parts an array's elements: a comma, but for `box`.
    pub delimiter: u8,
}

impl Decoder {
    pub const TEXT: Self = Self::of(TypeKind::Text, 0);

    pub const fn of(element: TypeKind, array_depth: u8) -> Self {
        Self { element, array_depth, delimiter: b',' }
    }

    pub fn kind(self) -> TypeKind {
        if self.array_depth > 0 { TypeKind::Array } else { self.element }
    }

    /// Whatever has no form of its own in JSON stays the engine's text.
    pub fn decode(self, bytes: &[u8]) -> Value {
        let text = || str::from_utf8(bytes).ok();
        let value = match self.kind() {
            TypeKind::Integer => text().and_then(|text| text.parse().ok()).map(Value::Integer),
            TypeKind::Float => text().and_then(|text| text.parse().ok()).map(Value::Float),
            TypeKind::Decimal => Some(Value::Decimal(lossy_string(bytes))),
            TypeKind::Boolean => Some(Value::Bool(bytes == b"t")),
            TypeKind::Timestamp => text().and_then(timestamp::local).map(Value::Text),
            TypeKind::TimestampTz => text().and_then(timestamp::in_utc).map(Value::Text),
            TypeKind::Json => text().map(Value::json),
            TypeKind::Array => array::parse(
                bytes,
                Self { array_depth: self.array_depth.saturating_sub(1), ..self },
            ),
            _ => None,
        };
        value.unwrap_or_else(|| Value::text(bytes))
    }
}

#[cfg(test)]
mod tests {
    use askql_catalog::TypeKind::*;

    use super::Decoder;

    fn json(decoder: Decoder, text: &str) -> String {
        serde_json::to_string(&decoder.decode(text.as_bytes())).unwrap()
    }

    #[test]
    fn a_timestamp_with_any_offset_goes_out_in_utc() {
        for (printed, expected) in [
            ("2024-01-01 01:00:00+00", "2024-01-01T01:00:00Z"),
            ("2024-01-01 01:00:00.12+05:30", "2023-12-31T19:30:00.12Z"),
            ("1880-01-01 00:00:00-04:56:02", "1880-01-01T04:56:02Z"),
            ("9999-12-31 18:59:59-05", "9999-12-31T23:59:59Z"),
            ("9999-12-31 23:00:00-05", "10000-01-01T04:00:00Z"),
            ("294276-03-01 00:00:00+09", "294276-02-29T15:00:00Z"),
            ("0044-03-15 12:00:00+00 BC", "0044-03-15 12:00:00+00 BC"),
            ("-infinity", "-infinity"),
        ] {
            assert_eq!(json(Decoder::of(TimestampTz, 0), printed), format!("\"{expected}\""));
        }
    }

    #[test]
    fn arrays_of_every_shape_are_lists() {
        assert_eq!(json(Decoder::of(Integer, 1), "[0:1][1:1]={{1},{NULL}}"), "[[1],[null]]");
        assert_eq!(json(Decoder::of(Integer, 2), r#"{"{1,2}","{}"}"#), "[[1,2],[]]");
        assert_eq!(
            json(Decoder::of(Text, 1), r#"{"NULL","a\"\\",b=c}"#),
            r#"["NULL","a\"\\","b=c"]"#
        );
        let boxes = Decoder { delimiter: b';', ..Decoder::of(Other, 1) };
        assert_eq!(json(boxes, "{(1,1),(0,0);(2,2),(0,0)}"), r#"["(1,1),(0,0)","(2,2),(0,0)"]"#);
    }
}
