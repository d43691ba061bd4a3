//! Limits how often one caller may call a source.

use std::num::NonZeroU32;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use askql_catalog::Principal;
use askql_guard::{Code, Rejection};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

/// The number of calls between evictions of idle callers.
const EVICTION_INTERVAL: usize = 1 << 14;

pub(crate) struct CallerRateLimiter {
    limiter: DefaultKeyedRateLimiter<Principal>,
    call_count: AtomicUsize,
    rejection_reason: String,
}

impl CallerRateLimiter {
    /// `unit` is the plural of what is counted, as in "calls".
    pub fn new(per_minute: u32, unit: &str) -> Self {
        let quota = Quota::per_minute(NonZeroU32::new(per_minute).unwrap_or(NonZeroU32::MIN));
        Self {
            limiter: RateLimiter::keyed(quota),
            call_count: AtomicUsize::new(0),
            rejection_reason: format!(
                "this caller is past its limit of {per_minute} {unit} a minute"
            ),
        }
    }

    pub fn admit(&self, principal: &Principal) -> Result<(), Rejection> {
        if principal.is_local {
            return Ok(());
        }
        if self.call_count.fetch_add(1, Ordering::Relaxed).is_multiple_of(EVICTION_INTERVAL) {
            self.limiter.retain_recent();
        }
        self.limiter.check_key(principal).map_err(|not_until| {
            let delay = not_until.wait_time_from(self.limiter.clock().now());
            reject_rate_limited(&self.rejection_reason, delay)
        })
    }
}

pub(super) fn reject_rate_limited(reason: &str, retry_after: Duration) -> Rejection {
    let seconds = retry_after.as_secs_f64().ceil().max(1.0);
    let rejection =
        Rejection::new(Code::RateLimited, reason).with_hint(format!("try again in {seconds} s"));
    Rejection { retry_after: Some(Duration::from_secs_f64(seconds)), ..rejection }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_caller_has_its_own_rate_limit_and_the_operator_has_none() {
        let create_principal = |tenant: &str, user: &str| {
            Principal::authenticated(user.into(), Some(tenant.into()), Some(user.into()))
        };
        let limiter = CallerRateLimiter::new(2, "calls");
        let count_admitted =
            |principal: Principal| (0..5).filter(|_| limiter.admit(&principal).is_ok()).count();
        let principals = [
            create_principal("acme", "ann"),
            create_principal("acme", "bob"),
            create_principal("globex", "ann"),
            Principal::local(None),
        ];
        assert_eq!(principals.map(count_admitted), [2, 2, 2, 5]);
        assert!(limiter.admit(&create_principal("acme", "ann")).unwrap_err().retry_after.is_some());
    }
}
