//! The JSON API, its description, CORS and the metrics.

use askql_testbed::Database;
use serde_json::{Value, json};

use super::COUNT;
use crate::harness::{AUTH, Askql, token};

fn names(schema: &Value) -> Vec<&str> {
    schema["tables"]
        .as_array()
        .unwrap()
        .iter()
        .map(|table| table["name"].as_str().unwrap())
        .collect()
}

#[test]
fn a_rejection_keeps_the_answer_as_its_body() {
    let askql = Askql::new();
    let server = askql.http(&[]);
    let history = json!([{"question": "What is there?", "clarification": "Of what?"}]);
    let question = json!({"question": "How many permits are there in total?", "history": history});
    let response = server.post("/v1/ask", question);
    assert_eq!((response.status, &response.json()["rows"]), (200, &json!([[2600]])));
    assert_eq!(response.header("cache-control"), Some("no-store"));
    for (response, status, code) in [
        (server.query("DROP TABLE permits"), 422, "not_select"),
        (server.get("/v1/schema?tables=permit"), 422, "unknown_table"),
        (server.get("/v1/schema?source=other"), 404, "source_unavailable"),
    ] {
        assert_eq!((response.status, &response.json()["code"]), (status, &json!(code)));
    }
}

#[test]
fn a_bad_request_is_told_what_is_wrong() {
    let askql = Askql::new();
    let server = askql.http(&[]);
    let deep = format!("{{\"sql\":\"SELECT 1\",\"a\":{}", "[".repeat(100_000));
    for (response, status, cause) in [
        (server.send("POST", "/v1/query", "{}"), 400, "missing field `sql`"),
        (server.send("POST", "/v1/query", "[\"SELECT 1\"]"), 400, "one JSON object"),
        (server.send("POST", "/v1/query", &deep), 400, "nested"),
        (server.get("/v1/schema?search=a&limit=-1"), 400, "limit"),
        (server.get("/v2/query"), 404, "openapi.json"),
    ] {
        assert_eq!(response.status, status, "{response:?}");
        assert!(response.json()["error"].as_str().unwrap().contains(cause), "{response:?}");
    }
}

#[test]
fn the_schema_and_the_sources_are_the_callers_own() {
    let (database, internal) = (Database::sqlite(), Database::sqlite());
    let settings = format!(
        "[[sources.shop.verified]]\nquestion = 'How many orders?'\nsql = '{COUNT}'\n\
         [sources.internal]\nurl = '{}'\n{AUTH}",
        internal.url()
    );
    let askql = Askql::shop(&database, &settings);
    let server = askql.http(&[]);
    let acme = server.bearing(&token(json!({})));
    let sources = json!([{"name": "shop", "examples": ["How many orders?"]}]);
    let expected = json!({"sources": sources, "user": "user-1", "tenant": "acme"});
    assert_eq!(acme.get("/v1/sources").json(), expected);
    let made = acme.get("/v1/examples?source=shop");
    assert!(!made.body.contains("CANARY"), "{made:?}");
    assert_eq!(acme.post("/v1/ask", json!({"question": made.json()["examples"][0]})).status, 200);
    assert_eq!(acme.get("/v1/examples?source=internal").json()["rejected"], true);

    assert_eq!(names(&acme.get("/v1/schema").json()).len(), 4);
    assert_eq!(names(&acme.get("/v1/schema?search=product+prices&limit=1").json()), ["products"]);
    let described = acme.get("/v1/schema?source=shop&tables=orders&tables=customers");
    assert_eq!(names(&described.json()), ["orders", "customers"]);
    assert!(described.body.contains("Alder Works") && !described.body.contains("CANARY"));
}

#[test]
fn the_description_matches_the_routes_and_the_answer() {
    let askql = Askql::new();
    let server = askql.http(&[]);
    let description = server.get("/openapi.json").json();
    let body = r#"{"sql": "SELECT 1", "question": "How many permits are there in total?"}"#;
    for (path, methods) in description["paths"].as_object().unwrap() {
        for method in methods.as_object().unwrap().keys() {
            let response = server.send(&method.to_uppercase(), path, body);
            assert_eq!(response.status, 200, "{method} {path}");
        }
    }
    let schemas = &description["components"]["schemas"];
    let table = server.get("/v1/schema?tables=permits").json()["tables"][0].take();
    for (name, object) in [
        ("Answer", server.send("POST", "/v1/ask", body).json()),
        ("Answer", server.query("SELECT missing").json()),
        ("Caller", server.get("/v1/sources").json()),
        ("Schema", server.get("/v1/schema").json()),
        ("Column", table["columns"][0].clone()),
        ("Table", table),
    ] {
        for member in object.as_object().unwrap().keys() {
            assert!(schemas[name]["properties"].get(member).is_some(), "{name}.{member}");
        }
        for member in schemas[name]["required"].as_array().unwrap() {
            assert!(object.get(member.as_str().unwrap()).is_some(), "{name}.{member}");
        }
    }
}

#[test]
fn only_listed_origins_pass_and_they_get_cors() {
    const APP: &str = "https://app.example.com";
    let database = Database::sqlite();
    let askql = Askql::shop(&database, &format!("[http]\nallowed_origins = ['{APP}']\n{AUTH}"));
    let server = askql.http(&[]);
    let page = server.with("origin", APP);
    let asking = page.with("access-control-request-headers", "authorization");
    let preflight = asking.send("OPTIONS", "/v1/ask", "");
    assert_eq!(preflight.status, 204);
    assert_eq!(preflight.header("access-control-allow-headers"), Some("authorization"));
    for response in [preflight, page.query(COUNT), page.bearing(&token(json!({}))).query(COUNT)] {
        assert_eq!(response.header("access-control-allow-origin"), Some(APP));
    }
    let acme = server.bearing(&token(json!({})));
    for foreign in [acme.with("origin", "https://a.example"), acme.with("host", "a.example")] {
        for response in [foreign.query(COUNT), foreign.mcp_query("2025-06-18", COUNT)] {
            assert_eq!(
                (response.status, response.header("access-control-allow-origin")),
                (403, None)
            );
        }
    }
}

#[test]
fn metrics_count_calls_and_name_no_tenant_caller_or_sql() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, AUTH);
    let server = askql.http(&[]);
    let acme = server.bearing(&token(json!({})));
    acme.query(COUNT);
    acme.mcp_query("2025-06-18", "DELETE FROM orders");
    acme.get("/acme/orders");
    let metrics = server.get("/metrics").body;
    for line in [
        "askql_http_requests_total{route=\"/v1/query\",status=\"200\"} 1",
        "askql_http_requests_total{route=\"other\",status=\"404\"} 1",
        "askql_http_request_duration_seconds_count{route=\"/mcp\"} 1",
        "askql_answers_total 1",
        "askql_rejections_total{code=\"not_select\"} 1",
    ] {
        assert!(metrics.lines().any(|shown| shown == line), "{line} is not in {metrics}");
    }
    assert!(["acme", "user-1", "orders"].iter().all(|word| !metrics.contains(word)));
}
