//! Which function a name calls, and whether it may.

use askql_catalog::UserFunction;
use sqlparser::ast::ObjectName;

use super::{Author, Binder, Result, at, split_name};
use crate::ast::{Call, Callee, FunctionKind};
use crate::functions::{
    self, Resolution, TypeInference, cast_arguments, reject_undecided, resolve_overload,
};
use crate::parse::excerpt;
use crate::{Code, Rejection};

impl Binder<'_> {
    /// A call of the function `name`, with no arguments yet.
    pub(super) fn callee(&self, name: &ObjectName) -> Result<Call> {
        let (ident, qualifiers) = split_name(name)?;
        let folded = self.fold(ident);
        let name = if self.features.binding.folds_unquoted_names {
            folded.into_owned()
        } else {
            folded.to_ascii_lowercase()
        };
        let schema =
            qualifiers.iter().map(|part| self.fold(part)).reduce(|left, right| left + "." + right);
        let schema = schema.as_deref();
        let is_builtin_schema = schema.is_none() || schema == self.features.binding.builtin_schema;
        let builtin = self.dialect.functions().find(&name).filter(|_| {
            is_builtin_schema
                || schema.is_some_and(|schema| self.is_unlisted_overload(schema, &name))
        });
        let is_keyword =
            schema.is_none() && self.features.syntax.keyword_functions.contains(&name.as_str());
        let kind = match builtin {
            Some(builtin) => builtin.kind,
            None if is_keyword && name.ends_with("agg") => FunctionKind::Aggregate,
            None => FunctionKind::Scalar,
        };
        let is_plain =
            name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && !name.is_empty();
        let callee = if builtin.is_some() || is_keyword {
            self.resolve_builtin(&name, !is_keyword, schema.is_some())
        } else if let Some(own) = self.user_function(schema, &name)? {
            let is_allowed =
                self.is_allowed(None, &name) || self.is_allowed(Some(&own.schema), &name);
            is_allowed
                .then(|| Callee::UserDefined { schema: own.schema.clone(), name: own.name.clone() })
        } else {
            let is_allowed = self.is_allowed(None, &name)
                || self.is_allowed(self.features.binding.builtin_schema, &name);
            (is_allowed && is_builtin_schema && is_plain).then_some(Callee::Unqualified)
        };
        let Some(callee) = callee else {
            let written = schema.map_or(name.clone(), |schema| format!("{schema}.{name}"));
            let reason = format!("the function {} is not available", excerpt(&written));
            let refusal = Rejection::new(Code::ForbiddenFunction, reason)
                .with_hint(functions::suggest_replacement(self.dialect, &name));
            return Err(at(refusal, qualifiers.first().unwrap_or(&ident)));
        };
        Ok(Call { name, callee, kind, ..Call::default() })
    }

    /// Redirects a built-in's `call`, whose arguments are bound, to the overload of an extension
    /// that the engine would choose. `written` is the name as the query has it.
    pub(super) fn bind_overload(&self, call: &mut Call, written: &ObjectName) -> Result<()> {
        let whole = self.catalog.whole();
        let is_builtin = call.callee == Callee::Builtin;
        let (ident, qualifiers) = split_name(written)?;
        let schema = qualifiers.first().map(|part| self.fold(part));
        if !is_builtin || schema.as_deref() == self.features.binding.builtin_schema {
            return Ok(());
        }
        self.count_steps(whole.extensions.overloads.len())?;
        let inference = TypeInference::new(self.catalog, &self.relations, &self.ctes);
        let arguments: Vec<_> = call.args.iter().collect();
        let resolution = resolve_overload(&inference, schema.as_deref(), &call.name, &arguments);
        let is_forbidden = |own: &UserFunction| {
            own.name == call.name
                && !own.is_of_extension
                && whole.search_path.contains(&own.schema)
                && !self.is_allowed(Some(&own.schema), &own.name)
        };
        match (resolution, &schema) {
            // Named arguments may come in another order than the parameters.
            (Resolution::Extension { overload, needs_cast }, _)
                if !call.has_prefixed_arguments() =>
            {
                let (schema, name) = (overload.schema.clone(), overload.name.clone());
                call.callee = Callee::UserDefined { schema, name };
                cast_arguments(&mut call.args, overload, &needs_cast);
            }
            (Resolution::Builtin, None) => {}
            (_, None) if !whole.functions.iter().any(is_forbidden) => {
                call.callee = Callee::Unqualified
            }
            (Resolution::Undecided { has_extension_type: false }, None) => {}
            _ => return Err(at(reject_undecided(&format!("the function {}", call.name)), ident)),
        }
        Ok(())
    }

    /// Whether `schema.name` is an extension's overload, and the policy does not list the name.
    fn is_unlisted_overload(&self, schema: &str, name: &str) -> bool {
        let mut overloads = self.catalog.whole().extensions.overloads.iter();
        overloads.any(|overload| overload.schema == schema && overload.name == name)
            && !self.is_allowed(None, name)
            && !self.is_allowed(Some(schema), name)
    }

    /// How to call a built-in so that no function of the user's answers to it, if there is a way.
    fn resolve_builtin(
        &self,
        name: &str,
        takes_schema: bool,
        is_qualified: bool,
    ) -> Option<Callee> {
        if !is_qualified && self.is_allowed(None, name) {
            return Some(Callee::Unqualified);
        }
        let mut namesakes =
            self.catalog.whole().functions.iter().filter(|own| own.name.eq_ignore_ascii_case(name));
        if self.features.binding.builtin_schema.is_some() {
            // With plain arguments, keywords such as SUBSTRING are looked up like any other name.
            let is_needed = takes_schema
                || matches!(name, "substring" | "overlay")
                || namesakes.next().is_some();
            return Some(if is_needed { Callee::Builtin } else { Callee::Unqualified });
        }
        // MySQL's list holds MariaDB's functions too, and a stored function can stand in for one.
        let is_shadowed =
            namesakes.any(|own| self.same_name(&own.schema, self.catalog.default_schema()));
        (!is_shadowed).then_some(Callee::Unqualified)
    }

    /// The function of the user's that the name would find.
    fn user_function(&self, schema: Option<&str>, name: &str) -> Result<Option<&UserFunction>> {
        let whole = self.catalog.whole();
        self.count_steps(whole.functions.len())?;
        let find_in = |schema: &str| {
            whole
                .functions
                .iter()
                .find(|own| self.same_name(&own.name, name) && self.same_name(&own.schema, schema))
        };
        Ok(match schema {
            Some(schema) => find_in(schema),
            None => whole.search_path.iter().find_map(|schema| find_in(schema)),
        })
    }

    /// Whether the policy lists `name`, or `schema.name`.
    fn is_allowed(&self, schema: Option<&str>, name: &str) -> bool {
        let is_it = |entry: &String| match (entry.rsplit_once('.'), schema) {
            (Some((own_schema, own)), Some(schema)) => {
                own_schema.eq_ignore_ascii_case(schema) && own.eq_ignore_ascii_case(name)
            }
            (None, None) => entry.eq_ignore_ascii_case(name),
            _ => false,
        };
        self.author == Author::Operator || self.catalog.allowed_functions().iter().any(is_it)
    }
}
