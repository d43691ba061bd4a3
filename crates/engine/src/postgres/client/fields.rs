//! The cells of a row as the server sends them.

use std::borrow::Cow;
use std::str::FromStr;

use askql_catalog::TypeKind;

use crate::Value;
use crate::postgres::decode::Decoder;

/// Yields each cell's text, or `None` for NULL.
///
/// The typed readers are for askql's own queries. Each takes the next cell, and gives `None` for
/// NULL or for anything unexpected.
pub(in crate::postgres) struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    pub fn new(data_row: &'a [u8]) -> Self {
        // The count of cells comes first.
        Self(data_row.get(2..).unwrap_or_default())
    }

    pub fn text(&mut self) -> Option<Cow<'a, str>> {
        self.next()?.map(String::from_utf8_lossy)
    }

    pub fn string(&mut self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    pub fn flag(&mut self) -> bool {
        self.next() == Some(Some(b"t"))
    }

    pub fn parse<T: FromStr>(&mut self) -> Option<T> {
        str::from_utf8(self.next()??).ok()?.parse().ok()
    }

    /// An array of names.
    pub fn strings(&mut self) -> Option<Vec<String>> {
        match Decoder::of(TypeKind::Text, 1).decode(self.next()??) {
            Value::Array(items) => Some(items.iter().map(Value::to_string).collect()),
            _ => None,
        }
    }

    /// An array or an `int2vector`.
    pub fn numbers<T: FromStr>(&mut self) -> Option<Vec<T>> {
        let text = self.text()?;
        text.trim_matches(['{', '}']).split([',', ' ']).map(|item| item.parse().ok()).collect()
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Option<&'a [u8]>;

    fn next(&mut self) -> Option<Self::Item> {
        let (length, rest) = self.0.split_first_chunk()?;
        let length = usize::try_from(i32::from_be_bytes(*length)).ok();
        let (cell, rest) = rest.split_at_checked(length.unwrap_or(0))?;
        self.0 = rest;
        Some(length.map(|_| cell))
    }
}
