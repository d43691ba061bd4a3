//! The guard's two steps: bind a query, then approve it for one caller.

use std::sync::Arc;

use askql_catalog::{
    Catalog, FilterAnalysis, Policy, PolicyError, Principal, TableId, TenancyMode, VisibleCatalog,
};

use crate::ast::{BoundStatement, Parameter, ProbeQuery, Query, Relation, build_null_probe};
use crate::bind::{Author, bind, bind_probe};
use crate::functions::check_operators;
use crate::masked::check_masked_columns;
use crate::parse::{unsupported, with_statement};
use crate::policy::RowFilters;
use crate::print::print_statement;
use crate::rewrite::{RewritePlan, reject_missing_parameter, rewrite};
use crate::size::{CardinalityChecks, distinct};
use crate::window_subquery::check_window_subqueries;
use crate::{ApprovedQuery, Rejection, SchemaDependencies};

/// Checks SQL against one visible catalog. It holds nothing of any caller's.
#[derive(Debug)]
pub struct Guard {
    catalog: Arc<VisibleCatalog>,
    filters: Arc<RowFilters>,
}

/// A query that reads only what the policy allows, with every name resolved.
#[derive(Debug)]
pub struct BoundQuery {
    tree: BoundStatement,
    filters: Arc<RowFilters>,
    tables: Vec<TableId>,
    cardinality_checks: CardinalityChecks,
    plan: RewritePlan,
}

/// How much a query may return.
#[derive(Debug, Clone, Copy)]
pub struct Bounds<'a> {
    pub max_rows: usize,
    /// Those of [`BoundQuery::tables_to_size`] in which the caller sees more than `large_table_rows`.
    pub large_tables: &'a [TableId],
    pub large_table_rows: u64,
}

/// An additional check of each row filter, which it receives as `SELECT 1 FROM table WHERE (filter)`.
/// It returns the reason why the filter is invalid.
pub type FilterLint = fn(&BoundStatement) -> Option<String>;

impl Guard {
    /// Fails if one of the policy's row filters is not a valid condition on its table.
    pub fn new(catalog: Arc<VisibleCatalog>) -> Result<Self, PolicyError> {
        let (filters, analysis) = RowFilters::compile(&catalog, |_| None)?;
        match analysis.invalid_filters.into_iter().next() {
            Some((_, error)) => Err(error),
            None => Ok(Self { filters: Arc::new(filters), catalog }),
        }
    }

    /// Applies `policy` to `catalog` and compiles its row filters. Unlike in [`Self::new`], an
    /// invalid filter closes only its own table, and is listed in [`VisibleCatalog::findings`].
    pub fn compile(
        catalog: Catalog,
        policy: &Policy,
        lint: FilterLint,
    ) -> Result<Self, PolicyError> {
        let mut visible = VisibleCatalog::new(catalog, policy)?;
        let (filters, analysis) = RowFilters::compile(&visible, lint)?;
        if analysis != FilterAnalysis::default() {
            let whole = Arc::clone(visible.whole());
            visible = VisibleCatalog::with_filter_analysis(whole, policy, &analysis)?;
        }
        Ok(Self { catalog: Arc::new(visible), filters: Arc::new(filters) })
    }

    pub fn catalog(&self) -> &Arc<VisibleCatalog> {
        &self.catalog
    }

    /// Parses `sql`, resolves its names, and refuses all but one query over permitted objects.
    pub fn bind(&self, sql: &str) -> Result<BoundQuery, Rejection> {
        let tree = with_statement(sql, self.catalog.dialect(), |statement| {
            if statement.explain.is_some() && self.catalog.hides_anything() {
                let what = "EXPLAIN would show what the policy hides, so on this source it";
                return Err(unsupported(what, "send the query without EXPLAIN"));
            }
            bind(statement, &self.catalog, Author::Caller)
        })?;
        self.check(tree)
    }

    /// Like [`Self::bind`], for a query that was built as a tree. Its table ids and column positions
    /// refer to `probe_catalog`. They are matched to this guard's catalog by name, so a probe stays
    /// valid across a reload, and cannot reach what this guard's policy hides.
    pub fn bind_probe(
        &self,
        probe: &ProbeQuery,
        probe_catalog: &VisibleCatalog,
    ) -> Result<BoundQuery, Rejection> {
        self.check(bind_probe(probe, probe_catalog, &self.catalog)?)
    }

    /// Runs the checks that follow binding, and plans the rewrite.
    fn check(&self, tree: BoundStatement) -> Result<BoundQuery, Rejection> {
        check_masked_columns(&tree)?;
        check_operators(&tree)?;
        check_window_subqueries(&tree)?;
        Ok(BoundQuery {
            filters: Arc::clone(&self.filters),
            tables: distinct(tree.relations.iter().filter_map(Relation::table)),
            cardinality_checks: CardinalityChecks::of(&tree),
            plan: RewritePlan::new(&tree),
            tree,
        })
    }
}

impl BoundQuery {
    /// The resolved tree, as the caller wrote it: the rewrite works on a copy.
    pub fn tree(&self) -> &BoundStatement {
        &self.tree
    }

    /// The stored tables that it reads, each once.
    pub fn tables(&self) -> &[TableId] {
        &self.tables
    }

    /// Whether it ends in `ORDER BY`.
    pub fn is_ordered(&self) -> bool {
        !self.tree.query.order_by.is_empty()
    }

    /// The tables whose size decides whether it is refused. Usually there are none.
    pub fn tables_to_size(&self) -> Vec<TableId> {
        self.cardinality_checks.tables()
    }

    /// The text to run for `principal`.
    pub fn approve(
        &self,
        principal: &Principal,
        bounds: &Bounds,
    ) -> Result<ApprovedQuery, Rejection> {
        self.require_tenant(principal)?;
        self.cardinality_checks.check(&self.tree.catalog, bounds)?;
        let is_explain = self.tree.explain.is_some();
        let row_limit = i64::try_from(bounds.max_rows).unwrap_or(i64::MAX).saturating_add(1);
        let row_limit = (!is_explain).then_some(row_limit.unsigned_abs());
        let rewritten = rewrite(&self.tree, &self.plan, &self.filters, principal, row_limit)?;
        let outputs = self.tree.query.outputs().iter();
        Ok(ApprovedQuery {
            sql: print_statement(&rewritten)?,
            max_rows: bounds.max_rows,
            column_names: (!is_explain).then(|| outputs.map(|it| it.name.clone()).collect()),
            is_explain,
            dependencies: SchemaDependencies::collect(&self.tree, &self.filters),
        })
    }

    /// A query that returns a row if `subquery`, a part of [`Self::tree`], yields a NULL. There is
    /// none for a subquery that depends on an enclosing row.
    pub fn null_probe(&self, subquery: &Query, principal: &Principal) -> Option<ApprovedQuery> {
        self.require_tenant(principal).ok()?;
        let probe = build_null_probe(&self.tree, subquery)?;
        let rewritten = rewrite(&probe, &self.plan, &self.filters, principal, Some(1)).ok()?;
        Some(ApprovedQuery {
            sql: print_statement(&rewritten).ok()?,
            max_rows: 1,
            column_names: None,
            is_explain: false,
            dependencies: SchemaDependencies::collect(&self.tree, &self.filters),
        })
    }

    fn require_tenant(&self, principal: &Principal) -> Result<(), Rejection> {
        let has_tenants =
            matches!(self.tree.catalog.tenancy(), Some(TenancyMode::Filter | TenancyMode::Rls));
        if has_tenants && principal.tenant.is_none() {
            return Err(reject_missing_parameter(Parameter::Tenant));
        }
        Ok(())
    }
}
