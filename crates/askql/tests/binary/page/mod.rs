//! The page and the MCP App, in headless Chromium against the real server.

mod app;
mod asking;
mod browser;
mod results;
mod signing_in;

use askql_testbed::Database;

use self::browser::Browser;
use crate::harness::{AUTH, Askql, Http};

fn open(server: &Http) -> Browser {
    let mut browser = Browser::start();
    browser.visit(&format!("http://127.0.0.1:{}/", server.port));
    browser
}

/// Runs `sql` on an otherwise empty page, and waits for the answer.
fn run_sql(page: &mut Browser, sql: &str) {
    page.texts("#composer");
    page.evaluate("document.getElementById('new-question').click()");
    page.click("Write SQL");
    page.type_into(".editor textarea", sql);
    page.press_enter(true);
    page.texts(".answer");
}

#[test]
fn files_need_no_credential_and_come_with_a_strict_policy() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, AUTH);
    let server = askql.http(&[]);
    for path in ["/", "/assets/page/main.js", "/assets/vendor/chart.js/LICENSE.md"] {
        let response = server.get(path);
        assert_eq!(response.status, 200, "{path}");
        let policy = response.header("content-security-policy").unwrap();
        assert!(policy.starts_with("default-src 'none'; script-src 'self';"), "{policy}");
        assert!(!policy.contains("unsafe"), "{policy}");
        let revalidating = server.with("if-none-match", response.header("etag").unwrap());
        assert_eq!(revalidating.get(path).status, 304, "{path}");
    }
    assert_eq!(server.get("/assets/package.json").status, 404);
}
