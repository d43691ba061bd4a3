//! Literals and parameters.

use askql_catalog::TypeKind;
use sqlparser::ast::{Ident, Value, ValueWithSpan};

use super::{Author, Binder, Result, at, deny, foreign};
use crate::ast::{Expr, ExprKind, Literal, Parameter};
use crate::parse::{placed, unsupported};

impl Binder<'_> {
    pub(super) fn literal(&self, written: &ValueWithSpan) -> Result<Expr> {
        let refuse = |refusal| Err(placed(refusal, written.span.start));
        let is_hex = |digits: &str| digits.chars().all(|digit| digit.is_ascii_hexdigit());
        let (literal, kind) = match &written.value {
            Value::Null => (Literal::Null, TypeKind::Other),
            Value::Boolean(truth) => (Literal::Boolean(*truth), TypeKind::Boolean),
            Value::Number(digits, false) => {
                (Literal::Number(digits.clone()), self.number_kind(digits))
            }
            Value::HexStringLiteral(digits) if is_hex(digits) => {
                (Literal::Marked("X", digits.clone()), TypeKind::Other)
            }
            Value::SingleQuotedByteStringLiteral(bits) if is_hex(bits) => {
                (Literal::Marked("B", bits.clone()), TypeKind::Other)
            }
            Value::NationalStringLiteral(text) => {
                (Literal::Marked("N", text.clone()), TypeKind::Text)
            }
            Value::Placeholder(name) => {
                let parameter = match (self.author, name.as_str()) {
                    (Author::Operator, ":tenant") => Parameter::Tenant,
                    (Author::Operator, ":user") => Parameter::User,
                    (Author::Operator, _) => {
                        return refuse(unsupported("this parameter", "use :tenant or :user"));
                    }
                    (Author::Caller, _) => {
                        return refuse(unsupported(
                            "a parameter or variable",
                            "write the value itself",
                        ));
                    }
                };
                return Ok(Expr::new(ExprKind::Parameter(parameter), TypeKind::Text));
            }
            _ => (Literal::String(self.string(written)?.to_owned()), TypeKind::Text),
        };
        Ok(Expr::new(ExprKind::Literal(literal), kind))
    }

    fn string<'v>(&self, written: &'v ValueWithSpan) -> Result<&'v str> {
        let text = match &written.value {
            Value::SingleQuotedString(text)
            | Value::DoubleQuotedString(text)
            | Value::EscapedStringLiteral(text)
            | Value::UnicodeStringLiteral(text) => text,
            Value::DollarQuotedString(quoted) => &quoted.value,
            _ => return Err(placed(foreign("literal"), written.span.start)),
        };
        self.check_string(text).map_err(|rejection| placed(rejection, written.span.start))?;
        Ok(text)
    }

    /// Rejects a NUL where the dialect cannot escape one, since it would end the statement's text.
    pub(super) fn check_string(&self, text: &str) -> Result<()> {
        let allows_nul = self.features.lexical.allows_nul_in_strings;
        deny(text.contains('\0') && !allows_nul, "a NUL character", "leave it out")
    }

    /// The value of a string literal.
    pub(super) fn bind_string(&self, written: &ValueWithSpan) -> Result<String> {
        self.string(written).map(str::to_owned)
    }

    /// `_utf8mb4'text'`.
    pub(super) fn introduced_string(
        &self,
        introducer: &Ident,
        written: &ValueWithSpan,
    ) -> Result<Expr> {
        let mut introducers = self.features.lexical.character_set_introducers.iter();
        let marker = introducers.find(|listed| listed.eq_ignore_ascii_case(&introducer.value));
        let marker = marker.ok_or_else(|| {
            at(unsupported("this character set", "use CONVERT(text USING name)"), introducer)
        })?;
        let literal = Literal::Marked(marker, self.string(written)?.to_owned());
        Ok(Expr::new(ExprKind::Literal(literal), TypeKind::Other))
    }

    fn number_kind(&self, digits: &str) -> TypeKind {
        if digits.contains(['x', 'X', 'b', 'o']) {
            self.features.types.radix_literal_type
        } else if digits.contains(['e', 'E']) {
            self.features.types.exponent_literal_type
        } else if digits.contains('.') {
            self.features.types.fraction_literal_type
        } else {
            TypeKind::Integer
        }
    }
}
