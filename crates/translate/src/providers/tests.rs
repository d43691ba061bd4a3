//! The clients against a scripted server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::model_from_env;
use crate::{Completion, Ending, Message, Model, ModelError, Prompt, Role, Tokens};

const KEY: &str = "key-0123456789";
const PROVIDERS: [&str; 2] = ["ANTHROPIC", "OPENAI"];
const AT_ONCE: &str = "retry-after-ms: 1\r\n";

/// A status, header lines and a body.
type Step = (u16, &'static str, Value);

struct Request {
    head: String,
    body: Value,
}

struct Exchange {
    outcome: Result<Completion, ModelError>,
    requests: Vec<Request>,
}

fn read_request(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut body = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut body).unwrap();
    Request { head, body: serde_json::from_slice(&body).unwrap() }
}

/// Plays the script, repeating its last step. Status 0 hangs up.
fn serve(script: Vec<Step>) -> (String, mpsc::Receiver<Request>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let (seen, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for (step, stream) in listener.incoming().enumerate() {
            let mut stream = stream.unwrap();
            seen.send(read_request(&stream)).unwrap();
            let (status, headers, body) = &script[step.min(script.len() - 1)];
            if *status != 0 {
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nconnection: close\r\n{headers}\r\n{body}"
                );
            }
        }
    });
    (address, requests)
}

fn model(variables: &[(&str, &str)]) -> Result<Option<Arc<dyn Model>>, super::ProviderConfigError> {
    model_from_env(&|name| variables.iter().find(|(n, _)| *n == name).map(|(_, v)| v.to_string()))
}

async fn exchange_with(provider: &str, name: &str, system: &str, script: Vec<Step>) -> Exchange {
    let (address, requests) = serve(script);
    let base = if provider == "OPENAI" { format!("{address}/v1/") } else { address };
    let (key, url) = (format!("{provider}_API_KEY"), format!("{provider}_BASE_URL"));
    let model = model(&[(&key, KEY), (&url, &base), ("ASKQL_MODEL", name)]).unwrap().unwrap();
    let question = Message { role: Role::User, content: "How many?".into() };
    let prompt = Prompt { system: system.into(), messages: vec![question] };
    let outcome = model.complete(&prompt, Instant::now() + Duration::from_secs(600)).await;
    Exchange { outcome, requests: requests.try_iter().collect() }
}

async fn exchange(provider: &str, script: Vec<Step>) -> Exchange {
    exchange_with(provider, "", "the tables", script).await
}

/// A body that either client can read.
fn stopped(anthropic_reason: &str, openai_reason: &str) -> Step {
    let body = json!({
        "content": [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "SELECT 1"}],
        "stop_reason": anthropic_reason,
        "choices": [{"message": {"content": "SELECT 1", "refusal": null}, "finish_reason": openai_reason}],
        "usage": {"input_tokens": 30, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": null,
            "output_tokens": 7, "prompt_tokens": 2030, "completion_tokens": 7},
    });
    (200, "", body)
}

fn finished() -> Step {
    stopped("end_turn", "stop")
}

fn keys(body: &Value) -> Vec<&str> {
    let mut keys: Vec<_> = body.as_object().unwrap().keys().map(String::as_str).collect();
    keys.sort_unstable();
    keys
}

#[test]
fn the_environment_chooses_the_backend() {
    let backend = |variables| model(variables).unwrap().map(|model| model.backend().to_owned());
    assert_eq!(
        backend(&[("ANTHROPIC_API_KEY", "a"), ("OPENAI_API_KEY", "b")]).unwrap(),
        "anthropic"
    );
    assert_eq!(backend(&[("ANTHROPIC_API_KEY", " "), ("OPENAI_API_KEY", "b")]).unwrap(), "openai");
    assert_eq!(backend(&[("OPENAI_BASE_URL", "http://localhost/v1")]).unwrap(), "openai");
    assert_eq!(backend(&[("ASKQL_MODEL", "m"), ("ANTHROPIC_BASE_URL", "http://localhost")]), None);
}

#[test]
fn askql_provider_wins_and_then_a_base_url() {
    let (anthropic_key, openai_key) = (("ANTHROPIC_API_KEY", "a"), ("OPENAI_API_KEY", "b"));
    let anthropic_url = ("ANTHROPIC_BASE_URL", "http://localhost");
    let openai_url = ("OPENAI_BASE_URL", "http://localhost/v1");
    let provider = |name| ("ASKQL_PROVIDER", name);
    for (variables, expected) in [
        (&[anthropic_key, openai_url][..], Ok(Some("openai"))),
        (&[anthropic_url, openai_url], Ok(Some("openai"))),
        (&[anthropic_url, openai_key], Ok(Some("anthropic"))),
        (&[anthropic_key, anthropic_url, openai_url], Ok(Some("anthropic"))),
        (&[anthropic_key, openai_url, provider("anthropic")], Ok(Some("anthropic"))),
        (&[anthropic_key, openai_key, provider("OpenAI")], Ok(Some("openai"))),
        (&[anthropic_key, openai_url, provider("offline")], Ok(None)),
        (
            &[anthropic_key, provider("openai")],
            Err("ASKQL_PROVIDER=openai requires OPENAI_API_KEY or OPENAI_BASE_URL"),
        ),
        (&[provider("ollama")], Err("ASKQL_PROVIDER must be anthropic, openai or offline")),
    ] {
        let model = model(variables);
        let backend = model.as_ref().map(|model| model.as_ref().map(|model| model.backend()));
        assert_eq!(
            backend.map_err(ToString::to_string),
            expected.map_err(str::to_owned),
            "{variables:?}"
        );
    }
}

#[test]
fn a_bad_setting_is_named_and_not_quoted() {
    let error = |variables| model(variables).err().unwrap().to_string();
    assert_eq!(
        error(&[("OPENAI_BASE_URL", "user:secret@localhost:11434")]),
        "OPENAI_BASE_URL is not an http:// or https:// URL"
    );
    assert_eq!(
        error(&[("ANTHROPIC_API_KEY", "“secret”")]),
        "ANTHROPIC_API_KEY holds a character that no key has"
    );
}

#[tokio::test]
async fn anthropic_is_asked_for_typed_output_with_a_cached_schema() {
    let Request { head, body } = &exchange("ANTHROPIC", vec![finished()]).await.requests[0];
    assert!(head.starts_with("POST /v1/messages "));
    assert!(head.contains(&format!("x-api-key: {KEY}\r\n")));
    assert!(head.contains("anthropic-version: 2023-06-01\r\n"));
    assert_eq!(keys(body), ["max_tokens", "messages", "model", "output_config", "system"]);
    assert_eq!(body["system"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(body["messages"], json!([{"role": "user", "content": "How many?"}]));
    assert_eq!(body["output_config"]["format"]["schema"]["additionalProperties"], false);
}

#[tokio::test]
async fn openai_and_local_models_each_get_the_limit_that_they_read() {
    let Request { head, body } = &exchange("OPENAI", vec![finished()]).await.requests[0];
    assert!(head.starts_with("POST /v1/chat/completions "));
    assert!(head.contains(&format!("authorization: Bearer {KEY}\r\n")));
    assert_eq!(keys(body), ["max_completion_tokens", "messages", "model", "response_format"]);
    assert_eq!(body["messages"][0], json!({"role": "system", "content": "the tables"}));
    assert_eq!(body["response_format"]["json_schema"]["strict"], true);

    let local = exchange_with("OPENAI", "gpt-oss:20b", "", vec![finished()]).await;
    assert_eq!(
        keys(&local.requests[0].body),
        ["max_tokens", "messages", "model", "response_format"]
    );
    assert_eq!(local.requests[0].body["model"], "gpt-oss:20b");
}

#[tokio::test]
async fn the_stop_reason_and_the_tokens_are_read() {
    for provider in PROVIDERS {
        for (step, ending) in [
            (finished(), Ending::Finished),
            (stopped("max_tokens", "length"), Ending::CutOff),
            (stopped("model_context_window_exceeded", "something new"), Ending::CutOff),
            (stopped("refusal", "content_filter"), Ending::Refused),
        ] {
            let tokens = Tokens { input: 2030, output: 7 };
            let wanted = Completion { text: "SELECT 1".into(), ending, tokens };
            assert_eq!(exchange(provider, vec![step]).await.outcome, Ok(wanted), "{provider}");
        }
    }
}

#[tokio::test]
async fn passing_faults_are_retried() {
    for provider in PROVIDERS {
        for status in [0, 408, 409, 429, 500, 529] {
            let done = exchange(provider, vec![(status, AT_ONCE, json!({})), finished()]).await;
            assert_eq!((done.outcome.is_ok(), done.requests.len()), (true, 2), "{status}");
        }
        let done = exchange(provider, vec![(503, AT_ONCE, json!({}))]).await;
        assert_eq!((done.outcome.is_ok(), done.requests.len()), (false, 4));
    }
}

#[tokio::test]
async fn lasting_faults_are_reported_at_once() {
    let error = |error: Value| json!({"error": error});
    let spent = json!({"details": {"error_code": "enforced_spend_limit_reached"}});
    for (step, hint) in [
        ((401, "", json!({})), "OPENAI_API_KEY"),
        ((404, "", error(json!("model not found"))), "ASKQL_MODEL"),
        ((307, "location: /elsewhere\r\n", json!({})), "OPENAI_BASE_URL"),
        ((200, "", json!("<html>")), "OPENAI_BASE_URL"),
        ((429, AT_ONCE, error(json!({"type": "insufficient_quota"}))), "used up"),
        ((429, "", error(json!({"code": "project_spend_limit_exceeded"}))), "used up"),
        ((429, "", error(spent)), "used up"),
        ((500, "x-should-retry: false\r\n", json!({})), "later"),
        ((429, "retry-after: 3600\r\n", json!({})), "in 3600 s"),
        ((503, "retry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n", json!({})), "try again in"),
    ] {
        let done = exchange("OPENAI", vec![step, finished()]).await;
        assert_eq!(done.requests.len(), 1, "{hint}");
        assert!(done.outcome.unwrap_err().hint.unwrap().contains(hint), "{hint}");
    }
}

#[tokio::test]
async fn a_key_that_the_provider_quotes_is_not_repeated() {
    for (status, message) in
        [(401, "wrong key key-01***89".to_owned()), (400, format!("bad {KEY}"))]
    {
        let step = (status, "", json!({"error": {"message": message}}));
        let error = exchange("OPENAI", vec![step]).await.outcome.unwrap_err();
        assert!(!format!("{error:?}").contains("key-0"), "{error:?}");
    }
}

#[tokio::test]
async fn a_prompt_that_the_server_cut_is_an_error() {
    let tables = |count| "orders(id integer, total numeric)\n".repeat(count);
    let whole = exchange_with("OPENAI", "local", &tables(250), vec![finished()]).await;
    assert!(whole.outcome.is_ok());
    let cut = exchange_with("OPENAI", "local", &tables(1000), vec![finished()]).await;
    assert_eq!(cut.outcome.unwrap_err().reason, "the model's server cut the prompt to 2030 tokens");
}
