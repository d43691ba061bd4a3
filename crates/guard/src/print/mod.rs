//! Prints a rewritten statement. The engine runs this text, never the caller's.
//!
//! Every name is quoted and qualified, every operator has a space on each side, and no parentheses
//! are added inside an expression except around a qualified operator. The printer knows nothing of
//! policies or callers.

mod call;
mod expr;
mod query;
mod relation;
mod types;

use askql_catalog::Dialect;
use askql_dialect::features::DialectFeatures;

use crate::Rejection;
use crate::ast::BoundStatement;
use crate::limits::{MAX_PRINTED_BYTES, reject_printed_size};
use crate::rewrite::RewrittenStatement;

pub(crate) fn print_statement(rewritten: &RewrittenStatement) -> Result<String, Rejection> {
    let statement = rewritten.as_statement();
    let dialect = statement.catalog.dialect();
    let features = dialect.features();
    let mut printer = Printer { statement, dialect, features, out: String::with_capacity(512) };
    for word in statement.explain.iter().flatten() {
        printer.out.extend([word, " "]);
    }
    printer.query(&statement.query);
    if printer.is_over_size_limit() { Err(reject_printed_size()) } else { Ok(printer.out) }
}

/// Each method appends the part that it is named for.
struct Printer<'a> {
    statement: &'a BoundStatement,
    dialect: Dialect,
    features: &'static DialectFeatures,
    out: String,
}

impl Printer<'_> {
    fn is_over_size_limit(&self) -> bool {
        self.out.len() > MAX_PRINTED_BYTES
    }

    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn text_if(&mut self, is_present: bool, text: &str) {
        if is_present {
            self.text(text);
        }
    }

    fn name(&mut self, name: &str) {
        self.dialect.push_identifier(&mut self.out, name);
    }

    fn string(&mut self, text: &str) {
        self.dialect.push_string(&mut self.out, text);
    }

    fn qualified(&mut self, qualifier: &str, name: &str) {
        self.name(qualifier);
        self.text(".");
        self.name(name);
    }

    /// The engine's own schema and a dot, if it has one.
    fn builtin_qualifier(&mut self) {
        if let Some(schema) = self.features.binding.builtin_schema {
            self.out.extend([schema, "."]);
        }
    }

    /// Prints `first` before the first item and `between` before each of the others.
    fn each<T>(
        &mut self,
        first: &str,
        between: &str,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            self.text(if index == 0 { first } else { between });
            print(self, item);
        }
    }
}
