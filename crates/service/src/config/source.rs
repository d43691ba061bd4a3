//! One database's settings.

use std::collections::BTreeMap;
use std::path::Path;

use askql_catalog::{Policy, Secret};
use askql_engine::ConnectionSettings;
use askql_translate::Verified;
use jiff::tz::TimeZone;

use super::file::SourceTable;
use super::{Environment, Limits, SourceError};

#[derive(Debug, Clone)]
pub struct SourceConfig {
    /// `None` for a database named by `--db`, which goes by its own name.
    pub name: Option<String>,
    pub connection: ConnectionSettings,
    pub policy: Policy,
    /// With 0, no cell's value goes into schema context or to a provider.
    pub sample_rows: usize,
    pub timezone: TimeZone,
    pub synonyms: BTreeMap<String, String>,
    pub verified: Vec<Verified>,
    pub limits: Limits,
}

impl SourceConfig {
    pub(super) fn new(
        name: Option<String>,
        table: SourceTable,
        folder: &Path,
        limits: Limits,
        environment: &Environment,
    ) -> Result<Self, SourceError> {
        let url = table.url.ok_or(SourceError::MissingUrl)?;
        // In double quotes, the `\t` of `C:\temp` is a tab.
        if url.expose().trim().contains(char::is_control) {
            return Err(SourceError::ControlCharacterInUrl);
        }
        let policy = Policy {
            tables: table.tables,
            hidden_columns: table.hidden_columns,
            masked_columns: table.masked_columns,
            visible_columns: table.visible_columns,
            functions: table.functions,
            primary_keys: table.primary_keys,
            foreign_keys: table.foreign_keys,
            row_filters: table.row_filters,
            notes: table.notes,
            tenancy: table.tenancy,
        };
        if policy.needs_tenant() && policy.tenancy.is_none() {
            return Err(SourceError::MissingTenancy);
        }
        if let Some(verified) =
            table.verified.iter().find(|one| one.sql.is_some() == one.clarify.is_some())
        {
            return Err(SourceError::InvalidVerifiedQuestion {
                question: verified.question.clone(),
            });
        }
        let timezone = match table.timezone.as_deref() {
            None | Some("UTC") => TimeZone::UTC,
            Some(zone) => TimeZone::get(zone)
                .map_err(|source| SourceError::UnknownTimezone { name: zone.to_owned(), source })?,
        };
        let limits = table.limits.over(limits);
        let mut variables = ConnectionSettings::new("").variables;
        variables.extend(
            (environment.iter().filter(|(name, _)| ConnectionSettings::is_client_variable(name)))
                .map(|(name, value)| (name.to_owned(), Secret::new(value))),
        );
        let connection = ConnectionSettings {
            url,
            folder: folder.to_owned(),
            pool_size: limits.connections,
            timezone: table.timezone,
            password_command: table.password_command,
            hostaddr: table.hostaddr,
            variables,
        };
        let (sample_rows, synonyms, verified) =
            (table.sample_rows.unwrap_or(3), table.synonyms, table.verified);
        Ok(Self { name, connection, policy, sample_rows, timezone, synonyms, verified, limits })
    }
}
