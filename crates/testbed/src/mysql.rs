//! MySQL and MariaDB: a database on the shared server, and a server of a test's own.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::program::{free_port, output_of, unprivileged, variable};
use crate::{Fixture, unique_name};

/// One of MariaDB's clients, logged in as `root`. They speak to MySQL too.
fn client(program: &str, port: &str) -> Command {
    let mut command = Command::new(program);
    command.args(["--no-defaults", "-uroot", "-h127.0.0.1", "--default-character-set=utf8mb4"]);
    command.args(["--skip-ssl", "-P", port]);
    command
}

pub(crate) struct MysqlDatabase {
    port: String,
    name: String,
}

impl MysqlDatabase {
    pub fn new() -> Self {
        let port = variable("ASKQL_TEST_MYSQL").rsplit(':').next().unwrap().to_owned();
        let name = unique_name("test");
        let create = format!("CREATE DATABASE {name} CHARACTER SET utf8mb4");
        output_of(&mut client("mariadb", &port), &create);
        Self { port, name }
    }
}

impl Fixture for MysqlDatabase {
    fn url(&self) -> String {
        format!("mysql://root@127.0.0.1:{}/{}", self.port, self.name)
    }

    fn execute(&self, script: &str) {
        let script = format!("SET NAMES utf8mb4, time_zone = '+00:00';\n{script}");
        output_of(client("mariadb", &self.port).arg(&self.name), &script);
    }

    fn dump(&self) -> String {
        output_of(client("mariadb-dump", &self.port).args(["--skip-comments", &self.name]), "")
    }
}

impl Drop for MysqlDatabase {
    fn drop(&mut self) {
        let drop = format!("DROP DATABASE {}", self.name);
        client("mariadb", &self.port).args(["-e", &drop]).output().ok();
    }
}

/// A server for one test to stop, start and configure.
pub struct MariaDbServer {
    folder: TempDir,
    port: u16,
    process: Option<Child>,
}

impl MariaDbServer {
    /// A new server, not yet started.
    pub fn create() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut install = unprivileged("mariadb-install-db", &folder);
        install.args(["--no-defaults", "--skip-test-db", "--innodb-log-file-size=4M"]);
        install.arg("--auth-root-authentication-method=normal");
        output_of(install.arg(format!("--datadir={}", folder.path().display())), "");
        Self { folder, port: free_port(), process: None }
    }

    /// Starts it with extra command-line `options`, and waits until it is ready.
    pub fn start(&mut self, options: &[&str]) {
        let mut command = unprivileged("mariadbd", &self.folder);
        command.args(["--no-defaults", "--bind-address=127.0.0.1", "--innodb-log-file-size=4M"]);
        command.arg(format!("--datadir={}", self.folder.path().display()));
        command.arg(format!("--socket={}", self.socket().display()));
        command.arg(format!("--port={}", self.port)).args(options);
        let process = self.process.insert(command.stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.any(|line| line.contains("ready for connections")), "MariaDB did not start");
        // It would stall on a full pipe.
        std::thread::spawn(move || log.count());
    }

    /// Stops it at once, as a crash would.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().and_then(|()| process.wait()).ok();
        }
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    /// Runs statements as `root`.
    pub fn execute(&self, script: &str) {
        output_of(&mut client("mariadb", &self.port.to_string()), script);
    }
}

impl Drop for MariaDbServer {
    fn drop(&mut self) {
        self.stop();
    }
}
