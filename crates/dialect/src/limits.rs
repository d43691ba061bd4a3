//! The two uses that the rewrite has for `LIMIT`: the optimizer barrier and the row cap.

/// The `LIMIT` and `OFFSET` that keep every row, and stop the optimizer from flattening a subquery
/// or pushing predicates into it.
#[derive(Debug, Clone, Copy)]
pub struct OptimizerBarrier {
    pub limit: Option<i128>,
    pub offset: Option<i128>,
}

/// How the row cap combines with a query's own `LIMIT`.
#[derive(Debug, Clone, Copy)]
pub struct RowCapRules {
    /// `LIMIT` takes any expression, and `LEAST` ignores NULL.
    pub computes_limits: bool,
    /// A negative `LIMIT` means no limit.
    pub has_negative_limits: bool,
    /// `LIMIT` may follow `VALUES`.
    pub limits_values: bool,
}
