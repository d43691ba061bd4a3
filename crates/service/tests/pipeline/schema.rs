//! The schema as callers are shown it.

use askql_service::{Code, Principal, Profiler, RequestContext, SchemaTools};
use askql_testbed::{Database, SHOP_SQL};
use serde_json::json;

use crate::harness::{PLAIN, Served, patient_shop, serve, shop, tenant};

async fn open_request(served: &Served) -> RequestContext {
    served.open_request(&Principal::local(None), None).await.unwrap()
}

async fn described(context: &RequestContext, tables: &[&str]) -> String {
    let tables: Vec<String> = tables.iter().map(|name| (*name).to_owned()).collect();
    SchemaTools::new(context).describe(&tables).await.unwrap().text()
}

/// Everything that the schema calls say, in both forms.
async fn everything(context: &RequestContext) -> String {
    let replies = [
        SchemaTools::new(context).list_schema().await,
        SchemaTools::new(context).list_tables(None, None).await,
        SchemaTools::new(context).list_tables(Some("secret tax of Elm"), None).await,
        SchemaTools::new(context).describe(&[]).await.unwrap(),
        SchemaTools::new(context).describe_schema(None).await.unwrap(),
        SchemaTools::new(context).describe_for_question("Who is CANARY Elm?").await,
    ];
    let mentions = Profiler::new(context)
        .find_mentions("Is CANARY Elm or Cedar Labs active?", &replies[0].ids())
        .await;
    let texts = replies.iter().map(|reply| format!("{}\n{}\n", reply.text(), json!(reply)));
    format!("{}{mentions:?}", texts.collect::<String>())
}

async fn a_tenant_sees_only_its_own_values(database: Database) {
    let served = patient_shop(&database);
    let globex = everything(&served.open_request(&tenant("globex"), None).await.unwrap()).await;
    assert!(globex.contains("CANARY Elm"), "{globex}");
    let acme = everything(&served.open_request(&tenant("acme"), None).await.unwrap()).await;
    for hidden in ["CANARY", "globex", "billing_secrets", "tax_number"] {
        assert!(!acme.contains(hidden), "{hidden} in {acme}");
    }
    for shown in ["orders (4 rows)", "['paid','refunded']", ">customers.id", "','[redacted]','"] {
        assert!(acme.contains(shown), "{shown} not in {acme}");
    }
}

#[tokio::test]
async fn a_tenant_sees_only_its_own_values_on_sqlite() {
    a_tenant_sees_only_its_own_values(Database::sqlite()).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_tenant_sees_only_its_own_values_on_postgres() {
    a_tenant_sees_only_its_own_values(Database::postgres()).await;
}

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn a_tenant_sees_only_its_own_values_on_mariadb() {
    a_tenant_sees_only_its_own_values(Database::mysql()).await;
}

#[tokio::test]
#[ignore = "needs Trino: run scripts/test --trino"]
async fn a_tenant_sees_only_its_own_values_on_trino() {
    a_tenant_sees_only_its_own_values(Database::trino()).await;
}

#[tokio::test]
async fn with_no_sample_rows_no_cell_is_shown() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let shown = everything(
        &open_request(&serve(&database.url(), &format!("{PLAIN}sample_rows = 0"))).await,
    )
    .await;
    assert!(shown.contains("placed_at"));
    for cell in ["CANARY", "Cedar", "paid", "137"] {
        assert!(!shown.contains(cell), "{cell} in {shown}");
    }
}

#[tokio::test]
async fn secrets_are_withheld_and_long_cells_are_cut() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE users (id INT, password_hash TEXT, pin INT, bio TEXT);
         INSERT INTO users VALUES (1, 'CANARY', 987654, printf('%.500c', 'x'));
         CREATE TABLE api_tokens (id INT, value TEXT); INSERT INTO api_tokens VALUES (1, 'CANARY')",
    );
    let shown = everything(&open_request(&serve(&database.url(), PLAIN)).await).await;
    assert!(!shown.contains("CANARY") && !shown.contains("987654"), "{shown}");
    assert!(
        shown.contains(&format!("(1,'[withheld]','[withheld]','{}…')", "x".repeat(60))),
        "{shown}"
    );
}

#[tokio::test]
async fn a_large_table_is_read_in_part_and_its_rare_values_are_still_found() {
    let database = Database::sqlite();
    database.execute(
        "CREATE TABLE people (kind TEXT, name TEXT);
         WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 12000)
         INSERT INTO people SELECT 'common', 'person ' || i FROM n;
         INSERT INTO people VALUES ('rare', 'Ada O''Hara'), ('rare', 'ADA KING')",
    );
    let served = serve(&database.url(), PLAIN);
    let context = open_request(&served).await;
    let text = described(&context, &[]).await;
    assert!(text.contains("['common',...], name text?") && !text.contains("rare"), "{text}");

    let tables = SchemaTools::new(&context).rank_tables("people", 1);
    let mentions = Profiler::new(&context).find_mentions("Is Ada King common?", &tables).await;
    let found: Vec<_> =
        mentions.iter().map(|mention| (mention.column, mention.value.as_str())).collect();
    assert_eq!(found, [(0, "common"), (1, "ADA KING")]);
    assert_eq!(
        Profiler::new(&context).look_up_values(&tables, &["ada o'hara".into()]).await.unwrap()[0]
            .value,
        "Ada O'Hara"
    );
}

#[tokio::test]
async fn a_hidden_table_is_refused_as_a_missing_one() {
    let (database, other) = (Database::sqlite(), Database::sqlite());
    let (hiding, lacking) = (shop(&database), shop(&other));
    other.execute("DROP TABLE billing_secrets");
    let refusal = async |served: &Served, name: &str| {
        let context = served.open_request(&tenant("acme"), None).await.unwrap();
        SchemaTools::new(&context).describe(&[name.to_owned()]).await.unwrap_err()
    };
    assert_eq!(
        refusal(&hiding, "billing_secrets").await,
        refusal(&lacking, "billing_secrets").await
    );
    let slip = refusal(&hiding, "ordres").await;
    assert_eq!(
        (slip.code, slip.hint.as_deref()),
        (Code::UnknownTable, Some("did you mean orders?"))
    );
}

#[tokio::test]
async fn a_search_uses_synonyms_and_gathered_values() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let served = serve(&database.url(), &format!("{PLAIN}synonyms = {{ punters = 'customers' }}"));
    let context = open_request(&served).await;
    let best = async |text| {
        SchemaTools::new(&context).list_tables(Some(text), Some(1)).await.tables.remove(0).name
    };
    assert_eq!(best("How many punters?").await, "customers");
    described(&context, &[]).await;
    assert_eq!(best("Tell me about the anvil").await, "products");
}

#[tokio::test]
async fn a_prompt_has_all_of_a_small_schema_and_the_right_part_of_a_large_one() {
    let database = Database::sqlite();
    database.execute(SHOP_SQL);
    let small = open_request(&serve(&database.url(), PLAIN)).await;
    let small = SchemaTools::new(&small);
    assert_eq!(
        small.describe_for_question("orders").await.text(),
        small.describe_for_question("products").await.text()
    );

    let filler: Vec<String> =
        (0..600).map(|n| format!("CREATE TABLE filler_{n} (alpha INT, beta INT);")).collect();
    database.execute(&format!("BEGIN; {} COMMIT;", filler.concat()));
    let large = SchemaTools::new(&open_request(&serve(&database.url(), PLAIN)).await)
        .describe_for_question("Which products sell best?")
        .await;
    assert_eq!((large.tables.len(), large.tables[0].name.as_str()), (15, "products"));
    assert!(large.text().contains("590 of 605 tables are left out"));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn every_kind_of_postgres_table_is_described() {
    let database = Database::postgres();
    database.execute(
        r#"CREATE SCHEMA sales; CREATE TYPE sales.stage AS ENUM ('lead', 'won');
        CREATE TABLE sales."Deal" (id int PRIMARY KEY, stage sales.stage NOT NULL, "Closed On" date);
        COMMENT ON COLUMN sales."Deal".id IS 'from the CRM'; INSERT INTO sales."Deal" VALUES (1, 'won', '2025-01-01');
        CREATE VIEW sales.won AS SELECT id FROM sales."Deal";
        CREATE TABLE visits (day date) PARTITION BY RANGE (day); CREATE TABLE visits_rest PARTITION OF visits DEFAULT"#,
    );
    let served = serve(&database.url(), PLAIN);
    let context = open_request(&served).await;
    let all = described(&context, &[]).await;
    for shown in [
        "id int PK /* from the CRM */",
        "['lead','won'], \"Closed On\" date?",
        "sales.won (view)",
        "visits (partitioned",
    ] {
        assert!(all.contains(shown), "{shown} not in {all}");
    }
    assert!(!all.contains("visits_rest"));
    for name in ["sales.\"Deal\"", "sales.Deal", "deal"] {
        assert!(
            described(&context, &[name]).await.contains("e.g. (1,'won','2025-01-01')"),
            "{name}"
        );
    }
    assert_eq!(SchemaTools::new(&context).list_schema_names(), ["public", "sales"]);
    assert_eq!(
        SchemaTools::new(&context).describe_schema(Some("sales")).await.unwrap().tables.len(),
        2
    );
    assert!(SchemaTools::new(&context).describe_schema(Some("pg_catalog")).await.is_none());
}
