//! One database with its policy, shared by every caller.

mod concurrency;
mod rate_limit;
mod refresh;
mod snapshot;

use std::error::Error;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askql_catalog::Principal;
use askql_engine::{Engine, Inspection};
use askql_guard::{Code, Rejection};
use tokio::sync::watch;

use self::concurrency::TenantConcurrencyLimiter;
use self::rate_limit::CallerRateLimiter;
pub(crate) use self::refresh::CatalogLoadError;
use self::refresh::RefreshState;
pub(crate) use self::snapshot::Snapshot;
use crate::cache::CacheScope;
use crate::config::{ConfigError, SourceConfig};

/// Keeps the first query from waiting for a connection behind the privilege check.
const PRIVILEGE_CHECK_DELAY: Duration = Duration::from_millis(200);

pub(crate) struct Source {
    pub name: String,
    pub settings: SourceConfig,
    pub engine: Engine,
    pub call_limiter: CallerRateLimiter,
    pub ask_limiter: CallerRateLimiter,
    pub concurrency_limiter: TenantConcurrencyLimiter,
    needs_tenant: bool,
    depends_on_user: bool,
    snapshot: Mutex<Option<Arc<Snapshot>>>,
    refresh_state: tokio::sync::Mutex<RefreshState>,
    schema_changes: watch::Sender<u64>,
}

impl Source {
    pub fn open(
        settings: SourceConfig,
        schema_changes: watch::Sender<u64>,
    ) -> Result<Self, ConfigError> {
        let engine = Engine::open(&settings.connection).map_err(|error| match &settings.name {
            Some(name) => ConfigError::Source { name: name.clone(), source: error.into() },
            None => ConfigError::Database(error),
        })?;
        Ok(Self {
            name: settings.name.clone().unwrap_or_else(|| engine.label().to_owned()),
            engine,
            call_limiter: CallerRateLimiter::new(settings.limits.calls_per_minute, "calls"),
            ask_limiter: CallerRateLimiter::new(settings.limits.asks_per_minute, "questions"),
            concurrency_limiter: TenantConcurrencyLimiter::new(settings.limits.connections),
            needs_tenant: settings.policy.needs_tenant(),
            depends_on_user: settings.policy.depends_on_user(),
            settings,
            snapshot: Mutex::default(),
            refresh_state: tokio::sync::Mutex::default(),
            schema_changes,
        })
    }

    /// A source with no tenancy would show a tenant everybody's rows.
    pub fn is_open_to(&self, principal: &Principal) -> bool {
        principal.tenant.is_none() || self.settings.policy.tenancy.is_some()
    }

    pub fn require_tenant(&self, principal: &Principal) -> Result<(), Rejection> {
        if !self.needs_tenant
            || principal.tenant.as_deref().is_some_and(|tenant| !tenant.is_empty())
        {
            return Ok(());
        }
        let hint = match principal.is_local {
            true => "start askql with --tenant ID, or set ASKQL_TENANT",
            false => "use a token or key that carries a tenant",
        };
        Err(Rejection::new(
            Code::TenantRequired,
            format!("{} holds several tenants' rows, and this call has no tenant", self.name),
        )
        .with_hint(hint))
    }

    pub fn derive_cache_scope(&self, principal: &Principal) -> CacheScope {
        CacheScope {
            tenant: principal.tenant.as_ref().filter(|_| self.needs_tenant).cloned(),
            user: principal.user.as_ref().filter(|_| self.depends_on_user).cloned(),
        }
    }

    /// `cause` names hosts, roles and hidden objects, so it is kept from remote callers.
    pub fn reject_unavailable(&self, principal: &Principal, cause: &dyn Error) -> Rejection {
        let reason = format!("{} is unavailable", self.name);
        if principal.is_local {
            return Rejection::new(Code::SourceUnavailable, format!("{reason}: {cause}"))
                .with_hint("`askql doctor` checks the set-up");
        }
        Rejection::new(Code::SourceUnavailable, reason)
            .with_hint("try again shortly; the operator can see the cause with `askql doctor`")
    }

    pub fn reject_load_error(&self, principal: &Principal, error: &CatalogLoadError) -> Rejection {
        let rejection = self.reject_unavailable(principal, error);
        match error {
            CatalogLoadError::Timeout => Rejection { code: Code::Timeout, ..rejection },
            _ => rejection,
        }
    }

    /// Loads the catalog. A failure, or a role that can do more than read, is emitted as an event.
    pub async fn warm_up(self: Arc<Self>) {
        if let Err(error) = self.get_or_load_snapshot().await {
            return tracing::error!(source = self.name, "{error}");
        }
        tokio::time::sleep(PRIVILEGE_CHECK_DELAY).await;
        let inspection = self.engine.inspect().await.ok();
        if let Some(privileges) = inspection.as_ref().and_then(describe_excess_privileges) {
            tracing::warn!(
                source = self.name,
                "warning: {privileges}. The guard refuses that, but a role that can only read is safer: see `askql doctor`"
            );
        }
    }
}

/// What the connection's role can do besides reading, if anything.
pub(crate) fn describe_excess_privileges(inspection: &Inspection) -> Option<String> {
    (!inspection.powers.is_empty()).then(|| format!("the role {}", inspection.powers.join("; it ")))
}
