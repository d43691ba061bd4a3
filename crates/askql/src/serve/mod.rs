//! `askql serve`: runs one transport until its input ends or a signal stops it.

pub mod arguments;
pub mod json;
mod phase;
mod signals;

use std::io;
use std::time::Duration;

use askql_service::Service;
use futures_util::{FutureExt, TryFutureExt};
use tokio::sync::watch;
use tokio::task::{JoinError, JoinHandle};

pub use phase::Phase;
use signals::{Signal, Signals};

use crate::{http, mcp};

/// How long calls in flight may take to finish after SIGTERM.
const DRAIN_LIMIT: Duration = Duration::from_secs(25);

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot watch signals: {0}")]
    Signals(#[source] io::Error),
    #[error(transparent)]
    Http(#[from] http::StartError),
    #[error("cannot use the standard streams: {0}")]
    Stdio(#[source] io::Error),
    #[error(transparent)]
    Task(#[from] JoinError),
}

/// Serves MCP on the standard streams, or everything over HTTP at `address`.
pub async fn run(service: Service, address: Option<String>) -> Result<(), ServeError> {
    let signals = Signals::listen().map_err(ServeError::Signals)?;
    let (phase, phases) = watch::channel(Phase::Serving);
    let transport = match address {
        Some(address) => {
            let server = http::Server::bind(&service, &address, phases).await?;
            tokio::spawn(server.run().map(Ok))
        }
        None => tokio::spawn(mcp::stdio::run(service.clone(), phases).map_err(ServeError::Stdio)),
    };
    service.warm_up();
    let outcome = supervise(transport, signals, &phase, &service).await;
    service.close().await;
    outcome
}

async fn supervise(
    mut transport: JoinHandle<Result<(), ServeError>>,
    mut signals: Signals,
    phase: &watch::Sender<Phase>,
    service: &Service,
) -> Result<(), ServeError> {
    loop {
        let signal = tokio::select! {
            outcome = &mut transport => return outcome?,
            signal = signals.next() => signal,
        };
        match signal {
            Signal::Refresh => service.refresh(),
            Signal::Terminate if *phase.borrow() == Phase::Serving => {
                phase.send_replace(Phase::Draining);
                let phase = phase.clone();
                tokio::spawn(async move {
                    tokio::time::sleep(DRAIN_LIMIT).await;
                    phase.send_replace(Phase::Aborting);
                });
            }
            Signal::Terminate | Signal::Interrupt => {
                phase.send_replace(Phase::Aborting);
            }
        }
    }
}
