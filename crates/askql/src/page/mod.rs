//! The page that `serve --http` offers, and the MCP App made from the same code.
//!
//! Both are static files that hold no data. The page reads everything through the JSON API.

pub mod app;
mod assets;

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::Router;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};

use assets::{ANSWER, Asset, CHART_LIBRARY, CHART_LICENCE, INDEX, PAGE};

/// Requiring trusted types while allowing none makes the browser refuse `innerHTML` and its kin.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

/// Serves `/` and `/assets/`. They need no credential, since the page is where one is entered.
pub fn router<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let assets = ANSWER.iter().chain(PAGE).chain([CHART_LIBRARY, CHART_LICENCE]);
    assets.fold(Router::new().route("/", serve(INDEX)), |router, asset| {
        router.route(&format!("/assets/{}", asset.path), serve(asset))
    })
}

fn serve<S: Clone + Send + Sync + 'static>(asset: &'static Asset) -> MethodRouter<S> {
    get(move |request: HeaderMap| async move { respond(asset, &request) })
}

fn respond(asset: &'static Asset, request: &HeaderMap) -> Response {
    let mut hasher = DefaultHasher::new();
    asset.text.hash(&mut hasher);
    let tag = format!("\"{:x}\"", hasher.finish());
    let headers = [
        (header::CONTENT_TYPE, asset.media_type()),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        // Revalidated at each load, so that an upgrade never mixes old modules with new.
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
    ];
    if request.get(header::IF_NONE_MATCH).is_some_and(|held| held == &tag) {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, asset.text).into_response()
    }
}
