//! These run on MariaDB, and on MySQL when `ASKQL_TEST_MYSQL` names one.

mod catalog;
mod connection;
mod queries;
mod values;

use askql_testbed::Database;

use crate::Engine;
use crate::testing::open;

fn database_with(script: &str) -> (Database, Engine) {
    let database = Database::mysql();
    database.execute(script);
    let engine = open(&database.url());
    (database, engine)
}
