//! Bounds on the JSON that callers send, and the one way that replies are written.

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};

/// 4 MiB of SQL or question, and room for the envelope around it.
pub const MAX_MESSAGE_BYTES: usize = (4 << 20) + (4 << 10);
pub const TOO_LARGE: &str = "the message is larger than 4 MiB";
pub const TOO_DEEP: &str = "the message is nested more than 64 levels deep";
const MAX_DEPTH: usize = 64;

/// Follows how deep JSON text is nested, a byte at a time.
#[derive(Default)]
pub struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// The number of containers around `byte`. A bracket is not inside its own container.
    pub fn step(&mut self, byte: u8) -> usize {
        let before = self.depth;
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => self.is_escaped = byte == b'\\',
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = before.saturating_sub(1),
            _ => {}
        }
        before.min(self.depth)
    }
}

pub fn is_too_deep(text: &[u8]) -> bool {
    let mut nesting = Nesting::default();
    text.iter().any(|&byte| nesting.step(byte) > MAX_DEPTH)
}

/// Reads an object. Left to itself, serde would also fill a struct from an array.
pub fn read_object<'a, T: Deserialize<'a>>(text: &'a [u8]) -> serde_json::Result<T> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if text.trim_ascii_start().starts_with(b"{") {
        return serde_json::from_slice(text);
    }
    serde_json::from_slice::<serde::de::IgnoredAny>(text)?;
    Err(serde::de::Error::custom("expected one JSON object"))
}

/// Serialises `value` with no line break, into a buffer that starts with `capacity` bytes.
pub fn write(value: &impl Serialize, capacity: usize) -> Vec<u8> {
    let mut text = Vec::with_capacity(capacity);
    // Only a map whose keys are not strings could fail, and no reply has one.
    let outcome = value.serialize(&mut Serializer::with_formatter(&mut text, OneLine));
    debug_assert!(outcome.is_ok(), "{outcome:?}");
    text
}

/// PostgreSQL's `json` keeps the white space it was given, and a line break would end a message.
struct OneLine;

impl Formatter for OneLine {
    fn write_raw_fragment<W>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()>
    where
        W: ?Sized + io::Write,
    {
        fragment.split(['\n', '\r']).try_for_each(|part| writer.write_all(part.as_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::value::RawValue;

    use super::*;

    #[test]
    fn depth_is_counted_outside_strings_only() {
        let nested = |depth: usize| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
        assert!(!is_too_deep(nested(64).as_bytes()));
        assert!(is_too_deep(nested(65).as_bytes()));
        assert!(!is_too_deep(format!(r#"["\"{}"]"#, nested(99)).as_bytes()));
        assert!(is_too_deep(format!(r#"["\\",{}]"#, nested(99)).as_bytes()));
    }

    #[test]
    fn an_array_does_not_fill_a_struct() {
        #[derive(Deserialize)]
        struct Body {
            sql: String,
        }
        assert!(read_object::<Body>(br#"["SELECT 1"]"#).is_err());
        let marked = "\u{feff} {\"sql\": \"SELECT 1\"}";
        assert_eq!(read_object::<Body>(marked.as_bytes()).unwrap().sql, "SELECT 1");
    }

    #[test]
    fn raw_json_keeps_its_digits_and_loses_its_line_breaks() {
        let raw = RawValue::from_string("{\"n\":\r\n1.10,\n\"s\":\"a\\nb\"}".to_owned()).unwrap();
        assert_eq!(write(&raw, 0), br#"{"n":1.10,"s":"a\nb"}"#);
    }
}
