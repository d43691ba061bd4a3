//! The types that a query may cast to.

use askql_catalog::TypeKind;
use sqlparser::ast::{DataType, Ident};

use super::{Author, Binder, Result, at, foreign, split_name};
use crate::Rejection;
use crate::ast::{BaseType, TypeName};
use crate::parse::{excerpt, unsupported};

impl Binder<'_> {
    /// The type and its family.
    pub(super) fn type_name(&self, written: &DataType) -> Result<(TypeName, TypeKind)> {
        let DataType::Custom(name, _) = written else { return Err(foreign("type")) };
        let (ident, qualifiers) = split_name(name)?;
        let location = qualifiers.first().unwrap_or(&ident).span.start;
        let modifiers = self.annotations.type_modifiers.get(&location);
        let modifiers = modifiers.ok_or_else(|| foreign("type"))?.clone();
        let (base, kind) = if self.features.types.has_user_defined_types {
            self.resolve_type_in_catalog(&qualifiers, ident)?
        } else {
            let name = ident.value.to_ascii_lowercase();
            let is_plain = |c: char| {
                c.is_ascii_alphanumeric() || c == '_' || c == ' ' && ident.quote_style.is_none()
            };
            let is_word = name.starts_with(char::is_alphabetic) && name.chars().all(is_plain);
            if !qualifiers.is_empty() || !is_word {
                return Err(unknown_type(ident));
            }
            let kind = self.dialect.classify_type(&name).ok_or_else(|| unknown_type(ident))?;
            (BaseType::Keyword(name), kind)
        };
        let kind = match kind {
            _ if modifiers.is_array => TypeKind::Array,
            TypeKind::Timestamp if modifiers.has_time_zone == Some(true) => TypeKind::TimestampTz,
            TypeKind::Time if modifiers.has_time_zone == Some(true) => TypeKind::Other,
            kind => kind,
        };
        Ok((TypeName { base, modifiers }, kind))
    }

    /// Whether a column of this type is an array of rows. Every other type of element
    /// is built in or can be cast to.
    pub(super) fn is_array_of_rows(&self, type_name: &str) -> bool {
        type_name.strip_suffix("[]").is_some_and(|element| {
            let name = element.split('(').next().unwrap_or_default();
            let name = name.rsplit('.').next().unwrap_or_default().trim_matches('"');
            self.dialect.classify_type(name).is_none()
                && !self.catalog.whole().types.iter().any(|(_, own)| own == name)
        })
    }

    fn resolve_type_in_catalog(
        &self,
        qualifiers: &[&Ident],
        ident: &Ident,
    ) -> Result<(BaseType, TypeKind)> {
        let name = self.fold(ident);
        let schema = match qualifiers {
            [] => None,
            [schema] => Some(self.fold(schema)),
            _ => return Err(unknown_type(ident)),
        };
        if let Some(kind) = self.dialect.classify_type(&name)
            && schema
                .as_deref()
                .is_none_or(|schema| Some(schema) == self.features.binding.builtin_schema)
        {
            // Quotes matter here: `"char"` is not `char`.
            let is_bare = ident.quote_style.is_none() && schema.is_none();
            let name = name.into_owned();
            return Ok((
                if is_bare { BaseType::Keyword(name) } else { BaseType::Builtin(name) },
                kind,
            ));
        }
        let (whole, types) = (self.catalog.whole(), self.catalog.types());
        self.count_steps(types.len())?;
        let has_it = |schema: &&str| {
            types.iter().any(|(own_schema, own)| own_schema == schema && *own == name)
        };
        let found = match schema.as_deref() {
            Some(schema) => Some(schema).filter(has_it),
            None => whole.search_path.iter().map(String::as_str).find(has_it),
        };
        if found.is_none() && (self.author == Author::Caller || schema.is_some()) {
            return Err(unknown_type(ident));
        }
        let (schema, name) = (found.map(str::to_owned), name.into_owned());
        Ok((BaseType::UserDefined { schema, name }, TypeKind::Other))
    }
}

fn unknown_type(ident: &Ident) -> Rejection {
    let what = format!("a cast to \"{}\"", excerpt(&ident.value));
    at(
        unsupported(&what, "cast to a type such as text, integer, numeric, date or timestamp"),
        ident,
    )
}
