//! Running the engines' own programs.

use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::{env, thread};

use tempfile::TempDir;

/// A variable that `scripts/test` sets.
pub(crate) fn variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("{name} is not set: run scripts/test"))
}

/// Feeds `input` to a command that must succeed, and returns what it prints.
pub(crate) fn output_of(command: &mut Command, input: &str) -> String {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap_or_else(|error| panic!("{command:?} did not start: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    let output = thread::scope(|scope| {
        // A command that stops reading has failed, and says why below.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// A command for a server, which will not run as root. `scripts/test` then names another user.
pub(crate) fn unprivileged(program: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder.path());
    #[cfg(unix)]
    if let Ok(id) = env::var("ASKQL_TEST_SERVER_UID") {
        let id = id.parse().unwrap();
        std::os::unix::fs::chown(folder.path(), Some(id), None).unwrap();
        std::os::unix::process::CommandExt::uid(&mut command, id);
    }
    command
}

/// A loopback port that nothing listens on.
pub(crate) fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}
