//! The tools, the resources and the prompt.

use askql_testbed::Database;
use serde_json::{Value, json};

use crate::harness::{Askql, stateless};

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn a_client_is_offered_its_own_revision_or_the_newest_with_a_handshake() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    for (asked, offered) in [
        ("2024-11-05", "2024-11-05"),
        ("2025-03-26", "2025-03-26"),
        ("2025-06-18", "2025-06-18"),
        ("2026-07-28", "2025-11-25"),
        ("2099-01-01", "2025-11-25"),
    ] {
        let response = mcp.request("initialize", json!({"protocolVersion": asked}));
        assert_eq!(response["result"]["protocolVersion"], offered);
    }
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2099-01-01"});
    let error = &mcp.request("tools/list", json!({"_meta": meta}))["error"];
    assert_eq!(
        (&error["code"], &error["data"]["supported"][0]),
        (&json!(-32022), &json!("2026-07-28"))
    );
    assert_eq!(mcp.request("ping", json!({}))["result"], json!({}));
    assert_eq!(mcp.request("ping", stateless(json!({})))["error"]["code"], -32601);
}

#[test]
fn a_rejection_is_an_error_result_that_is_complete_in_both_forms() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    for (tool, arguments) in [
        ("run_query", json!({"sql": "SELECT id FROM permit"})),
        ("describe_schema", json!({"tables": ["permit"]})),
    ] {
        let result = mcp.call(tool, arguments);
        let answer = &result["structuredContent"];
        assert_eq!(result["isError"], true);
        assert_eq!((&answer["code"], &answer["source"]), (&json!("unknown_table"), &json!("demo")));
        assert!(answer["hint"].as_str().unwrap().contains("permits"));
        assert!(text(&result).contains("unknown_table") && text(&result).contains("permits"));
    }
}

#[test]
fn bad_arguments_are_explained_to_the_model_and_blank_ones_are_absent() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    let result = mcp.call("run_query", json!({"query": "SELECT 1"}));
    assert_eq!(result["isError"], true);
    assert!(text(&result).contains("missing field `sql`"), "{result}");
    for arguments in [json!(null), json!({"search": "", "source": " ", "added_by_host": 1})] {
        let result = mcp.call("list_tables", arguments);
        assert_eq!(result["structuredContent"]["tables"].as_array().unwrap().len(), 12);
    }
    assert_eq!(mcp.request("tools/call", json!({"name": "drop"}))["error"]["code"], -32602);
    assert_eq!(mcp.request("prompts/get", json!({"name": "write_query"}))["error"]["code"], -32602);
}

#[test]
fn tools_take_a_source_only_when_there_are_several_and_stay_small() {
    let (first, second) = (Database::sqlite(), Database::sqlite());
    second.execute("CREATE TABLE parts (id int); INSERT INTO parts VALUES (7)");
    let one = Askql::plain(&first, "");
    assert!(!one.mcp(&[]).request("tools/list", json!({})).to_string().contains("\"source\""));

    let two = Askql::plain(&first, &format!("[sources.'café 2']\nurl = '{}'", second.url()));
    let mut mcp = two.mcp(&[]);
    let tools = mcp.request("tools/list", json!({}))["result"]["tools"].take();
    for tool in tools.as_array().unwrap() {
        assert_eq!(tool["inputSchema"]["properties"]["source"]["enum"], json!(["db", "café 2"]));
    }
    // This JSON comes to more than four bytes a token, and the budget is 600 tokens.
    assert!(tools.to_string().len() < 2400, "{} bytes", tools.to_string().len());

    let result = mcp.call("run_query", json!({"sql": "SELECT id FROM parts", "source": "café 2"}));
    assert_eq!(result["structuredContent"]["rows"], json!([[7]]));
    let uri = "schema://caf%C3%A9%202/main";
    assert!(mcp.request("resources/list", json!({})).to_string().contains(uri));
    assert!(mcp.request("resources/read", json!({"uri": uri})).to_string().contains("parts"));
}

#[test]
fn the_schema_resource_says_how_long_it_holds_and_for_whom() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, "[limits]\nschema_ttl = '90s'");
    let mut mcp = askql.mcp(&["--tenant", "acme"]);
    let result =
        &mcp.request("resources/read", stateless(json!({"uri": "schema://public"})))["result"];
    assert_eq!((&result["ttlMs"], &result["cacheScope"]), (&json!(90_000), &json!("private")));
    assert_eq!(result["resultType"], "complete");
    let document = result["contents"][0]["text"].as_str().unwrap();
    assert!(serde_json::from_str::<Value>(document).unwrap()["tables"].is_array());
    assert!(document.contains("Alder Works") && !document.contains("CANARY"));

    for uri in ["schema://shop/other", "schema://other/main", "schema://", "file:///askql.toml"] {
        let error = &mcp.request("resources/read", json!({"uri": uri}))["error"];
        assert_eq!((&error["code"], &error["data"]["uri"]), (&json!(-32002), &json!(uri)));
        let response = mcp.request("resources/read", stateless(json!({"uri": uri})));
        assert_eq!(response["error"]["code"], -32602);
    }
}

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn json_keeps_its_digits_and_stays_on_one_line() {
    let database = Database::postgres();
    let askql = Askql::plain(&database, "");
    let mut mcp = askql.mcp(&[]);
    mcp.send_query(json!(1), "SELECT '{\"n\":\n0.10000000000000000000001}'::json");
    let line = mcp.next_line().unwrap();
    assert!(line.contains(r#""rows":[[{"n":0.10000000000000000000001}]]"#), "{line}");
}
