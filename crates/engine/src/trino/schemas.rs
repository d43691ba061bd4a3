//! Which of a cluster's catalogs and schemas a source serves.

use std::collections::BTreeMap;

use askql_catalog::Dialect;

use crate::OpenError;
use crate::connection::ServerUrl;

/// Stands for every schema of a catalog.
const EVERY: &str = "*";

pub(super) struct Schemas {
    pub default_catalog: String,
    pub default_schema: Option<String>,
    by_catalog: BTreeMap<String, Vec<String>>,
}

impl Schemas {
    /// Takes the URL's `/catalog/schema`, and the option `schemas=other,catalog.schema,catalog.*`.
    pub fn take(url: &mut ServerUrl) -> Result<Self, OpenError> {
        let mut path = url.path.iter().map(|part| part.to_lowercase());
        let (Some(default_catalog), default_schema, None) = (path.next(), path.next(), path.next())
        else {
            return Err(OpenError("write the URL as trino://user@host:port/catalog/schema".into()));
        };
        let first = default_schema.as_deref().unwrap_or(EVERY).to_owned();
        let mut by_catalog = BTreeMap::from([(default_catalog.clone(), vec![first])]);
        for name in url.take("schemas").unwrap_or_default().to_lowercase().split_terminator(',') {
            let (catalog, schema) = name.split_once('.').unwrap_or((&default_catalog, name));
            by_catalog.entry(catalog.trim().to_owned()).or_default().push(schema.trim().to_owned());
        }
        if by_catalog.contains_key("system") {
            return Err(OpenError(
                "the system catalog shows others' queries, and is not served".into(),
            ));
        }
        Ok(Self { default_catalog, default_schema, by_catalog })
    }

    /// Each catalog, with the test that a column holding a schema's name must pass.
    pub fn filters(&self) -> impl Iterator<Item = (&str, String)> {
        self.by_catalog.iter().map(|(catalog, schemas)| {
            let names: Vec<_> = schemas.iter().map(|name| Dialect::Trino.string(name)).collect();
            let test = match schemas.iter().any(|name| name == EVERY) {
                true => "IS NOT NULL".to_owned(),
                false => format!("IN ({})", names.join(", ")),
            };
            (catalog.as_str(), test)
        })
    }
}
