//! Resolves a call: built-in functions, and the overloads of extensions.

mod argument_type;
mod overloads;

use askql_catalog::{Dialect, nearest};

pub(crate) use self::argument_type::TypeInference;
pub(crate) use self::overloads::{
    Resolution, cast_arguments, check_operators, is_overloaded_by_user, reject_undecided,
    resolve_overload,
};

/// What to try instead of the function `name`, which this dialect's list lacks.
pub(crate) fn suggest_replacement(dialect: Dialect, name: &str) -> String {
    if let Some(equivalent) = dialect.find_equivalent(name) {
        return format!("in {}, write {equivalent}", dialect.name());
    }
    let candidates = nearest(name, dialect.functions().names(), 1);
    match candidates.first().filter(|candidate| candidate.len().abs_diff(name.len()) <= 1) {
        Some(candidate) => format!("did you mean {candidate}?"),
        None => format!(
            "use {}'s built-in functions that only compute; the operator can allow others with `functions`",
            dialect.name()
        ),
    }
}
