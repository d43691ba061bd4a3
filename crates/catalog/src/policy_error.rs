//! Why a policy, or one of its rules, does not fit a database.

use crate::TableName;

/// It names hidden objects, so it is for the operator only.
#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
pub enum PolicyError {
    #[error("{setting}: \"{name}\" is not a name: {cause}")]
    MalformedName { setting: &'static str, name: String, cause: &'static str },
    #[error("{setting}: \"{name}\" must {requirement}")]
    InvalidEntry { setting: &'static str, name: String, requirement: &'static str },
    #[error("{setting}: \"{name}\" could be {} or {}; say which", candidates[0], candidates[1])]
    AmbiguousName { setting: &'static str, name: String, candidates: Box<[TableName; 2]> },
    #[error(
        "{setting}: \"{name}\" matches no {object_kind} that this role can read{}",
        suggestion.as_ref().map_or_else(String::new, |it| format!("; did you mean \"{it}\"?"))
    )]
    NoMatch {
        setting: &'static str,
        name: String,
        object_kind: &'static str,
        suggestion: Option<String>,
    },
    #[error("tenancy: {0}")]
    InvalidTenancy(&'static str),
    #[error("tenancy.through: {0}")]
    InvalidThrough(#[from] ThroughError),
    /// `cause` is the guard's own wording.
    #[error("row_filters: the filter of {table} is not valid: {cause}")]
    InvalidFilter { table: TableName, cause: String },
    /// These rules together close every table.
    #[error("{}", .0.iter().map(Self::to_string).collect::<Vec<_>>().join("; "))]
    NoTableLeft(Vec<Self>),
}

/// Why a `through` rule could not lead each row to one tenant. Tables go by their bare names.
#[derive(Debug, Clone, PartialEq, Eq, Hash, thiserror::Error)]
pub enum ThroughError {
    #[error("{child} has no key to {parent}; add one to `foreign_keys`")]
    NoKey { child: String, parent: String },
    #[error("{child} has several keys to {parent}; choose one, as in \"{child}.{column}\"")]
    SeveralKeys { child: String, parent: String, column: String },
    #[error("the role cannot read the key from {child} to {parent}")]
    UnreadableKey { child: String, parent: String },
    #[error(
        "{child_column} is {child_type} but {parent_column} is {parent_type}, so a row could match \
         another tenant's parent; give both the same type and collation"
    )]
    TypeMismatch {
        child_column: String,
        child_type: String,
        parent_column: String,
        parent_type: String,
    },
    #[error(
        "{child} references {parent} ({}), which is not a unique key, so a row could belong to \
         several tenants; add a unique constraint, or list the key in `primary_keys` if it is unique",
        columns.join(", ")
    )]
    NonUniqueKey { child: String, parent: String, columns: Vec<String> },
    #[error("{table} is its own ancestor")]
    Cycle { table: String },
    /// `reason` is that of the parent's [`HiddenTable`](crate::HiddenTable).
    #[error("{parent}, the parent of {child}, belongs to no tenant: {reason}")]
    UnownedParent { child: String, parent: String, reason: String },
}
