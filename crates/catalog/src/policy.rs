//! The operator's rules for one source, as the configuration states them.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Names are `table` or `schema.table`, and `table.column` or `schema.table.column`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The tables that are served, as names or globs. `None` serves all but a platform's own.
    pub tables: Option<Vec<String>>,
    pub hidden_columns: Vec<String>,
    pub masked_columns: BTreeMap<String, Mask>,
    /// Columns that are served although they look like credentials or derive from concealed ones.
    pub visible_columns: Vec<String>,
    /// Functions allowed beyond the built-in list, as `name` or `schema.name`.
    pub functions: Vec<String>,
    /// The columns of each table's key, where the database does not declare it.
    pub primary_keys: BTreeMap<String, Vec<String>>,
    /// Keys that the database does not declare, from child column to parent column.
    pub foreign_keys: BTreeMap<String, String>,
    /// A condition for each table, which may use `:tenant` and `:user`.
    pub row_filters: BTreeMap<String, String>,
    /// Added to the comment of a table or a column.
    pub notes: BTreeMap<String, String>,
    pub tenancy: Option<Tenancy>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mask {
    Redact,
}

impl Mask {
    /// What every row of a masked column reads.
    pub fn text(self) -> &'static str {
        match self {
            Self::Redact => "[redacted]",
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tenancy {
    pub mode: TenancyMode,
    /// Under `filter`, the column that holds the tenant.
    pub column: Option<String>,
    /// Under `rls`, the setting that the database's policies read.
    #[serde(default = "default_setting")]
    pub setting: String,
    /// Tables whose rows are the same for every tenant.
    #[serde(default)]
    pub shared: Vec<String>,
    /// From a child (`table`, or `table.column` to choose among its keys) to the parent that owns its rows.
    #[serde(default)]
    pub through: BTreeMap<String, String>,
}

impl Tenancy {
    /// With no tenant column, no shared table and the default setting.
    pub fn new(mode: TenancyMode) -> Self {
        Self {
            mode,
            column: None,
            setting: default_setting(),
            shared: Vec::new(),
            through: BTreeMap::new(),
        }
    }
}

fn default_setting() -> String {
    "app.current_tenant".to_owned()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TenancyMode {
    /// askql rewrites each table to the tenant's rows.
    Filter,
    /// PostgreSQL's row security does, from a setting that askql makes for the transaction.
    Rls,
    /// The source holds nothing of any one tenant, so all of them may read it.
    Shared,
}
