//! What every request passes through: the Host and Origin checks, CORS and the metrics.

use std::time::Instant;

use axum::Router;
use axum::http::header::{self, HeaderValue};
use axum::http::{HeaderMap, Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;

use super::App;
use super::metrics::route_label;

pub async fn pass(
    app: &App,
    routes: &TowerToHyperService<Router>,
    request: Request<Incoming>,
) -> Response {
    let (began, route) = (Instant::now(), route_label(request.uri().path()));
    let mut response = match app.site.admit(request.headers()) {
        Ok(()) => respond(routes, request).await,
        Err(problem) => problem.into_response(),
    };
    let headers = response.headers_mut();
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    app.metrics.record_request(route, response.status(), began.elapsed());
    response
}

/// Any origin that gets this far is an allowed one.
async fn respond(routes: &TowerToHyperService<Router>, request: Request<Incoming>) -> Response {
    let origin = request.headers().get(header::ORIGIN).cloned();
    let mut response = if origin.is_some() && request.method() == Method::OPTIONS {
        preflight(request.headers())
    } else {
        routes.call(request).await.into_response()
    };
    if let Some(origin) = origin {
        let exposed = HeaderValue::from_static("retry-after, www-authenticate");
        let headers = response.headers_mut();
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
        headers.append(header::VARY, HeaderValue::from_static("origin"));
    }
    response
}

fn preflight(request: &HeaderMap) -> Response {
    let allowed = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    // No header can widen what a caller sees, so whichever a page asks for is granted.
    let asked = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    let granted = asked.map(|names| [(header::ACCESS_CONTROL_ALLOW_HEADERS, names)]);
    (StatusCode::NO_CONTENT, allowed, granted, ()).into_response()
}
