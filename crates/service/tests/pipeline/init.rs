//! What `init` drafts for schemas of several shapes.

use std::path::Path;

use askql_service::setup::Started;
use askql_service::{Code, Secret, setup};
use askql_testbed::{Database, unique_name};
use serde_json::{Value, json};

use crate::harness::{rows, serve, tenant};

/// The draft, with its URL left to the harness.
pub async fn draft_config(database: &Database) -> (String, Started) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("askql.toml");
    let started = setup::init(&Secret::new(database.url()), &path, Path::new("askql")).await;
    let (started, draft) = (started.unwrap(), std::fs::read_to_string(path).unwrap());
    let lines = draft
        .lines()
        .map(|line| if line.starts_with("url =") { "url = '${SHOP_URL}'" } else { line });
    (lines.collect::<Vec<_>>().join("\n"), started)
}

pub fn uncomment_rules(draft: &str) -> String {
    let rules = draft.lines().skip_while(|line| !line.starts_with("# Which rows")).skip(1);
    let rules = rules.map_while(|line| line.strip_prefix("# "));
    draft.lines().chain(rules).collect::<Vec<_>>().join("\n")
}

/// Asserts which ids tenant 1 sees in each table under `config`. `null` means that it is hidden.
async fn assert_visible_ids(url: &str, config: &str, expected_ids: Value) {
    let service = serve(url, config);
    for (table, expected) in expected_ids.as_object().unwrap() {
        let column = if expected.is_null() { "1" } else { "id" };
        let sql = format!("SELECT {column} FROM {table} ORDER BY 1");
        let answer = service.query_as(&tenant("1"), &sql).await;
        match expected.as_array() {
            Some(ids) => {
                let expected: Value = ids.iter().map(|id| json!([id])).collect();
                assert!(!answer.rejected, "{table}: {} under {config}", answer.text());
                assert_eq!(rows(&answer), expected, "{table} under {config}");
            }
            None => assert_eq!(answer.code, Some(Code::UnknownTable), "{table} under {config}"),
        }
    }
}

/// Also asserts that the draft loads as written, and has each of `expected_texts`.
async fn assert_draft(database: &Database, schema: &str, ids: Value, expected_texts: &[&str]) {
    database.execute(schema);
    let (draft, _) = draft_config(database).await;
    assert_eq!(rows(&serve(&database.url(), &draft).run("SELECT 1").await), json!([[1]]));
    assert_visible_ids(&database.url(), &uncomment_rules(&draft), ids).await;
    for text in expected_texts {
        assert!(draft.contains(text), "{text} in {draft}");
    }
}

async fn unusual_tenant_column_and_soft_deletes(database: Database) {
    let ids = json!({
        "clinics": [1], "users": [1, 2], "rooms": [1, 3], "patients": [1], "visits": [1],
        "plans": null, "scans": null, "sessions": null,
    });
    let texts = [
        "visit_id refers to visits (id); rows where it is NULL would be hidden",
        "# \"sessions\",  # holds credentials",
        "# \"authtoken_token\",  # holds credentials",
        "hidden_columns = [\n]",
    ];
    assert_draft(&database, include_str!("init/clinics.sql"), ids, &texts).await;
}

async fn undeclared_keys_are_inferred(database: Database) {
    let ids = json!({
        "accounts": [1], "users": [1, 2], "team_members": [2], "messages": [2], "bank_accounts": [],
        "contact_inboxes": null, "working_hours": null, "active_storage_attachments": null,
        "notification_subscriptions": null, "access_tokens": null, "bank_transactions": null,
        "recent_transactions": null,
    });
    let texts = [
        "# \"messages.conversation_id\" = \"conversations.id\"",
        "# # contact_inboxes has no certain path",
        "#   \"users.email\" = \"redact\"",
        "#   \"contacts.phone_number\" = \"redact\"",
        "# \"inboxes.provider_config\",",
    ];
    assert_draft(&database, include_str!("init/rails.sql"), ids, &texts).await;
}

async fn tenant_id_outranks_company_id_and_authors_own_nothing(database: Database) {
    let ids = json!({
        "deals": [2], "notes": [2], "user_preferences": [1], "reactions": null, "api_keys": null,
    });
    assert_draft(&database, include_str!("init/crm.sql"), ids, &["column = \"tenant_id\""]).await;
}

async fn outermost_candidate_is_the_tenant(database: Database) {
    let ids = json!({
        "\"User\"": ["u1"], "\"Survey\"": ["s2"], "\"Response\"": ["r2"], "\"Session\"": null,
        "\"Account\"": null, "\"_ResponseToTag\"": null,
    });
    let texts = ["column = \"organizationId\"", "tenant column: teamId, tenantId"];
    assert_draft(&database, include_str!("init/prisma.sql"), ids, &texts).await;
}

async fn odd_names_are_quoted(database: Database) {
    let ids = json!({ "\"a.b\"": [1], "\"q\"\"*\"": [2], "\"line\nbreak\"": null });
    let texts = [r#"  "\"a.b\".\"user.password\"","#];
    assert_draft(&database, include_str!("init/odd_names.sql"), ids, &texts).await;
}

macro_rules! on_sqlite_and_postgres {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                super::$test(super::Database::sqlite()).await;
            })+
        }
        mod postgres {
            $(#[tokio::test]
            #[ignore = "needs PostgreSQL: run scripts/test"]
            async fn $test() {
                super::$test(super::Database::postgres()).await;
            })+
        }
    };
}

on_sqlite_and_postgres!(
    unusual_tenant_column_and_soft_deletes,
    undeclared_keys_are_inferred,
    tenant_id_outranks_company_id_and_authors_own_nothing,
    outermost_candidate_is_the_tenant,
    odd_names_are_quoted,
);

#[tokio::test]
async fn draft_without_a_tenant_column_loads_when_uncommented() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE notes (id INTEGER, deleted_at TEXT); INSERT INTO notes VALUES (1, 'x'), (2, NULL)",
    );
    let config = uncomment_rules(&draft_config(&database).await.0);
    let answer = serve(&database.url(), &config).run("SELECT id FROM notes").await;
    assert_eq!(rows(&answer), json!([[2]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn row_filter_does_not_reach_a_namesake() {
    let schema = "CREATE TABLE orgs (id int PRIMARY KEY); INSERT INTO orgs VALUES (1), (2);
        CREATE TABLE sites (id int PRIMARY KEY, org_id int NOT NULL REFERENCES orgs);
        CREATE SCHEMA github; CREATE TABLE github.orgs (id int); CREATE TABLE \"Orgs\" (id int)";
    let ids = json!({ "orgs": [1], "github.orgs": null, "\"Orgs\"": null });
    assert_draft(&Database::postgres(), schema, ids, &[]).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn printed_role_reads_only_what_the_draft_serves() {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(include_str!("init/crm.sql"));
    let (draft, started) = draft_config(&database).await;
    database.execute(&started.role_sql.unwrap().replace("askql_reader", &role));
    let url = database.url_as(&format!("{role}:choose%20a%20password"));
    let ids = json!({ "users": [1], "deals": [2], "notes": [2] });
    assert_visible_ids(&url, &uncomment_rules(&draft), ids).await;
    let without_policy = serve(&url, crate::harness::PLAIN);
    for (sql, code) in [
        ("SELECT password_hash FROM users", Code::UnknownColumn),
        ("SELECT share_token FROM deals", Code::UnknownColumn),
        ("SELECT id FROM api_keys", Code::UnknownTable),
    ] {
        assert_eq!(without_policy.run(sql).await.code, Some(code), "{sql}");
    }
}
