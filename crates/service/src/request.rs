//! The state of one call: its principal, source, catalog snapshot and limits.

use std::fmt;
use std::sync::Arc;
use std::time::Instant;

use askql_catalog::{Principal, VisibleCatalog};
use askql_context::SchemaIndex;
use askql_guard::ast::ProbeQuery;
use askql_guard::{BoundQuery, Rejection};
use tracing::{Instrument, Span};

use crate::cache::{CacheScope, ScopedCache};
use crate::config::{Limits, SourceConfig};
use crate::source::{CatalogLoadError, Snapshot, Source};

/// Identifies one call. It is random, but predictable, so it is no credential.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RequestId(u128);

impl RequestId {
    pub(crate) fn generate() -> Self {
        Self(fastrand::u128(..))
    }

    pub(crate) fn create_span(self) -> Span {
        tracing::info_span!("request", request_id = %self)
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:032x}", self.0)
    }
}

/// One caller's access to one source. It pins a catalog snapshot, so open one for each call.
#[derive(Clone)]
pub struct RequestContext {
    id: RequestId,
    principal: Principal,
    source: Arc<Source>,
    snapshot: Arc<Snapshot>,
    limits: Limits,
    started_at: Instant,
    span: Span,
}

impl RequestContext {
    /// Applies the rate limit and the tenant check, and loads the catalog if none is cached. The
    /// caller has entered the span of `id`.
    pub(crate) async fn open(
        id: RequestId,
        source: &Arc<Source>,
        principal: &Principal,
    ) -> Result<Self, Rejection> {
        let started_at = Instant::now();
        source.call_limiter.admit(principal)?;
        source.require_tenant(principal)?;
        let snapshot = source.get_or_load_snapshot().await;
        let snapshot = snapshot.map_err(|error| source.reject_load_error(principal, &error))?;
        Ok(Self { started_at, ..Self::with_snapshot(id, source, snapshot, principal.clone()) })
    }

    /// Skips the checks of [`Self::open`], and `snapshot` may have any policy. For the operator only.
    pub(crate) fn with_snapshot(
        id: RequestId,
        source: &Arc<Source>,
        snapshot: Arc<Snapshot>,
        principal: Principal,
    ) -> Self {
        Self {
            id,
            principal,
            source: source.clone(),
            snapshot,
            limits: source.settings.limits,
            started_at: Instant::now(),
            span: Span::current(),
        }
    }

    /// The same request under other limits.
    pub fn with_limits(&self, limits: Limits) -> Self {
        Self { limits, ..self.clone() }
    }

    pub fn id(&self) -> RequestId {
        self.id
    }

    pub fn principal(&self) -> &Principal {
        &self.principal
    }

    pub fn source_name(&self) -> &str {
        &self.source.name
    }

    pub fn settings(&self) -> &SourceConfig {
        &self.source.settings
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn catalog(&self) -> &Arc<VisibleCatalog> {
        &self.snapshot.catalog
    }

    pub fn index(&self) -> &SchemaIndex {
        self.snapshot.index()
    }

    /// The date in the source's time zone.
    pub fn today(&self) -> jiff::civil::Date {
        self.settings().timezone.to_datetime(jiff::Timestamp::now()).date()
    }

    pub(crate) fn source(&self) -> &Source {
        &self.source
    }

    pub(crate) fn span(&self) -> &Span {
        &self.span
    }

    pub(crate) fn cache_scope(&self) -> CacheScope {
        self.source.derive_cache_scope(&self.principal)
    }

    pub(crate) fn cache(&self) -> Arc<ScopedCache> {
        self.snapshot.caches.get_or_create(self.cache_scope(), self.limits.schema_ttl)
    }

    pub(crate) fn bind(&self, sql: &str) -> Result<BoundQuery, Rejection> {
        self.snapshot.guard.bind(sql)
    }

    pub(crate) fn bind_probe(
        &self,
        probe: &ProbeQuery,
        probe_catalog: &VisibleCatalog,
    ) -> Result<BoundQuery, Rejection> {
        self.snapshot.guard.bind_probe(probe, probe_catalog)
    }

    /// This request on a newer snapshot, if the schema has changed since its own was loaded.
    pub(crate) async fn refresh_if_stale(&self) -> Option<Self> {
        let refresh = self.source.refresh_on_demand(self.started_at).instrument(self.span.clone());
        tokio::time::timeout(self.limits.timeout, refresh).await.ok()?;
        let snapshot = self.source.cached_snapshot()?;
        (!Arc::ptr_eq(&snapshot, &self.snapshot)).then(|| Self { snapshot, ..self.clone() })
    }

    /// This request on a newer snapshot, after its own failed the engine's schema assertion.
    pub(crate) async fn replace_snapshot(&self) -> Result<Self, Rejection> {
        let replace = self.source.replace_snapshot(&self.snapshot).instrument(self.span.clone());
        let snapshot = tokio::time::timeout(self.limits.timeout, replace)
            .await
            .unwrap_or(Err(CatalogLoadError::Timeout))
            .map_err(|error| self.source.reject_load_error(&self.principal, &error))?;
        Ok(Self { snapshot, ..self.clone() })
    }
}
