//! Malformed, oversized and concurrent messages.

use std::collections::BTreeMap;
use std::fs::File;

use askql_testbed::Database;
use serde_json::{Value, json};

use crate::harness::{Askql, FOREVER};

#[test]
fn a_malformed_message_gets_its_error_and_the_next_is_served() {
    let nested = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let deep = format!(r#"{{"jsonrpc":"2.0","method":"ping","params":{{"a":{nested}}},"id":4}}"#);
    let cases: [(&[u8], i32, Option<i32>); 12] = [
        (b"SELECT 1", -32700, None),
        (br#"{"jsonrpc":"2.0","id":1,"method":"pi"#, -32700, None),
        (b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"\xff\"}", -32700, None),
        (&nested.as_bytes()[..200_000], -32700, None),
        (b"42", -32600, None),
        (br#"[{"jsonrpc":"2.0","id":1,"method":"ping"}]"#, -32600, None),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, None),
        (br#"{"id":2,"method":"ping"}"#, -32600, Some(2)),
        (br#"{"jsonrpc":"2.0","id":3,"method":7}"#, -32600, Some(3)),
        (deep.as_bytes(), -32600, Some(4)),
        (br#"{"jsonrpc":"2.0","id":5,"method":"tools/call","params":["ask"]}"#, -32602, Some(5)),
        (br#"{"jsonrpc":"2.0","id":6,"method":"tools/drop"}"#, -32601, Some(6)),
    ];
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    for (line, code, id) in cases {
        mcp.send_line(line);
        let response = mcp.receive();
        assert_eq!((&response["error"]["code"], &response["id"]), (&json!(code), &json!(id)));
    }
    for unanswered in [
        " \r",
        r#"{"jsonrpc":"2.0","id":1,"result":{}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":[]}}"#,
    ] {
        mcp.send_line(unanswered.as_bytes());
    }
    assert_eq!(mcp.query("SELECT 1")["rows"], json!([[1]]));
}

#[test]
fn four_megabytes_are_answered_briefly_and_more_is_refused_by_id() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    mcp.send_query(json!(1), &"(".repeat(4 << 20));
    let line = mcp.next_line().unwrap();
    assert!(line.contains("too_complex") && line.len() < 10_000, "{} bytes", line.len());

    let params = json!({"name": "run_query", "arguments": {"sql": "x".repeat(9 << 20)}});
    let large = format!(r#"{{"method":"tools/call","params":{params},"jsonrpc":"2.0","id":2}}"#);
    mcp.send_line(large.as_bytes());
    let response = mcp.receive();
    assert_eq!((&response["id"], &response["error"]["code"]), (&json!(2), &json!(-32600)));
    assert_eq!(mcp.query("SELECT 1")["rows"], json!([[1]]));
}

#[test]
fn a_slow_call_holds_up_no_other_and_gets_no_reply_once_cancelled() {
    let database = Database::sqlite();
    let askql = Askql::plain(&database, "[limits]\ntimeout = '1h'");
    let mut mcp = askql.mcp(&[]);
    mcp.send_query(json!(7), FOREVER);
    assert_eq!(mcp.query("SELECT 1")["rows"], json!([[1]]));
    mcp.send(json!({"method": "notifications/cancelled", "params": {"requestId": 7}}));
    mcp.close_input();
    assert_eq!(mcp.next_line(), None);
    assert!(mcp.process.wait().success());
}

#[test]
fn every_call_before_the_end_of_input_is_answered_under_its_own_id() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    (0..300).for_each(|n| mcp.send_query(json!(n), &format!("SELECT {n}")));
    mcp.close_input();
    let mut answers = BTreeMap::new();
    while let Some(line) = mcp.next_line() {
        let response: Value = serde_json::from_str(&line).unwrap();
        let value = response["result"]["structuredContent"]["rows"][0][0].as_u64();
        answers.insert(response["id"].as_u64(), value);
    }
    assert_eq!(answers, (0..300).map(|n| (Some(n), Some(n))).collect());
    assert!(mcp.process.wait().success());
}

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const PONG: &str = "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n";

#[test]
fn the_streams_may_be_files() {
    let askql = Askql::new();
    let (input, output) = (askql.home().join("input"), askql.home().join("output"));
    std::fs::write(&input, PING).unwrap();
    let mut serve = askql.command(&["serve"]);
    serve.stdin(File::open(input).unwrap()).stdout(File::create(&output).unwrap());
    assert!(serve.output().unwrap().status.success());
    assert_eq!(std::fs::read_to_string(output).unwrap(), PONG);
}

#[cfg(unix)]
#[test]
fn the_streams_may_be_sockets() {
    use std::io::{Write, read_to_string};
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;

    let askql = Askql::new();
    let [(mut input, stdin), (output, stdout)] = [(); 2].map(|()| UnixStream::pair().unwrap());
    input.write_all(PING.as_bytes()).unwrap();
    drop(input);
    let mut serve = askql.command(&["serve"]);
    serve.stdin(OwnedFd::from(stdin)).stdout(OwnedFd::from(stdout));
    assert!(serve.output().unwrap().status.success());
    drop(serve);
    assert_eq!(read_to_string(output).unwrap(), PONG);
}

#[cfg(unix)]
#[test]
fn a_shared_pipe_blocks_again_afterwards() {
    use std::io::{Write, read_to_string};

    let askql = Askql::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    assert!(
        askql
            .command(&["serve"])
            .stdout(writer.try_clone().unwrap())
            .output()
            .unwrap()
            .status
            .success()
    );
    let more_than_a_pipe_holds = vec![b'x'; 8 << 20];
    let reading = std::thread::spawn(|| read_to_string(reader).unwrap().len());
    writer.write_all(&more_than_a_pipe_holds).unwrap();
    drop(writer);
    assert_eq!(reading.join().unwrap(), more_than_a_pipe_holds.len());
}
