//! A password that is given, or that a program prints afresh for each connection.

use std::path::PathBuf;
use std::process::Stdio;

use askql_catalog::Secret;
use tokio::process::Command;

use crate::{ConnectionSettings, EngineError, OpenError};

/// Where the password comes from.
#[derive(Debug, Clone)]
pub(crate) enum Password {
    Given(Option<Secret>),
    Command { program: String, arguments: Vec<String>, folder: PathBuf },
}

impl Password {
    /// `password_command` if there is one, else the URL's password.
    pub fn new(in_url: Option<Secret>, settings: &ConnectionSettings) -> Result<Self, OpenError> {
        let Some(command) = &settings.password_command else { return Ok(Self::Given(in_url)) };
        let (program, arguments) = command
            .split_first()
            .ok_or_else(|| OpenError("password_command names no program".into()))?;
        Ok(Self::Command {
            program: program.clone(),
            arguments: arguments.to_vec(),
            // An empty path is no folder to a child process.
            folder: settings.folder.join("."),
        })
    }

    /// The password for a new connection.
    pub async fn get(&self) -> Result<Option<Secret>, EngineError> {
        let (program, arguments, folder) = match self {
            Self::Given(password) => return Ok(password.clone()),
            Self::Command { program, arguments, folder } => (program, arguments, folder),
        };
        // The program's output may hold the secret, so an error never quotes it.
        let failed = |why: String| {
            EngineError::Unavailable(format!("password_command: \"{program}\" {why}"))
        };
        let mut command = Command::new(program);
        command.args(arguments).current_dir(folder).stdin(Stdio::null()).kill_on_drop(true);
        let output =
            command.output().await.map_err(|error| failed(format!("did not start: {error}")))?;
        if !output.status.success() {
            return Err(failed(format!("failed ({}); run it by hand to see why", output.status)));
        }
        match str::from_utf8(&output.stdout).map(|text| text.trim_end_matches(['\r', '\n'])) {
            Ok("") | Err(_) => Err(failed("printed no password".into())),
            Ok(password) => Ok(Some(Secret::new(password))),
        }
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    async fn from_script(script: &str) -> Result<Option<Secret>, EngineError> {
        let password_command = Some(["sh", "-c", script].map(String::from).to_vec());
        let settings = ConnectionSettings { password_command, ..ConnectionSettings::new("") };
        Password::new(None, &settings).unwrap().get().await
    }

    #[tokio::test]
    async fn only_the_line_ending_is_dropped() {
        assert_eq!(from_script("echo ' a b '").await, Ok(Some(Secret::new(" a b "))));
    }

    #[tokio::test]
    async fn a_failure_quotes_nothing_that_the_program_printed() {
        let error = from_script("echo hunter2; echo hunter2 >&2; exit 3").await.unwrap_err();
        let message = error.to_string();
        assert!(message.contains("exit status: 3") && !message.contains("hunter2"), "{message}");
    }
}
