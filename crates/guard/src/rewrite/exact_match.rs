//! Builds the condition that a value is exactly the caller's tenant or user.
//!
//! Engines convert and collate: MariaDB matches `'1abc'` to 1, the others match `'01'`, and many
//! collations match `'ACME '` to `'acme'`. The plain `=` stays, so that an index can be used.

use askql_catalog::{Column, Dialect, Principal, TypeKind};
use askql_dialect::{MatchStrategy, MatchedColumn};

use crate::ast::{
    ArgumentPrefix, Call, CastForm, Expr, ExprKind, Literal, Parameter, PostfixOperator, TypeName,
};
use crate::parse::excerpt;
use crate::{Code, Rejection};

pub(super) struct ExactMatcher<'a> {
    dialect: Dialect,
    principal: &'a Principal,
    /// For each match in the current restriction, the type that its value cannot have, if any.
    mismatches: Vec<(Parameter, Option<TypeKind>)>,
}

impl<'a> ExactMatcher<'a> {
    pub(super) fn new(dialect: Dialect, principal: &'a Principal) -> Self {
        Self { dialect, principal, mismatches: Vec::new() }
    }

    /// `operand` reads `column`.
    pub(super) fn match_column(
        &mut self,
        operand: Expr,
        column: &Column,
        parameter: Parameter,
    ) -> Expr {
        let value = self.get_value(parameter).unwrap_or_default();
        let matched = MatchedColumn {
            kind: column.kind,
            type_name: &column.type_name,
            compares_loosely: column.compares_loosely,
            enum_labels: &column.enum_labels,
        };
        let strategy = self.dialect.choose_match_strategy(matched, value);
        let is_impossible = strategy == MatchStrategy::Impossible;
        self.mismatches.push((parameter, is_impossible.then_some(column.kind)));
        let text = Expr::from_string(value);
        let condition = match strategy {
            MatchStrategy::Impossible => Expr::from_integer(1).equal_to(Expr::from_integer(0)),
            MatchStrategy::Number => {
                let number = ExprKind::Literal(Literal::Number(value.to_owned()));
                operand.equal_to(Expr::new(number, TypeKind::Integer))
            }
            MatchStrategy::String => operand.equal_to(text),
            MatchStrategy::TypedString(type_name) => {
                let (text, target) = (Box::new(text), Box::new(TypeName::from_keyword(type_name)));
                let literal = ExprKind::Cast { operand: text, target, form: CastForm::Literal };
                operand.equal_to(Expr::new(literal, column.kind))
            }
            MatchStrategy::StringAndBytes => {
                let bytewise = self.compare_bytes(operand.clone(), text.clone());
                Expr::from_condition(ExprKind::And(vec![operand.equal_to(text), bytewise]))
            }
            MatchStrategy::Bytes => self.compare_bytes(operand, text),
        };
        condition.parenthesize()
    }

    /// An expression's collation is unknown, and so is the exact type behind its family.
    pub(super) fn match_expression(&mut self, operand: Expr, parameter: Parameter) -> Expr {
        let kind =
            if operand.data_type == TypeKind::Text { TypeKind::Text } else { TypeKind::Other };
        let column = Column { compares_loosely: true, ..Column::new("", "", kind) };
        self.match_column(operand.parenthesize(), &column, parameter)
    }

    /// Some element of `array` is the value.
    pub(super) fn match_element(&mut self, array: Expr, parameter: Parameter) -> Expr {
        self.mismatches.push((parameter, None));
        let comparison = self.dialect.get_bytewise_comparison();
        let mut target = TypeName::from_keyword(comparison.cast_type);
        target.modifiers.is_array = true;
        let elements = collate(array.cast(target, TypeKind::Array), comparison.collation);
        let any = ExprKind::Prefix { operator: "ANY", operand: Box::new(elements.parenthesize()) };
        let value = Expr::from_string(self.get_value(parameter).unwrap_or_default());
        value.equal_to(Expr::new(any, TypeKind::Other)).parenthesize()
    }

    /// Fails if the last restriction needs a value that the caller lacks, or that can match nothing
    /// that it is compared with. The result would be empty for a reason that the caller cannot see.
    pub(super) fn finish_restriction(&mut self) -> Result<(), Rejection> {
        for parameter in Parameter::ALL {
            let kinds = self.mismatches.iter().filter(|it| it.0 == parameter).map(|it| it.1);
            let Some(mismatch) = kinds.reduce(Option::and) else { continue };
            let value =
                self.get_value(parameter).ok_or_else(|| reject_missing_parameter(parameter))?;
            if let Some(kind) = mismatch {
                return Err(reject_type_mismatch(parameter, value, kind));
            }
        }
        self.mismatches.clear();
        Ok(())
    }

    fn get_value(&self, parameter: Parameter) -> Option<&'a str> {
        let value = match parameter {
            Parameter::Tenant => self.principal.tenant.as_deref(),
            Parameter::User => self.principal.user.as_deref(),
        };
        // A NUL would end the statement's text on some engines.
        value.filter(|value| !value.contains('\0'))
    }

    fn compare_bytes(&self, operand: Expr, mut text: Expr) -> Expr {
        let comparison = self.dialect.get_bytewise_comparison();
        if comparison.character_set.is_some() {
            text = text.cast(TypeName::from_keyword(comparison.cast_type), TypeKind::Text);
        }
        encode_as_bytes(self.dialect, operand).equal_to(text)
    }
}

/// `operand` in a form that compares and groups byte for byte, whatever its type and collation.
pub(crate) fn encode_as_bytes(dialect: Dialect, operand: Expr) -> Expr {
    let comparison = dialect.get_bytewise_comparison();
    let text = convert_character_set(operand, comparison.character_set);
    let bytes = text.cast(TypeName::from_keyword(comparison.cast_type), TypeKind::Text);
    collate(bytes, comparison.collation)
}

/// The result of [`encode_as_bytes`] as text.
pub(crate) fn decode_bytes(dialect: Dialect, bytes: Expr) -> Expr {
    convert_character_set(bytes, dialect.get_bytewise_comparison().character_set)
}

fn convert_character_set(operand: Expr, character_set: Option<&'static str>) -> Expr {
    let Some(character_set) = character_set else { return operand };
    let call = Call {
        name: "convert".to_owned(),
        args: vec![operand, Expr::new(ExprKind::Word(character_set), TypeKind::Other)],
        argument_prefixes: vec![
            ArgumentPrefix::Positional,
            ArgumentPrefix::Keywords(vec!["USING"]),
        ],
        ..Call::default()
    };
    Expr::new(ExprKind::Call(Box::new(call)), TypeKind::Text)
}

fn collate(operand: Expr, collation: &[&str]) -> Expr {
    if collation.is_empty() {
        return operand;
    }
    let operator = PostfixOperator::Collate(collation.iter().map(|it| (*it).to_owned()).collect());
    Expr {
        data_type: operand.data_type,
        kind: ExprKind::Postfix { operand: Box::new(operand), operator },
    }
}

/// The rejection for a caller who lacks what the policy filters rows by.
pub(crate) fn reject_missing_parameter(parameter: Parameter) -> Rejection {
    let hint = match parameter {
        Parameter::Tenant => "pass --tenant, or use a credential that names a tenant",
        Parameter::User => "use a credential that names a user",
    };
    let reason =
        format!("this source's rows depend on the {}, and the call has none", parameter.name());
    Rejection::new(Code::TenantRequired, reason).with_hint(hint)
}

fn reject_type_mismatch(parameter: Parameter, value: &str, column_kind: TypeKind) -> Rejection {
    let expected = match column_kind {
        TypeKind::Integer | TypeKind::Decimal => "an integer in its range, with no leading zero",
        TypeKind::Uuid => "a UUID in lower case, with hyphens",
        TypeKind::Enum => "a label of an enum type",
        _ => "text within its length, with no padding",
    };
    let (name, value) = (parameter.name(), excerpt(value));
    let reason = format!("the {name} {value:?} cannot match the {name} column's type");
    let hint = format!("give the {name} exactly as its column holds it: {expected}");
    Rejection::new(Code::TenantRequired, reason).with_hint(hint)
}
