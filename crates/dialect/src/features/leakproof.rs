//! Which expressions can raise an error that depends on a row.

/// The rules by which an expression is leakproof, where the engines disagree.
#[derive(Debug)]
pub struct LeakproofFeatures {
    /// Comparing values, or matching a short `LIKE` pattern, never raises an error, whatever the
    /// types.
    pub comparisons_never_fail: bool,
    /// `CAST('text' AS type)` is evaluated before any row is read. Otherwise only a typed literal
    /// is.
    pub casts_literals_while_parsing: bool,
    /// Conflicting collations, and `LIKE` under a nondeterministic one, fail only when a row
    /// reaches the expression.
    pub checks_collations_at_run_time: bool,
    /// A decimal and another exact number are converted to a common type, which can overflow.
    pub decimal_comparisons_can_overflow: bool,
    /// The planner evaluates operators on the values in its statistics.
    pub plans_with_sampled_values: bool,
}
