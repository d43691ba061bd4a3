//! Clients before 2026-07-28 cancel with a second POST, and leave the first one open.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use askql_service::Principal;
use tokio::sync::Notify;

use crate::mcp::{Error, ErrorKind, Id, Reply};

type Key = (Arc<Principal>, Id);

/// The requests that this replica is answering, by caller and id.
#[derive(Default)]
pub struct InFlight(Mutex<HashMap<Key, Entry>>);

#[derive(Default)]
struct Entry {
    requests: usize,
    cancelled: Arc<Notify>,
}

impl InFlight {
    pub async fn cancellable(
        &self,
        principal: &Arc<Principal>,
        id: &Id,
        answering: impl Future<Output = Reply>,
    ) -> Reply {
        let registration = self.register((principal.clone(), id.clone()));
        tokio::select! {
            biased;
            reply = answering => reply,
            () = registration.cancelled.notified() => {
                Reply::error(Some(id), Error::new(ErrorKind::Cancelled, "Request cancelled"))
            }
        }
    }

    /// With no sessions, two clients of one caller can use one id. Then neither is cancelled.
    pub fn cancel(&self, principal: &Arc<Principal>, id: &Id) {
        let key = (principal.clone(), id.clone());
        if let Some(entry) = self.entries().get(&key).filter(|entry| entry.requests == 1) {
            entry.cancelled.notify_one();
        }
    }

    fn register(&self, key: Key) -> Registration<'_> {
        let mut entries = self.entries();
        let entry = entries.entry(key.clone()).or_default();
        entry.requests += 1;
        Registration { in_flight: self, key, cancelled: entry.cancelled.clone() }
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<Key, Entry>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Registration<'a> {
    in_flight: &'a InFlight,
    key: Key,
    cancelled: Arc<Notify>,
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        let mut entries = self.in_flight.entries();
        match entries.get_mut(&self.key) {
            Some(entry) if entry.requests > 1 => entry.requests -= 1,
            _ => drop(entries.remove(&self.key)),
        }
    }
}
