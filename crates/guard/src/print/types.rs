//! Type names.

use super::Printer;
use crate::ast::{BaseType, IntervalUnit, TypeModifiers, TypeName, TypeToken};

impl Printer<'_> {
    pub(super) fn type_name(&mut self, TypeName { base, modifiers }: &TypeName) {
        match base {
            BaseType::Keyword(words) => self.text(words),
            BaseType::Builtin(name) => {
                self.builtin_qualifier();
                self.name(name);
            }
            BaseType::UserDefined { schema: Some(schema), name } => self.qualified(schema, name),
            BaseType::UserDefined { schema: None, name } => self.name(name),
        }
        let TypeModifiers { interval_unit, arguments, has_time_zone, character_set, is_array } =
            modifiers;
        self.interval_unit(*interval_unit);
        arguments.iter().for_each(|token| self.type_token(token));
        self.text_if(*has_time_zone == Some(true), " with time zone");
        self.text_if(*has_time_zone == Some(false), " without time zone");
        self.each(" CHARACTER SET ", "", character_set.as_deref(), Self::name);
        self.text_if(*is_array, "[]");
    }

    pub(super) fn interval_unit(&mut self, unit: Option<IntervalUnit>) {
        let fields = unit.into_iter().flat_map(|it| [Some(it.leading_field), it.trailing_field]);
        self.each(" ", " TO ", fields.flatten(), Self::text);
    }

    fn type_token(&mut self, token: &TypeToken) {
        match token {
            TypeToken::Open => self.text("("),
            TypeToken::Close => {
                self.out.truncate(self.out.trim_end().len());
                self.text(")");
            }
            TypeToken::Comma => self.text(", "),
            TypeToken::Minus => self.text("- "),
            TypeToken::Number(text) | TypeToken::Word(text) => self.out.extend([text, " "]),
            TypeToken::Identifier(name) => {
                self.name(name);
                self.text(" ");
            }
        }
    }
}
