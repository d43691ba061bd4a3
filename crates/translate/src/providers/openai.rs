//! OpenAI's Chat Completions API, which Ollama and llama.cpp serve too.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::endpoint::{Endpoint, Provider};
use crate::reply::json_schema;
use crate::{Completing, Completion, Ending, Model, ModelError, Prompt, Tokens};

pub(super) const DEFAULT_MODEL: &str = "gpt-6.1-sol";

pub(super) static PROVIDER: Provider = Provider {
    name: "openai",
    expects_key: false,
    key_variable: "OPENAI_API_KEY",
    url_variable: "OPENAI_BASE_URL",
    default_url: "https://api.openai.com/v1",
    path: &["chat", "completions"],
    key_header: ("authorization", "Bearer "),
    fixed_headers: &[],
};

pub(super) struct OpenAi {
    endpoint: Endpoint,
    model: String,
}

impl OpenAi {
    pub fn new(endpoint: Endpoint, model: String) -> Self {
        Self { endpoint, model }
    }

    // No temperature: current models refuse one.
    fn request(&self, prompt: &Prompt) -> Value {
        let system = json!({"role": "system", "content": prompt.system});
        let turns = prompt.messages.iter().map(|message| json!(message));
        let (limit_name, limit) = self.output_limit();
        json!({
            "model": self.model,
            "messages": std::iter::once(system).chain(turns).collect::<Vec<_>>(),
            limit_name: limit,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": true, "schema": json_schema()},
            },
        })
    }

    /// OpenAI's own models refuse `max_tokens` and spend part of the limit on reasoning. Ollama
    /// reads only `max_tokens`, and local models have less room.
    fn output_limit(&self) -> (&'static str, u32) {
        let host = self.endpoint.host();
        let is_hosted = host.ends_with(".openai.com") || host.ends_with(".azure.com");
        let is_gpt = self.model.starts_with("gpt-") && !self.model.starts_with("gpt-oss");
        if is_hosted || is_gpt { ("max_completion_tokens", 16_000) } else { ("max_tokens", 4096) }
    }
}

impl Model for OpenAi {
    fn backend(&self) -> &str {
        PROVIDER.name
    }

    fn complete<'a>(&'a self, prompt: &'a Prompt, deadline: Instant) -> Completing<'a> {
        Box::pin(async move {
            let response: Response = self.endpoint.post(&self.request(prompt), deadline).await?;
            let completion = response.into_completion()?;
            check_prompt_was_read(prompt, completion.tokens.input)?;
            Ok(completion)
        })
    }
}

/// Ollama cuts a prompt to its context length and says nothing; the model then guesses at the
/// tables that it missed. The only trace is a count of tokens that is too small for the text.
fn check_prompt_was_read(prompt: &Prompt, tokens_read: u64) -> Result<(), ModelError> {
    /// Schemas and SQL average three to four.
    const MOST_CHARS_PER_TOKEN: u64 = 6;
    /// No context is this short, so a smaller count is a server's way of not counting.
    const SHORTEST_CONTEXT: u64 = 1000;
    let texts = prompt.messages.iter().map(|message| &message.content).chain([&prompt.system]);
    let chars = texts.flat_map(|text| text.chars()).filter(|c| !c.is_whitespace()).count() as u64;
    if tokens_read < SHORTEST_CONTEXT || chars / MOST_CHARS_PER_TOKEN <= tokens_read {
        return Ok(());
    }
    let reason = format!("the model's server cut the prompt to {tokens_read} tokens");
    Err(ModelError::new(reason)
        .with_hint("raise its context length; for Ollama, set OLLAMA_CONTEXT_LENGTH=16384"))
}

#[derive(Deserialize)]
struct Response {
    choices: Vec<Choice>,
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: ChoiceMessage,
    finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct ChoiceMessage {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Default, Deserialize)]
struct Usage {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
}

impl Response {
    fn into_completion(self) -> Result<Completion, ModelError> {
        let choice = self.choices.into_iter().next();
        let choice =
            choice.ok_or_else(|| ModelError::new("the provider's reply has no choices"))?;
        let refusal = choice.message.refusal.filter(|refusal| !refusal.is_empty());
        let ending = match (&refusal, choice.finish_reason.as_deref()) {
            (Some(_), _) | (_, Some("content_filter")) => Ending::Refused,
            // Some compatible hosts say "eos" where OpenAI says "stop".
            (None, Some("stop" | "eos")) => Ending::Finished,
            (None, _) => Ending::CutOff,
        };
        let usage = self.usage.unwrap_or_default();
        let tokens = Tokens {
            input: usage.prompt_tokens.unwrap_or(0),
            output: usage.completion_tokens.unwrap_or(0),
        };
        Ok(Completion {
            text: refusal.or(choice.message.content).unwrap_or_default(),
            ending,
            tokens,
        })
    }
}
