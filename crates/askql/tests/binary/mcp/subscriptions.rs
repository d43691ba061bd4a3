//! Clients that asked are told when the schema changes.

use askql_testbed::Database;
use serde_json::json;

use crate::harness::{Askql, Mcp, stateless};

const URI: &str = "schema://public";
const SUBSCRIPTION_ID: &str = "io.modelcontextprotocol/subscriptionId";

fn migrate(database: &Database, mcp: &Mcp, table: &str) {
    database.execute(&format!("CREATE TABLE {table} (id int)"));
    mcp.process.signal("HUP");
}

#[test]
fn after_a_handshake() {
    let database = Database::sqlite();
    let askql = Askql::plain(&database, "[limits]\nschema_ttl = '1h'");
    let mut mcp = askql.mcp(&[]);
    mcp.request("resources/list", json!({}));
    mcp.query("SELECT 1");
    assert_eq!(mcp.request("resources/subscribe", json!({"uri": URI}))["result"], json!({}));

    migrate(&database, &mcp, "first");
    assert_eq!(mcp.receive()["method"], "notifications/resources/list_changed");
    let update = mcp.receive();
    assert_eq!(update["method"], "notifications/resources/updated");
    assert_eq!(update["params"], json!({"uri": URI}));
    assert!(mcp.request("resources/read", json!({"uri": URI})).to_string().contains("first"));

    mcp.request("resources/unsubscribe", json!({"uri": URI}));
    migrate(&database, &mcp, "second");
    assert_eq!(mcp.receive()["method"], "notifications/resources/list_changed");
    mcp.close_input();
    assert_eq!(mcp.next_line(), None);
}

#[test]
fn in_the_stateless_revision() {
    let database = Database::sqlite();
    let askql = Askql::plain(&database, "[limits]\nschema_ttl = '1h'");
    let mut mcp = askql.mcp(&[]);
    mcp.query("SELECT 1");
    let wanted = json!({"toolsListChanged": true, "resourceSubscriptions": [URI, "file:///a"]});
    for id in ["dropped", "kept"] {
        let params = stateless(json!({"notifications": wanted}));
        mcp.send(json!({"id": id, "method": "subscriptions/listen", "params": params}));
        let acknowledged = json!({
            "_meta": {SUBSCRIPTION_ID: id},
            "notifications": {"resourceSubscriptions": [URI]},
        });
        assert_eq!(mcp.receive()["params"], acknowledged);
    }
    mcp.send(json!({"method": "notifications/cancelled", "params": {"requestId": "dropped"}}));
    mcp.query("SELECT 1");

    migrate(&database, &mcp, "first");
    assert_eq!(mcp.receive()["params"], json!({"_meta": {SUBSCRIPTION_ID: "kept"}, "uri": URI}));
    mcp.close_input();
    let farewell = mcp.receive();
    assert_eq!(farewell["id"], "kept");
    assert_eq!(farewell["result"]["_meta"][SUBSCRIPTION_ID], "kept");
    assert_eq!(mcp.next_line(), None);
}
