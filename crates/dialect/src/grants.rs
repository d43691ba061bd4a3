//! The privileges of the read-only role.

/// `SELECT` on one table.
#[derive(Debug, Clone)]
pub struct TableGrant<'a> {
    pub schema: &'a str,
    pub table: &'a str,
    /// The columns that the role needs, or `None` for all of them.
    pub columns: Option<Vec<&'a str>>,
}
