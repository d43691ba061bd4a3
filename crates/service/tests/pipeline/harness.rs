//! A service on a test database, with a home folder of its own.

use std::ops::Deref;

use askql_service::{Answer, Config, Environment, Principal, QueryRequest, Service};
use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL};
use tempfile::TempDir;

/// A source with no policy, to which a test can append settings.
pub const PLAIN: &str = "[sources.shop]\nurl = '${SHOP_URL}'\n";

pub struct Served {
    service: Service,
    _home: TempDir,
}

impl Deref for Served {
    type Target = Service;

    fn deref(&self) -> &Service {
        &self.service
    }
}

/// `config` finds `url` in `SHOP_URL`.
pub fn serve(url: &str, config: &str) -> Served {
    serve_as(url, config, "")
}

/// Likewise, with the local operator acting as `tenant` unless that is empty.
pub fn serve_as(url: &str, config: &str, tenant: &str) -> Served {
    let home = tempfile::tempdir().unwrap();
    let environment = Environment::from_iter([
        ("SHOP_URL", url),
        ("ASKQL_HOME", home.path().to_str().unwrap()),
        ("ASKQL_TENANT", tenant),
    ]);
    let config = Config::parse(config, home.path(), &environment).unwrap();
    Served { service: Service::new(config).unwrap(), _home: home }
}

/// Loads the shop into `database`, and serves it under its policy.
pub fn shop(database: &Database) -> Served {
    database.execute(SHOP_SQL);
    serve(&database.url(), SHOP_POLICY)
}

/// [`shop`], with time for a Trino that has only just started.
pub fn patient_shop(database: &Database) -> Served {
    database.execute(SHOP_SQL);
    serve(&database.url(), &format!("{SHOP_POLICY}\n[limits]\ntimeout = '2m'"))
}

pub fn tenant(id: &str) -> Principal {
    Principal::local(Some(id.to_owned()))
}

impl Served {
    pub async fn query_as(&self, principal: &Principal, sql: &str) -> Answer {
        self.query(principal, QueryRequest { sql, ..QueryRequest::default() }).await
    }

    /// As the local operator, with no tenant.
    pub async fn run(&self, sql: &str) -> Answer {
        self.query_as(&Principal::local(None), sql).await
    }
}

/// The rows as JSON. A rejection fails the test.
#[track_caller]
pub fn rows(answer: &Answer) -> serde_json::Value {
    assert!(!answer.rejected, "{:?}: {}", answer.sql, answer.text());
    serde_json::to_value(&answer.rows).unwrap()
}
