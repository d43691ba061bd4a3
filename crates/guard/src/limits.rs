//! The sizes past which a query is `too_complex`. All are far above what people and models write.

use crate::{Code, Rejection};

/// The longest SQL that is read at all.
pub const MAX_SQL_BYTES: usize = 256 * 1024;
pub(crate) const MAX_TOKENS: usize = 60_000;
/// Parentheses and brackets inside one another.
pub(crate) const MAX_NESTING: usize = 100;
/// Levels of the resolved tree. A chain of `AND`, `OR` or `UNION` is one level.
pub(crate) const MAX_DEPTH: usize = 400;
/// Levels once each CTE stands where it is read. PostgreSQL plans a longer chain of them in more
/// than quadratic time, and heeds no time limit meanwhile.
pub(crate) const MAX_INLINED_DEPTH: usize = 600;
pub(crate) const MAX_OUTPUTS: usize = 2_000;
/// Columns of all select lists and `FROM` items together, once stars are expanded. A column with a
/// very long name counts as several.
pub(crate) const MAX_COLUMNS: usize = 100_000;
/// `FROM` items, counting those of a CTE each time that it is read, as engines that inline it do.
pub(crate) const MAX_RELATIONS: usize = 5_000;
/// Names compared while resolving.
pub(crate) const MAX_LOOKUP_STEPS: usize = 10_000_000;
/// The text that is sent to the engine.
pub(crate) const MAX_PRINTED_BYTES: usize = 4 * 1024 * 1024;

/// The refusal for a query with more than `limit` of `what`.
pub(crate) fn too_many(limit: usize, what: &str) -> Rejection {
    Rejection::new(Code::TooComplex, format!("the query has more than {limit} {what}"))
        .with_hint("split it into smaller queries")
}

pub(crate) fn reject_printed_size() -> Rejection {
    too_many(MAX_PRINTED_BYTES, "bytes once it is expanded")
}

/// Runs one level of a recursion, on a new stack segment if this one is nearly used up.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 * 1024, 2 * 1024 * 1024, level)
}
