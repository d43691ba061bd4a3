//! What a `postgres://` URL asks for.

use std::env;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use askql_catalog::{Dialect, Secret};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::variables;
use crate::connection::{Password, ServerUrl, Tls};
use crate::{ConnectionSettings, OpenError};

const DEFAULT_PORT: u16 = 5432;
const DEFAULT_CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The settings that decide how the server reads the guard's SQL and prints values.
const FORMATS: [(&str, &str); 5] = [
    ("standard_conforming_strings", "on"),
    // Only the output: the database's own order of day and month still reads ambiguous input.
    ("DateStyle", "ISO"),
    ("IntervalStyle", "postgres"),
    ("extra_float_digits", "3"),
    ("bytea_output", "hex"),
];

/// Whether the SCRAM login is tied to the TLS certificate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ChannelBinding {
    Disable,
    Prefer,
    Require,
}

/// A server, and how to log in to it.
#[derive(Debug)]
pub(super) struct Target {
    /// A name, an address, or the folder of a Unix socket.
    pub host: String,
    pub hostaddr: Option<IpAddr>,
    pub port: u16,
    pub user: String,
    pub database: String,
    pub password: Password,
    pub tls: Tls,
    pub channel_binding: ChannelBinding,
    pub connect_timeout: Duration,
    pub application_name: String,
    /// Command-line options for the server's process.
    pub options: Option<String>,
    /// The URL says that a pooler stands in between.
    pub is_pooled: bool,
    settings: Vec<(&'static str, String)>,
}

impl Target {
    pub fn parse(url: &str, settings: &ConnectionSettings) -> Result<Self, OpenError> {
        let mut url = ServerUrl::parse(url)?;
        let user = url.user.take().or_else(|| env::var("USER").or(env::var("USERNAME")).ok());
        let user = user.ok_or_else(|| OpenError("the URL names no user".into()))?;
        let password =
            url.password.take().or_else(|| settings.get_variable("PGPASSWORD").map(Secret::new));
        let port = url.port.unwrap_or(DEFAULT_PORT);
        let in_path = Some(url.path.join("/")).filter(|path| !path.is_empty());
        let bindings = [
            ("disable", ChannelBinding::Disable),
            ("prefer", ChannelBinding::Prefer),
            ("require", ChannelBinding::Require),
        ];
        let target = Self {
            tls: Tls::take(&mut url, &settings.folder, variables::read_tls_defaults(settings)?)?,
            host: url.host.take().unwrap_or_else(|| default_host(port)),
            hostaddr: settings.hostaddr.or(url.take_parsed("hostaddr", "an IP address")?),
            port,
            database: url.take("dbname").or(in_path).unwrap_or_else(|| user.clone()),
            user,
            password: Password::new(password, settings)?,
            channel_binding: url
                .take_choice("channel_binding", &bindings)?
                .or(variables::read_choice(settings, "PGCHANNELBINDING", &bindings)?)
                .unwrap_or(ChannelBinding::Prefer),
            connect_timeout: match url.take_parsed("connect_timeout", "a number of seconds")? {
                None => DEFAULT_CONNECT_TIMEOUT,
                Some(0) => Duration::MAX,
                Some(seconds) => Duration::from_secs(seconds),
            },
            application_name: url.take("application_name").unwrap_or_else(|| "askql".into()),
            options: url.take("options"),
            is_pooled: url.take_choice("pgbouncer", &[("true", true), ("false", false)])?
                == Some(true),
            settings: session_settings(&mut url, &settings.zone()?),
        };
        variables::reject_unsupported(settings, &target.tls)?;
        take_options_without_effect(&mut url)?;
        url.refuse_unknown_options()?;
        Ok(target)
    }

    /// The settings that every query runs under.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings.iter().map(|(name, value)| (*name, value.as_str()))
    }

    pub fn is_unix_socket(&self) -> bool {
        self.hostaddr.is_none() && self.host.starts_with('/')
    }

    /// Where the server is, for messages.
    pub fn place(&self) -> String {
        match self.hostaddr {
            _ if self.is_unix_socket() => socket_path(&self.host, self.port),
            Some(address) => format!("{address} port {}", self.port),
            None => format!("{} port {}", self.host, self.port),
        }
    }
}

pub(super) fn socket_path(folder: &str, port: u16) -> String {
    format!("{folder}/.s.PGSQL.{port}")
}

/// The local server's socket, where the usual packages put it.
fn default_host(port: u16) -> String {
    let has_socket = |folder: &&str| Path::new(&socket_path(folder, port)).exists();
    ["/var/run/postgresql", "/tmp"].into_iter().find(has_socket).unwrap_or("localhost").to_owned()
}

fn session_settings(url: &mut ServerUrl, zone: &TimeZone) -> Vec<(&'static str, String)> {
    let mut all = FORMATS.map(|(name, value)| (name, value.to_owned())).to_vec();
    // The server would read "+05:30" as west of Greenwich, but a number of hours as east.
    let hours =
        || (f64::from(zone.to_offset(Timestamp::UNIX_EPOCH).seconds()) / 3600.0).to_string();
    all.push(("TimeZone", zone.iana_name().map_or_else(hours, str::to_owned)));
    // The names that Prisma, JDBC and Go's drivers have for it.
    let schema = url.take("schema").map(|schema| Dialect::Postgres.quoted(&schema));
    let path = schema.or(url.take("currentSchema")).or(url.take("search_path"));
    all.extend(path.map(|path| ("search_path", path)));
    all
}

/// Options that hosts put in the URLs they hand out, with the values that ask for nothing new.
fn take_options_without_effect(url: &mut ServerUrl) -> Result<(), OpenError> {
    url.take_choice("gssencmode", &[("disable", ()), ("prefer", ())])?;
    url.take_choice("target_session_attrs", &[("any", ()), ("prefer-standby", ())])?;
    url.take_choice("client_encoding", &[("utf8", ()), ("utf-8", ())])?;
    url.take_choice("sslnegotiation", &[("postgres", ()), ("direct", ())])?;
    for name in ["supa", "uselibpqcompat", "connection_limit", "pool_timeout"] {
        url.take(name);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::connection::TlsMode;

    fn parse(url: &str) -> Result<Target, OpenError> {
        Target::parse(url, &ConnectionSettings::new(""))
    }

    #[test]
    fn the_urls_of_hosted_databases_are_understood() {
        let neon = "u:p@h/d?sslmode=require&channel_binding=require&options=endpoint%3Dep-1";
        let target = parse(neon).unwrap();
        assert_eq!(target.tls.mode, TlsMode::Require);
        assert_eq!(target.channel_binding, ChannelBinding::Require);
        assert_eq!(target.options.as_deref(), Some("endpoint=ep-1"));

        let target =
            parse("u.ref:p@h:6543/d?supa=base-pooler.x&pgbouncer=true&schema=App").unwrap();
        assert!(target.is_pooled);
        assert_eq!(target.settings.last(), Some(&("search_path", "\"App\"".into())));
    }

    #[test]
    fn an_option_that_cannot_be_honoured_is_named() {
        for (option, message) in [
            ("connect_timeout=soon", "the URL option connect_timeout must be a number of seconds"),
            ("gssencmode=require", "the URL option gssencmode must be one of disable, prefer"),
        ] {
            assert_eq!(parse(&format!("u@h/d?{option}")).unwrap_err().0, message);
        }
    }
}
