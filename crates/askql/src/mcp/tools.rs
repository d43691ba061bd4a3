//! Calls the five tools.

use askql_service::{Answer, Principal, SchemaTools, Service, truncate_echo};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::error::Error;
use super::message::Params;
use super::reply::{Reply, Responder};
use crate::serve::arguments::{Query, Question, given};

/// Some hosts show a model only the text and others only the structure, so each says everything.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ToolResult<'a, T> {
    content: [Text<'a>; 1],
    structured_content: T,
    is_error: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "text")]
struct Text<'a> {
    text: &'a str,
}

#[derive(Deserialize)]
struct SchemaArguments {
    search: Option<String>,
    tables: Option<Vec<String>>,
    source: Option<String>,
}

pub async fn call(
    service: &Service,
    principal: &Principal,
    params: &Params,
    respond: Responder<'_>,
) -> Result<Reply, Error> {
    let call = Call { service, principal, params, respond };
    let outcome = match params.name()? {
        "run_query" => call.run_query().await,
        "ask" => Box::pin(call.ask()).await,
        tool @ ("list_schema" | "list_tables" | "describe_schema") => {
            Box::pin(call.show_schema(tool)).await
        }
        other => return Err(Error::invalid_params(format!("Unknown tool: {other}"))),
    };
    Ok(outcome.unwrap_or_else(|fault| call.bad_arguments(&fault)))
}

struct Call<'a> {
    service: &'a Service,
    principal: &'a Principal,
    params: &'a Params,
    respond: Responder<'a>,
}

impl Call<'_> {
    async fn run_query(&self) -> serde_json::Result<Reply> {
        let query: Query = self.params.arguments()?;
        Ok(self.answered(query.answer(self.service, self.principal).await))
    }

    async fn ask(&self) -> serde_json::Result<Reply> {
        let question: Question = self.params.arguments()?;
        Ok(self.answered(question.answer(self.service, self.principal, true).await))
    }

    async fn show_schema(&self, tool: &str) -> serde_json::Result<Reply> {
        let SchemaArguments { search, tables, source } = self.params.arguments()?;
        let shown = async {
            let context = self.service.open_request(self.principal, given(&source)).await?;
            let tools = SchemaTools::new(&context);
            match tool {
                "list_schema" => Ok(tools.list_schema().await),
                "list_tables" => Ok(tools.list_tables(given(&search), None).await),
                _ => tools.describe(&tables.unwrap_or_default()).await,
            }
        };
        Ok(match shown.await {
            Ok(schema) => self.result(&schema.text(), &schema, false),
            Err(why) => self.answered(self.service.refusal(self.principal, given(&source), why)),
        })
    }

    fn answered(&self, answer: Answer) -> Reply {
        let reply = self.result(&answer.text(), &answer, answer.rejected);
        Reply { answer: Some(Box::new(answer)), ..reply }
    }

    /// A tool result rather than a protocol error, which hosts keep from the model.
    fn bad_arguments(&self, fault: &serde_json::Error) -> Reply {
        let reason = format!("invalid arguments: {}", truncate_echo(&fault.to_string()));
        self.result(&reason, json!({"rejected": true, "rejection_reason": reason}), true)
    }

    fn result(&self, text: &str, structured_content: impl Serialize, is_error: bool) -> Reply {
        let result = ToolResult { content: [Text { text }], structured_content, is_error };
        self.respond.large_result(result, 3 * text.len())
    }
}
