//! Turns a request's credential into a `Principal`. Nothing else in a request can name a tenant.

mod jwks;
mod jwt;
mod keys;

use std::borrow::Cow;
use std::sync::Arc;

use askql_service::{Answer, Code, Principal, Rejection, Service};
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use self::jwt::Jwt;
use self::keys::Keys;
use super::response::{Problem, with_answer, with_json};
use super::{App, StartError};

/// Where RFC 9728 puts the document that names the authorisation server.
pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

pub enum Authenticator {
    /// With no `[auth]`, whoever reaches the loopback port is the operator.
    Operator(Arc<Principal>),
    Bearer {
        keys: Keys,
        jwt: Option<Box<Jwt>>,
    },
}

/// Why a request has no principal.
#[derive(Debug)]
enum Denial {
    Missing,
    Invalid(Cow<'static, str>),
    /// The token is genuine, but lacks this claim.
    NoTenant(String),
    KeysUnavailable,
}

impl Authenticator {
    pub fn new(service: &Service) -> Result<Self, StartError> {
        let config = service.config();
        let Some(auth) = &config.auth else {
            return Ok(Self::Operator(Arc::new(service.local_principal())));
        };
        if auth.jwt.is_none() && auth.keys.is_empty() {
            return Err(StartError::NoCredentials);
        }
        let has_tenants = config.sources.iter().any(|source| source.policy.needs_tenant());
        let jwt = auth.jwt.as_ref().map(|jwt| Jwt::new(jwt, has_tenants)).transpose();
        let jwt = jwt?.map(Box::new);
        let keys = Keys::new(&auth.keys)?;
        Ok(Self::Bearer { keys, jwt })
    }

    async fn identify(&self, headers: &HeaderMap) -> Result<Arc<Principal>, Denial> {
        let (keys, jwt) = match self {
            Self::Operator(principal) => return Ok(principal.clone()),
            Self::Bearer { keys, jwt } => (keys, jwt),
        };
        let token = bearer_token(headers).ok_or(Denial::Missing)?;
        match (keys.holder_of(token), jwt) {
            (Some(principal), _) => Ok(principal),
            (None, Some(jwt)) => jwt.verify(token).await.map(Arc::new),
            (None, None) => Err(Denial::unknown()),
        }
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

impl Denial {
    fn invalid(why: impl Into<Cow<'static, str>>) -> Self {
        Self::Invalid(why.into())
    }

    fn unknown() -> Self {
        Self::invalid("this is not a valid key or token")
    }

    fn into_response(self, app: &App, request: &Parts) -> Response {
        let (error, why) = match &self {
            Self::Missing => ("", "send a key or token as Authorization: Bearer TOKEN"),
            Self::Invalid(why) => ("error=\"invalid_token\", ", &**why),
            Self::NoTenant(claim) => {
                let reason = format!("the token names no tenant in its {claim:?} claim");
                let rejection = Rejection::new(Code::TenantRequired, reason);
                return with_answer(&Answer::from(rejection.with_hint("use a token that has one")));
            }
            Self::KeysUnavailable => {
                let why = "the identity provider's keys cannot be fetched; try again shortly";
                return Problem::new(StatusCode::SERVICE_UNAVAILABLE, why).into_response();
            }
        };
        let (base, path) = (app.site.base_url(&request.headers), resource_path(&request.uri));
        let challenge = format!("Bearer {error}resource_metadata=\"{base}{METADATA_PATH}{path}\"");
        ([(header::WWW_AUTHENTICATE, challenge)], Problem::new(StatusCode::UNAUTHORIZED, why))
            .into_response()
    }
}

/// The authenticated caller. It is extracted before the body is read.
pub struct Caller(pub Arc<Principal>);

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Response;

    async fn from_request_parts(request: &mut Parts, app: &Arc<App>) -> Result<Self, Response> {
        let principal = app.authenticator.identify(&request.headers).await;
        principal.map(Self).map_err(|denial| denial.into_response(app, request))
    }
}

/// The protected resource metadata of RFC 9728.
pub async fn metadata(State(app): State<Arc<App>>, uri: Uri, headers: HeaderMap) -> Response {
    let Some(auth) = &app.service.config().auth else {
        return Problem::new(StatusCode::NOT_FOUND, "this server needs no token").into_response();
    };
    let mut document = json!({
        "resource": app.site.base_url(&headers) + resource_path(&uri),
        "resource_name": "askql",
        "bearer_methods_supported": ["header"],
    });
    if let Some(jwt) = &auth.jwt {
        document["authorization_servers"] = json!([jwt.issuer]);
    }
    with_json(StatusCode::OK, &document)
}

/// Clients insist that the resource is the URL they called, so MCP has a document of its own.
fn resource_path(uri: &Uri) -> &'static str {
    if uri.path().ends_with("/mcp") { "/mcp" } else { "" }
}
