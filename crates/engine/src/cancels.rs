//! Requests to stop a query, which outlive the call that was abandoned.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::time::timeout;

/// How long a request may take to reach the server. The server's own time limit is the backstop.
const DELIVERY_LIMIT: Duration = Duration::from_secs(10);

/// How long a process that is about to exit waits for its requests.
const EXIT_LIMIT: Duration = Duration::from_secs(2);

/// The requests in flight. Each holds a receiver of the channel, which carries nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Cancels(watch::Sender<()>);

impl Cancels {
    /// Runs `request` in the background. It may be called from `drop`.
    pub fn send(&self, request: impl Future<Output: Send> + Send + 'static) {
        let Ok(runtime) = Handle::try_current() else { return };
        let in_flight = self.0.subscribe();
        runtime.spawn(async move {
            timeout(DELIVERY_LIMIT, request).await.ok();
            drop(in_flight);
        });
    }

    /// Waits briefly until none is in flight.
    pub async fn wait(&self) {
        timeout(EXIT_LIMIT, self.0.closed()).await.ok();
    }
}
