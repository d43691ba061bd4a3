//! How far the server is on its way to stopping.

use tokio::sync::watch;

/// Phases only ever advance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Serving,
    /// Nothing new is taken, and calls in flight finish.
    Draining,
    /// Calls in flight are cancelled.
    Aborting,
}

impl Phase {
    /// Completes once the server is in this phase or a later one.
    pub async fn reached(self, mut phases: watch::Receiver<Phase>) {
        // An error means that the supervisor is gone, which is as late as it gets.
        let _ = phases.wait_for(|phase| *phase >= self).await;
    }
}
