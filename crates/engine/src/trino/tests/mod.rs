mod login;
mod queries;
mod values;

use askql_testbed::Database;

use crate::Engine;
use crate::testing::open;

fn schema_with(script: &str) -> (Database, Engine) {
    let database = Database::trino();
    database.execute(script);
    let engine = open(&database.url());
    (database, engine)
}
