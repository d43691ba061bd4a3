//! Prometheus metrics. Labels come from fixed sets, so no tenant, caller or SQL can reach them.

use std::sync::Arc;
use std::time::Duration;

use askql_service::Answer;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::App;

const ROUTES: [&str; 6] =
    ["/mcp", "/v1/ask", "/v1/examples", "/v1/query", "/v1/schema", "/v1/sources"];

type Label<T> = [(&'static str, T); 1];

pub struct Metrics {
    registry: Registry,
    requests: Family<(Label<&'static str>, Label<u16>), Counter>,
    durations: Family<Label<&'static str>, Histogram>,
    answers: Counter,
    rejections: Family<Label<String>, Counter>,
    warnings: Family<Label<String>, Counter>,
    connections: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("askql");
        let quarter_ms_to_a_minute: fn() -> Histogram =
            || Histogram::new(exponential_buckets(0.00025, 2.0, 19));
        let durations = Family::new_with_constructor(quarter_ms_to_a_minute);
        let (requests, rejections, warnings) = Default::default();
        let (answers, connections) = Default::default();
        registry.register("http_requests", "Requests answered", Family::clone(&requests));
        registry.register("http_request_duration_seconds", "Time to answer", durations.clone());
        registry.register("http_connections", "Connections open", Gauge::clone(&connections));
        registry.register("answers", "Calls that gave a result", Counter::clone(&answers));
        registry.register("rejections", "Calls that gave none", Family::clone(&rejections));
        registry.register("warnings", "Warnings on results", Family::clone(&warnings));
        Self { registry, requests, durations, answers, rejections, warnings, connections }
    }

    pub fn record_request(&self, route: &'static str, status: StatusCode, took: Duration) {
        let route = [("route", route)];
        self.requests.get_or_create(&(route, [("status", status.as_u16())])).inc();
        self.durations.get_or_create(&route).observe(took.as_secs_f64());
    }

    pub fn record_answer(&self, answer: &Answer) {
        match answer.code {
            None => self.answers.inc(),
            Some(code) => self.rejections.get_or_create(&[("code", code.to_string())]).inc(),
        };
        for warning in &answer.warnings {
            self.warnings.get_or_create(&[("code", warning.code.to_string())]).inc();
        }
    }

    /// Counts a connection as open until the result is dropped.
    pub fn open_connection(&self) -> OpenConnection<'_> {
        self.connections.inc();
        OpenConnection(&self.connections)
    }
}

pub struct OpenConnection<'a>(&'a Gauge);

impl Drop for OpenConnection<'_> {
    fn drop(&mut self) {
        self.0.dec();
    }
}

pub fn route_label(path: &str) -> &'static str {
    ROUTES.into_iter().find(|route| *route == path).unwrap_or("other")
}

pub async fn show(State(app): State<Arc<App>>) -> impl IntoResponse {
    let mut text = String::new();
    // Writing to a String cannot fail.
    let _ = prometheus_client::encoding::text::encode(&mut text, &app.metrics.registry);
    ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
}
