use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use crate::testing::{json, open, run};
use crate::{ConnectionSettings, Engine, EngineError};

/// For the user `test`, signed with the key in `scripts/trino`.
const TOKEN: &str =
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJ0ZXN0In0.SJnsy0q6zrCQ9HbmPZEoz_gcsdrNwIYdJZIaCF95bQM";

/// `host:port/catalog/schema?sslrootcert=...` of the server's HTTPS side.
fn secure_address() -> String {
    std::env::var("ASKQL_TEST_TRINO_TLS").expect("run scripts/test --trino")
}

async fn why_unavailable(url: &str) -> String {
    match run(&open(url), "SELECT 1").await {
        Err(EngineError::Unavailable(why)) => why,
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_password_or_a_token_logs_in_over_tls() {
    let address = secure_address();
    for url in [format!("test:hunter2@{address}"), format!("test:{TOKEN}@{address}&auth=token")] {
        let seen = open(&format!("trino://{url}")).inspect().await.unwrap();
        assert_eq!((seen.role.as_deref(), seen.is_verified), (Some("test"), true));
    }
    let untrusted = address.split('?').next().unwrap();
    for (url, expected) in [
        (format!("test:hunter3@{address}"), "refused the login"),
        (format!("test:hunter2@{untrusted}?SSL=true"), "certificate"),
        (
            format!("test:hunter2@{}", address.replace("localhost", "127.0.0.1")),
            "not valid for name",
        ),
    ] {
        let why = why_unavailable(&format!("trino://{url}")).await;
        assert!(why.contains(expected) && !why.contains("hunter"), "{why}");
    }
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_refused_token_is_fetched_again() {
    let folder = tempfile::tempdir().unwrap();
    let script = format!("if [ -e used ]; then echo {TOKEN}; else touch used; echo expired; fi");
    let engine = Engine::open(&ConnectionSettings {
        folder: folder.path().to_owned(),
        password_command: Some(vec!["sh".into(), "-c".into(), script]),
        ..ConnectionSettings::new(format!("trino://test@{}&auth=token", secure_address()))
    });
    assert_eq!(json(&engine.unwrap(), "SELECT 1").await, "[[1]]");
}

#[test]
fn a_url_that_is_unsafe_or_incomplete_is_refused() {
    for (url, expected) in [
        ("me:hunter2@db/hive?sslmode=disable", "only over TLS"),
        ("me:hunter2@db/hive?SSL=false", "only over TLS"),
        ("me@db/hive?schemas=system.runtime", "system catalog"),
        ("me@db", "trino://user@host:port/catalog/schema"),
        ("db/hive", "trino://user@host:port/catalog/schema"),
    ] {
        let error = Engine::open(&ConnectionSettings::new(format!("trino://{url}"))).err().unwrap();
        assert!(error.0.contains(expected), "{url}: {error}");
    }
}

/// Stands for a gateway in front of Trino, which itself never sends these replies. Answers each
/// request with the next status line and body, and returns the first lines of the requests.
fn gateway(replies: &'static [(&str, &str)]) -> (String, std::thread::JoinHandle<Vec<String>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("trino://me@{}/hive", listener.local_addr().unwrap());
    let answer = move |(status, body): &(&str, &str)| {
        let (mut stream, _) = listener.accept().unwrap();
        let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
        let head: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        // To close with the request's body unread would reset the connection.
        lines.count();
        head[0].trim_end_matches(" HTTP/1.1").to_owned()
    };
    (url, std::thread::spawn(move || replies.iter().map(answer).collect()))
}

#[tokio::test]
async fn a_gateway_is_retried_and_cannot_lead_elsewhere() {
    let (url, requests) = gateway(&[
        ("503 Busy", ""),
        ("429 Slow Down\r\nretry-after: 0", ""),
        ("200 OK", r#"{"nextUri": "http://elsewhere.invalid/v1/next?page=1"}"#),
        ("502 Bad Gateway", ""),
        ("307 Moved\r\nlocation: http://elsewhere.invalid/", ""),
    ]);
    assert!(why_unavailable(&url).await.contains("HTTP 307"));
    let (post, get) = ("POST /v1/statement", "GET /v1/next?page=1");
    let requests = tokio::task::spawn_blocking(|| requests.join().unwrap()).await.unwrap();
    assert_eq!(requests, [post, post, post, get, get]);
}

#[tokio::test]
async fn nothing_runs_if_a_gateway_drops_the_transaction() {
    let (url, _) = gateway(&[("200 OK", "{}")]);
    assert!(why_unavailable(&url).await.contains("no read-only transaction"));
}
