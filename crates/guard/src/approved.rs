//! The only thing that an engine runs for a caller.

use crate::SchemaDependencies;

/// SQL that the guard printed from a tree that it had checked. Nothing else can build one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ApprovedQuery {
    pub(crate) sql: String,
    pub(crate) max_rows: usize,
    pub(crate) column_names: Option<Vec<String>>,
    pub(crate) is_explain: bool,
    pub(crate) dependencies: Option<SchemaDependencies>,
}

impl ApprovedQuery {
    /// The text to send. It asks for one row more than [`Self::max_rows`], which tells a full
    /// result from a cut one. Some forms cannot be capped in SQL, so stop reading there too.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The most rows that the caller may be given.
    pub fn max_rows(&self) -> usize {
        self.max_rows
    }

    /// The names that the engine would have given the columns of the caller's own text. `None`
    /// means that the engine's names are right.
    pub fn column_names(&self) -> Option<&[String]> {
        self.column_names.as_deref()
    }

    /// Whether this asks for a plan instead of rows.
    pub fn is_explain(&self) -> bool {
        self.is_explain
    }

    /// What to verify against the live schema before the query runs. `None` if no migration could
    /// expose anything through it: the policy hides nothing, or the query reads no table.
    pub fn dependencies(&self) -> Option<&SchemaDependencies> {
        self.dependencies.as_ref()
    }

    /// Skips every check, so that tests can show what an engine's session refuses by itself.
    #[cfg(feature = "bypass")]
    pub fn bypassing_the_guard(sql: &str, max_rows: usize) -> Self {
        Self {
            sql: sql.to_owned(),
            max_rows,
            column_names: None,
            is_explain: false,
            dependencies: None,
        }
    }
}
