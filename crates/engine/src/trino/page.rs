//! One reply of the protocol, read within a limit on its size.

use askql_catalog::format_root_cause;
use reqwest::Response;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::value::ColumnDescription;
use crate::EngineError;
use crate::error::truncate_message;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page<'a> {
    pub next_uri: Option<String>,
    pub columns: Option<Vec<ColumnDescription>>,
    #[serde(borrow)]
    pub data: Option<Vec<Vec<&'a RawValue>>>,
    pub error: Option<QueryError>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct QueryError {
    message: Option<String>,
    error_name: String,
    /// Where in the text the fault is. A failure while running has none.
    error_location: Option<serde::de::IgnoredAny>,
}

impl From<QueryError> for EngineError {
    fn from(error: QueryError) -> Self {
        let name = error.error_name.as_str();
        let message = error.message.as_deref().unwrap_or(name);
        // The position is in the guard's text, which the caller never saw.
        let located = message.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
        let message = truncate_message(located.map_or(message, |(_, message)| message));
        match name {
            "EXCEEDED_TIME_LIMIT" => Self::Timeout,
            "SERVER_STARTING_UP"
            | "SERVER_SHUTTING_DOWN"
            | "NO_NODES_AVAILABLE"
            | "QUERY_QUEUE_FULL" => Self::Unavailable(message),
            _ => Self::Failed {
                message,
                hint: None,
                is_stale_catalog: matches!(
                    name,
                    "SCHEMA_NOT_FOUND"
                        | "TABLE_NOT_FOUND"
                        | "COLUMN_NOT_FOUND"
                        | "PERMISSION_DENIED"
                ),
                may_quote_data: error.error_location.is_none(),
            },
        }
    }
}

pub(super) struct Body {
    json: Vec<u8>,
    /// It was over the limit, and holds only the rows that came before.
    pub is_cut: bool,
}

impl Body {
    pub async fn read(mut response: Response, limit: usize) -> Result<Self, String> {
        let mut json = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| format_root_cause(&error))? {
            json.extend_from_slice(&chunk);
            if json.len() > limit {
                json.truncate(end_of_whole_rows(&json));
                json.extend_from_slice(b"]}");
                return Ok(Self { json, is_cut: true });
            }
        }
        Ok(Self { json, is_cut: false })
    }

    pub fn parse(&self) -> Result<Page<'_>, String> {
        match serde_json::from_slice::<Page<'_>>(&self.json) {
            Ok(page) if !self.is_cut || page.data.is_some() => Ok(page),
            _ if self.is_cut => Err("it is too large".to_owned()),
            // The parser's message could quote a cell.
            _ => Err("it is not a page of Trino's protocol".to_owned()),
        }
    }
}

/// In `{..., "data": [[...], [...], [..`, the end of the last whole row, or else the list's start.
fn end_of_whole_rows(json: &[u8]) -> usize {
    const IN_LIST: isize = 2;
    let (mut depth, mut end) = (0, 0);
    let (mut in_string, mut is_escaped) = (false, false);
    for (at, &byte) in json.iter().enumerate() {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        match byte {
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth -= 1,
            _ => continue,
        }
        if depth == IN_LIST {
            end = at + 1;
        }
    }
    end
}
