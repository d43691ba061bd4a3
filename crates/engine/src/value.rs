//! One cell of a result, kept exact on its way to JSON.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

/// The largest integer that a reader who holds numbers as doubles cannot mistake for another.
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

/// A cell. Dates, times, binary data and the like are `Text`; the column's kind tells them apart.
#[derive(Debug, Clone)]
pub enum Value {
    Null,
    Bool(bool),
    Integer(i64),
    Float(f64),
    /// An exact number, as the engine prints it.
    Decimal(String),
    Text(String),
    /// JSON with every digit of its numbers, on one line.
    Json(Box<RawValue>),
    Array(Vec<Value>),
}

impl Value {
    /// Bytes that should be UTF-8. Any that are not become U+FFFD.
    pub(crate) fn text(bytes: &[u8]) -> Self {
        Self::Text(lossy_string(bytes))
    }

    /// `\x` and lower-case hex.
    pub(crate) fn binary(bytes: &[u8]) -> Self {
        let nibbles = bytes.iter().flat_map(|byte| [byte >> 4, byte & 0xf]);
        let mut text = String::with_capacity(2 + 2 * bytes.len());
        text.push_str("\\x");
        text.extend(nibbles.filter_map(|nibble| char::from_digit(nibble.into(), 16)));
        Self::Text(text)
    }

    /// JSON text, less the white space that would break a line-based protocol.
    pub(crate) fn json(text: &str) -> Self {
        let (mut in_string, mut is_escaped) = (false, false);
        let mut compact = text.to_owned();
        compact.retain(|c| {
            in_string ^= c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            in_string || !c.is_ascii_whitespace()
        });
        RawValue::from_string(compact).map_or_else(|_| Self::Text(text.to_owned()), Self::Json)
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// The text of a `Text` or a `Decimal`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Decimal(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_i64(&self) -> Option<i64> {
        match self {
            Self::Integer(number) => Some(*number),
            _ => None,
        }
    }

    /// Its length as JSON: exact, but for floats, which count as their longest.
    pub(crate) fn json_size(&self) -> usize {
        match self {
            Self::Null | Self::Bool(true) => 4,
            Self::Bool(false) => 5,
            Self::Integer(number) => {
                let size = number.unsigned_abs();
                let digits = size.checked_ilog10().unwrap_or(0) as usize + 1;
                digits + usize::from(*number < 0) + 2 * usize::from(size > MAX_SAFE_INTEGER)
            }
            Self::Float(_) => 24,
            Self::Decimal(text) => text.len() + 2,
            Self::Text(text) => text.len() + 2 + escape_size(text.as_bytes()),
            Self::Json(json) => json.get().len(),
            Self::Array(items) => list_size(items),
        }
    }
}

/// The length of `items` as a JSON list.
pub(crate) fn list_size(items: &[Value]) -> usize {
    items.iter().map(Value::json_size).sum::<usize>() + items.len().max(1) + 1
}

fn escape_size(text: &[u8]) -> usize {
    let is_escaped = |byte: u8| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    // A fold without an early exit is vectorised, and most text has nothing to escape.
    if !text.iter().fold(false, |any, &byte| any | is_escaped(byte)) {
        return 0;
    }
    let extra = |&byte: &u8| match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 1,
        ..b' ' => 5,
        _ => 0,
    };
    text.iter().map(extra).sum()
}

/// `from_utf8_lossy`, behind the faster check that nearly all text passes.
pub(crate) fn lossy_string(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes).into(), str::to_owned)
}

/// The name of a float that JSON has no number for.
fn non_finite_name(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => number.is_nan().then_some("NaN"),
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(truth) => serializer.serialize_bool(*truth),
            Self::Integer(number) if number.unsigned_abs() > MAX_SAFE_INTEGER => {
                serializer.collect_str(number)
            }
            Self::Integer(number) => serializer.serialize_i64(*number),
            Self::Float(number) => match non_finite_name(*number) {
                Some(name) => serializer.serialize_str(name),
                None => serializer.serialize_f64(*number),
            },
            Self::Decimal(text) | Self::Text(text) => serializer.serialize_str(text),
            Self::Json(json) => json.serialize(serializer),
            Self::Array(items) => items.serialize(serializer),
        }
    }
}

/// Plain cell text: strings bare, arrays as JSON, and `NULL`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("NULL"),
            Self::Bool(truth) => truth.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) => match non_finite_name(*number) {
                Some(name) => f.write_str(name),
                None => write!(f, "{number:?}"),
            },
            Self::Decimal(text) | Self::Text(text) => f.write_str(text),
            Self::Json(json) => f.write_str(json.get()),
            Self::Array(_) => f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?),
        }
    }
}

/// The same variant with the same content. Unlike in SQL, `Null` equals `Null`, and NaN equals NaN.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || a.is_nan() && b.is_nan(),
            (Self::Decimal(a), Self::Decimal(b)) | (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Json(a), Self::Json(b)) => a.get() == b.get(),
            (Self::Array(a), Self::Array(b)) => a == b,
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_exact_as_json_and_know_their_size() {
        for (value, json) in [
            (Value::Integer(0), "0"),
            (Value::Integer(-9_007_199_254_740_991), "-9007199254740991"),
            (Value::Integer(9_007_199_254_740_992), r#""9007199254740992""#),
            (Value::Integer(i64::MIN), r#""-9223372036854775808""#),
            (Value::Decimal("1.10".into()), r#""1.10""#),
            (Value::binary(&[0, 0xde]), r#""\\x00de""#),
            (Value::text(b"a\n\x01\"\xff"), "\"a\\n\\u0001\\\"\u{fffd}\""),
            (Value::json("{\"a \\\" \\\\\":\n [1.10, \" \"]}"), r#"{"a \" \\":[1.10," "]}"#),
            (Value::Array(vec![]), "[]"),
            (Value::Array(vec![Value::Null, Value::Bool(false)]), "[null,false]"),
        ] {
            assert_eq!(serde_json::to_string(&value).unwrap(), json);
            assert_eq!(value.json_size(), json.len(), "{json}");
        }
    }

    #[test]
    fn floats_without_a_json_number_are_named() {
        let floats = [f64::NAN, f64::NEG_INFINITY, 0.1].map(Value::Float);
        assert_eq!(serde_json::to_string(&floats).unwrap(), r#"["NaN","-Infinity",0.1]"#);
        assert_eq!(floats.map(|float| float.to_string()), ["NaN", "-Infinity", "0.1"]);
    }
}
