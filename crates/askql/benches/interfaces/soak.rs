//! Ten minutes of mixed load from 64 clients and 1,000 tenants, through a restart of the database
//! and a migration. Any answer that holds another tenant's data ends it.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use askql_testbed::PostgresServer;
use serde_json::{Value, json};

use crate::harness::{AUTH, Askql, Client, token};
use crate::timing::http_tool;

const MINUTES: u32 = 10;
const CLIENTS: u64 = 64;
const TENANTS: usize = 1000;
/// Each client pauses this long between calls, so the load is the same on any machine.
const PAUSE: Duration = Duration::from_millis(100);

const POLICY: &str = "[sources.db]\nurl = '${DB_URL}'\nhidden_columns = ['orders.card*']\n\
                      tenancy = { mode = 'filter', column = 'tenant_id' }\n";
const ORDERS: &str = "CREATE TABLE orders (id int PRIMARY KEY, tenant_id text NOT NULL, note text, card text);
    INSERT INTO orders SELECT g, 't' || g % 1000, 'of t' || g % 1000 || '.', 'of nobody' FROM generate_series(1, 100000) g;
    CREATE INDEX ON orders (tenant_id); ANALYZE";
const MIGRATION: &str =
    "ALTER TABLE orders ADD card_code text DEFAULT 'of nobody', ADD coupon text";

pub fn run() {
    let database = PostgresServer::create();
    database.start(&[]);
    database.execute(ORDERS);
    let askql = Askql::new()
        .with_variable("DB_URL", &database.url())
        .with_config(&format!("{POLICY}{AUTH}"));
    let (server, outcomes, began) =
        (askql.http(&[]), Mutex::new(BTreeMap::<String, u64>::new()), Instant::now());
    let minute = Duration::from_secs(60);
    std::thread::scope(|scope| {
        for seed in 0..CLIENTS {
            let (client, outcomes, mut dice) =
                ((*server).clone(), &outcomes, fastrand::Rng::with_seed(seed));
            scope.spawn(move || {
                while began.elapsed() < minute * MINUTES {
                    let outcome = call(&client, &mut dice);
                    *outcomes.lock().unwrap().entry(outcome).or_default() += 1;
                    std::thread::sleep(PAUSE);
                }
            });
        }
        println!(
            "\n| minute | calls | resident MiB | connections |\n| ---: | ---: | ---: | ---: |"
        );
        for at in 1..=MINUTES {
            std::thread::sleep((minute * at).saturating_sub(began.elapsed()));
            let connections = database
                .execute("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'askql'");
            let calls: u64 = outcomes.lock().unwrap().values().sum();
            println!(
                "| {at} | {calls} | {} | {connections} |",
                resident_mib(server.process.0.id())
            );
            match at {
                4 => {
                    database.stop();
                    database.start(&[]);
                }
                6 => drop(database.execute(MIGRATION)),
                _ => {}
            }
        }
    });
    println!("\nNo answer crossed tenants. Outcomes: {:?}", outcomes.lock().unwrap());
}

/// Makes one call as a random tenant, and returns its code.
fn call(client: &Client, dice: &mut fastrand::Rng) -> String {
    let (tenant, id) = (format!("t{}", dice.usize(..TENANTS)), dice.usize(1..100_000));
    let client = client.bearing(&token(json!({"tenant_id": tenant})));
    let reply = match dice.u8(..10) {
        0 => client.query("SELECT note::int FROM orders").body,
        1 => {
            client
                .query(&format!("SELECT * FROM orders WHERE id BETWEEN {id} AND {id} + 3000"))
                .body
        }
        2 => client.query("SELECT note FROM orders WHERE note = 'of t'").body,
        3 => client.post("/v1/ask", json!({"question": "How many orders are there?"})).body,
        4 => http_tool(&client, "describe_schema", json!({"tables": ["orders"]})),
        5 => client.query("SELECT coupon, max(note) FROM orders GROUP BY coupon").body,
        _ => http_tool(
            &client,
            "run_query",
            json!({"sql": "SELECT note, count(*) FROM orders GROUP BY note"}),
        ),
    };
    let others = reply.replace(&format!("of {tenant}."), "");
    let names_a_tenant =
        others.split("of t").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    assert!(!names_a_tenant && !others.contains("of nobody"), "{tenant} was sent {reply}");
    let reply: Value = serde_json::from_str(&reply).unwrap();
    let answer = reply.pointer("/result/structuredContent").unwrap_or(&reply);
    answer["code"].as_str().unwrap_or("answered").to_owned()
}

fn resident_mib(process: u32) -> u64 {
    let output = std::process::Command::new("ps")
        .args(["-o", "rss=", "-p", &process.to_string()])
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse::<u64>().unwrap() / 1024
}
