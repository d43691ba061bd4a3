use askql_catalog::{Catalog, RowSecurity, Table, TableKind, TypeKind};

use super::{engine_with, reader_of};
use crate::testing::open;

async fn catalog_as_reader(script: &str) -> Catalog {
    let (_database, url) = reader_of(script);
    open(&url).read_catalog().await.unwrap()
}

fn table<'a>(catalog: &'a Catalog, name: &str) -> &'a Table {
    catalog.tables.iter().find(|table| table.name.name == name).expect(name)
}

fn names(catalog: &Catalog, wanted: impl Fn(&Table) -> bool) -> Vec<String> {
    catalog.tables.iter().filter(|table| wanted(table)).map(|t| t.name.to_string()).collect()
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn columns_have_their_types_comments_and_keys() {
    let (_database, engine) = engine_with(
        r#"CREATE EXTENSION citext;
           CREATE TYPE mood AS ENUM ('ok'); ALTER TYPE mood ADD VALUE 'so, so' BEFORE 'ok';
           CREATE DOMAIN feeling AS mood; CREATE DOMAIN table_name AS regclass;
           CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
           CREATE FUNCTION fiscal(date) RETURNS int LANGUAGE sql AS 'SELECT 1';
           CREATE TABLE p (a int, b int, PRIMARY KEY (b, a));
           CREATE TABLE t (gone int, id bigint PRIMARY KEY, price numeric(10,2), at timestamptz(3),
               felt feeling, tags varchar(9)[], mail citext, code char(2), name text COLLATE loose,
               x int, y int, FOREIGN KEY (y, x) REFERENCES p, UNIQUE (name) INCLUDE (x));
           ALTER TABLE t DROP gone;
           CREATE UNIQUE INDEX ON t (x) WHERE y > 0; CREATE UNIQUE INDEX ON t (x, abs(y));
           COMMENT ON TABLE t IS 'things'; COMMENT ON COLUMN t.price IS 'in euros'"#,
    );
    let catalog = engine.read_catalog().await.unwrap();
    assert_eq!(engine.read_catalog().await.unwrap(), catalog);
    assert_eq!(names(&catalog, |_| true), ["public.p", "public.t"]);
    let t = table(&catalog, "t");
    let columns: Vec<_> =
        t.columns[..8].iter().map(|c| (&*c.type_name, c.kind, c.compares_loosely)).collect();
    let expected = [
        ("bigint", TypeKind::Integer, false),
        ("numeric(10,2)", TypeKind::Decimal, false),
        ("timestamptz(3)", TypeKind::TimestampTz, false),
        ("feeling", TypeKind::Enum, false),
        ("varchar(9)[]", TypeKind::Array, false),
        ("citext", TypeKind::Text, true),
        ("char(2)", TypeKind::Text, true),
        ("text", TypeKind::Text, true),
    ];
    assert_eq!(columns, expected);
    assert_eq!(t.columns[3].enum_labels, ["so, so", "ok"]);
    assert_eq!(t.columns[7].collation.as_deref(), Some("loose"));
    assert!(!t.columns[0].nullable && t.columns[1].nullable);
    assert_eq!(t.comment.as_deref(), Some("things"));
    assert_eq!(t.columns[1].comment.as_deref(), Some("in euros"));
    assert_eq!(t.primary_key, ["id"]);
    assert_eq!(t.unique_keys, [["name"]]);
    assert_eq!(t.foreign_keys[0].columns, ["y", "x"]);
    assert_eq!(t.foreign_keys[0].parent_columns, ["b", "a"]);
    let types: Vec<_> = catalog.types.iter().map(|(_, name)| name).collect();
    assert_eq!(types, ["citext", "feeling", "mood"]);
    assert!(catalog.functions.iter().any(|function| function.name == "fiscal"));
    assert!(catalog.bypasses_row_security);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn only_what_the_role_may_read_is_listed() {
    let catalog = catalog_as_reader(
        "CREATE SCHEMA app; CREATE SCHEMA closed; GRANT USAGE ON SCHEMA app TO READER;
         ALTER ROLE READER SET search_path = app, public;
         CREATE TABLE denied (a int); CREATE TABLE partly (a int, b int);
         CREATE TABLE app.whole (a int); CREATE TABLE closed.granted (a int);
         GRANT SELECT ON app.whole, closed.granted TO READER; GRANT SELECT (b) ON partly TO READER",
    )
    .await;
    assert_eq!(names(&catalog, |_| true), ["app.whole", "public.partly"]);
    let columns: Vec<_> = table(&catalog, "partly").columns.iter().map(|c| &c.name).collect();
    assert_eq!(columns, ["b"]);
    assert_eq!(catalog.search_path, ["app", "public"]);
    assert!(!catalog.bypasses_row_security);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn partitions_name_their_parent_and_add_to_its_size() {
    let catalog = catalog_as_reader(
        "CREATE TABLE events (id int PRIMARY KEY) PARTITION BY RANGE (id);
         CREATE TABLE low PARTITION OF events FOR VALUES FROM (0) TO (10) PARTITION BY HASH (id);
         CREATE TABLE lowest PARTITION OF low FOR VALUES WITH (MODULUS 1, REMAINDER 0);
         CREATE TABLE high PARTITION OF events DEFAULT;
         CREATE TABLE notes (event int REFERENCES events); CREATE TABLE drafts () INHERITS (notes);
         INSERT INTO events SELECT generate_series(1, 30); ANALYZE lowest, high;
         GRANT SELECT ON events, lowest, high, notes, drafts TO READER",
    )
    .await;
    let events = table(&catalog, "events");
    assert_eq!((events.kind, events.row_estimate), (TableKind::Partitioned, Some(30)));
    let partitions = names(&catalog, |table| table.kind == TableKind::Partition);
    assert_eq!(partitions, ["public.high", "public.lowest"]);
    assert_eq!(names(&catalog, |table| table.parents == [events.name.clone()]), partitions);
    assert_eq!(table(&catalog, "notes").foreign_keys.len(), 1);
    assert_eq!(table(&catalog, "drafts").parents[0].name, "notes");
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn every_way_past_row_security_is_found() {
    let catalog = catalog_as_reader(
        "CREATE TABLE open (a int); CREATE TABLE covered (a int) PARTITION BY LIST (a);
         CREATE TABLE part PARTITION OF covered DEFAULT;
         CREATE TABLE owned (a int); CREATE TABLE forced (a int);
         ALTER TABLE covered ENABLE ROW LEVEL SECURITY;
         ALTER TABLE owned ENABLE ROW LEVEL SECURITY, OWNER TO READER;
         ALTER TABLE forced ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY, OWNER TO READER;
         CREATE FUNCTION peek() RETURNS int SECURITY DEFINER LANGUAGE sql AS 'TABLE covered';
         CREATE VIEW as_owner AS TABLE covered; CREATE MATERIALIZED VIEW copied AS TABLE covered;
         CREATE VIEW invoker WITH (security_invoker = on) AS TABLE covered;
         CREATE VIEW nested WITH (security_invoker) AS TABLE invoker UNION TABLE forced;
         CREATE VIEW over_owner WITH (security_invoker) AS TABLE as_owner;
         CREATE VIEW mixed WITH (security_invoker) AS TABLE covered UNION TABLE open;
         CREATE VIEW calling WITH (security_invoker) AS SELECT peek() FROM covered;
         CREATE VIEW plain AS TABLE open;
         CREATE VIEW loop_a AS TABLE open; CREATE VIEW loop_b AS TABLE loop_a;
         CREATE OR REPLACE VIEW loop_a AS TABLE loop_b;
         GRANT SELECT ON ALL TABLES IN SCHEMA public TO READER",
    )
    .await;
    let with =
        |security| names(&catalog, |t| t.row_security == security).join(" ").replace("public.", "");
    assert_eq!(with(RowSecurity::Applies), "covered forced invoker nested");
    assert_eq!(with(RowSecurity::Off), "loop_a loop_b open plain");
    for (name, cause) in [
        ("part", "read directly"),
        ("owned", "lacks FORCE"),
        ("as_owner", "lacks security_invoker"),
        ("copied", "materialised"),
        ("over_owner", "not covered"),
        ("mixed", "not covered"),
        ("calling", "calls a function"),
    ] {
        let security = table(&catalog, name).row_security;
        assert!(matches!(security, RowSecurity::Bypassed(why) if why.contains(cause)), "{name}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn a_schema_called_auth_is_a_platforms_only_on_supabase() {
    let (database, engine) = engine_with(
        "CREATE SCHEMA auth; CREATE TABLE auth.users (id int); CREATE EXTENSION pg_buffercache;
         CREATE SCHEMA _timescaledb_internal; CREATE TABLE _timescaledb_internal.chunk ()",
    );
    let own = async || names(&engine.read_catalog().await.unwrap(), |table| !table.is_platform);
    assert_eq!(own().await, ["auth.users"]);
    let role = askql_testbed::unique_name("supabase_admin");
    database.execute(&format!("CREATE ROLE {role}; ALTER SCHEMA auth OWNER TO {role}"));
    assert!(own().await.is_empty());
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn inspection_lists_what_the_role_could_do_beyond_reading() {
    let (database, url) =
        reader_of("CREATE TABLE a (x int); CREATE TABLE b (x int); GRANT SELECT ON a, b TO READER");
    let engine = open(&url);
    let found = engine.inspect().await.unwrap();
    assert!(found.version.starts_with("PostgreSQL ") && found.is_loopback && !found.is_verified);
    assert_eq!((found.is_encrypted, found.powers), (Some(false), vec![]));

    let role = found.role.unwrap();
    database.execute(&format!(
        "GRANT DELETE ON a TO {role}; GRANT UPDATE (x) ON b TO {role};
         GRANT pg_read_server_files TO {role}"
    ));
    let powers = engine.inspect().await.unwrap().powers;
    assert_eq!(powers, ["can read server files", "can write to a, b"]);
    assert_eq!(open(&database.url()).inspect().await.unwrap().powers[0], "is a superuser");
}
