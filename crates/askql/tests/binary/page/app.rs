use serde_json::{Value, json};

use super::browser::Browser;
use crate::harness::{Askql, Mcp};

/// The App's HTML, found as a host finds it.
fn document(mcp: &mut Mcp) -> Value {
    let tools = mcp.request("tools/list", json!({}))["result"]["tools"].take();
    let uri_of =
        |tool: &Value| Some((tool["name"].clone(), tool.pointer("/_meta/ui/resourceUri")?.clone()));
    let (names, uris): (Vec<_>, Vec<_>) =
        tools.as_array().unwrap().iter().filter_map(uri_of).unzip();
    assert_eq!(names, ["run_query", "ask"]);
    assert_eq!(uris, ["ui://askql/answer"; 2]);
    let mut resource =
        mcp.request("resources/read", json!({"uri": uris[0]}))["result"]["contents"][0].take();
    assert_eq!(resource["mimeType"], "text/html;profile=mcp-app");
    resource["text"].take()
}

#[test]
fn the_tools_that_answer_name_the_app() {
    let askql = Askql::new();
    assert!(document(&mut askql.mcp(&[])).as_str().unwrap().starts_with("<!doctype html>"));
}

#[test]
#[ignore = "needs Chromium: run scripts/test"]
fn a_host_shows_the_table_and_the_chart() {
    let askql = Askql::new();
    let mut mcp = askql.mcp(&[]);
    let sql = "SELECT '<b>a</b>' AS kind, 2 AS n UNION ALL SELECT '=b', 5";
    let (html, result) = (document(&mut mcp), mcp.call("run_query", json!({"sql": sql})));

    let mut host = Browser::start();
    host.evaluate(&format!("{}\nshowApp({html}, {result})", include_str!("host.js")));
    let shown =
        json!({"cells": ["<b>a</b>", "2", "=b", "5"], "bars": [2, 5], "colorScheme": "dark"});
    assert_eq!(host.wait_for("heard.shown?.bars && heard.shown"), shown);
    host.wait_for("heard['ui/notifications/size-changed']?.height > 200");

    host.evaluate("tell({click: '.toolbar > button'})");
    let file = host.wait_for("heard['ui/download-file']?.contents[0].resource.text");
    assert!(file.as_str().unwrap().ends_with("\"'=b\",5\r\n"), "{file}");

    host.evaluate(
        "tell({method: 'ui/notifications/host-context-changed', params: {theme: 'light'}})",
    );
    host.wait_for("heard.shown.colorScheme === 'light'");
    host.evaluate("tell({id: 'bye', method: 'ui/resource-teardown', params: {}})");
    host.wait_for("heard.bye");
    host.finish();
}
