//! An HTTP client that sends exactly what it is told, one request a connection.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{PATIENCE, Process, STATELESS, stateless};

/// A running server, which is also a client of itself.
pub struct Http {
    pub process: Process,
    client: Client,
}

impl Http {
    pub(super) fn start(mut command: Command) -> Self {
        let mut process = Process(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(process.0.stderr.take().unwrap()).lines();
        let mut said = String::new();
        let port = loop {
            let line = lines.next().unwrap_or_else(|| panic!("the server ended: {said}")).unwrap();
            match line.split_once("listening on http://127.0.0.1:") {
                Some((_, port)) => break port.parse().unwrap(),
                None => said += &line,
            }
        };
        std::thread::spawn(|| lines.map_while(Result::ok).for_each(|line| eprintln!("{line}")));
        Self { process, client: Client::new(port) }
    }
}

impl Deref for Http {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

#[derive(Clone)]
pub struct Client {
    pub port: u16,
    headers: Vec<(String, String)>,
}

impl Client {
    pub fn new(port: u16) -> Self {
        let client = Self { port, headers: Vec::new() }.with("host", &format!("127.0.0.1:{port}"));
        client.with("connection", "close").with("content-type", "application/json")
    }

    /// A client that also sends this header, whose name is in lower case.
    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|(other, _)| other != name);
        client.headers.push((name.to_owned(), value.to_owned()));
        client
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Sends a request, and leaves the response to be read.
    pub fn begin(&self, method: &str, path: &str, body: &str) -> TcpStream {
        let mut headers = self.headers.clone();
        if !headers
            .iter()
            .any(|(name, _)| ["content-length", "transfer-encoding"].contains(&&**name))
        {
            headers.push(("content-length".to_owned(), body.len().to_string()));
        }
        let head: String =
            headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = self.connect();
        stream
            .write_all(format!("{method} {path} HTTP/1.1\r\n{head}\r\n{body}").as_bytes())
            .unwrap();
        stream
    }

    pub fn send(&self, method: &str, path: &str, body: &str) -> Response {
        Response::read(self.begin(method, path, body))
    }

    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, "")
    }

    pub fn post(&self, path: &str, body: Value) -> Response {
        self.send("POST", path, &body.to_string())
    }

    pub fn query(&self, sql: &str) -> Response {
        self.post("/v1/query", json!({"sql": sql}))
    }

    /// Sends an MCP request, with the id 1, as a client of `revision` would.
    pub fn begin_mcp(&self, revision: &str, method: &str, mut params: Value) -> TcpStream {
        let mut client = self.with("mcp-protocol-version", revision);
        if revision == STATELESS {
            client = client.with("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                client = client.with("mcp-name", name);
            }
            params = stateless(params);
        }
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        client.begin("POST", "/mcp", &request.to_string())
    }

    pub fn mcp(&self, revision: &str, method: &str, params: Value) -> Response {
        Response::read(self.begin_mcp(revision, method, params))
    }

    pub fn mcp_query(&self, revision: &str, sql: &str) -> Response {
        self.mcp(revision, "tools/call", json!({"name": "run_query", "arguments": {"sql": sql}}))
    }
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Response {
    pub fn read(mut stream: impl Read) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").expect("no response came");
        Self { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().filter_map(|line| line.split_once(": "));
        headers.find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}
