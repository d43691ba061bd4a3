//! `askql serve --http`: MCP, the JSON API, the page, health and metrics on one port.

mod api;
mod auth;
mod body;
mod error;
mod gate;
mod listener;
mod mcp;
mod metrics;
mod response;
mod site;

use std::sync::Arc;

use askql_service::Service;
use askql_service::setup::{Finding, Level};
use axum::Router;
use axum::http::StatusCode;
use axum::routing::{get, post};
use tokio::net::{TcpListener, lookup_host};
use tokio::sync::watch;

use self::auth::Authenticator;
use self::body::BodyReader;
pub use self::error::StartError;
use self::metrics::Metrics;
use self::response::Problem;
use self::site::Site;
use crate::serve::Phase;

/// What every request shares.
struct App {
    service: Service,
    mcp: mcp::Endpoint,
    authenticator: Authenticator,
    site: Site,
    bodies: BodyReader,
    metrics: Metrics,
    phases: watch::Receiver<Phase>,
}

/// A server that has checked its configuration and holds its port.
pub struct Server {
    listener: TcpListener,
    app: Arc<App>,
}

impl Server {
    pub async fn bind(
        service: &Service,
        address: &str,
        phases: watch::Receiver<Phase>,
    ) -> Result<Self, StartError> {
        let config = service.config();
        let addresses: Vec<_> =
            lookup_host(address).await.map_err(StartError::InvalidAddress)?.collect();
        let is_loopback = addresses.iter().all(|one| one.ip().to_canonical().is_loopback());
        if !is_loopback && config.auth.is_none() {
            return Err(StartError::PublicAddressWithoutAuth { address: address.to_owned() });
        }
        if config.tenant.is_some() && config.auth.is_some() {
            return Err(StartError::TenantWithAuth);
        }
        let app = App {
            service: service.clone(),
            mcp: mcp::Endpoint::new(service),
            authenticator: Authenticator::new(service)?,
            site: Site::new(config, is_loopback)?,
            bodies: BodyReader::new(config.http.client_timeout),
            metrics: Metrics::new(),
            phases,
        };
        let add_address = |source| StartError::Listen { address: address.to_owned(), source };
        let listener = TcpListener::bind(&*addresses).await.map_err(add_address)?;
        let address = listener.local_addr().map_err(add_address)?;
        tracing::info!("listening on http://{address}");
        Ok(Self { listener, app: Arc::new(app) })
    }

    pub async fn run(self) {
        listener::serve(self.listener, self.app.clone(), router(self.app)).await;
    }
}

/// For `doctor`: what in `[auth]` or `[http]` would keep a server from starting.
pub fn examine(service: &Service) -> Option<Finding> {
    let outcome = Authenticator::new(service).and_then(|_| Site::new(service.config(), true));
    outcome.err().map(|error| Finding {
        level: Level::Failed,
        subject: "http".to_owned(),
        message: error.to_string(),
        fix: Some("correct it, or `askql serve --http` will not start".to_owned()),
    })
}

/// A handler that takes a `Caller` needs a credential. The others show nothing of the data.
fn router(app: Arc<App>) -> Router {
    Router::new()
        .route("/mcp", post(mcp::post))
        .route("/v1/ask", post(api::ask))
        .route("/v1/query", post(api::query))
        .route("/v1/schema", get(api::schema))
        .route("/v1/examples", get(api::examples))
        .route("/v1/sources", get(api::sources))
        .route("/openapi.json", get(api::description))
        .route("/healthz", get(async || "ok\n"))
        .route("/metrics", get(metrics::show))
        .route(auth::METADATA_PATH, get(auth::metadata))
        .route(&format!("{}/mcp", auth::METADATA_PATH), get(auth::metadata))
        .merge(crate::page::router())
        .fallback(async || Problem::new(StatusCode::NOT_FOUND, "/openapi.json lists the routes"))
        .with_state(app)
}
