//! Limits each tenant to a share of a source's connections.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use askql_catalog::Principal;
use askql_guard::Rejection;
use foldhash::HashMap;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::rate_limit::reject_rate_limited;
use crate::sync::lock;

/// The most queries that may be running or waiting, for one tenant and for the whole source.
const MAX_PENDING_PER_TENANT: usize = 256;
const MAX_PENDING: usize = 4096;

/// Each tenant has a semaphore with permits for half of the pool.
pub(crate) struct TenantConcurrencyLimiter {
    permits_per_tenant: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    pending_count: usize,
    queues: HashMap<String, TenantQueue>,
}

struct TenantQueue {
    pending_count: usize,
    semaphore: Arc<Semaphore>,
}

/// Counts one query against its tenant until it is dropped.
pub(crate) struct Permit<'a> {
    limiter: &'a TenantConcurrencyLimiter,
    key: &'a str,
    _semaphore_permit: Option<OwnedSemaphorePermit>,
}

impl TenantConcurrencyLimiter {
    pub fn new(pool_size: usize) -> Self {
        Self { permits_per_tenant: (pool_size / 2).max(1), state: Mutex::default() }
    }

    /// Waits at most `timeout` for a permit. The local operator needs none.
    pub async fn acquire<'a>(
        &'a self,
        principal: &'a Principal,
        timeout: Duration,
    ) -> Result<Option<Permit<'a>>, Rejection> {
        if principal.is_local {
            return Ok(None);
        }
        let key = principal.tenant.as_deref().unwrap_or(&principal.caller);
        let reject = || {
            reject_rate_limited("too many queries are running or waiting", Duration::from_secs(1))
        };
        let semaphore = self.enqueue(key).ok_or_else(reject)?;
        // It exists before the wait, so that a timeout or a cancellation dequeues the query.
        let mut permit = Permit { limiter: self, key, _semaphore_permit: None };
        let acquired = tokio::time::timeout(timeout, semaphore.acquire_owned()).await;
        permit._semaphore_permit = acquired.map_err(|_| reject())?.ok();
        Ok(Some(permit))
    }

    /// Returns `None` if the queue of `key` or of the source is full.
    fn enqueue(&self, key: &str) -> Option<Arc<Semaphore>> {
        let state = &mut *lock(&self.state);
        if state.pending_count >= MAX_PENDING {
            return None;
        }
        let queue = state.queues.entry(key.to_owned()).or_insert_with(|| TenantQueue {
            pending_count: 0,
            semaphore: Arc::new(Semaphore::new(self.permits_per_tenant)),
        });
        if queue.pending_count >= MAX_PENDING_PER_TENANT {
            return None;
        }
        queue.pending_count += 1;
        state.pending_count += 1;
        Some(queue.semaphore.clone())
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let state = &mut *lock(&self.limiter.state);
        state.pending_count -= 1;
        match state.queues.get_mut(self.key) {
            Some(queue) if queue.pending_count > 1 => queue.pending_count -= 1,
            _ => drop(state.queues.remove(self.key)),
        }
    }
}

#[cfg(test)]
mod tests {
    use askql_guard::Code;

    use super::*;

    #[tokio::test]
    async fn a_tenant_is_limited_to_half_the_pool_and_its_queue_is_removed_when_empty() {
        let (limiter, timeout) = (TenantConcurrencyLimiter::new(4), Duration::from_millis(5));
        let [ann, bob, other] =
            [("acme", "ann"), ("acme", "bob"), ("globex", "cy")].map(|(tenant, user)| {
                Principal::authenticated(user.into(), Some(tenant.into()), Some(user.into()))
            });
        let permits = (
            limiter.acquire(&ann, timeout).await.unwrap(),
            limiter.acquire(&ann, timeout).await.unwrap(),
        );
        assert_eq!(limiter.acquire(&bob, timeout).await.err().unwrap().code, Code::RateLimited);
        assert!(limiter.acquire(&other, timeout).await.is_ok());
        drop(permits);
        assert!(limiter.acquire(&bob, timeout).await.is_ok());
        let state = lock(&limiter.state);
        assert_eq!((state.pending_count, state.queues.len()), (0, 0));
    }
}
