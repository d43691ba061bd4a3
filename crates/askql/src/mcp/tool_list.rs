//! The tools as a model sees them. Every word here is paid for on every turn of a conversation.

use serde_json::{Value, json};

/// The result of `tools/list`, for a caller who may use `sources`.
pub fn list(sources: &[&str]) -> Value {
    let text = || json!({"type": "string"});
    let turn = json!({"type": "object", "properties": {"question": text(), "sql": text()}});
    let tool = |name: &str, description: &str, mut properties: Value, required: Option<&str>| {
        if sources.len() > 1 {
            properties["source"] = json!({"type": "string", "enum": sources});
        }
        let mut input = json!({"type": "object", "properties": properties});
        if let Some(required) = required {
            input["required"] = json!([required]);
        }
        json!({
            "name": name,
            "description": description,
            "inputSchema": input,
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        })
    };
    let with_app = |mut tool: Value| {
        tool["_meta"] = json!({"ui": {"resourceUri": crate::page::app::URI}});
        tool
    };
    json!({"tools": [
        tool(
            "list_tables",
            "Start here. Lists tables with sizes and comments. With search (the user's \
             question), gives the 15 that fit best.",
            json!({"search": text()}),
            None,
        ),
        tool(
            "describe_schema",
            "Shows the SQL dialect, columns, join keys and common values. Name tables to add \
             sample rows. Read this before writing SQL.",
            json!({"tables": {"type": "array", "items": text()}}),
            None,
        ),
        with_app(tool(
            "run_query",
            "Runs one SELECT. Filter, aggregate or LIMIT large tables. If refused, follow the \
             hint; a warning means the answer may be wrong. question is only logged.",
            json!({"sql": text(), "question": text()}),
            Some("sql"),
        )),
        with_app(tool(
            "ask",
            "Answers a plain-language question with verified or generated SQL, or asks back. \
             history holds earlier turns, oldest first.",
            json!({"question": text(), "history": {"type": "array", "items": turn}}),
            Some("question"),
        )),
        tool("list_schema", "Lists every table's column names and types.", json!({}), None),
    ]})
}
