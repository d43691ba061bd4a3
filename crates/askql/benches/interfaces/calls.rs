//! Every command, tool and route on each engine, with and without tenancy and tokens.

use askql_testbed::Database;
use serde_json::json;

use crate::harness::{AUTH, Askql, token};
use crate::timing::{command, engines, http_tool, is_on_trino, median, numbers, print, tool};

const LIMITS: &str = "[limits]\nmax_rows = 100000\nmax_bytes = 100000000\ntimeout = '60s'\n\
                      calls_per_minute = 1000000\nasks_per_minute = 1000000\n";
const TENANCY: &str = "[sources.db.tenancy]\nmode = 'filter'\ncolumn = 'tenant_id'\n";
const QUESTION: &str = "How many customers are there?";
const ALL_ROWS: &str = "SELECT id, customer_id, status, total, note FROM orders WHERE id <= 100000";

pub fn run() {
    let mut columns = Vec::new();
    for (engine, database) in engines() {
        let database = database();
        load(&database);
        columns.push((engine.to_string(), measure(&database, false)));
        columns.push(("as a tenant".to_owned(), measure(&database, true)));
    }
    print("median, ms", &columns);
}

/// Half of the 200,000 orders are acme's, and 100 other tenants share the rest.
fn load(database: &Database) {
    let text = |n: &str| if is_on_trino() { format!("CAST({n} AS varchar)") } else { n.to_owned() };
    let (n, other) = (text("n"), text("n % 100"));
    let tenant = |half| format!("CASE WHEN n <= {half} THEN 'acme' ELSE concat('t', {other}) END");
    database.execute(&format!(
        "CREATE TABLE customers (id INTEGER PRIMARY KEY, tenant_id VARCHAR(20) NOT NULL, name VARCHAR(40));
         CREATE TABLE orders (id INTEGER PRIMARY KEY, tenant_id VARCHAR(20) NOT NULL, customer_id INTEGER NOT NULL,
           status VARCHAR(10), total DECIMAL(10, 2), note VARCHAR(60), FOREIGN KEY (customer_id) REFERENCES customers (id));
         INSERT INTO customers SELECT n, {}, concat('Customer ', {n}) FROM {};
         INSERT INTO orders SELECT n, {}, 1 + (n - 1 - (n - 1) % 20) / 20, CASE WHEN n % 9 = 0 THEN 'refunded' ELSE 'paid' END,
           n % 997 + 0.25, concat('Leave parcel ', {n}, ' by the door') FROM {}",
        tenant(5000), numbers(10_000), tenant(100_000), numbers(200_000),
    ));
    if !is_on_trino() {
        database.execute(
            "CREATE INDEX orders_by_customer ON orders (customer_id);
             CREATE INDEX customers_by_tenant ON customers (tenant_id)",
        );
    }
}

fn lookup(call: usize) -> String {
    format!("SELECT id, status, total, note FROM orders WHERE id = {}", 1 + call * 191)
}

/// The division can fail, so under tenancy both tables are fenced.
fn join(call: usize) -> String {
    format!(
        "SELECT c.name, sum(o.total) / count(*) AS mean FROM customers c JOIN orders o ON o.customer_id = c.id \
         WHERE c.id = {} GROUP BY c.name",
        1 + call * 7
    )
}

fn measure(database: &Database, as_tenant: bool) -> Vec<(&'static str, f64)> {
    let (tenancy, auth, flags) =
        if as_tenant { (TENANCY, AUTH, &["--tenant", "acme"][..]) } else { ("", "", &[][..]) };
    let askql = Askql::plain(database, &format!("{tenancy}{LIMITS}"));
    let remote = Askql::plain(database, &format!("{tenancy}{LIMITS}{auth}"));
    let (mut mcp, server) = (askql.mcp(flags), remote.http(&[]));
    let client = if as_tenant { server.bearing(&token(json!({}))) } else { (*server).clone() };
    let cli = |arguments: &[&str]| command(&askql, arguments, flags);
    let (one, all) = ("\"row_count\":1,", "\"row_count\":100000,");
    vec![
        ("`query`, 1 row", median("1 row from", |call| cli(&["query", &lookup(call)]))),
        ("`query`, 100,000 rows as a table", median("100000 rows", |_| cli(&["query", ALL_ROWS]))),
        (
            "`query`, 100,000 rows as CSV",
            median("parcel 100000 ", |_| cli(&["query", ALL_ROWS, "--format=csv"])),
        ),
        ("`check`", median("accepted", |call| cli(&["check", &join(call)]))),
        ("`ask`, offline", median("1 row from", |_| cli(&["ask", QUESTION]))),
        ("`schema`", median("refunded", |_| cli(&["schema"]))),
        ("`doctor`", median("connected", |_| cli(&["doctor"]))),
        (
            "stdio `run_query`, 1 row",
            median(one, |call| tool(&mut mcp, "run_query", json!({"sql": lookup(call)}))),
        ),
        (
            "stdio `run_query`, a join",
            median(one, |call| tool(&mut mcp, "run_query", json!({"sql": join(call)}))),
        ),
        (
            "stdio `run_query`, 100,000 rows",
            median(all, |_| tool(&mut mcp, "run_query", json!({"sql": ALL_ROWS}))),
        ),
        (
            "stdio `ask`, offline",
            median(one, |_| tool(&mut mcp, "ask", json!({"question": QUESTION}))),
        ),
        ("stdio `list_schema`", median("orders", |_| tool(&mut mcp, "list_schema", json!({})))),
        ("stdio `list_tables`", median("orders", |_| tool(&mut mcp, "list_tables", json!({})))),
        (
            "stdio `describe_schema`",
            median("parcel", |_| tool(&mut mcp, "describe_schema", json!({"tables": ["orders"]}))),
        ),
        (
            "`/mcp`, 1 row",
            median(one, |call| http_tool(&client, "run_query", json!({"sql": lookup(call)}))),
        ),
        ("`/v1/query`, 1 row", median(one, |call| client.query(&lookup(call)).body)),
        ("`/v1/query`, 100,000 rows", median(all, |_| client.query(ALL_ROWS).body)),
        (
            "`/v1/ask`, offline",
            median(one, |_| client.post("/v1/ask", json!({"question": QUESTION})).body),
        ),
        ("`/v1/schema`", median("orders", |_| client.get("/v1/schema").body)),
        ("`/`", median("<html", |_| client.get("/").body)),
        ("`/healthz`", median("ok", |_| client.get("/healthz").body)),
        ("`/metrics`", median("askql_", |_| client.get("/metrics").body)),
    ]
}
