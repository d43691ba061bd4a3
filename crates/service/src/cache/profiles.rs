//! The cached table profiles of one scope.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use askql_catalog::{TableId, TableProfile};
use askql_context::Question;
use lru::LruCache;

use crate::sync::lock;

/// The most values of a question that take part in ranking.
const MAX_MENTIONED_VALUES: usize = 16;

/// The least recently used profile is evicted first.
pub(crate) struct ProfileCache(Mutex<State>);

struct State {
    profiles: LruCache<TableId, Arc<TableProfile>>,
    bytes: usize,
}

impl Default for ProfileCache {
    fn default() -> Self {
        Self(Mutex::new(State { profiles: LruCache::unbounded(), bytes: 0 }))
    }
}

impl ProfileCache {
    pub fn get(&self, table: TableId) -> Option<Arc<TableProfile>> {
        lock(&self.0).profiles.get(&table).cloned()
    }

    /// Inserts `profile`, and evicts others until the rest take no more than `max_bytes`.
    pub fn put(&self, table: TableId, profile: Arc<TableProfile>, max_bytes: usize) {
        let mut state = lock(&self.0);
        state.bytes += estimate_bytes(&profile);
        state.bytes -=
            state.profiles.put(table, profile).map_or(0, |replaced| estimate_bytes(&replaced));
        while state.bytes > max_bytes
            && let Some((_, oldest)) = state.profiles.pop_lru()
        {
            state.bytes -= estimate_bytes(&oldest);
        }
    }

    /// For each value that the question mentions, the tables that are known to hold it.
    pub fn find_mentioned_tables(&self, question: &Question) -> Vec<Vec<TableId>> {
        let profiles: Vec<_> =
            lock(&self.0).profiles.iter().map(|(id, profile)| (*id, profile.clone())).collect();
        let mut tables_by_value = BTreeMap::<String, Vec<TableId>>::new();
        for mention in profiles.iter().flat_map(|(id, profile)| question.mentions_in(*id, profile))
        {
            // A bare number in a question is seldom a reference to text.
            if mention.value.contains(char::is_alphabetic) {
                tables_by_value
                    .entry(mention.value.to_lowercase())
                    .or_default()
                    .push(mention.table);
            }
        }
        tables_by_value.into_values().take(MAX_MENTIONED_VALUES).collect()
    }
}

fn estimate_bytes(profile: &TableProfile) -> usize {
    let values = profile.values.iter().flatten().flat_map(|column| &column.values);
    size_of::<TableProfile>()
        + size_of_val(profile.values.as_slice())
        + values.map(|value| size_of::<String>() + value.len()).sum::<usize>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_recently_used_profile_is_evicted() {
        let (cache, profile) = (ProfileCache::default(), Arc::<TableProfile>::default());
        for table in [0, 1, 0, 2] {
            cache.put(TableId(table), profile.clone(), 2 * estimate_bytes(&profile));
        }
        assert_eq!([0, 1, 2].map(|table| cache.get(TableId(table)).is_some()), [true, false, true]);
    }
}
