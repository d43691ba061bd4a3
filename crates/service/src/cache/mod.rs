//! Caches of what was read from rows. Only callers who see the same rows share one.

mod probes;
mod profiles;

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use askql_catalog::TableId;
use foldhash::HashMap;
use lru::LruCache;

use self::probes::ProbeCache;
use self::profiles::ProfileCache;
use crate::sync::lock;

const MAX_CACHED_SCOPES: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

/// The parts of a principal that the policy reads. Callers with equal scopes see the same rows.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct CacheScope {
    pub tenant: Option<String>,
    pub user: Option<String>,
}

impl CacheScope {
    /// Whether every caller of the source has this scope.
    pub fn is_global(&self) -> bool {
        *self == Self::default()
    }
}

/// The cached data of one [`CacheScope`].
#[derive(Default)]
pub(crate) struct ScopedCache {
    /// Whether each table has more than `large_table_rows` rows.
    pub is_large: Mutex<HashMap<TableId, bool>>,
    pub probes: ProbeCache,
    pub profiles: ProfileCache,
}

/// A cache for each scope, with its creation time. The least recently used is evicted.
pub(crate) struct ScopedCaches(Mutex<LruCache<CacheScope, (Instant, Arc<ScopedCache>)>>);

impl Default for ScopedCaches {
    fn default() -> Self {
        Self(Mutex::new(LruCache::sparse(MAX_CACHED_SCOPES)))
    }
}

impl ScopedCaches {
    /// The cache of `scope`, replaced by an empty one if it is older than `ttl`.
    pub fn get_or_create(&self, scope: CacheScope, ttl: Duration) -> Arc<ScopedCache> {
        let mut caches = lock(&self.0);
        let create_entry = || (Instant::now(), Arc::default());
        let entry = caches.get_or_insert_mut(scope, create_entry);
        if entry.0.elapsed() > ttl {
            *entry = create_entry();
        }
        entry.1.clone()
    }
}
