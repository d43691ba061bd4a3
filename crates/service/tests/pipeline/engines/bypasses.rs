//! Ways round a policy that only one engine has.

use askql_service::{Code, Principal};
use askql_testbed::{SHOP_POLICY, SHOP_SQL};
use serde_json::json;

use super::{On, PATIENT};
use crate::harness::{PLAIN, Served, rows, serve, tenant};

const BY_TENANT: &str = "tenancy = { mode = 'filter', column = 'tenant_id' }";

fn serve_with(url: &str, policy: &str) -> Served {
    serve(url, &format!("{PLAIN}{policy}{PATIENT}"))
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn the_planner_tries_nothing_on_another_tenants_values() {
    let database = On::Postgres.database(
        "CREATE TABLE notes (tenant_id text, note text);
        INSERT INTO notes SELECT 'globex', 'CANARY' || i % 5 FROM generate_series(1, 500) AS i;
        INSERT INTO notes VALUES ('acme', 'a');
        ANALYZE notes",
    );
    let service = serve_with(&database.url(), BY_TENANT);
    for test in [r"note LIKE 'CANARY%\'", r"pg_catalog.like(note, 'CANARY%\')"] {
        let sql = format!("SELECT count(*) FROM notes WHERE {test}");
        assert_eq!(rows(&service.query_as(&tenant("acme"), &sql).await), json!([[0]]));
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_hidden_tables_enum_is_refused_as_a_missing_type_is() {
    let database = On::Postgres.database(
        "CREATE TYPE stage AS ENUM ('CANARY'); CREATE TABLE deals (stage stage);
        CREATE TYPE size AS ENUM ('small'); CREATE TABLE shirts (size size)",
    );
    let service = serve_with(&database.url(), "tables = ['shirts']");
    let labels = async |of: &str| service.run(&format!("SELECT enum_range(NULL::{of})")).await;
    assert_eq!(
        labels("stage").await.text(),
        labels("stagx").await.text().replace("stagx", "stage")
    );
    assert_eq!(rows(&labels("size").await), json!([[["small"]]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn an_error_does_not_tell_whether_a_schema_exists() {
    let role = askql_testbed::unique_name("reader");
    let database = On::Postgres.database(&format!(
        "CREATE SCHEMA usable; CREATE SCHEMA denied;
        CREATE ROLE {role} LOGIN; GRANT USAGE ON SCHEMA usable TO {role}"
    ));
    let service = serve_with(&database.url_as(&role), "");
    for template in ["'a' COLLATE @.x", "('@' || '.x')::regconfig", "to_tsvector('@.x', 'a')"] {
        let mut reasons = Vec::new();
        for schema in ["usable", "denied", "absent"] {
            let answer = service.run(&format!("SELECT {}", template.replace('@', schema))).await;
            reasons.push(answer.rejection_reason.unwrap().replace(schema, "@"));
        }
        assert!(reasons.iter().all(|reason| *reason == reasons[0]), "{reasons:?}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn an_array_of_rows_is_not_cut_to_its_first_field() {
    let database = On::Postgres.database(
        "CREATE TYPE pair AS (a int, b int);
        CREATE TABLE t (pairs pair[], codes varchar(9)[]);
        INSERT INTO t VALUES (ARRAY[(1, 2)::pair], '{x}')",
    );
    let service = serve_with(&database.url(), "");
    for array in ["pairs", "ARRAY[t]", "ARRAY(SELECT t FROM t)", "to_tsvector('cat')"] {
        let answer = service.run(&format!("SELECT u.* FROM t, unnest({array}) AS u")).await;
        assert_eq!(answer.code, Some(Code::UnsupportedSyntax), "{array}");
    }
    let named =
        service.run("SELECT u.*, c FROM t, unnest(pairs) AS u(a, b), unnest(codes) c").await;
    assert_eq!(rows(&named), json!([[1, 2, "x"]]));
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn an_error_does_not_quote_the_policy_on_mysql() {
    let database = On::Mysql.database(SHOP_SQL);
    let service = serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}"));
    for sql in ["SELECT id[1] a FROM orders o", "SELECT ~0 + (SELECT count(*) FROM orders)"] {
        let answer = service.query_as(&tenant("acme"), sql).await;
        assert_eq!(answer.code, Some(Code::QueryFailed));
        assert!(!answer.text().to_lowercase().contains("where"), "{}", answer.text());
    }
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_filter_whose_parameters_could_be_misread_is_refused_on_mysql() {
    let database = On::Mysql.database("CREATE TABLE t (owner VARCHAR(9))");
    let caller = Principal { user: Some("ann".into()), ..tenant("acme") };
    for filter in ["1 = 1 # :tenant", r"owner <> 'O\'Neil' AND owner = :user AND owner = :tenant"] {
        let policy = format!("row_filters = {{ t = '''{filter}''' }}\ntenancy.mode = 'shared'");
        let service = serve_with(&database.url(), &policy);
        let answer = service.query_as(&caller, "SELECT * FROM t").await;
        assert!(answer.text().contains("unclear whether it uses :tenant"), "{}", answer.text());
    }
}

#[tokio::test]
async fn a_full_text_index_does_not_show_hidden_columns() {
    let database = On::Sqlite.database(
        "CREATE TABLE people (name, email); INSERT INTO people VALUES ('Ann', 'CANARY');
        CREATE VIRTUAL TABLE mirror USING fts5 (name, email, content = people);
        CREATE VIRTUAL TABLE docs USING fts4 (title, email); INSERT INTO docs VALUES ('a', 'CANARY')",
    );
    let service = serve_with(&database.url(), "hidden_columns = ['people.email']");
    assert_eq!(service.run("SELECT * FROM mirror").await.code, Some(Code::UnknownTable));

    let search = "SELECT title FROM docs WHERE title MATCH 'email:canary'";
    let service = serve_with(&database.url(), "tables = ['docs']\nhidden_columns = ['docs.email']");
    assert_eq!(service.run(search).await.code, Some(Code::UnknownTable));
    let service = serve_with(&database.url(), "tables = ['docs']");
    assert_eq!(rows(&service.run(search).await), json!([["a"]]));
}
