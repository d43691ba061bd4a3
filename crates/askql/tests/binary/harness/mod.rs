//! Starts askql in a folder of its own, and talks to it.

mod http;
mod mcp;
mod token;

use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

use askql_testbed::{Database, SHOP_POLICY, SHOP_SQL};
use tempfile::TempDir;

pub use self::http::{Client, Http, Response};
pub use self::mcp::{Mcp, STATELESS, stateless};
pub use self::token::{AUTH, ISSUER, base64url, claims, signed, token, token_with_header};

/// How long to wait for what should happen at once. Only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// A query that ends only when it is stopped.
pub const FOREVER: &str =
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n";

/// A working folder, which is also `ASKQL_HOME`, and an environment with nothing of the user's.
pub struct Askql {
    home: TempDir,
    variables: Vec<(String, String)>,
}

impl Askql {
    /// With no configuration, so it serves the demo.
    pub fn new() -> Self {
        Self { home: TempDir::new().unwrap(), variables: Vec::new() }
    }

    /// Loads the two-tenant shop into `database`, and serves it under its policy and `settings`.
    pub fn shop(database: &Database, settings: &str) -> Self {
        database.execute(SHOP_SQL);
        let config = format!("{SHOP_POLICY}\n{settings}");
        Self::new().with_variable("SHOP_URL", &database.url()).with_config(&config)
    }

    /// Serves `database` as the source `db`, with no policy.
    pub fn plain(database: &Database, settings: &str) -> Self {
        let config = format!("[sources.db]\nurl = \"${{DB_URL}}\"\n{settings}");
        Self::new().with_variable("DB_URL", &database.url()).with_config(&config)
    }

    pub fn with_variable(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Writes `askql.toml`.
    pub fn with_config(self, text: &str) -> Self {
        std::fs::write(self.home().join("askql.toml"), text).unwrap();
        self
    }

    pub fn home(&self) -> &Path {
        self.home.path()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        let needed = ["PATH", "SYSTEMROOT"].map(|name| Some((name, std::env::var_os(name)?)));
        command.args(arguments).current_dir(self.home()).env_clear();
        command.envs(needed.into_iter().flatten()).env("ASKQL_HOME", self.home());
        command.envs(self.variables.iter().cloned()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// `askql serve` with these flags, after a handshake.
    pub fn mcp(&self, flags: &[&str]) -> Mcp {
        Mcp::start(self.command(&[&["serve"], flags].concat()))
    }

    /// `askql serve --http` with these flags, on a free loopback port.
    pub fn http(&self, flags: &[&str]) -> Http {
        Http::start(self.command(&[&["serve", "--http", "127.0.0.1:0"], flags].concat()))
    }
}

/// The binary that cargo built, unless `ASKQL_TEST_BINARY` names another, such as an installed one.
pub fn binary() -> String {
    std::env::var("ASKQL_TEST_BINARY").unwrap_or(env!("CARGO_BIN_EXE_askql").to_owned())
}

/// A child that does not outlive its test.
pub struct Process(pub Child);

impl Process {
    /// Sends a signal by its name, such as `TERM`.
    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process to end", || self.0.try_wait().unwrap())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Tries until `attempt` gives something.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(outcome) = attempt() {
            return outcome;
        }
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}
