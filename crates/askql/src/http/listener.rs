//! Accepts connections, and bounds how many there are and how slow each may be.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;

use super::{App, gate};
use crate::serve::Phase;

const MAX_HEADER_BYTES: usize = 32 << 10;
/// How long to discard the rest of a request that was refused before it had all arrived.
const LINGER: Duration = Duration::from_secs(2);
const PAUSE_AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(250);

/// Serves until the phase moves on, and then until the requests in flight are done or dropped.
pub async fn serve(listener: TcpListener, app: Arc<App>, router: Router) {
    let most = app.service.config().http.max_connections.get();
    let mut connections = JoinSet::new();
    let mut draining = pin!(Phase::Draining.reached(app.phases.clone()));
    loop {
        let accepted = tokio::select! {
            () = &mut draining => break,
            Some(_) = connections.join_next() => continue,
            accepted = listener.accept(), if connections.len() < most => accepted,
        };
        match accepted {
            Ok((stream, _)) => {
                drop(connections.spawn(converse(stream, app.clone(), router.clone())))
            }
            // Usually the process is out of file descriptors, until some connection closes.
            Err(error) => {
                tracing::warn!("cannot accept a connection: {error}");
                sleep(PAUSE_AFTER_FAILED_ACCEPT).await;
            }
        }
    }
    drop(listener);
    tokio::select! {
        () = async { while connections.join_next().await.is_some() {} } => {}
        () = Phase::Aborting.reached(app.phases.clone()) => {}
    }
    connections.shutdown().await;
}

async fn converse(mut stream: TcpStream, app: Arc<App>, router: Router) {
    let _counted = app.metrics.open_connection();
    // A socket that refuses the option is broken, and its first read will say so.
    let _ = stream.set_nodelay(true);
    answer_requests(&mut stream, &app, router).await;
    if *app.phases.borrow() == Phase::Serving {
        // Closing with unread input would reset the connection, and the client would lose the reply.
        let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
    }
}

/// When the client hangs up, hyper drops the handler's future, which stops the query.
async fn answer_requests(stream: &mut TcpStream, app: &App, router: Router) {
    let patience = app.service.config().http.client_timeout;
    let mut io = TimeoutWriter::new(stream);
    io.set_timeout(Some(patience));
    let routes = TowerToHyperService::new(router);
    let service = service_fn(|request| {
        let response = gate::pass(app, &routes, request);
        async { Ok::<_, Infallible>(response.await) }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_header_size(MAX_HEADER_BYTES)
        .serve_connection(TokioIo::new(Box::pin(io)), service);
    let mut connection = pin!(connection);
    // Clients time out, hang up and talk nonsense all day. None of it concerns the operator.
    tokio::select! {
        biased;
        _ = &mut connection => {}
        () = Phase::Draining.reached(app.phases.clone()) => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}
