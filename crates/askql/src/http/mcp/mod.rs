//! MCP over Streamable HTTP, with no sessions: each POST is answered by itself.

mod cancellation;
mod headers;
mod stream;

use std::sync::Arc;

use askql_service::{Principal, Service};
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use tokio::sync::Semaphore;

use self::cancellation::InFlight;
use super::App;
use super::auth::Caller;
use super::response::{Problem, with_json_text, with_retry_after};
use crate::mcp::{Era, Error, ErrorKind, Message, Reply, Request, Server, Subscription, Transport};

pub struct Endpoint {
    server: Server,
    in_flight: InFlight,
    /// Streams last, so they may take only half of the connections.
    streams: Arc<Semaphore>,
}

impl Endpoint {
    pub fn new(service: &Service) -> Self {
        let server = Server::new(service.clone(), Transport::Http);
        let most = service.config().http.max_connections.get() / 2;
        let streams = Arc::new(Semaphore::new(most.min(Semaphore::MAX_PERMITS)));
        Self { server, in_flight: InFlight::default(), streams }
    }
}

pub async fn post(
    State(app): State<Arc<App>>,
    Caller(principal): Caller,
    request: axum::http::Request<Body>,
) -> Result<Response, Problem> {
    let (head, body) = request.into_parts();
    let body = app.bodies.read(body).await?;
    Ok(match Message::read(&body.bytes) {
        Ok(Message::Request(request)) => answer(&app, &principal, &head.headers, &request).await,
        Ok(Message::Cancellation(id)) => {
            app.mcp.in_flight.cancel(&principal, &id);
            StatusCode::ACCEPTED.into_response()
        }
        Ok(Message::Ignored) => StatusCode::ACCEPTED.into_response(),
        Err(reply) => with_json_text(StatusCode::BAD_REQUEST, reply.text),
    })
}

async fn answer(
    app: &App,
    principal: &Arc<Principal>,
    headers: &HeaderMap,
    request: &Request,
) -> Response {
    let era = match headers::check(headers, request) {
        Ok(era) => era,
        Err(error) => return refusal(StatusCode::BAD_REQUEST, request, error),
    };
    if let Some(subscription) = Subscription::opened_by(request) {
        return match app.mcp.streams.clone().try_acquire_owned() {
            Ok(place) => stream::listen(app, subscription, place),
            Err(_) => {
                refusal(StatusCode::TOO_MANY_REQUESTS, request, Error::too_many_subscriptions())
            }
        };
    }
    let answering = app.mcp.server.answer(principal, request, era);
    let reply = match era {
        Era::Handshake => app.mcp.in_flight.cancellable(principal, &request.id, answering).await,
        Era::Stateless => answering.await,
    };
    // To a client of the earlier era, 404 would mean that its session has ended. And the SDKs
    // discard a result under any 4xx status, so a rate-limited tool call cannot have 429.
    let is_unknown = era == Era::Stateless && reply.error == Some(ErrorKind::MethodNotFound);
    let status = if is_unknown { StatusCode::NOT_FOUND } else { StatusCode::OK };
    let response = with_json_text(status, reply.text);
    let Some(answer) = &reply.answer else { return response };
    app.metrics.record_answer(answer);
    with_retry_after(response, answer)
}

fn refusal(status: StatusCode, request: &Request, error: Error) -> Response {
    with_json_text(status, Reply::error(Some(&request.id), error).text)
}
