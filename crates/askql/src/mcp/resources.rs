//! The schemas as resources: `schema://public` and `schema://SOURCE/SCHEMA`. Also the MCP App.

use std::borrow::Cow;
use std::time::Duration;

use askql_service::{Principal, SchemaTools, Service};
use futures_util::future::join_all;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};

use super::error::Error;
use super::reply::{Reply, Responder};
use crate::page::app;

/// The default schema of the default source, whatever its engine calls it.
const DEFAULT_URI: &str = "schema://public";
const MIME_TYPE: &str = "application/json";
/// A database may have a schema for each customer. The template reaches those that are not listed.
const MAX_LISTED_PER_SOURCE: usize = 100;
/// Hosts list resources as they connect, and must not be kept waiting by a source that hangs.
const LISTING_TIMEOUT: Duration = Duration::from_secs(2);
/// What a URI template escapes in a variable.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// Where a URI points. `None` stands for the default.
#[derive(Default)]
pub struct Location<'a> {
    source: Option<Cow<'a, str>>,
    schema: Option<Cow<'a, str>>,
}

impl<'a> Location<'a> {
    pub fn of(uri: &'a str) -> Option<Self> {
        if uri.strip_suffix('/').unwrap_or(uri) == DEFAULT_URI {
            return Some(Self::default());
        }
        let (source, schema) = uri.strip_prefix("schema://")?.split_once('/')?;
        let decoded = |part| percent_decode_str(part).decode_utf8().ok();
        Some(Self { source: Some(decoded(source)?), schema: Some(decoded(schema)?) })
    }
}

pub async fn list(service: &Service, principal: &Principal, respond: Responder<'_>) -> Reply {
    let open =
        |name| tokio::time::timeout(LISTING_TIMEOUT, service.open_request(principal, Some(name)));
    let mut resources = vec![entry(DEFAULT_URI, "schema", "the default schema")];
    let mut ttl = super::CONFIGURATION_TTL;
    for context in join_all(service.source_names(principal).into_iter().map(open)).await {
        let Ok(Ok(context)) = context else {
            ttl = Duration::ZERO;
            continue;
        };
        ttl = ttl.min(context.limits().schema_ttl);
        let source = context.source_name();
        for schema in
            SchemaTools::new(&context).list_schema_names().iter().take(MAX_LISTED_PER_SOURCE)
        {
            let [host, path] = [source, schema].map(|part| utf8_percent_encode(part, RESERVED));
            let name = format!("{source}/{schema}");
            resources.push(entry(&format!("schema://{host}/{path}"), &name, &name));
        }
    }
    resources.push(app::listing());
    respond.cacheable(json!({"resources": resources}), ttl)
}

fn entry(uri: &str, name: &str, subject: &str) -> Value {
    let description = format!("Tables, columns, comments and sample rows of {subject}");
    json!({"uri": uri, "name": name, "description": description, "mimeType": MIME_TYPE})
}

pub fn templates() -> Value {
    json!({"resourceTemplates": [{
        "uriTemplate": "schema://{source}/{schema}",
        "name": "schema",
        "description": "Tables, columns, comments and sample rows of one schema of one source",
        "mimeType": MIME_TYPE,
    }]})
}

pub async fn read(
    service: &Service,
    principal: &Principal,
    uri: &str,
    respond: Responder<'_>,
) -> Result<Reply, Error> {
    if uri == app::URI {
        return Ok(respond.cacheable(app::contents(), super::CONFIGURATION_TTL));
    }
    let not_found = || Error::resource_not_found(respond.era, uri);
    let Location { source, schema } = Location::of(uri).ok_or_else(not_found)?;
    if source.as_deref().is_some_and(|name| !service.source_names(principal).contains(&name)) {
        return Err(not_found());
    }
    let context = service.open_request(principal, source.as_deref()).await?;
    let resource = SchemaTools::new(&context)
        .describe_schema(schema.as_deref())
        .await
        .ok_or_else(not_found)?;
    let text = crate::serve::json::write(&resource, 4096);
    let contents =
        json!([{"uri": uri, "mimeType": MIME_TYPE, "text": String::from_utf8_lossy(&text)}]);
    Ok(respond.cacheable(json!({"contents": contents}), context.limits().schema_ttl))
}
