//! Variables from the process and from `.env`.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

use askql_catalog::Secret;

use super::env_file::{self, Assignment};
use super::{ConfigError, line_of};
use crate::text_file;

/// Variables by name. An empty one counts as unset.
#[derive(Debug, Clone, Default)]
pub struct Environment {
    process: HashMap<String, Secret>,
    /// From `.env`. A variable of the process overrides one of these.
    file: HashMap<String, FileVariable>,
}

#[derive(Debug, Clone)]
struct FileVariable {
    value: Secret,
    reference: Option<ProcessReference>,
}

/// Records that `${NAME}` put a variable of the process into a value that a file wrote.
#[derive(Debug, Clone)]
pub(super) struct ProcessReference {
    pub variable: String,
    /// The file added no text of its own.
    pub is_whole_value: bool,
}

impl Environment {
    pub fn of_process() -> Self {
        std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_from_process(name).or(self.get_from_file(name))
    }

    fn get_from_process(&self, name: &str) -> Option<&str> {
        self.process.get(name).map(Secret::expose).filter(|value| !value.is_empty())
    }

    /// The value in `.env`, even if the process overrides it.
    pub(super) fn get_from_file(&self, name: &str) -> Option<&str> {
        self.file
            .get(name)
            .map(|variable| variable.value.expose())
            .filter(|value| !value.is_empty())
    }

    /// Whether [`get`](Self::get) returns the value in `.env`.
    pub(super) fn is_from_file(&self, name: &str) -> bool {
        self.get_from_process(name).is_none() && self.get_from_file(name).is_some()
    }

    /// The process variable in the value of [`get_from_file`](Self::get_from_file).
    pub(super) fn get_file_reference(&self, name: &str) -> Option<&ProcessReference> {
        self.file.get(name)?.reference.as_ref()
    }

    /// The process variable in the value of [`get`](Self::get).
    pub(super) fn get_reference(&self, name: &str) -> Option<ProcessReference> {
        match self.get_from_process(name) {
            Some(_) => Some(ProcessReference { variable: name.to_owned(), is_whole_value: true }),
            None => self.get_file_reference(name).cloned(),
        }
    }

    /// Every variable that is set, with its value.
    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let names = self.process.keys().chain(self.file.keys());
        names.filter_map(|name| Some((name.as_str(), self.get(name)?)))
    }

    /// These variables, and then those of `folder/.env` that they leave unset.
    pub fn with_file_in(&self, folder: &Path) -> Result<Self, ConfigError> {
        let path = folder.join(".env");
        let text = match text_file::read(&path) {
            // Python projects often keep a virtual environment under this name.
            Err(error) if error.source.kind() == ErrorKind::NotFound || path.is_dir() => {
                return Ok(self.clone());
            }
            text => text?.replace("\r\n", "\n"),
        };
        let assignments = env_file::parse(&text).map_err(|(offset, source)| {
            ConfigError::EnvFile { path, line: line_of(&text, offset), source }
        })?;
        let mut merged = self.clone();
        for Assignment { name, value, is_literal } in assignments {
            // A name that is not set here may be one that only the file's other readers know.
            let expanded = merged.expand(&value).ok().filter(|_| !is_literal);
            let (value, reference) = expanded.unwrap_or((value, None));
            if self.get_from_file(name).is_none() {
                let variable = FileVariable { value: Secret::new(value), reference };
                merged.file.insert(name.to_owned(), variable);
            }
        }
        Ok(merged)
    }

    /// `text` with each `${NAME}` replaced, and the first process variable that went into it.
    /// An error is the name of a variable that is not set.
    pub(super) fn expand<'t>(
        &self,
        text: &'t str,
    ) -> Result<(String, Option<ProcessReference>), &'t str> {
        let mut reference = None;
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, opened)) = rest.split_once("${") {
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            };
            let (value, after) = match opened.split_once('}').filter(|(name, _)| is_name(name)) {
                Some((name, after)) => {
                    reference = reference.or(self.get_reference(name).map(|mut reference| {
                        reference.is_whole_value &= text == format!("${{{name}}}");
                        reference
                    }));
                    (self.get(name).ok_or(name)?, after)
                }
                None => ("${", opened),
            };
            expanded.extend([before, value]);
            rest = after;
        }
        Ok((expanded + rest, reference))
    }
}

impl<N: Into<String>, V: Into<String>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let process = pairs.into_iter().map(|(name, value)| (name.into(), Secret::new(value)));
        Self { process: process.collect(), file: HashMap::new() }
    }
}
