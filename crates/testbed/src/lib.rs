//! Throwaway databases for the tests of askql.
//!
//! `scripts/test` starts the servers and names them in the environment. Anything that goes wrong
//! here panics, which fails the test that asked.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "only tests use this")]

mod certificates;
mod mysql;
mod postgres;
mod program;
mod relay;
mod sqlite;
mod trino;

pub use certificates::Certificates;
pub use mysql::MariaDbServer;
pub use postgres::{PgBouncer, PostgresServer};
pub use relay::Relay;

/// A shop with two tenants, which loads unchanged on every engine.
pub const SHOP_SQL: &str = include_str!("../cases/shop.sql");
/// The shop's configuration. It reads its URL from `SHOP_URL`.
pub const SHOP_POLICY: &str = include_str!("../cases/shop.toml");
/// Queries on the shop with their verdicts, as JSON Lines.
pub const GUARD_CASES: &str = include_str!("../cases/guard.jsonl");
/// Queries with their exact values, as JSON Lines.
pub const VALUE_CASES: &str = include_str!("../cases/values.jsonl");
/// Pairs of a wrong and a right query on the shop, as JSON Lines.
pub const WARNING_CASES: &str = include_str!("../cases/warnings.jsonl");

/// Valid queries on the shop that cover each engine's language, one a line after a comment.
pub const LANGUAGE_CASES: [(&str, &str); 5] = [
    ("all", include_str!("../cases/language/all.sql")),
    ("sqlite", include_str!("../cases/language/sqlite.sql")),
    ("postgres", include_str!("../cases/language/postgres.sql")),
    ("mysql", include_str!("../cases/language/mysql.sql")),
    ("trino", include_str!("../cases/language/trino.sql")),
];

/// A fresh, empty database, which is removed when this is dropped.
pub struct Database(Box<dyn Fixture>);

/// What each engine's database can do.
trait Fixture: Send + Sync {
    fn url(&self) -> String;
    fn execute(&self, script: &str);
    fn dump(&self) -> String;
}

impl Database {
    pub fn sqlite() -> Self {
        Self(Box::new(sqlite::SqliteFile::new()))
    }

    /// A database on the shared server, whose URL names a superuser.
    pub fn postgres() -> Self {
        Self(Box::new(postgres::PostgresDatabase::new()))
    }

    /// A database on the shared MariaDB or MySQL server, whose URL names `root`.
    pub fn mysql() -> Self {
        Self(Box::new(mysql::MysqlDatabase::new()))
    }

    /// A schema of the shared Trino server's `memory` catalog.
    pub fn trino() -> Self {
        Self(Box::new(trino::TrinoSchema::new()))
    }

    /// The URL for a role that may do anything.
    pub fn url(&self) -> String {
        self.0.url()
    }

    /// The URL for another role, given as `name` or `name:password`.
    pub fn url_as(&self, login: &str) -> String {
        let url = self.url();
        let (scheme, rest) = url.split_once("://").expect("a file has no roles");
        format!("{scheme}://{login}@{}", rest.rsplit('@').next().unwrap_or(rest))
    }

    /// Runs statements with the engine's own client.
    pub fn execute(&self, script: &str) {
        self.0.execute(script);
    }

    /// All structure and data as text, to show that nothing was written.
    pub fn dump(&self) -> String {
        self.0.dump()
    }
}

/// A name for a database or role that no other test has, in this process or another.
pub fn unique_name(prefix: &str) -> String {
    use std::sync::atomic::{AtomicUsize, Ordering};
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    format!("{prefix}_{}_{}", std::process::id(), NEXT.fetch_add(1, Ordering::Relaxed))
}
