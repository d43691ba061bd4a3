//! Large requests, slow clients and busy callers.

use std::io::{Read, Write};

use askql_testbed::Database;
use serde_json::json;

use super::COUNT;
use crate::harness::{AUTH, Askql, PATIENCE, Response, STATELESS, eventually, token};

#[test]
fn four_megabytes_are_answered_and_more_is_refused() {
    let askql = Askql::new();
    let server = askql.http(&[]);
    let response = server.query(&"(".repeat(4 << 20));
    assert!(response.json()["code"] == "too_complex" && response.body.len() < 10_000);

    let large = "x".repeat(5 << 20);
    assert_eq!(server.query(&large).status, 413);
    let chunks = format!("{:x}\r\n{large}\r\n0\r\n\r\n", large.len());
    assert_eq!(
        server.with("transfer-encoding", "chunked").send("POST", "/mcp", &chunks).status,
        413
    );
    assert_eq!(server.with("content-length", "9000000000").send("POST", "/mcp", "").status, 413);
    assert_eq!(server.with("x-padding", &large[..64 << 10]).get("/healthz").status, 431);
}

#[test]
fn a_client_that_stalls_is_dropped_and_makes_room() {
    let askql = Askql::new().with_config("[http]\nclient_timeout = '2s'\nmax_connections = 2");
    let server = askql.http(&[]);
    let mut in_the_head = server.connect();
    in_the_head.write_all(b"POST /v1/query HTTP/1.1\r\nhost: loc").unwrap();
    let in_the_body = server.with("content-length", "99").begin("POST", "/v1/query", "{");
    let waiting = server.begin("GET", "/healthz", "");
    assert_eq!(Response::read(in_the_body).status, 408);
    assert_eq!(in_the_head.read(&mut [0]).unwrap(), 0);
    assert_eq!(Response::read(waiting).status, 200);
}

#[test]
fn a_caller_past_its_rate_is_told_when_to_return_and_no_other_suffers() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, &format!("[limits]\ncalls_per_minute = 1\n{AUTH}"));
    let server = askql.http(&[]);
    let busy = server.bearing(&token(json!({})));
    assert_eq!(busy.query(COUNT).status, 200);
    for (response, status) in [
        (busy.query(COUNT), 429),
        (busy.get("/v1/schema"), 429),
        (busy.mcp_query(STATELESS, COUNT), 200),
    ] {
        assert_eq!(response.status, status);
        assert!(response.body.contains("\"code\":\"rate_limited\""));
        assert!((1..=60).contains(&response.header("retry-after").unwrap().parse().unwrap()));
    }
    assert_eq!(server.bearing(&token(json!({"sub": "user-2"}))).query(COUNT).status, 200);
}

#[test]
fn listeners_leave_room_for_calls() {
    let askql = Askql::new().with_config("[http]\nmax_connections = 2");
    let server = askql.http(&[]);
    let listen = || {
        let mut stream = server.begin_mcp(STATELESS, "subscriptions/listen", json!({}));
        let mut status = *b"HTTP/1.1 ???";
        stream.read_exact(&mut status).unwrap();
        status.ends_with(b"200").then_some(stream)
    };
    let first = listen().unwrap();
    assert!(listen().is_none());
    assert_eq!(server.query("SELECT 1").status, 200);
    drop(first);
    eventually("the place to be free", listen);
}

#[test]
fn a_client_that_does_not_read_its_replies_is_dropped() {
    let askql = Askql::new().with_config("[http]\nclient_timeout = '1s'\nmax_connections = 1");
    let server = askql.http(&[]);
    let mut deaf = server.connect();
    deaf.set_write_timeout(Some(PATIENCE)).unwrap();
    let request = b"GET /openapi.json HTTP/1.1\r\nhost: localhost\r\n\r\n";
    deaf.write_all(&request.repeat(2000)).unwrap();
    assert_eq!(server.get("/healthz").status, 200);
}
