//! Writes JSON-RPC responses, each in one pass into one buffer.

use std::time::Duration;

use askql_service::Answer;
use serde::Serialize;

use super::error::{Error, ErrorKind};
use super::message::Id;
use super::revision::Era;
use crate::serve::json;

/// A response, with what its transport needs to know about it.
pub struct Reply {
    /// One line of JSON.
    pub text: Vec<u8>,
    pub error: Option<ErrorKind>,
    /// The answer that `text` holds. Freeing its rows can wait until `text` has been sent.
    pub answer: Option<Box<Answer>>,
}

impl Reply {
    /// An error response. It has no id when the request's could not be read.
    pub fn error(id: Option<&Id>, error: Error) -> Self {
        #[derive(Serialize)]
        struct Response<'a> {
            jsonrpc: &'static str,
            #[serde(skip_serializing_if = "Option::is_none")]
            id: Option<&'a Id>,
            error: &'a Error,
        }
        let text = json::write(&Response { jsonrpc: "2.0", id, error: &error }, 256);
        Self { text, error: Some(error.kind), answer: None }
    }
}

#[derive(Serialize)]
pub struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

pub const SERVER_INFO: ServerInfo =
    ServerInfo { name: "askql", version: env!("CARGO_PKG_VERSION") };

/// Answers one request, in the form that its era wants.
#[derive(Clone, Copy)]
pub struct Responder<'a> {
    pub id: &'a Id,
    pub era: Era,
}

impl Responder<'_> {
    pub fn result(self, result: impl Serialize) -> Reply {
        self.write(result, None, 0)
    }

    /// A result that is expected to take about `bytes`.
    pub fn large_result(self, result: impl Serialize, bytes: usize) -> Reply {
        self.write(result, None, bytes)
    }

    /// A result that the client may keep for `ttl`, and for this caller only.
    pub fn cacheable(self, result: impl Serialize, ttl: Duration) -> Reply {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Cacheable<T> {
            #[serde(flatten)]
            result: T,
            ttl_ms: u128,
            cache_scope: &'static str,
        }
        self.result(Cacheable { result, ttl_ms: ttl.as_millis(), cache_scope: "private" })
    }

    /// The result that closes the subscription which the request opened.
    pub fn end_of_subscription(self) -> Reply {
        self.write((), Some(self.id), 0)
    }

    fn write(self, result: impl Serialize, subscription_id: Option<&Id>, bytes: usize) -> Reply {
        let marks = (self.era == Era::Stateless).then_some(StatelessMarks {
            result_type: "complete",
            meta: ResultMeta { server_info: SERVER_INFO, subscription_id },
        });
        let response = Response { jsonrpc: "2.0", id: self.id, result: Marked { result, marks } };
        Reply { text: json::write(&response, 1024 + bytes), error: None, answer: None }
    }
}

#[derive(Serialize)]
struct Response<'a, T> {
    jsonrpc: &'static str,
    id: &'a Id,
    result: Marked<'a, T>,
}

#[derive(Serialize)]
struct Marked<'a, T> {
    #[serde(flatten)]
    result: T,
    #[serde(flatten)]
    marks: Option<StatelessMarks<'a>>,
}

#[derive(Serialize)]
struct StatelessMarks<'a> {
    #[serde(rename = "resultType")]
    result_type: &'static str,
    #[serde(rename = "_meta")]
    meta: ResultMeta<'a>,
}

#[derive(Serialize)]
struct ResultMeta<'a> {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server_info: ServerInfo,
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    #[serde(skip_serializing_if = "Option::is_none")]
    subscription_id: Option<&'a Id>,
}
