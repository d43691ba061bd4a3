//! Protocol errors. A refused query is not one of them: it is a tool result.

use askql_service::{Rejection, truncate_echo};
use serde::Serialize;
use serde_json::{Value, json};

use super::revision::{Era, SUPPORTED};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    Parse,
    InvalidRequest,
    MethodNotFound,
    InvalidParams,
    /// The request lacks what its revision wants in `_meta`.
    MissingMeta,
    ResourceNotFound(Era),
    HeaderMismatch,
    UnsupportedVersion,
    Cancelled,
    Internal,
}

impl Serialize for ErrorKind {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_i32(match self {
            Self::Parse => -32700,
            Self::InvalidRequest => -32600,
            Self::MethodNotFound => -32601,
            Self::InvalidParams | Self::MissingMeta | Self::ResourceNotFound(Era::Stateless) => {
                -32602
            }
            Self::Internal => -32603,
            Self::ResourceNotFound(Era::Handshake) => -32002,
            Self::HeaderMismatch => -32020,
            Self::UnsupportedVersion => -32022,
            // MCP has no code for this, so it is the Language Server Protocol's.
            Self::Cancelled => -32800,
        })
    }
}

/// The `error` member of a JSON-RPC response.
#[derive(Debug, Serialize)]
pub struct Error {
    #[serde(rename = "code")]
    pub kind: ErrorKind,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<Value>>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl AsRef<str>) -> Self {
        Self { kind, message: truncate_echo(message.as_ref()).into_owned(), data: None }
    }

    pub fn invalid_params(message: impl AsRef<str>) -> Self {
        Self::new(ErrorKind::InvalidParams, message)
    }

    pub fn unsupported_version(requested: &str) -> Self {
        Self::new(ErrorKind::UnsupportedVersion, "Unsupported protocol version")
            .with_data(json!({"supported": SUPPORTED, "requested": truncate_echo(requested)}))
    }

    pub fn resource_not_found(era: Era, uri: &str) -> Self {
        Self::new(ErrorKind::ResourceNotFound(era), "Resource not found")
            .with_data(json!({"uri": truncate_echo(uri)}))
    }

    pub fn too_many_subscriptions() -> Self {
        Self::new(ErrorKind::InvalidRequest, "too many subscriptions are open")
    }

    fn with_data(self, data: Value) -> Self {
        Self { data: Some(Box::new(data)), ..self }
    }
}

/// Resources and prompts have no way but an error to say why they cannot be shown.
impl From<Rejection> for Error {
    fn from(rejection: Rejection) -> Self {
        let data = json!({"code": rejection.code, "hint": rejection.hint});
        Self::new(ErrorKind::Internal, rejection.to_string()).with_data(data)
    }
}
