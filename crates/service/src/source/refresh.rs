//! Loads a source's catalog, and keeps it current.

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use askql_catalog::PolicyError;
use askql_engine::EngineError;
use tokio::task::JoinError;

use super::{Snapshot, Source};
use crate::sync::lock;

/// Loading the catalog of a huge database may take longer than any query is allowed.
const CATALOG_TIMEOUT: Duration = Duration::from_secs(30);
const MIN_REFRESH_INTERVAL: Duration = Duration::from_secs(1);

/// Why a source cannot be served. Only the operator may read the text.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum CatalogLoadError {
    #[error(transparent)]
    Engine(EngineError),
    #[error("the database did not send its catalog in time")]
    Timeout,
    #[error("policy validation failed: {0}")]
    Policy(#[from] PolicyError),
    #[error(transparent)]
    Task(Arc<JoinError>),
}

type LoadResult = Result<Arc<Snapshot>, CatalogLoadError>;

/// Its lock is held for the whole of a load, so concurrent calls share one.
#[derive(Default)]
pub(super) struct RefreshState {
    last_load: Option<LoadRecord>,
    /// When a call last forced a load.
    last_demand_at: Option<Instant>,
}

struct LoadRecord {
    started_at: Instant,
    finished_at: Instant,
    error: Option<CatalogLoadError>,
}

impl Source {
    pub fn cached_snapshot(&self) -> Option<Arc<Snapshot>> {
        lock(&self.snapshot).clone()
    }

    pub async fn get_or_load_snapshot(self: &Arc<Self>) -> LoadResult {
        match self.cached_snapshot() {
            Some(snapshot) => Ok(snapshot),
            // Boxed, so that the usual call's future does not hold the state of a load.
            None => Box::pin(self.load_first_snapshot()).await,
        }
    }

    async fn load_first_snapshot(self: &Arc<Self>) -> LoadResult {
        let requested_at = Instant::now();
        let mut state = self.refresh_state.lock().await;
        if let Some(snapshot) = self.cached_snapshot() {
            return Ok(snapshot);
        }
        if let Some(LoadRecord { finished_at, error: Some(error), .. }) = &state.last_load {
            let is_recent_policy_error = matches!(error, CatalogLoadError::Policy(_))
                && finished_at.elapsed() < MIN_REFRESH_INTERVAL;
            if *finished_at > requested_at || is_recent_policy_error {
                return Err(error.clone());
            }
        }
        self.load_snapshot(&mut state).await
    }

    /// Reloads the catalog for a call that began at `requested_at` and found it possibly stale,
    /// unless a load has begun since, or another call forced one within `MIN_REFRESH_INTERVAL`.
    pub async fn refresh_on_demand(self: &Arc<Self>, requested_at: Instant) {
        let mut state = self.refresh_state.lock().await;
        if state.last_load.as_ref().is_some_and(|load| load.started_at >= requested_at)
            || state.last_demand_at.is_some_and(|time| time.elapsed() < MIN_REFRESH_INTERVAL)
        {
            return;
        }
        state.last_demand_at = Some(Instant::now());
        // After a failure the call keeps its first verdict.
        let _ = self.load_snapshot(&mut state).await;
    }

    /// A snapshot to use in place of `stale`, which failed the engine's schema assertion.
    ///
    /// No query on the changed tables can run until the catalog is reloaded, so this waits out
    /// `MIN_REFRESH_INTERVAL` where [`Self::refresh_on_demand`] would return.
    pub async fn replace_snapshot(self: &Arc<Self>, stale: &Arc<Snapshot>) -> LoadResult {
        let requested_at = Instant::now();
        let mut state = self.refresh_state.lock().await;
        match (self.cached_snapshot(), &state.last_load) {
            (Some(cached), _) if !Arc::ptr_eq(&cached, stale) => return Ok(cached),
            (None, Some(LoadRecord { error: Some(error), .. })) => return Err(error.clone()),
            (Some(cached), Some(load)) if load.started_at >= requested_at => {
                return load.error.clone().map_or(Ok(cached), Err);
            }
            _ => {}
        }
        if let Some(time) = state.last_demand_at {
            tokio::time::sleep(MIN_REFRESH_INTERVAL.saturating_sub(time.elapsed())).await;
        }
        state.last_demand_at = Some(Instant::now());
        self.load_snapshot(&mut state).await
    }

    /// No call waits for the result, so the first of a series of failures is emitted as an event.
    pub async fn refresh_in_background(self: &Arc<Self>) {
        let mut state = self.refresh_state.lock().await;
        let was_failing = state.last_load.as_ref().is_some_and(|load| load.error.is_some());
        if let (Err(error), false) = (self.load_snapshot(&mut state).await, was_failing) {
            tracing::error!(source = self.name, "{error}");
        }
    }

    async fn load_snapshot(self: &Arc<Self>, state: &mut RefreshState) -> LoadResult {
        let started_at = Instant::now();
        let result = self.build_snapshot().await;
        if state.last_load.is_none() {
            let interval = self.settings.limits.schema_ttl;
            tokio::spawn(refresh_periodically(Arc::downgrade(self), interval));
        }
        let error = result.as_ref().err().cloned();
        state.last_load = Some(LoadRecord { started_at, finished_at: Instant::now(), error });
        match &result {
            Ok(snapshot) => self.publish_snapshot(snapshot),
            // A hidden column may have been renamed, so the previous snapshot is unsafe too.
            Err(CatalogLoadError::Policy(_)) => *lock(&self.snapshot) = None,
            Err(_) => {}
        }
        result
    }

    fn publish_snapshot(&self, snapshot: &Arc<Snapshot>) {
        let previous = lock(&self.snapshot).replace(snapshot.clone());
        let known_findings = previous.as_ref().map_or(&[][..], |it| it.catalog.findings());
        for finding in snapshot.catalog.findings() {
            if !known_findings.contains(finding) {
                tracing::warn!(source = self.name, "policy: {finding}");
            }
        }
        if previous.is_some_and(|previous| {
            !Arc::ptr_eq(&previous, snapshot) && !previous.has_same_visible_schema(snapshot)
        }) {
            self.schema_changes.send_modify(|count| *count += 1);
        }
    }

    async fn build_snapshot(self: &Arc<Self>) -> LoadResult {
        let catalog = match tokio::time::timeout(CATALOG_TIMEOUT, self.engine.read_catalog()).await
        {
            Ok(Ok(catalog)) => catalog,
            Ok(Err(EngineError::Timeout)) | Err(_) => return Err(CatalogLoadError::Timeout),
            Ok(Err(error)) => return Err(CatalogLoadError::Engine(error)),
        };
        let Some(previous) = self.cached_snapshot() else {
            return Ok(Arc::new(Snapshot::new(catalog, &self.settings.policy)?));
        };
        // Calls are being served from `previous`, and thousands of tables would block their thread.
        let source = self.clone();
        let rebuild =
            tokio::task::spawn_blocking(move || match **previous.catalog.whole() == catalog {
                true => Ok(previous),
                false => Ok(Arc::new(Snapshot::new(catalog, &source.settings.policy)?)),
            });
        rebuild.await.map_err(|error| CatalogLoadError::Task(Arc::new(error)))?
    }
}

async fn refresh_periodically(source: Weak<Source>, interval: Duration) {
    loop {
        tokio::time::sleep(interval).await;
        let Some(source) = source.upgrade() else { return };
        refresh_boxed(source).await;
    }
}

/// Naming the future's type breaks the cycle between `load_snapshot` and the task that it spawns.
fn refresh_boxed(source: Arc<Source>) -> futures_util::future::BoxFuture<'static, ()> {
    Box::pin(async move { source.refresh_in_background().await })
}
