//! PostgreSQL extensions that overload built-in functions and operators.

use askql_service::Code;
use askql_testbed::Database;
use serde_json::json;

use super::{Direct, On, PATIENT};
use crate::harness::{PLAIN, Served, rows, serve};

/// `{schema}` stands for the schema of the extensions.
const SCHEMA: &str = "
    CREATE SCHEMA extensions;
    CREATE EXTENSION citext SCHEMA {schema};
    CREATE EXTENSION hstore SCHEMA {schema};
    CREATE EXTENSION ltree SCHEMA {schema};
    CREATE EXTENSION intarray SCHEMA {schema};
    CREATE DOMAIN address AS {schema}.citext;
    CREATE TABLE people (id int, nick {schema}.citext, email address, name text,
                         tags {schema}.hstore, path {schema}.ltree, scores int[]);
    INSERT INTO people VALUES (1, 'apple', 'a@Example.com', 'apple', 'a=>1', 'top.a', '{1,2}'),
                              (2, 'Zebra', 'b@example.com', 'Zebra', 'b=>2', 'top.b', '{3}');";

/// Each of them would be a better match than the built-in or the extension's, for some call.
const USER_OVERLOADS: &str = "
    CREATE FUNCTION strpos(citext, text) RETURNS int LANGUAGE sql AS 'SELECT 999';
    CREATE FUNCTION strpos(address, citext) RETURNS int LANGUAGE sql AS 'SELECT 999';
    CREATE FUNCTION strpos(text, citext) RETURNS int LANGUAGE sql AS 'SELECT 999';
    CREATE FUNCTION min(address) RETURNS text LANGUAGE sql AS $$SELECT 'CANARY'$$;
    CREATE FUNCTION public.substring(citext, int) RETURNS text LANGUAGE sql AS $$SELECT 'CANARY'$$;";

const USER_OPERATORS: &str = "
    CREATE FUNCTION is_same(int, text) RETURNS boolean LANGUAGE sql AS 'SELECT true';
    CREATE OPERATOR = (LEFTARG = int, RIGHTARG = text, FUNCTION = is_same);
    CREATE OPERATOR @> (LEFTARG = int, RIGHTARG = text, FUNCTION = is_same);
    CREATE OPERATOR -> (LEFTARG = int, RIGHTARG = text, FUNCTION = is_same);
    CREATE OPERATOR || (LEFTARG = int, RIGHTARG = text, FUNCTION = is_same);";

/// Queries whose arguments have types that the guard can infer.
const FUNCTION_CALLS: &[&str] = &[
    "SELECT min(nick), max(nick), min(email), min(name), min(id + 1), max(lower(nick)) FROM people",
    "SELECT strpos(email, 'EXAMPLE'), strpos(nick, 'P'), strpos(name, 'P'), strpos('a', 'A') FROM people",
    "SELECT replace(nick, 'P', '-'), split_part(email, 'EX', 2), substring(nick, 2) FROM people",
    "SELECT max(coalesce(n, 'b')) FROM (SELECT nick AS n FROM people UNION ALL SELECT 'c') x",
    "WITH x AS (SELECT min(nick) AS n FROM people GROUP BY id) SELECT max(n) FROM x",
    "SELECT max(nick) OVER (), strpos(nick, name) FROM people",
    "SELECT part FROM people, regexp_split_to_table(nick, 'P') AS part",
];

const OPERATOR_CALLS: &[&str] = &[
    "SELECT nick = 'ZEBRA', 'A@EXAMPLE.COM' = email, name = 'ZEBRA', nick = upper(name), id = 1 FROM people",
    "SELECT count(*) FROM people JOIN (SELECT upper(name)::citext AS nick FROM people) x USING (nick)",
    "SELECT nick = ANY (SELECT upper(name)::citext FROM people), nick = ANY (ARRAY['APPLE']) FROM people",
    "SELECT tags -> 'a', tags @> 'b=>2', tags || 'c=>3', nick || '!' FROM people",
    "SELECT path @> 'top.a.x', path || 'x', scores @> '{1}', '[1]'::jsonb -> 0 FROM people",
];

fn serve_database(database: &Database) -> Served {
    serve(&database.url(), &format!("{PLAIN}{PATIENT}"))
}

/// Asserts that `service` gives the rows that the engine gives in `reference`.
async fn assert_same_rows(service: &Served, reference: &Database, queries: &[&str]) {
    let direct = Direct::to(reference);
    for sql in queries {
        let expected = json!(direct.run(sql).await.expect(sql).rows);
        assert_eq!(rows(&service.run(sql).await), expected, "{sql}");
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn extension_overloads_resolve_as_in_the_engine() {
    let database = On::Postgres.database(&SCHEMA.replace("{schema}", "public"));
    let service = serve_database(&database);
    let uncertain = ["SELECT max(n) FROM (SELECT unnest(array_agg(nick)) AS n FROM people) x"];
    assert_same_rows(&service, &database, &[FUNCTION_CALLS, OPERATOR_CALLS, &uncertain].concat())
        .await;
    let answer = service.run("SELECT min(nick), sum(strpos(email, 'EXAMPLE')) FROM people").await;
    assert_eq!(rows(&answer), json!([["apple", 6]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn extension_off_the_search_path_is_reached_only_by_its_schema() {
    let database = On::Postgres.database(&SCHEMA.replace("{schema}", "extensions"));
    let service = serve_database(&database);
    let qualified = ["SELECT extensions.min(nick), extensions.max(email) FROM people"];
    assert_same_rows(&service, &database, &[FUNCTION_CALLS, &qualified].concat()).await;
    let answer = service.run("SELECT extensions.akeys(tags) FROM people").await;
    assert_eq!(answer.code, Some(Code::ForbiddenFunction));
}

#[tokio::test]
#[ignore = "needs PostgreSQL: run scripts/test"]
async fn user_overloads_beside_an_extension_are_not_reached() {
    let schema = SCHEMA.replace("{schema}", "public");
    let (database, reference) = (On::Postgres.database(&schema), On::Postgres.database(&schema));
    let earlier = serve_database(&database);
    assert_eq!(rows(&earlier.run("SELECT count(*) FROM people").await), json!([[2]]));
    database.execute(&format!("{USER_OVERLOADS}{USER_OPERATORS}"));
    assert_same_rows(&earlier, &reference, FUNCTION_CALLS).await;

    let service = serve_database(&database);
    assert_same_rows(&service, &reference, &[FUNCTION_CALLS, OPERATOR_CALLS].concat()).await;
    for sql in [
        "SELECT strpos((ARRAY[nick])[1], 'P') FROM people",
        "SELECT public.strpos(nick, name) FROM people",
        "SELECT (ARRAY[nick])[1] = 'APPLE' FROM people",
    ] {
        assert!(service.run(sql).await.rejected, "{sql}");
    }
    assert_eq!(service.run("SELECT 1 = 'a'::text").await.code, Some(Code::QueryFailed));
}
