//! The event stream that answers `subscriptions/listen`.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use futures_util::StreamExt;
use futures_util::stream::{iter, unfold};
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{Instant, sleep, sleep_until};

use crate::http::App;
use crate::mcp::Subscription;
use crate::serve::Phase;

/// Proxies close a response that stays silent, commonly after 60 seconds.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
/// A credential is checked only when the stream opens, so the client must come back now and then.
const LIFETIME: Duration = Duration::from_secs(60 * 60);

struct Listener {
    subscription: Subscription,
    changes: watch::Receiver<u64>,
    phases: watch::Receiver<Phase>,
    ends: Instant,
    _place: OwnedSemaphorePermit,
}

pub fn listen(app: &App, subscription: Subscription, place: OwnedSemaphorePermit) -> Response {
    let first = events([subscription.acknowledgement()]);
    let listener = Listener {
        subscription,
        changes: app.service.schema_changes(),
        phases: app.phases.clone(),
        ends: Instant::now() + LIFETIME,
        _place: place,
    };
    let rest = unfold(Some(listener), async |listener| Some(listener?.next().await));
    let body = Body::from_stream(iter([first]).chain(rest).map(Ok::<_, Infallible>));
    ([("content-type", "text/event-stream"), ("x-accel-buffering", "no")], body).into_response()
}

impl Listener {
    /// The next piece of the stream, and the listener again unless that piece is the last.
    async fn next(mut self) -> (Vec<u8>, Option<Self>) {
        let piece = tokio::select! {
            Ok(()) = self.changes.changed() => Some(events(self.subscription.notifications())),
            () = sleep(KEEP_ALIVE) => Some(b":\n\n".to_vec()),
            () = sleep_until(self.ends) => None,
            () = Phase::Draining.reached(self.phases.clone()) => None,
        };
        match piece {
            Some(piece) => (piece, Some(self)),
            None => (events([self.subscription.farewell()]), None),
        }
    }
}

fn events(messages: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    messages.into_iter().flat_map(|message| [b"data: ", &message[..], b"\n\n"].concat()).collect()
}
