//! PostgreSQL: a database on the shared server, a server of a test's own, and PgBouncer.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::program::{free_port, output_of, unprivileged, variable};
use crate::{Fixture, unique_name};

fn psql(url: &str, script: &str) -> String {
    let mut command = Command::new("psql");
    command.args(["-XqAt", "-v", "ON_ERROR_STOP=1", url]).env("PGCLIENTENCODING", "UTF8");
    output_of(&mut command, script)
}

pub(crate) struct PostgresDatabase {
    /// The shared server's URL, with no database.
    server: String,
    name: String,
}

impl PostgresDatabase {
    pub fn new() -> Self {
        let (server, name) = (variable("ASKQL_TEST_POSTGRES"), unique_name("test"));
        psql(&server, &format!("CREATE DATABASE {name}"));
        Self { server, name }
    }
}

impl Fixture for PostgresDatabase {
    fn url(&self) -> String {
        format!("{}/{}", self.server, self.name)
    }

    fn execute(&self, script: &str) {
        psql(&self.url(), script);
    }

    fn dump(&self) -> String {
        let dump = output_of(Command::new("pg_dump").arg(self.url()), "");
        // Each dump brackets itself with a random key.
        dump.lines().filter(|line| !line.contains("restrict ")).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for PostgresDatabase {
    fn drop(&mut self) {
        let drop = format!("DROP DATABASE {} WITH (FORCE)", self.name);
        Command::new("psql").args(["-Xq", "-c", &drop, &self.server]).output().ok();
    }
}

/// A server for one test to stop, start and configure. It trusts every login until told otherwise.
pub struct PostgresServer {
    folder: TempDir,
    port: u16,
}

impl PostgresServer {
    /// In a folder where `scripts/test` finds and stops it, should the test be killed.
    fn empty() -> Self {
        let folder =
            tempfile::Builder::new().prefix("postgres-").tempdir_in(variable("ASKQL_TEST_FOLDER"));
        Self { folder: folder.unwrap(), port: free_port() }
    }

    /// A new server, not yet started.
    pub fn create() -> Self {
        let server = Self::empty();
        let options = ["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C"];
        server.run("initdb", &[&options[..], &["--no-sync", "."]].concat());
        server
    }

    /// A hot standby of this running server, not yet started.
    pub fn standby(&self) -> Self {
        let standby = Self::empty();
        let options = ["--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--pgdata=."];
        standby.run("pg_basebackup", &[&options[..], &["--dbname", &self.url()]].concat());
        standby.run("chmod", &["700", "."]);
        standby
    }

    /// Runs a program as the server's user, in its data folder.
    pub fn run(&self, program: &str, arguments: &[&str]) {
        output_of(unprivileged(program, &self.folder).args(arguments), "");
    }

    /// Starts it with extra `settings`, each as `name=value`, and waits until it is ready.
    pub fn start(&self, settings: &[&str]) {
        let (port, folder) = (self.port, self.folder().display());
        let settings: String = settings.iter().map(|setting| format!(" -c {setting}")).collect();
        let options = format!(
            "-p {port} -h 127.0.0.1 -k '{folder}' -F -c password_encryption=scram-sha-256{settings}"
        );
        self.run("pg_ctl", &["start", "-D", ".", "-l", "server.log", "-o", &options]);
    }

    /// Stops it at once, as a crash would.
    pub fn stop(&self) {
        let arguments = ["stop", "-D", ".", "-m", "immediate"];
        unprivileged("pg_ctl", &self.folder).args(arguments).output().ok();
    }

    /// The data folder, which also holds the Unix socket.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// The superuser's URL.
    pub fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port)
    }

    /// Runs statements as the superuser, and returns the rows that they print.
    pub fn execute(&self, script: &str) -> String {
        psql(&self.url(), script).trim_end().to_owned()
    }
}

impl Drop for PostgresServer {
    fn drop(&mut self) {
        self.stop();
    }
}

/// PgBouncer in transaction mode, with one server connection that all its clients share.
pub struct PgBouncer {
    process: Child,
    url: String,
    _folder: TempDir,
}

impl PgBouncer {
    /// Starts it in front of `postgres://role@host:port/database`.
    pub fn start(url: &str) -> Self {
        let parts: Vec<&str> = url.split([':', '/', '@']).filter(|part| !part.is_empty()).collect();
        let [_, role, host, server_port, database] = parts[..] else { panic!("bad URL {url}") };
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let configuration = format!(
            "[databases]\n{database} = host={host} port={server_port} user={role}\n\
             [pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n\
             auth_type = any\npool_mode = transaction\ndefault_pool_size = 1\n"
        );
        fs::write(folder.path().join("pgbouncer.ini"), configuration).unwrap();
        let mut command = unprivileged("pgbouncer", &folder);
        let mut process = command.arg("pgbouncer.ini").stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.any(|line| line.contains("listening on")), "PgBouncer did not start");
        // It would stall on a full pipe.
        std::thread::spawn(move || log.count());
        let url = format!("postgres://{role}@127.0.0.1:{port}/{database}");
        Self { process, url, _folder: folder }
    }

    pub fn url(&self) -> String {
        self.url.clone()
    }

    /// Runs statements as another client of the pooler, and returns the rows that they print.
    pub fn execute(&self, script: &str) -> String {
        psql(&self.url, script).trim_end().to_owned()
    }
}

impl Drop for PgBouncer {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
