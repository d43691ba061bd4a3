//! Two servers behind nginx, configured as the example is, and one killed under load.

use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use askql_testbed::Database;
use serde_json::json;

use crate::harness::{AUTH, Askql, Client, Process, STATELESS, eventually, token};

const CALLERS: usize = 12;
const CALLS_EACH: usize = 60;

fn start_nginx(askql: &Askql, replicas: [u16; 2]) -> (Process, Client) {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/replicas/nginx.conf");
    let mut config = std::fs::read_to_string(example).unwrap();
    for (shown, used) in [(8080, port), (8081, replicas[0]), (8082, replicas[1])] {
        config = config.replace(&format!(":{shown}"), &format!(":{used}"));
    }
    std::fs::write(askql.home().join("nginx.conf"), config).unwrap();
    let mut nginx = Command::new("nginx");
    nginx.arg("-p").arg(askql.home()).args(["-e", "nginx.log", "-c", "nginx.conf"]);
    let nginx = Process(nginx.args(["-g", "daemon off; master_process off;"]).spawn().unwrap());
    // nginx writes this file only once it holds its port.
    eventually("nginx to start", || askql.home().join("nginx.pid").exists().then_some(()));
    eventually("nginx to listen", || TcpStream::connect(("127.0.0.1", port)).ok());
    (nginx, Client::new(port))
}

/// Calls as one tenant, in one revision, and checks every answer.
fn keep_calling(proxy: &Client, caller: usize, answered: &AtomicUsize) {
    let (tenant, orders) = [("acme", 4), ("globex", 2)][caller % 2];
    let revision = ["2025-06-18", "2025-11-25", STATELESS][caller % 3];
    let client = proxy.bearing(&token(json!({"tenant_id": tenant, "sub": caller.to_string()})));
    if revision != STATELESS {
        let greeting = client.mcp(revision, "initialize", json!({"protocolVersion": revision}));
        assert_eq!(greeting.json()["result"]["protocolVersion"], revision);
    }
    for n in 0..CALLS_EACH {
        let sql = format!("SELECT min(tenant_id), max(tenant_id), count(*), {n} FROM orders");
        let response = client.mcp_query(revision, &sql);
        let rows = &response.json()["result"]["structuredContent"]["rows"];
        assert_eq!(rows, &json!([[tenant, tenant, orders, n]]), "{response:?}");
        answered.fetch_add(1, Ordering::Relaxed);
    }
}

#[test]
#[ignore = "needs PostgreSQL and nginx: run scripts/test"]
fn no_call_is_lost_or_crossed_when_a_replica_is_killed() {
    let database = Database::postgres();
    let askql = Askql::shop(&database, AUTH);
    let (doomed, survivor) = (askql.http(&[]), askql.http(&[]));
    let (_nginx, proxy) = start_nginx(&askql, [doomed.port, survivor.port]);
    let answered = AtomicUsize::new(0);
    let has_answered = |replica: &Client| !replica.get("/metrics").body.contains("answers_total 0");
    std::thread::scope(|scope| {
        for caller in 0..CALLERS {
            let (proxy, answered) = (&proxy, &answered);
            scope.spawn(move || keep_calling(proxy, caller, answered));
        }
        eventually("both to answer", || {
            (has_answered(&doomed) && has_answered(&survivor)).then_some(())
        });
        drop(doomed);
    });
    assert_eq!(answered.into_inner(), CALLERS * CALLS_EACH);
    let log = std::fs::read_to_string(askql.home().join("nginx.log")).unwrap();
    assert!(log.contains("upstream"), "the replica died only after the load had ended");
}
