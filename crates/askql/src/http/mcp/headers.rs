//! Checks that the headers which mirror a request agree with its body.
//!
//! A gateway may route or authorise on the headers, so the server must not act on anything else.

use std::borrow::Cow;

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::mcp::{Era, Error, ErrorKind, Request};

const VERSION: &str = "mcp-protocol-version";
const METHOD: &str = "mcp-method";
const NAME: &str = "mcp-name";

/// The request's era, if its headers are what that era wants.
pub fn check(headers: &HeaderMap, request: &Request) -> Result<Era, Error> {
    let declared = single(headers, VERSION)?;
    if let Some(version) = request.protocol_version() {
        agree(VERSION, declared, version, true)?;
    }
    let era = Era::of(request, declared)?;
    let is_required = era == Era::Stateless;
    agree(METHOD, single(headers, METHOD)?, &request.method, is_required)?;
    let name = match request.method.as_str() {
        "tools/call" | "prompts/get" => request.params.name.as_deref(),
        "resources/read" => request.params.uri.as_deref(),
        _ => None,
    };
    if let Some(name) = name {
        let sent = single(headers, NAME)?.map(decoded).transpose()?;
        agree(NAME, sent.as_deref(), name, is_required)?;
    }
    Ok(era)
}

fn agree(header: &str, sent: Option<&str>, in_body: &str, is_required: bool) -> Result<(), Error> {
    match sent {
        Some(sent) if sent != in_body => Err(mismatch(header, "does not match the body")),
        None if is_required => Err(mismatch(header, "is missing")),
        _ => Ok(()),
    }
}

fn single<'a>(headers: &'a HeaderMap, header: &str) -> Result<Option<&'a str>, Error> {
    let mut values = headers.get_all(header).into_iter();
    let Some(first) = values.next() else { return Ok(None) };
    if values.any(|other| other != first) {
        return Err(mismatch(header, "has several values"));
    }
    first.to_str().map(Some).map_err(|_| mismatch(header, "is not ASCII"))
}

/// A name that is not plain ASCII travels as `=?base64?...?=`.
fn decoded(value: &str) -> Result<Cow<'_, str>, Error> {
    let Some(encoded) = value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?="))
    else {
        return Ok(value.into());
    };
    let text = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    text.map(Cow::Owned).ok_or_else(|| mismatch(NAME, "is not valid Base64"))
}

fn mismatch(header: &str, fault: &str) -> Error {
    Error::new(ErrorKind::HeaderMismatch, format!("Header mismatch: {header} {fault}"))
}
