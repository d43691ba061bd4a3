//! MCP over Streamable HTTP.

use askql_testbed::Database;
use serde_json::{Value, json};

use super::COUNT;
use crate::harness::{AUTH, Askql, STATELESS, stateless, token};

#[test]
fn every_revision_is_served_in_plain_json_with_no_session() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, AUTH);
    let server = askql.http(&[]);
    let acme = server.bearing(&token(json!({})));
    for revision in ["2025-06-18", "2025-11-25", STATELESS] {
        let response = acme.mcp_query(revision, COUNT);
        assert_eq!(response.header("content-type"), Some("application/json"));
        assert_eq!(response.json()["result"]["structuredContent"]["rows"], json!([[4]]));
        let unknown = acme.mcp(revision, "tools/drop", json!({}));
        assert_eq!(unknown.json()["error"]["code"], -32601);
        assert_eq!(unknown.status, if revision == STATELESS { 404 } else { 200 });
    }
    let greeting = acme.mcp("2025-11-25", "initialize", json!({"protocolVersion": "2025-11-25"}));
    assert_eq!(greeting.header("mcp-session-id"), None);
    assert_eq!(greeting.json()["result"]["capabilities"]["resources"]["subscribe"], false);
    let notified =
        acme.post("/mcp", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    assert_eq!((notified.status, &*notified.body), (202, ""));
    assert_eq!((acme.get("/mcp").status, acme.send("DELETE", "/mcp", "").status), (405, 405));
    assert_eq!(acme.send("POST", "/mcp", "{").status, 400);
}

#[test]
fn headers_must_agree_with_the_body() {
    const VERSION: &str = "mcp-protocol-version";
    let askql = Askql::new();
    let server = askql.http(&[]);
    let outcome = |headers: &[(&str, &str)], params: &Value| {
        let client =
            headers.iter().fold(server.clone(), |so_far, (name, value)| so_far.with(name, value));
        let request = json!({"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": params});
        let response = client.post("/mcp", request);
        assert_eq!(response.json()["id"], 9);
        (response.status, response.json()["error"]["code"].as_i64())
    };
    let bare = json!({"name": "list_schema"});
    let full = stateless(bare.clone());
    let (version, method) = ((VERSION, STATELESS), ("mcp-method", "tools/call"));
    let name = ("mcp-name", "list_schema");
    let mismatch = (400, Some(-32020));
    assert_eq!(outcome(&[version, method, name], &full), (200, None));
    assert_eq!(
        outcome(&[version, method, ("mcp-name", "=?base64?bGlzdF9zY2hlbWE=?=")], &full),
        (200, None)
    );
    assert_eq!(outcome(&[], &bare), (200, None));
    assert_eq!(outcome(&[method, name], &full), mismatch);
    assert_eq!(outcome(&[version, name], &full), mismatch);
    assert_eq!(outcome(&[version, method], &full), mismatch);
    assert_eq!(outcome(&[(VERSION, "2025-11-25"), method, name], &full), mismatch);
    assert_eq!(outcome(&[version, ("mcp-method", "TOOLS/CALL"), name], &full), mismatch);
    assert_eq!(outcome(&[version, method, ("mcp-name", "=?base64?!?=")], &full), mismatch);
    assert_eq!(outcome(&[("mcp-name", "ask")], &bare), mismatch);
    assert_eq!(outcome(&[version, method, name], &bare), (400, Some(-32602)));
    assert_eq!(outcome(&[(VERSION, "1999-01-01")], &bare), (400, Some(-32022)));
}

#[cfg(unix)]
#[test]
fn a_listener_hears_of_a_migration_and_of_the_end() {
    use std::io::{BufRead, BufReader};

    let database = Database::sqlite();
    let askql = Askql::plain(&database, "[limits]\nschema_ttl = '1h'");
    let mut server = askql.http(&[]);
    server.query("SELECT 1");
    let wanted = json!({"notifications": {"resourcesListChanged": true}});
    let lines = BufReader::new(server.begin_mcp(STATELESS, "subscriptions/listen", wanted)).lines();
    let mut events = lines.filter_map(|line| {
        Some(serde_json::from_str::<Value>(line.unwrap().strip_prefix("data: ")?).unwrap())
    });
    assert_eq!(events.next().unwrap()["method"], "notifications/subscriptions/acknowledged");
    database.execute("CREATE TABLE added (id int)");
    server.process.signal("HUP");
    assert_eq!(events.next().unwrap()["method"], "notifications/resources/list_changed");
    server.process.signal("TERM");
    assert_eq!(events.next().unwrap()["result"]["resultType"], "complete");
    assert_eq!(events.next(), None);
    assert!(server.process.wait().success());
}
