//! What one caller's rows of a table look like. It is gathered under that caller's policy, and
//! never shown to another.

#[derive(Debug, Clone, Default, PartialEq)]
pub struct TableProfile {
    /// The rows that were read; `None` when none could be.
    pub rows: Option<u64>,
    /// Reading stopped early: the table has more than `rows`.
    pub has_more_rows: bool,
    /// By visible column position. `None` where values were not gathered.
    pub values: Vec<Option<ColumnValues>>,
}

impl TableProfile {
    /// The known values of the column at `position`, which may be none.
    pub fn values_of(&self, position: usize) -> &[String] {
        self.values.get(position).and_then(Option::as_ref).map_or(&[], |known| &known.values)
    }
}

/// The distinct values of a text column, commonest first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnValues {
    pub values: Vec<String>,
    /// The whole table was read, so the column held no other value.
    pub is_complete: bool,
}
