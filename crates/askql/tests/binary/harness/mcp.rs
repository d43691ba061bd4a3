//! A bare MCP client on a server's standard streams.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use serde_json::{Value, json};

use super::{PATIENCE, Process};

pub const STATELESS: &str = "2026-07-28";

/// `params` as a client of the stateless revision sends them.
pub fn stateless(mut params: Value) -> Value {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": STATELESS,
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    params
}

pub struct Mcp {
    pub process: Process,
    input: Option<ChildStdin>,
    lines: Receiver<String>,
}

impl Mcp {
    pub(super) fn start(mut command: Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let (input, output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        let (sender, lines) = channel();
        std::thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        let mut mcp = Self { process: Process(child), input, lines };
        mcp.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}}));
        mcp.send(json!({"method": "notifications/initialized"}));
        mcp
    }

    pub fn send_line(&mut self, line: &[u8]) {
        self.input.as_ref().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.send_line(message.to_string().as_bytes());
    }

    /// Starts a query, and does not wait for it.
    pub fn send_query(&mut self, id: Value, sql: &str) {
        let params = json!({"name": "run_query", "arguments": {"sql": sql}});
        self.send(json!({"id": id, "method": "tools/call", "params": params}));
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// The next line, or `None` once the server has closed its output.
    pub fn next_line(&self) -> Option<String> {
        let line = self.lines.recv_timeout(PATIENCE);
        assert_ne!(line, Err(RecvTimeoutError::Timeout), "the server sent nothing");
        line.ok()
    }

    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.next_line().expect("the server ended")).unwrap()
    }

    /// The whole response, which must be the very next message.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"id": "next", "method": method, "params": params}));
        let response = self.receive();
        assert_eq!(response["id"], "next", "{response}");
        response
    }

    /// A tool's result.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))["result"].take()
    }

    /// The answer to a query.
    pub fn query(&mut self, sql: &str) -> Value {
        self.call("run_query", json!({"sql": sql}))["structuredContent"].take()
    }
}
