//! One suite that every engine must pass.

use askql_engine::{ConnectionSettings, Engine, EngineError, Rows, RunOptions};
use askql_guard::ApprovedQuery;
use askql_testbed::Database;

/// Makes a test on each engine of each `async fn(On)` that it names.
macro_rules! on_every_engine {
    ($($test:ident),+ $(,)?) => {
        on_engine!(sqlite, Sqlite, cfg(test), $($test),+);
        on_engine!(postgres, Postgres, ignore = "needs PostgreSQL: run scripts/test", $($test),+);
        on_engine!(mysql, Mysql, ignore = "needs MariaDB: run scripts/test", $($test),+);
        on_engine!(trino, Trino, ignore = "needs Trino: run scripts/test --trino", $($test),+);
    };
}

macro_rules! on_engine {
    ($module:ident, $engine:ident, $attribute:meta, $($test:ident),+) => {
        mod $module {
            $(
                #[tokio::test]
                #[$attribute]
                async fn $test() {
                    super::$test(super::On::$engine).await;
                }
            )+
        }
    };
}

mod assumptions;
mod bypasses;
mod cases;
mod derived_columns;
mod differential;
mod extensions;
mod generator;
mod indexes;
mod isolation;
mod language;
mod limits;
mod masked;
mod oracle;
mod policy;
mod schema_generator;
mod window_subqueries;

/// Far more than any query here needs, even on a busy machine.
const PATIENT: &str = "\n[limits]\ntimeout = '60s'\n";

#[derive(Debug, Clone, Copy, PartialEq)]
enum On {
    Sqlite,
    Postgres,
    Mysql,
    Trino,
}

impl On {
    /// A fresh database, after `script` has run in it.
    fn database(self, script: &str) -> Database {
        let database = match self {
            Self::Sqlite => Database::sqlite(),
            Self::Postgres => Database::postgres(),
            Self::Mysql => Database::mysql(),
            Self::Trino => Database::trino(),
        };
        database.execute(script);
        database
    }

    /// The engine's name in the case files.
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// A session that runs text as it is written, with no guard and no policy.
struct Direct(Engine);

impl Direct {
    const MAX_ROWS: usize = 1000;

    fn to(database: &Database) -> Self {
        Self(Engine::open(&ConnectionSettings::new(database.url())).unwrap())
    }

    async fn run(&self, sql: &str) -> Result<Rows, EngineError> {
        let timeout = std::time::Duration::from_secs(60);
        let options = RunOptions { timeout, max_bytes: 1 << 20, settings: &[] };
        self.0.run(&ApprovedQuery::bypassing_the_guard(sql, Self::MAX_ROWS), &options).await
    }
}

/// The number in the environment variable `name`.
fn get_setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}
