//! A table whose row security hides rows from the role, when askql sets nothing for it to read.

use std::collections::BTreeSet;

use askql_catalog::{RowSecurity, TenancyMode};

use crate::WarningCode;
use crate::candidate::CandidateWarning;
use crate::context::LintContext;

pub(super) fn check<'a>(context: &LintContext<'a, '_>) -> Vec<CandidateWarning<'a>> {
    let catalog = &context.tree.catalog;
    let tables = context.tree.relations.iter().filter_map(|relation| relation.table());
    let limited: BTreeSet<_> =
        tables.filter(|id| catalog[*id].row_security == RowSecurity::Applies).collect();
    if limited.is_empty() || catalog.tenancy() == Some(TenancyMode::Rls) {
        return Vec::new();
    }
    let names: Vec<String> = limited.into_iter().map(|id| catalog.sql_name(id)).collect();
    let message = format!(
        "row security limits what this connection reads from {}, so rows may be missing and a zero \
         may not be real. No query can change that: the operator can set the tenancy mode \"rls\"",
        names.join(", ")
    );
    vec![CandidateWarning::new(WarningCode::RowSecurity, message)]
}
