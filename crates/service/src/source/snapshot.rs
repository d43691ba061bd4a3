//! A source's catalog at one time, with all that is derived from it.

use std::sync::{Arc, OnceLock};

use askql_catalog::{Catalog, Policy, PolicyError, VisibleCatalog, VisibleTable};
use askql_context::SchemaIndex;
use askql_guard::Guard;
use askql_lint::lint_row_filter;

use crate::cache::ScopedCaches;

pub(crate) struct Snapshot {
    pub catalog: Arc<VisibleCatalog>,
    pub guard: Guard,
    pub caches: ScopedCaches,
    index: OnceLock<SchemaIndex>,
}

impl Snapshot {
    pub fn new(catalog: Catalog, policy: &Policy) -> Result<Self, PolicyError> {
        let guard = Guard::compile(catalog, policy, lint_row_filter)?;
        let catalog = Arc::clone(guard.catalog());
        Ok(Self { catalog, guard, caches: ScopedCaches::default(), index: OnceLock::new() })
    }

    pub fn index(&self) -> &SchemaIndex {
        self.index.get_or_init(|| SchemaIndex::new(&self.catalog))
    }

    /// Ignores what the policy hides, so that callers are not notified of a change to it.
    pub fn has_same_visible_schema(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&VisibleTable, &VisibleTable)| {
            (&a.name, a.kind, &a.comment, &a.columns, &a.primary_key, &a.links)
                == (&b.name, b.kind, &b.comment, &b.columns, &b.primary_key, &b.links)
        };
        let (tables, other_tables) = (self.catalog.tables(), other.catalog.tables());
        tables.len() == other_tables.len() && tables.iter().zip(other_tables).all(is_same)
    }
}
