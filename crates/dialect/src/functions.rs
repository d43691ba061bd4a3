//! The built-in functions that a query may call.
//!
//! `scripts/function-lists` generates each dialect's `functions.txt` from a live catalog, without
//! the functions that read or change state. A line has a name, a kind, the family of the result's
//! type, and for a table function its columns, separated by tabs.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::TypeKind;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FunctionKind {
    #[default]
    Scalar,
    Aggregate,
    Window,
    Table,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct BuiltinFunction {
    pub kind: FunctionKind,
    /// [`TypeKind::Other`] if it depends on the arguments.
    pub result: TypeKind,
    /// A table function's column names, separated by commas.
    pub columns: Option<&'static str>,
}

/// The allowlist of one dialect.
#[derive(Debug)]
pub struct FunctionList(HashMap<&'static str, BuiltinFunction>);

impl FunctionList {
    pub(crate) fn parse(text: &'static str) -> Self {
        Self(text.lines().filter_map(parse_line).collect())
    }

    /// The function whose lower-case name is `name`.
    pub fn find(&self, name: &str) -> Option<BuiltinFunction> {
        self.0.get(name).copied()
    }

    /// The names, in no particular order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

fn parse_line(line: &'static str) -> Option<(&'static str, BuiltinFunction)> {
    let mut fields = line.split('\t');
    let name = fields.next()?;
    let kind = match fields.next()? {
        "scalar" => FunctionKind::Scalar,
        "aggregate" => FunctionKind::Aggregate,
        "window" => FunctionKind::Window,
        "table" => FunctionKind::Table,
        _ => return None,
    };
    let result = match fields.next()? {
        "-" => TypeKind::Other,
        family => TypeKind::deserialize(StrDeserializer::<Error>::new(family)).ok()?,
    };
    Some((name, BuiltinFunction { kind, result, columns: fields.next() }))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::parse_line;

    #[test]
    fn every_line_of_every_list_is_parsed() {
        let entries = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
        let paths = entries.map(|entry| entry.unwrap().path().join("functions.txt"));
        let paths: Vec<_> = paths.filter(|path| path.exists()).collect();
        assert!(!paths.is_empty());
        for path in paths {
            for line in fs::read_to_string(&path).unwrap().leak().lines() {
                assert!(parse_line(line).is_some(), "{}: {line}", path.display());
            }
        }
    }
}
