//! The shape of `askql.toml`, and reading it.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::time::Duration;

use askql_catalog::{Mask, Secret, Tenancy};
use askql_translate::Verified;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

use super::advice::explained;
use super::environment::ProcessReference;
use super::limits::{StatedLimits, duration};
use super::{AuthConfig, Environment, HttpConfig, TomlError, line_of};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct File {
    pub sources: BTreeMap<Spanned<String>, SourceTable>,
    pub limits: StatedLimits,
    pub log: LogConfig,
    pub auth: Option<AuthConfig>,
    pub http: HttpConfig,
    #[serde(skip)]
    pub substitutions: Vec<Substitution>,
}

/// A string in the file that holds a variable of the process.
pub(super) struct Substitution {
    /// The path to the string, as in `["sources", "shop", "url"]`.
    pub keys: Vec<String>,
    pub reference: ProcessReference,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SourceTable {
    pub url: Option<Secret>,
    pub password_command: Option<Vec<String>>,
    pub hostaddr: Option<IpAddr>,
    pub tables: Option<Vec<String>>,
    pub hidden_columns: Vec<String>,
    pub masked_columns: BTreeMap<String, Mask>,
    pub visible_columns: Vec<String>,
    pub functions: Vec<String>,
    pub primary_keys: BTreeMap<String, Vec<String>>,
    pub foreign_keys: BTreeMap<String, String>,
    pub row_filters: BTreeMap<String, String>,
    pub notes: BTreeMap<String, String>,
    pub tenancy: Option<Tenancy>,
    pub sample_rows: Option<usize>,
    pub timezone: Option<String>,
    pub synonyms: BTreeMap<String, String>,
    pub verified: Vec<Verified>,
    pub limits: StatedLimits,
}

/// The `[log]` table.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LogConfig {
    /// Write to standard output instead of to files.
    pub stdout: bool,
    /// Delete files older than this. `None` keeps them all.
    #[serde(deserialize_with = "duration")]
    pub retention: Option<Duration>,
}

impl File {
    /// An error names its line and never quotes it, since the line may hold a secret.
    pub fn parse(text: &str, environment: &Environment) -> Result<Self, TomlError> {
        let describe = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let line = text.lines().nth(line_of(text, offset) - 1).unwrap_or_default();
            TomlError::Invalid {
                line: line_of(text, offset),
                message: explained(error.message(), line),
            }
        };
        let mut table = DeTable::parse(text).map_err(describe)?;
        let mut substitutions = Vec::new();
        for (key, value) in table.get_mut().iter_mut() {
            expand(value, &[key.get_ref().to_string()], environment, &mut substitutions).map_err(
                |UnsetVariable { offset, name }| TomlError::UnsetVariable {
                    line: line_of(text, offset),
                    name,
                },
            )?;
        }
        let file = Self::deserialize(Deserializer::from(table)).map_err(describe)?;
        Ok(Self { substitutions, ..file })
    }
}

struct UnsetVariable {
    /// The byte offset of the string that uses it.
    offset: usize,
    name: String,
}

/// Variables are replaced after parsing, so that a value cannot change the file's structure.
fn expand(
    value: &mut Spanned<DeValue>,
    keys: &[String],
    environment: &Environment,
    substitutions: &mut Vec<Substitution>,
) -> Result<(), UnsetVariable> {
    let offset = value.span().start;
    match value.get_mut() {
        DeValue::String(text) => {
            let unset = |name: &str| UnsetVariable { offset, name: name.to_owned() };
            let (expanded, reference) = environment.expand(text).map_err(unset)?;
            *text = expanded.into();
            substitutions
                .extend(reference.map(|reference| Substitution { keys: keys.to_vec(), reference }));
            Ok(())
        }
        // serde also reads a struct from an array of its fields, so items get a key too.
        DeValue::Array(items) => items.iter_mut().enumerate().try_for_each(|(index, item)| {
            expand(item, &[keys, &[index.to_string()]].concat(), environment, substitutions)
        }),
        DeValue::Table(table) => table.iter_mut().try_for_each(|(key, item)| {
            expand(item, &[keys, &[key.get_ref().to_string()]].concat(), environment, substitutions)
        }),
        _ => Ok(()),
    }
}
