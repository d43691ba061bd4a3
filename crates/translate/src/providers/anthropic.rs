//! Anthropic's Messages API.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::endpoint::{Endpoint, Provider};
use crate::reply::json_schema;
use crate::{Completing, Completion, Ending, Model, Prompt, Tokens};

pub(super) const DEFAULT_MODEL: &str = "claude-sonnet-5-5";

pub(super) static PROVIDER: Provider = Provider {
    name: "anthropic",
    expects_key: true,
    key_variable: "ANTHROPIC_API_KEY",
    url_variable: "ANTHROPIC_BASE_URL",
    default_url: "https://api.anthropic.com",
    path: &["v1", "messages"],
    key_header: ("x-api-key", ""),
    fixed_headers: &[("anthropic-version", "2023-06-01")],
};

/// Thinking counts against this too.
const MAX_TOKENS: u32 = 16_000;

pub(super) struct Anthropic {
    endpoint: Endpoint,
    model: String,
}

impl Anthropic {
    pub fn new(endpoint: Endpoint, model: String) -> Self {
        Self { endpoint, model }
    }

    // No temperature, prefilled reply or forced tool: current models refuse them.
    fn request(&self, prompt: &Prompt) -> Value {
        json!({
            "model": self.model,
            "max_tokens": MAX_TOKENS,
            "system": [{"type": "text", "text": prompt.system, "cache_control": {"type": "ephemeral"}}],
            "messages": prompt.messages,
            "output_config": {"format": {"type": "json_schema", "schema": json_schema()}},
        })
    }
}

impl Model for Anthropic {
    fn backend(&self) -> &str {
        PROVIDER.name
    }

    fn complete<'a>(&'a self, prompt: &'a Prompt, deadline: Instant) -> Completing<'a> {
        Box::pin(async move {
            let response: Response = self.endpoint.post(&self.request(prompt), deadline).await?;
            Ok(response.into())
        })
    }
}

#[derive(Deserialize)]
struct Response {
    content: Vec<Block>,
    stop_reason: Option<String>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
struct Usage {
    /// Only those that the cache had no part in.
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl From<Response> for Completion {
    fn from(response: Response) -> Self {
        let texts = response.content.into_iter().filter_map(|block| match block {
            Block::Text { text } => Some(text),
            Block::Other => None,
        });
        let ending = match response.stop_reason.as_deref() {
            Some("end_turn") => Ending::Finished,
            Some("refusal") => Ending::Refused,
            _ => Ending::CutOff,
        };
        let usage = response.usage.unwrap_or_default();
        let inputs =
            [usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens];
        let input = inputs.into_iter().flatten().fold(0, u64::saturating_add);
        let tokens = Tokens { input, output: usage.output_tokens.unwrap_or(0) };
        Self { text: texts.collect(), ending, tokens }
    }
}
