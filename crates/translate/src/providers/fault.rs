//! What went wrong with a request, whether it may pass, and what to tell the caller.

use std::sync::Arc;
use std::time::Duration;

use askql_catalog::{Secret, format_root_cause};
use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use super::endpoint::Provider;
use crate::ModelError;

const MAX_MESSAGE_CHARS: usize = 300;

/// Parts of the error codes that come with status 429 but that no wait will cure.
const OUT_OF_FUNDS: &[&str] =
    &["insufficient_quota", "spend_limit", "usage_limit", "credit_balance"];

pub(super) enum Fault {
    NoClient(Arc<reqwest::Error>),
    Unreachable(String),
    /// A successful status, with a body that is not the provider's JSON.
    NotAReply,
    Status(Refusal),
}

pub(super) struct Refusal {
    status: StatusCode,
    message: String,
    is_out_of_funds: bool,
    should_retry: Option<bool>,
    retry_after: Option<Duration>,
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        Self::Unreachable(format_root_cause(&error.without_url()))
    }
}

impl Fault {
    pub fn of_status(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let text = |path: &str| body.pointer(path).and_then(Value::as_str);
        let codes = ["/error/type", "/error/code", "/error/details/error_code"].map(text);
        let names_funds = |code: &str| OUT_OF_FUNDS.iter().any(|part| code.contains(part));
        let message = text("/error/message").or(text("/error")).or(text("/message"));
        Self::Status(Refusal {
            status,
            message: message.unwrap_or_default().to_owned(),
            is_out_of_funds: status == StatusCode::PAYMENT_REQUIRED
                || codes.into_iter().flatten().any(names_funds),
            should_retry: header(headers, "x-should-retry").and_then(|value| value.parse().ok()),
            retry_after: retry_after(headers),
        })
    }

    /// Whether the same request may succeed later.
    pub fn may_pass(&self) -> bool {
        match self {
            Self::NoClient(_) | Self::NotAReply => false,
            Self::Unreachable(_) => true,
            Self::Status(refusal) => {
                let is_passing = matches!(refusal.status.as_u16(), 408 | 409 | 429 | 500..);
                !refusal.is_out_of_funds && refusal.should_retry.unwrap_or(is_passing)
            }
        }
    }

    pub fn asked_pause(&self) -> Option<Duration> {
        match self {
            Self::Status(refusal) => refusal.retry_after,
            _ => None,
        }
    }

    pub fn into_error(self, provider: &Provider, key: Option<&Secret>) -> ModelError {
        let url = provider.url_variable;
        match self {
            Self::NoClient(cause) => {
                ModelError::new(format!("TLS could not be set up: {}", format_root_cause(&*cause)))
                    .with_hint("install the system's root certificates")
            }
            Self::Unreachable(cause) => {
                ModelError::new(format!("the model's provider could not be reached: {cause}"))
                    .with_hint(format!(
                        "check the network, {url}, and that a local server is running"
                    ))
            }
            Self::NotAReply => {
                ModelError::new("the provider's reply is not in the format of its API")
                    .with_hint(format!("check {url}; the default is {}", provider.default_url))
            }
            Self::Status(refusal) => {
                ModelError { reason: refusal.reason(key), hint: refusal.hint(provider) }
            }
        }
    }
}

impl Refusal {
    fn reason(&self, key: Option<&Secret>) -> String {
        let start = format!("the model's provider answered with status {}", self.status.as_u16());
        // The message about a wrong key quotes parts of that key.
        if self.message.is_empty() || self.status == StatusCode::UNAUTHORIZED {
            return start;
        }
        let message = match key {
            Some(key) => self.message.replace(key.expose(), "***"),
            None => self.message.clone(),
        };
        format!("{start}: {}", message.chars().take(MAX_MESSAGE_CHARS).collect::<String>())
    }

    fn hint(&self, provider: &Provider) -> Option<String> {
        let Provider { key_variable, url_variable, default_url, .. } = provider;
        if self.is_out_of_funds {
            return Some("the account's quota or spending limit is used up".to_owned());
        }
        match (self.status.as_u16(), self.retry_after) {
            (401 | 403, _) => Some(format!(
                "check the key in {key_variable}; if {url_variable} is set in .env, the key must be too"
            )),
            (300..=399 | 404 | 405, _) => Some(format!(
                "check the name in ASKQL_MODEL, and {url_variable}, whose default is {default_url}"
            )),
            (_, Some(pause)) => Some(format!("try again in {} s", pause.as_secs().max(1))),
            (408 | 409 | 429 | 500.., None) => Some("try again later".to_owned()),
            _ => None,
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// The wait that a provider asks for: in milliseconds, in seconds or until a date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let number = |name| header(headers, name)?.parse::<f64>().ok();
    let until_date = || {
        let date = DateTimeParser::new().parse_timestamp(header(headers, "retry-after")?).ok()?;
        Some(date.duration_since(Timestamp::now()).as_secs_f64())
    };
    let milliseconds = number("retry-after-ms").map(|ms| ms / 1000.0);
    Duration::try_from_secs_f64(milliseconds.or(number("retry-after")).or_else(until_date)?).ok()
}
