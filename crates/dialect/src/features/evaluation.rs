//! What a query does when it runs.

/// Run-time behaviour that warnings and generated SQL depend on.
#[derive(Debug)]
pub struct EvaluationFeatures {
    /// The value of a column that is neither grouped nor aggregated.
    pub ungrouped_columns: UngroupedColumns,
    /// `min` and `max` with several arguments are scalar functions.
    pub has_variadic_min_max: bool,
    /// `ORDER BY x DESC` puts NULL before every other value.
    pub sorts_nulls_first_descending: bool,
    /// `LIKE` ignores the case of ASCII letters under any collation, and `lower` converts no other
    /// letters.
    pub like_ignores_ascii_case: bool,
    /// A busy server takes seconds to start even a trivial query.
    pub has_slow_query_startup: bool,
}

/// What a grouped query yields for a column that is neither grouped nor aggregated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UngroupedColumns {
    /// The query is an error.
    Rejected,
    /// The value of an arbitrary row of the group.
    FromAnyRow,
    /// With exactly one `min` or `max`, the value of the row that holds it. Otherwise any row's.
    FromExtremeRow,
}
