//! The results of recent probes, so that a repeated query does not repeat them.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use askql_guard::ast::ProbeQuery;
use askql_lint::Row;
use lru::LruCache;

use crate::sync::lock;

const MAX_ENTRIES: NonZeroUsize = NonZeroUsize::new(128).unwrap();

/// The first row of each probe. The key is a keyed 64-bit hash of the probe, since the probe itself
/// holds the caller's literals, which may be of any length.
pub(crate) struct ProbeCache {
    hasher: RandomState,
    rows: Mutex<LruCache<u64, Row>>,
}

impl Default for ProbeCache {
    fn default() -> Self {
        Self { hasher: RandomState::new(), rows: Mutex::new(LruCache::sparse(MAX_ENTRIES)) }
    }
}

impl ProbeCache {
    pub fn get(&self, probe: &ProbeQuery) -> Option<Row> {
        let key = self.hasher.hash_one(probe);
        lock(&self.rows).get(&key).cloned()
    }

    pub fn put(&self, probe: &ProbeQuery, row: Row) {
        let key = self.hasher.hash_one(probe);
        lock(&self.rows).put(key, row);
    }
}
