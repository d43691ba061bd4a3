//! Tables, keys and types, and the policy that decides what an askql caller may see.
//!
//! An engine reads a [`Catalog`]. Applying a [`Policy`] to it gives a [`VisibleCatalog`], which is
//! all that later stages look at: what the policy hides is absent from it.

#![deny(clippy::print_stderr, clippy::print_stdout)]

mod apply;
mod credential;
mod fingerprint;
mod join_graph;
mod nearest;
mod policy;
mod policy_error;
mod policy_name;
mod principal;
mod profile;
mod root_cause;
mod schema;
mod secret;
mod truncate;
mod visible;

pub use apply::FilterAnalysis;
pub use askql_dialect::{Dialect, TypeKind};
pub use credential::is_credential;
pub use fingerprint::SchemaFingerprint;
pub use join_graph::{JoinEdge, JoinGraph, JoinKey, JoinPath, PathSearch};
pub use nearest::nearest;
pub use policy::{Mask, Policy, Tenancy, TenancyMode};
pub use policy_error::{PolicyError, ThroughError};
pub use policy_name::{format_policy_name, quote_policy_name_part};
pub use principal::Principal;
pub use profile::{ColumnValues, TableProfile};
pub use root_cause::format_root_cause;
pub use schema::{
    Catalog, Column, Extensions, ForeignKey, Overload, RowSecurity, Table, TableKind, TableName,
    UserFunction,
};
pub use secret::{Secret, looks_secret};
pub use truncate::{truncate_bytes, truncate_chars};
pub use visible::{
    ColumnId, HiddenColumn, HiddenTable, ResolvedForeignKey, Restriction, TableId, VisibleCatalog,
    VisibleColumn, VisibleTable,
};
