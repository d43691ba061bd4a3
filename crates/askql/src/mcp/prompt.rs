//! The `write_query` prompt.

use askql_service::ask::build_agent_prompt;
use askql_service::{Principal, Service};
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::Error;
use super::message::Params;
use crate::serve::arguments::given;

const NAME: &str = "write_query";
const DESCRIPTION: &str = "The dialect, the rules and the tables that fit a question";

/// The result of `prompts/list`, for a caller who may use `sources`.
pub fn list(sources: &[&str]) -> Value {
    let mut arguments =
        vec![json!({"name": "question", "description": "What to find out", "required": true})];
    if sources.len() > 1 {
        let description = format!("One of {}", sources.join(", "));
        arguments.push(json!({"name": "source", "description": description}));
    }
    json!({"prompts": [
        {"name": NAME, "title": "Write a query", "description": DESCRIPTION, "arguments": arguments},
    ]})
}

pub async fn get(service: &Service, caller: &Principal, params: &Params) -> Result<Value, Error> {
    #[derive(Deserialize)]
    struct Arguments {
        question: String,
        source: Option<String>,
    }
    let name = params.name()?;
    if name != NAME {
        return Err(Error::invalid_params(format!("Unknown prompt: {name}")));
    }
    let Arguments { question, source } = params
        .arguments()
        .map_err(|fault| Error::invalid_params(format!("invalid arguments: {fault}")))?;
    let context = service.open_request(caller, given(&source)).await?;
    let text = build_agent_prompt(&context, &question).await;
    Ok(json!({
        "description": DESCRIPTION,
        "messages": [{"role": "user", "content": {"type": "text", "text": text}}],
    }))
}
