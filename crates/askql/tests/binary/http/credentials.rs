//! The tenant comes from the token or the key, and from nowhere else.

use askql_testbed::Database;
use ring::hmac;
use serde_json::json;

use super::COUNT;
use crate::harness::{AUTH, Askql, ISSUER, STATELESS, claims, signed, token, token_with_header};

const KEY: &str =
    "[[auth.keys]]\nname = 'board'\nkey = 'a-long-key-of-globex'\ntenant = 'globex'\n";

#[test]
fn only_a_genuine_current_token_for_this_server_passes() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, AUTH);
    let server = askql.http(&[]);
    for changes in [json!({}), json!({"aud": ["other", "askql"]}), json!({"sub": null})] {
        assert_eq!(server.bearing(&token(changes)).query(COUNT).json()["rows"], json!([[4]]));
    }
    let other = hmac::Key::new(hmac::HMAC_SHA256, b"another secret of thirty-two bytes");
    let forged = [
        signed(json!({"alg": "HS256"}), claims(json!({})), |text| hmac::sign(&other, text)),
        signed(json!({"alg": "none"}), claims(json!({})), |_| ""),
        signed(json!({"alg": "ES256"}), claims(json!({})), |_| [0; 64]),
        "not-a-token".to_owned(),
    ];
    let unfit = [
        json!({"iss": "https://other.example.com"}),
        json!({"iss": null}),
        json!({"aud": "other"}),
        json!({"aud": null}),
        json!({"exp": 1}),
        json!({"exp": null}),
        json!({"exp": "never"}),
        json!({"nbf": 9_999_999_999_u64}),
        json!({"tenant_id": ["acme"]}),
        json!({"tenant_id": {"id": "acme"}}),
        json!({"tenant_id": true}),
        json!({"tenant_id": "acme\u{0}"}),
    ];
    for token in forged.into_iter().chain(unfit.map(token)) {
        let response = server.bearing(&token).query(COUNT);
        assert_eq!(response.status, 401, "{token}");
        assert!(response.header("www-authenticate").unwrap().contains("invalid_token"));
        assert!(!response.body.contains(&token));
    }
    for path in ["/v1/examples", "/v1/schema", "/v1/sources"] {
        assert_eq!(server.get(path).status, 401);
    }
    for path in ["/v1/ask", "/v1/query", "/mcp"] {
        assert_eq!(server.post(path, json!({})).status, 401);
    }
}

#[test]
fn nothing_else_in_a_request_names_the_tenant() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, &format!("{AUTH}{KEY}"));
    let server = askql.http(&[]);
    let globex = server.bearing("a-long-key-of-globex").with("x-tenant-id", "acme");
    let body = json!({"sql": COUNT, "tenant": "acme", "tenant_id": "acme"});
    assert_eq!(globex.post("/v1/query?tenant=acme", body.clone()).json()["rows"], json!([[2]]));
    let called =
        globex.mcp(STATELESS, "tools/call", json!({"name": "run_query", "arguments": body}));
    assert_eq!(called.json()["result"]["structuredContent"]["rows"], json!([[2]]));
    for near in ["a-long-key-of-globe", "a-long-key-of-globexx", "A-LONG-KEY-OF-GLOBEX", ""] {
        assert_eq!(server.bearing(near).query(COUNT).status, 401);
    }
}

#[test]
fn a_token_with_no_tenant_reaches_no_source() {
    let (database, internal) = (Database::sqlite(), Database::sqlite());
    let settings = format!("[sources.internal]\nurl = '{}'\n{AUTH}", internal.url());
    let askql = Askql::shop(&database, &settings);
    let server = askql.http(&[]);
    for tenant in [json!(null), json!("")] {
        let nobody = server.bearing(&token(json!({"tenant_id": tenant})));
        for source in ["shop", "internal"] {
            let response = nobody.post("/v1/query", json!({"sql": "SELECT 1", "source": source}));
            assert_eq!(
                (response.status, &response.json()["code"]),
                (403, &json!("tenant_required"))
            );
        }
    }
}

#[test]
fn the_tenant_may_be_nested_or_a_number_and_the_subject_is_the_user() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE notes (org int, owner text, body text);
         INSERT INTO notes VALUES (7, 'user-1', 'mine'), (7, 'user-2', 'no'), (8, 'user-1', 'no')",
    );
    let settings = format!(
        "row_filters = {{ notes = 'owner = :user' }}\n\
         tenancy = {{ mode = 'filter', column = 'org' }}\n{}",
        AUTH.replace("tenant_id", "app.org")
    );
    let askql = Askql::plain(&database, &settings);
    let server = askql.http(&[]);
    for changes in [json!({"app": {"org": 7}}), json!({"app.org": "7"})] {
        let response = server.bearing(&token(changes)).query("SELECT body FROM notes");
        assert_eq!(response.json()["rows"], json!([["mine"]]));
    }
}

#[test]
fn a_refusal_leads_to_the_authorisation_server() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, AUTH);
    let direct = askql.http(&[]);
    let askql =
        Askql::plain(&database, &format!("[http]\npublic_url = 'https://example.com/a/'\n{AUTH}"));
    let proxied = askql.http(&[]);
    let own = format!("http://127.0.0.1:{}", direct.port);
    for (server, base) in [(&direct, &*own), (&proxied, "https://example.com/a")] {
        for (path, resource) in [("/mcp", "/mcp"), ("/v1/query", "")] {
            let document = format!("/.well-known/oauth-protected-resource{resource}");
            let challenge = format!("Bearer resource_metadata=\"{base}{document}\"");
            assert_eq!(server.post(path, json!({})).header("www-authenticate"), Some(&*challenge));
            let metadata = server.get(&document).json();
            assert_eq!(metadata["resource"], format!("{base}{resource}"));
            assert_eq!(metadata["authorization_servers"], json!([ISSUER]));
        }
    }
}

#[test]
fn an_unsafe_set_up_does_not_start() {
    let secret = AUTH.lines().find(|line| line.starts_with("secret")).unwrap();
    let cases: [(String, &[&str], &str); 8] = [
        (String::new(), &["--http", "0.0.0.0:0"], "add [auth]"),
        (AUTH.into(), &["--http", "127.0.0.1:0", "--tenant", "acme"], "remove --tenant"),
        ("[auth]".into(), &[], "admits nobody"),
        (AUTH.replace(secret, "secret = 'hunter2'"), &[], "at least 32 bytes"),
        (AUTH.replace(secret, ""), &[], "either secret or jwks_url"),
        (AUTH.replace(secret, "jwks_url = 'http://id.example.com/keys'"), &[], "https"),
        (AUTH.replace("tenant_claim", "# tenant_claim"), &[], "set tenant_claim"),
        (KEY.repeat(2), &[], "the same key"),
    ];
    for (settings, flags, cause) in cases {
        let database = Database::sqlite();
        let flags = if flags.is_empty() { &["--http", "127.0.0.1:0"] } else { flags };
        let output = Askql::shop(&database, &settings).run(&[&["serve"], flags].concat());
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1));
        assert!(
            said.contains(cause) && !said.contains("hunter2") && !said.contains("long-key"),
            "{said}"
        );
    }
}

#[test]
fn doctor_finds_what_would_keep_the_server_from_starting() {
    let (sound, broken) = (Database::sqlite(), Database::sqlite());
    assert!(Askql::shop(&sound, AUTH).run(&["doctor", "--tenant", "acme"]).status.success());
    let output = Askql::shop(&broken, &AUTH.replace("tenant_claim", "# ")).run(&["doctor"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains("set tenant_claim"));
}

#[test]
fn an_unknown_header_parameter_is_ignored_unless_it_is_critical() {
    let database = Database::sqlite();
    let askql = Askql::shop(&database, AUTH);
    let server = askql.http(&[]);
    let status = |header| server.bearing(&token_with_header(header, json!({}))).query(COUNT).status;
    assert_eq!(status(json!({"alg": "HS256", "issued": 1})), 200);
    assert_eq!(status(json!({"alg": "HS256", "issued": "1", "crit": ["issued"]})), 401);
}
