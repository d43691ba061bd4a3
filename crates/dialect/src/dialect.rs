//! The value that selects a dialect, and its one mapping to an implementation.

use std::ops::Deref;

use serde::Serialize;

use crate::{SqlDialect, mysql, postgres, quoting, sqlite, trino};

/// The SQL language of an engine. It dereferences to the engine's [`SqlDialect`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Sqlite,
    Postgres,
    Mysql,
    MariaDb,
    Trino,
}

impl Deref for Dialect {
    type Target = dyn SqlDialect;

    #[inline]
    fn deref(&self) -> &Self::Target {
        match self {
            Self::Sqlite => &sqlite::Sqlite,
            Self::Postgres => &postgres::Postgres,
            Self::Mysql => &mysql::Server::Mysql,
            Self::MariaDb => &mysql::Server::MariaDb,
            Self::Trino => &trino::Trino,
        }
    }
}

impl Dialect {
    /// The engine's display name.
    pub fn name(self) -> &'static str {
        self.deref().name()
    }

    /// `name` as a quoted identifier.
    pub fn quoted(self, name: &str) -> String {
        let mut out = String::with_capacity(name.len() + 2);
        self.push_identifier(&mut out, name);
        out
    }

    /// `name` as an identifier that is quoted only if the engine requires it.
    pub fn identifier(self, name: &str) -> String {
        let keeps_case = !self.features().binding.folds_unquoted_names;
        if quoting::needs_quotes(name, keeps_case) { self.quoted(name) } else { name.to_owned() }
    }

    /// `text` as a string literal.
    pub fn string(self, text: &str) -> String {
        let mut out = String::with_capacity(text.len() + 2);
        self.push_string(&mut out, text);
        out
    }
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;

    #[test]
    fn names_are_quoted_only_where_needed() {
        assert_eq!(Postgres.identifier("placed_at"), "placed_at");
        assert_eq!(Postgres.identifier("Deal"), "\"Deal\"");
        assert_eq!(Sqlite.identifier("Deal"), "Deal");
        assert_eq!(Sqlite.identifier("Order"), "\"Order\"");
        assert_eq!(Sqlite.identifier("18_49"), "\"18_49\"");
        assert_eq!(Sqlite.identifier(""), "\"\"");
        assert_eq!(MariaDb.identifier("a`b"), "`a``b`");
    }

    #[test]
    fn a_backslash_before_a_quote_stays_inside_the_literal() {
        assert_eq!(Postgres.string(r"x\' OR 1"), r"'x\'' OR 1'");
        assert_eq!(MariaDb.string(r"x\' OR 1"), r"'x\\'' OR 1'");
    }

    #[test]
    fn name_comparison_follows_each_engines_case_rules() {
        let compare = |dialect: super::Dialect| {
            (dialect.same_name("Total", "total"), dialect.same_name("Ärger", "ärger"))
        };
        assert_eq!(compare(Postgres), (false, false));
        assert_eq!(compare(Sqlite), (true, false));
        assert_eq!([Mysql, MariaDb, Trino].map(compare), [(true, true); 3]);
    }
}
