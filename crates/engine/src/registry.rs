//! Maps URL schemes to backends. No other code outside a backend's directory names one.

use crate::backend::Backend;
use crate::cancels::Cancels;
use crate::connection::split_scheme;
use crate::{ConnectionSettings, OpenError};

/// The first argument is the URL after its scheme.
type OpenBackend = fn(&str, &ConnectionSettings, Cancels) -> Result<Box<dyn Backend>, OpenError>;

/// What is known of a backend whether or not it is compiled in.
pub(crate) struct Registration {
    feature: &'static str,
    schemes: &'static [&'static str],
    /// The URL names a local file. A URL with no scheme selects the first such backend.
    pub is_file: bool,
    /// The prefix of the environment variables that the backend reads.
    variable_prefix: Option<&'static str>,
    /// `None` if `feature` is disabled.
    open: Option<OpenBackend>,
}

pub(crate) const BACKENDS: &[Registration] = &[
    Registration {
        feature: "sqlite",
        schemes: &["sqlite", "sqlite3", "file"],
        is_file: true,
        variable_prefix: None,
        open: cfg_select! {
            feature = "sqlite" => Some(crate::sqlite::open),
            _ => None,
        },
    },
    Registration {
        feature: "postgres",
        schemes: &["postgres", "postgresql"],
        is_file: false,
        variable_prefix: Some("PG"),
        open: cfg_select! {
            feature = "postgres" => Some(crate::postgres::open),
            _ => None,
        },
    },
    Registration {
        feature: "mysql",
        schemes: &["mysql", "mariadb"],
        is_file: false,
        variable_prefix: None,
        open: cfg_select! {
            feature = "mysql" => Some(crate::mysql::open),
            _ => None,
        },
    },
    Registration {
        feature: "trino",
        schemes: &["trino"],
        is_file: false,
        variable_prefix: None,
        open: cfg_select! {
            feature = "trino" => Some(crate::trino::open),
            _ => None,
        },
    },
];

impl Registration {
    fn get_constructor(&self) -> Result<OpenBackend, OpenError> {
        let feature = self.feature;
        self.open.ok_or_else(|| {
            OpenError(format!(
                "the database URL needs the Cargo feature \"{feature}\", which this build of \
                 askql lacks; rebuild with --features {feature}"
            ))
        })
    }

    pub fn reads_variable(&self, name: &str) -> bool {
        self.variable_prefix.is_some_and(|prefix| name.starts_with(prefix))
    }
}

/// The backend that `url` selects, and the part of `url` after its scheme.
pub(crate) fn find_backend(url: &str) -> Result<(&'static Registration, &str), OpenError> {
    let (scheme, location) = split_scheme(url);
    let found = BACKENDS.iter().find(|backend| match &scheme {
        Some(scheme) => backend.schemes.contains(&scheme.as_str()),
        None => backend.is_file,
    });
    found.map(|backend| (backend, location)).ok_or_else(|| {
        OpenError(format!(
            "unknown kind of database \"{}://\"; use a file's path, sqlite://, postgres://, \
             mysql://, mariadb:// or trino://",
            scheme.unwrap_or_default()
        ))
    })
}

pub(crate) fn open_backend(
    settings: &ConnectionSettings,
    cancels: Cancels,
) -> Result<Box<dyn Backend>, OpenError> {
    let (backend, location) = find_backend(settings.url.expose())?;
    backend.get_constructor()?(location, settings, cancels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disabled_backend_names_its_feature() {
        let disabled = Registration { open: None, ..*find_backend("mariadb://host").unwrap().0 };
        assert!(disabled.get_constructor().unwrap_err().0.ends_with("--features mysql"));
    }

    #[test]
    fn url_selects_its_backend() {
        for (url, feature) in [
            ("data/shop.db", "sqlite"),
            ("file:shop.db", "sqlite"),
            ("postgresql+psycopg://host/shop", "postgres"),
            ("jdbc:mariadb://host/shop", "mysql"),
            ("TRINO://host/shop", "trino"),
        ] {
            assert_eq!(find_backend(url).unwrap().0.feature, feature, "{url}");
        }
        let error = find_backend("oracle://user:hunter2@host").err().unwrap().0;
        assert!(error.contains("\"oracle://\"") && !error.contains("hunter2"), "{error}");
    }
}
