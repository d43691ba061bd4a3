//! SIGTERM finishes the calls in flight, and every kind of cancellation reaches the engine.

use std::io::{Read, Write};
use std::net::TcpStream;

use askql_testbed::Database;
use serde_json::json;

use crate::harness::{AUTH, Askql, FOREVER, Response, STATELESS, eventually, token};

const NO_TIMEOUT: &str = "[limits]\ntimeout = '1h'\n";

/// Waits until PostgreSQL is running exactly `count` copies of [`FOREVER`].
fn await_running(database: &Database, count: usize) {
    database.execute(&format!(
        "DO $$ BEGIN
           FOR attempt IN 1..1200 LOOP
             PERFORM pg_stat_clear_snapshot(), pg_sleep(0.05);
             IF {count} = (SELECT count(*) FROM pg_stat_activity WHERE state = 'active'
                           AND datname = current_database() AND query ~* 'recur[s]ive') THEN
               RETURN;
             END IF;
           END LOOP;
           RAISE 'the engine never came to run {count} queries';
         END $$"
    ));
}

#[test]
fn sigterm_finishes_a_call_on_the_standard_streams() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&["--timeout", "1s"]);
    let params = json!({"name": "run_query", "arguments": {"sql": FOREVER}});
    let slow = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    // The reply to the second line shows that the first has been read.
    mcp.send_line(format!("{slow}\nnot JSON").as_bytes());
    assert_eq!(mcp.receive()["error"]["code"], -32700);
    mcp.process.signal("TERM");
    assert_eq!(mcp.receive()["result"]["structuredContent"]["code"], "timeout");
    assert!(mcp.process.wait().success());
}

#[test]
fn sigterm_closes_the_port_and_finishes_a_request() {
    let askql = Askql::new();
    let mut server = askql.http(&[]);
    let _idle = server.connect();
    let body = r#"{"sql": "SELECT 1"}"#;
    let client =
        server.with("expect", "100-continue").with("content-length", &body.len().to_string());
    let mut stream = client.begin("POST", "/v1/query", "");
    let mut invitation = *b"HTTP/1.1 ??? Continue\r\n\r\n";
    stream.read_exact(&mut invitation).unwrap();
    server.process.signal("TERM");
    eventually("the port to close", || TcpStream::connect(("127.0.0.1", server.port)).err());
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!(Response::read(stream).json()["rows"], json!([[1]]));
    assert!(server.process.wait().success());
}

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn a_cancellation_and_ctrl_c_stop_a_query_from_the_standard_streams() {
    let database = Database::postgres();
    let askql = Askql::plain(&database, NO_TIMEOUT);
    let mut mcp = askql.mcp(&[]);
    mcp.send_query(json!(1), FOREVER);
    mcp.send_query(json!("1"), FOREVER);
    await_running(&database, 2);
    mcp.send(json!({"method": "notifications/cancelled", "params": {"requestId": "1"}}));
    await_running(&database, 1);
    mcp.process.signal("INT");
    await_running(&database, 0);
    assert_eq!(mcp.next_line(), None);
}

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn a_dropped_connection_and_ctrl_c_stop_a_query_from_http() {
    let database = Database::postgres();
    let askql = Askql::plain(&database, NO_TIMEOUT);
    let mut server = askql.http(&[]);
    let call = json!({"name": "run_query", "arguments": {"sql": FOREVER}});
    let mut connections = vec![
        server.begin("POST", "/v1/query", &call["arguments"].to_string()),
        server.begin("POST", "/v1/query", &call["arguments"].to_string()),
        server.begin_mcp("2025-06-18", "tools/call", call.clone()),
        server.begin_mcp(STATELESS, "tools/call", call),
    ];
    await_running(&database, 4);
    connections.truncate(1);
    await_running(&database, 1);
    server.process.signal("INT");
    await_running(&database, 0);
    assert!(server.process.wait().success());
}

#[test]
#[ignore = "needs PostgreSQL: run scripts/test"]
fn a_posted_cancellation_stops_its_own_callers_query_only() {
    let database = Database::postgres();
    let askql = Askql::shop(&database, &format!("{NO_TIMEOUT}{AUTH}"));
    let server = askql.http(&[]);
    let [acme, globex] =
        ["acme", "globex"].map(|id| server.bearing(&token(json!({"tenant_id": id}))));
    let call = json!({"name": "run_query", "arguments": {"sql": FOREVER}});
    let [of_acme, of_globex] =
        [&acme, &globex].map(|client| client.begin_mcp("2025-11-25", "tools/call", call.clone()));
    await_running(&database, 2);
    let params = json!({"requestId": 1});
    acme.post(
        "/mcp",
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}),
    );
    assert_eq!(Response::read(of_acme).json()["error"]["code"], -32800);
    await_running(&database, 1);
    drop(of_globex);
    await_running(&database, 0);
}
