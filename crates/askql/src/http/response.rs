//! Builds JSON responses.

use askql_service::{Answer, Code, truncate_echo};
use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{self, HeaderValue};
use axum::response::{IntoResponse, Response};
use serde::Serialize;

use crate::serve::json;

/// A request that was refused before it came to a query.
#[derive(Debug, Serialize)]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

impl Problem {
    pub fn new(status: StatusCode, why: &str) -> Self {
        Self { status, error: truncate_echo(why).into_owned() }
    }

    pub fn bad_request(why: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, why)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        with_json(self.status, &self)
    }
}

pub fn with_json(status: StatusCode, body: &impl Serialize) -> Response {
    with_json_text(status, json::write(body, 1024))
}

pub fn with_json_text(status: StatusCode, text: impl Into<Body>) -> Response {
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    let kind = HeaderValue::from_static("application/json");
    response.headers_mut().insert(header::CONTENT_TYPE, kind);
    response
}

/// The answer as the body, whatever the status.
pub fn with_answer(answer: &Answer) -> Response {
    let status = match answer.code {
        None => StatusCode::OK,
        Some(Code::TenantRequired) => StatusCode::FORBIDDEN,
        Some(Code::RateLimited) => StatusCode::TOO_MANY_REQUESTS,
        // No source answers to that name for this caller, so trying again would not help.
        Some(Code::SourceUnavailable) if answer.source.is_empty() => StatusCode::NOT_FOUND,
        Some(Code::SourceUnavailable) => StatusCode::SERVICE_UNAVAILABLE,
        Some(_) => StatusCode::UNPROCESSABLE_ENTITY,
    };
    with_retry_after(with_json(status, answer), answer)
}

pub fn with_retry_after(mut response: Response, answer: &Answer) -> Response {
    if let Some(wait) = answer.retry_after {
        let seconds = wait.as_secs_f64().ceil().max(1.0) as u64;
        response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
    }
    response
}
