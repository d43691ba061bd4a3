//! The catalogs, the deadline and the findings of one source's audit.

use std::sync::Arc;
use std::time::{Duration, Instant};

use askql_catalog::{
    Catalog, Policy, PolicyError, Principal, RowSecurity, TableId, TableName, TenancyMode,
    VisibleCatalog, VisibleTable, quote_policy_name_part,
};
use askql_context::one_line;
use askql_engine::{Rows, Value};
use askql_guard::{Bounds, Code, Rejection};

use super::probes::AuditProbe;
use super::{Finding, Level};
use crate::executor::Executor;
use crate::request::{RequestContext, RequestId};
use crate::source::{CatalogLoadError, Snapshot, Source};

/// The time limits, as multiples of the source's `timeout`.
const QUERY_TIMEOUT_FACTOR: u32 = 6;
const SOURCE_TIMEOUT_FACTOR: u32 = 60;
const MAX_RESULT_BYTES: usize = 64 << 20;

/// Why a check did not complete. It holds no engine message, since one may quote a cell.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(super) enum CheckError {
    #[error("timed out; a larger --timeout allows more time")]
    Timeout,
    #[error("a query ended with {0}")]
    Query(Code),
    #[error("{0}")]
    Incomplete(String),
}

/// Why a source was not audited.
#[derive(Debug, thiserror::Error)]
pub(super) enum OpenError {
    #[error(transparent)]
    Catalog(#[from] CatalogLoadError),
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

pub(super) struct AuditContext<'a> {
    source: &'a Arc<Source>,
    /// What callers are served.
    pub served: Arc<VisibleCatalog>,
    /// Every table, column and row. A `TableId` in the audit always refers to this catalog.
    unrestricted: Arc<Snapshot>,
    /// The policy's tenancy alone: no column is hidden, and no filter applies that lacks `:tenant`.
    tenant_scoped: Arc<Snapshot>,
    started: Instant,
}

impl<'a> AuditContext<'a> {
    pub async fn open(source: &'a Arc<Source>) -> Result<Self, OpenError> {
        let snapshot = source.get_or_load_snapshot().await?;
        let (served, policy) = (snapshot.catalog.clone(), &source.settings.policy);

        let mut catalog = Catalog::clone(served.whole());
        catalog.tables.iter_mut().for_each(|table| table.is_platform = false);
        let keys_only = Policy {
            foreign_keys: policy.foreign_keys.clone(),
            primary_keys: policy.primary_keys.clone(),
            ..Policy::default()
        };
        let unrestricted = Snapshot::new(catalog, &keys_only)?;

        let mut tenancy_only = policy.clone();
        tenancy_only.hidden_columns.clear();
        tenancy_only.masked_columns.clear();
        tenancy_only.row_filters.retain(|_, sql| Policy::filter_uses(sql, "tenant"));
        let inferred = served.hidden_columns().iter().map(|hidden| {
            let TableName { catalog, schema, name } = &hidden.table;
            let parts = catalog.iter().chain([schema, name, &hidden.column]);
            Vec::from_iter(parts.map(|part| quote_policy_name_part(part))).join(".")
        });
        tenancy_only.visible_columns.extend(inferred);
        let tenant_scoped = Snapshot::new(Catalog::clone(served.whole()), &tenancy_only)?;
        Ok(Self {
            source,
            served,
            unrestricted: Arc::new(unrestricted),
            tenant_scoped: Arc::new(tenant_scoped),
            started: Instant::now(),
        })
    }

    pub fn catalog(&self) -> &VisibleCatalog {
        &self.unrestricted.catalog
    }

    pub fn tenant_scoped_catalog(&self) -> &VisibleCatalog {
        &self.tenant_scoped.catalog
    }

    pub fn policy(&self) -> &Policy {
        &self.source.settings.policy
    }

    pub fn find_table(&self, name: &TableName) -> Option<&VisibleTable> {
        self.catalog().find_by_name(name)
    }

    /// The table as callers are served it.
    pub fn find_served(&self, table: TableId) -> Option<&VisibleTable> {
        self.served.find_by_name(&self.catalog()[table].name)
    }

    /// The table as [`Self::run_as`] reads it.
    pub fn find_tenant_scoped(&self, table: TableId) -> Option<&VisibleTable> {
        self.tenant_scoped_catalog().find_by_name(&self.catalog()[table].name)
    }

    pub fn list_served_tables(&self) -> impl Iterator<Item = &VisibleTable> {
        self.served.listed().filter_map(|table| self.find_table(&table.name))
    }

    /// Whether the database filters the table by tenant, so that no query can read all its rows.
    pub fn has_row_security(&self, table: TableId) -> bool {
        self.served.tenancy() == Some(TenancyMode::Rls)
            && self.catalog()[table].row_security == RowSecurity::Applies
    }

    /// Runs `probe` on every tenant's rows.
    pub async fn run(&self, probe: &AuditProbe<'_>, max_rows: usize) -> Result<Rows, CheckError> {
        self.execute(&self.unrestricted, Principal::local(None), probe, max_rows).await
    }

    /// The first row of `probe`, on every tenant's rows.
    pub async fn fetch_row(
        &self,
        probe: &AuditProbe<'_>,
    ) -> Result<Option<Vec<Value>>, CheckError> {
        Ok(self.run(probe, 1).await?.rows.pop())
    }

    /// The one number that `probe` returns, on every tenant's rows.
    pub async fn fetch_count(&self, probe: &AuditProbe<'_>) -> Result<i64, CheckError> {
        parse_count(&self.run(probe, 1).await?)
    }

    /// Runs `probe` on the rows that `tenant` sees. The user has the tenant's name.
    pub async fn run_as(
        &self,
        tenant: &str,
        probe: &AuditProbe<'_>,
        max_rows: usize,
    ) -> Result<Rows, CheckError> {
        let tenant = Some(tenant.to_owned());
        let principal = Principal { user: tenant.clone(), ..Principal::local(tenant) };
        self.execute(&self.tenant_scoped, principal, probe, max_rows).await
    }

    async fn execute(
        &self,
        snapshot: &Arc<Snapshot>,
        principal: Principal,
        probe: &AuditProbe<'_>,
        max_rows: usize,
    ) -> Result<Rows, CheckError> {
        let unit = self.source.settings.limits.timeout;
        let remaining =
            unit.saturating_mul(SOURCE_TIMEOUT_FACTOR).saturating_sub(self.started.elapsed());
        let timeout = remaining.min(unit.saturating_mul(QUERY_TIMEOUT_FACTOR));
        if timeout == Duration::ZERO {
            return Err(CheckError::Timeout);
        }
        let context = RequestContext::with_snapshot(
            RequestId::generate(),
            self.source,
            snapshot.clone(),
            principal,
        );
        let bounds = Bounds { max_rows, large_tables: &[], large_table_rows: u64::MAX };
        let bound = context.bind_probe(&probe.query, probe.catalog)?;
        let query = bound.approve(context.principal(), &bounds)?;
        let result = Executor::new(&context).execute(&query, timeout, MAX_RESULT_BYTES).await;
        Ok(result.map_err(|failure| failure.rejection)?)
    }
}

impl From<Rejection> for CheckError {
    fn from(rejection: Rejection) -> Self {
        match rejection.code {
            Code::Timeout => Self::Timeout,
            code => Self::Query(code),
        }
    }
}

pub(super) fn parse_count(result: &Rows) -> Result<i64, CheckError> {
    let count = result.rows.first().and_then(|row| row.first()?.as_i64());
    count.ok_or_else(|| CheckError::Incomplete("a count returned no integer".into()))
}

/// The findings about one source.
pub(super) struct Report {
    source_name: String,
    findings: Vec<Finding>,
    passed_count: usize,
}

/// The outcome of one check: passed, a finding's level and message, or an error.
pub(super) type CheckResult = Result<Option<(Level, String)>, CheckError>;

impl Report {
    pub fn new(source_name: &str) -> Self {
        Self { source_name: one_line(source_name), findings: Vec::new(), passed_count: 0 }
    }

    pub fn add(&mut self, level: Level, table: Option<&str>, message: &str) {
        self.findings.push(Finding {
            level,
            source: self.source_name.clone(),
            table: table.map(one_line),
            message: one_line(message),
        });
    }

    /// Records the result of the check for `subject`, as in "rows that no tenant owns".
    pub fn record(&mut self, table: &str, subject: &str, result: CheckResult) {
        match result {
            Ok(None) => self.passed_count += 1,
            Ok(Some((level, message))) => self.add(level, Some(table), &message),
            Err(error) => {
                let message = format!("the check for {subject} did not complete: {error}");
                self.add(Level::Failed, Some(table), &message);
            }
        }
    }

    pub fn finish(mut self) -> Vec<Finding> {
        if self.passed_count > 0 {
            self.add(Level::Ok, None, &format!("checks passed: {}", self.passed_count));
        } else if self.findings.is_empty() {
            self.add(Level::Ok, None, "nothing to check: no served table belongs to tenants");
        }
        self.findings
    }
}
