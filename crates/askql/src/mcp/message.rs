//! Reads the JSON-RPC messages that a client sends.

use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;

use super::error::{Error, ErrorKind};
use super::reply::Reply;
use super::subscription::Filter;
use crate::serve::json;

/// What pairs a response with its request.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Id {
    Number(serde_json::Number),
    Text(String),
}

pub enum Message {
    Request(Box<Request>),
    Cancellation(Id),
    /// Any other notification, or a response: askql asks its clients nothing.
    Ignored,
}

pub struct Request {
    pub id: Id,
    pub method: String,
    pub params: Params,
}

/// The parameters of all methods together. No two give one name different types.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    pub name: Option<String>,
    pub uri: Option<String>,
    pub arguments: Option<Box<RawValue>>,
    pub protocol_version: Option<String>,
    pub cursor: Option<String>,
    pub notifications: Option<Filter>,
    request_id: Option<Id>,
    #[serde(rename = "_meta")]
    pub meta: Option<Meta>,
}

#[derive(Deserialize)]
pub struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    protocol_version: Option<String>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub client_capabilities: Option<IgnoredAny>,
}

/// The members stay raw, so that a fault in one can still be reported under the request's id.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "even_if_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

fn even_if_null<'de, D: Deserializer<'de>>(input: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(input).map(Some)
}

impl Message {
    /// Reads one message, or gives the reply that says what is wrong with it.
    pub fn read(text: &[u8]) -> Result<Self, Reply> {
        let envelope: Envelope = json::read_object(text).map_err(|error| {
            let kind = if error.is_data() { ErrorKind::InvalidRequest } else { ErrorKind::Parse };
            Reply::error(None, Error::new(kind, error.to_string()))
        })?;
        if envelope.method.is_none() && (envelope.result.is_some() || envelope.error.is_some()) {
            return Ok(Self::Ignored);
        }
        let id: Option<Id> = typed(envelope.id);
        let invalid = |why| Reply::error(id.as_ref(), Error::new(ErrorKind::InvalidRequest, why));
        if envelope.id.is_some() && id.is_none() {
            return Err(invalid("id must be a string or a number"));
        }
        if typed(envelope.jsonrpc) != Some("2.0") {
            return Err(invalid("jsonrpc must be \"2.0\""));
        }
        let method: String =
            typed(envelope.method).ok_or_else(|| invalid("method must be a string"))?;
        if id.is_some() && json::is_too_deep(text) {
            return Err(invalid(json::TOO_DEEP));
        }
        let params = envelope.params.map(|raw| json::read_object(raw.get().as_bytes()));
        match (id, params.unwrap_or_else(|| Ok(Params::default()))) {
            (Some(id), Ok(params)) => Ok(Self::Request(Box::new(Request { id, method, params }))),
            (Some(id), Err(error)) => {
                Err(Reply::error(Some(&id), Error::invalid_params(format!("params: {error}"))))
            }
            (None, Ok(params)) if method == "notifications/cancelled" => {
                Ok(params.request_id.map_or(Self::Ignored, Self::Cancellation))
            }
            (None, _) => Ok(Self::Ignored),
        }
    }

    /// The reply to a message that was too large to keep, of which `outline` is the top level.
    pub fn too_large(outline: &[u8]) -> Reply {
        let id = json::read_object(outline).ok().and_then(|envelope: Envelope| typed(envelope.id));
        Reply::error(id.as_ref(), Error::new(ErrorKind::InvalidRequest, json::TOO_LARGE))
    }
}

fn typed<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

impl Request {
    /// The revision that the request names in `_meta`.
    pub fn protocol_version(&self) -> Option<&str> {
        self.params.meta.as_ref()?.protocol_version.as_deref()
    }
}

impl Params {
    pub fn name(&self) -> Result<&str, Error> {
        self.name.as_deref().ok_or_else(|| Error::invalid_params("params.name is missing"))
    }

    pub fn uri(&self) -> Result<&str, Error> {
        self.uri.as_deref().ok_or_else(|| Error::invalid_params("params.uri is missing"))
    }

    /// A tool's or a prompt's arguments. Absent and null both read as none.
    pub fn arguments<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        json::read_object(self.arguments.as_deref().map_or("{}", RawValue::get).as_bytes())
    }
}
