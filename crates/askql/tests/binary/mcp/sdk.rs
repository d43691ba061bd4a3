//! The official Rust SDK's client, in each revision.

use std::process::Stdio;

use rmcp::model::{
    CallToolRequestParams, ClientConfig, GetPromptRequestParams, ProtocolVersion,
    ReadResourceRequestParams,
};
use rmcp::transport::TokioChildProcess;
use rmcp::{ClientLifecycleMode, ClientServiceExt};
use serde_json::json;

use crate::harness::Askql;

async fn use_every_feature(version: ProtocolVersion, lifecycle: ClientLifecycleMode) {
    let askql = Askql::new();
    let command = tokio::process::Command::from(askql.command(&["serve"]));
    let (server, _) = TokioChildProcess::builder(command).stderr(Stdio::null()).spawn().unwrap();
    let config = ClientConfig::default().with_protocol_version(version.clone());
    let client = config.serve_with_lifecycle(server, lifecycle).await.unwrap();
    assert_eq!(client.peer_info().unwrap().protocol_version, version);

    let tools = client.list_all_tools().await.unwrap();
    let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
    assert_eq!(names, ["list_tables", "describe_schema", "run_query", "ask", "list_schema"]);
    assert!(tools.iter().all(|tool| tool.annotations.as_ref().unwrap().read_only_hint.unwrap()));

    let question = json!({"question": "How many permits are there in total?"});
    let question = question.as_object().unwrap();
    let ask = CallToolRequestParams::new("ask").with_arguments(question.clone());
    let answer = client.call_tool(ask).await.unwrap();
    assert_eq!(answer.structured_content.unwrap()["rows"], json!([[2600]]));

    let schema = client.call_tool(CallToolRequestParams::new("list_schema")).await.unwrap();
    assert_eq!(schema.structured_content.unwrap()["tables"].as_array().unwrap().len(), 12);

    assert_eq!(client.list_all_resource_templates().await.unwrap().len(), 1);
    let resources = client.list_all_resources().await.unwrap();
    assert_eq!(resources[0].uri, "schema://public");
    for resource in resources.iter().filter(|resource| resource.uri.starts_with("schema:")) {
        let read = client.read_resource(ReadResourceRequestParams::new(&resource.uri)).await;
        assert!(format!("{:?}", read.unwrap().contents).contains("business_name"));
    }

    let prompt = &client.list_all_prompts().await.unwrap()[0];
    let get = GetPromptRequestParams::new(&prompt.name).with_arguments(question.clone());
    assert!(format!("{:?}", client.get_prompt(get).await.unwrap().messages).contains("SQLite"));
    client.cancel().await.unwrap();
}

#[tokio::test]
async fn revision_2025_06_18() {
    use_every_feature(ProtocolVersion::V_2025_06_18, ClientLifecycleMode::Initialize).await;
}

#[tokio::test]
async fn revision_2025_11_25() {
    use_every_feature(ProtocolVersion::V_2025_11_25, ClientLifecycleMode::Initialize).await;
}

#[tokio::test]
async fn revision_2026_07_28() {
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    let lifecycle = ClientLifecycleMode::Discover { preferred_versions };
    use_every_feature(ProtocolVersion::V_2026_07_28, lifecycle).await;
}
