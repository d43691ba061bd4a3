//! Tests on real servers. `scripts/test` runs them.

mod catalog;
mod faults;
mod login;
mod session;

use askql_testbed::{Database, unique_name};

use crate::Engine;
use crate::testing::open;

/// Runs `script` in a new database, and connects as a superuser.
fn engine_with(script: &str) -> (Database, Engine) {
    let database = Database::postgres();
    database.execute(script);
    let engine = open(&database.url());
    (database, engine)
}

/// Runs `script` with `READER` standing for a new plain role, and returns that role's URL.
fn reader_of(script: &str) -> (Database, String) {
    let (database, role) = (Database::postgres(), unique_name("reader"));
    database.execute(&format!("CREATE ROLE READER LOGIN; {script}").replace("READER", &role));
    let url = database.url_as(&role);
    (database, url)
}
