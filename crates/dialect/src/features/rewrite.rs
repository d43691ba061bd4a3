//! What the rewrite passes need to know of the optimizer.

/// What a dialect's optimizer does, and the defects in it that the rewrite avoids.
#[derive(Debug)]
pub struct RewriteFeatures {
    /// Grouping by a table's primary key determines its other columns, but not those of a subquery
    /// that reads the table.
    pub groups_by_primary_key: bool,
    /// A subquery in `FROM` may refer to an enclosing query.
    pub correlates_derived_tables: bool,
    /// The engine copies every row of a subquery behind an optimizer barrier before it uses any.
    pub materializes_barriers: bool,
    /// The comparison of `IN`, `ANY` or `ALL` may be applied inside its subquery, before a window
    /// function there is computed.
    pub pushes_comparisons_below_windows: bool,
    /// A correlated subquery that selects a window function can yield wrong rows, and no derived
    /// table can prevent that.
    pub miscomputes_correlated_windows: bool,
    /// Once a subquery in `FROM` is merged, its constants and window arguments can be wrong under
    /// an outer join or `IN`.
    pub miscomputes_merged_subqueries: bool,
    /// A merged subquery's constant is not NULL in the rows that an outer join pads, if a window
    /// function then buffers those rows.
    pub miscomputes_buffered_constants: bool,
    /// Once a `LATERAL` subquery is merged, a semi-join inside it can repeat rows.
    pub miscomputes_merged_laterals: bool,
}
