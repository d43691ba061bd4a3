//! Database URLs as people paste them. No error quotes what may be part of a password.
//!
//! A general URL parser will not do: it ends the authority at a raw `/` or `#` in a password, and
//! the rest of the password then shows up in errors as a host or a path.

use std::str::FromStr;

use askql_catalog::{Secret, nearest};
use percent_encoding::percent_decode_str;

use crate::OpenError;

const ENCODE: &str = "percent-encode the password and option values (@ is %40, ? is %3F, & is %26)";

/// The scheme in lower case, less a driver's name as in `postgresql+psycopg`, and what follows it.
pub(crate) fn split_scheme(url: &str) -> (Option<String>, &str) {
    let url = url.trim();
    let url = url.strip_prefix("jdbc:").unwrap_or(url);
    let is_scheme = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    let split = url.split_once("://").filter(|(scheme, _)| is_scheme(scheme));
    match split.or_else(|| url.split_once(':').filter(|(s, _)| matches!(*s, "sqlite" | "file"))) {
        Some((scheme, rest)) => (scheme.split('+').next().map(str::to_ascii_lowercase), rest),
        None => (None, url),
    }
}

/// `user:password@host:port/path?options`, decoded.
#[derive(Debug, Default)]
pub(crate) struct ServerUrl {
    pub user: Option<String>,
    pub password: Option<Secret>,
    /// An IPv6 address comes without its brackets.
    pub host: Option<String>,
    pub port: Option<u16>,
    pub path: Vec<String>,
    options: Vec<UrlOption>,
    /// The options that the backend has asked for, to suggest in place of an unknown one.
    known: Vec<&'static str>,
}

#[derive(Debug)]
struct UrlOption {
    name: String,
    value: Secret,
    /// It may be the tail of a password that holds a raw `&`.
    follows_password: bool,
}

impl ServerUrl {
    /// Parses what follows `scheme://`. The options `user`, `password`, `host` and `port` are applied.
    pub fn parse(text: &str) -> Result<Self, OpenError> {
        let (login, rest) = text.rsplit_once('@').unwrap_or(("", text));
        if login.split_once('?').is_some_and(|(_, after)| after.contains('=')) {
            return Err(OpenError(format!("cannot tell where the URL's host begins; {ENCODE}")));
        }
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let (rest, options) = rest.split_once('?').unwrap_or((rest, ""));
        let (address, path) = rest.split_once('/').unwrap_or((rest, ""));
        let (host, port) = split_address(address)?;
        let mut url = Self {
            path: path.split('/').filter_map(decoded).collect(),
            options: parse_options(options),
            ..Self::default()
        };
        url.user = url.take("user").or_else(|| decoded(user));
        url.password = url.take("password").or_else(|| decoded(password)).map(Secret::new);
        url.host = url.take("host").or_else(|| decoded(host));
        let port = url.take("port").or_else(|| decoded(port));
        url.port = port.map(|port| port.parse()).transpose().map_err(|_| bad_address())?;
        Ok(url)
    }

    /// Removes an option and returns its last value. Case, `-` and `_` in its name are ignored.
    pub fn take(&mut self, name: &'static str) -> Option<String> {
        fn letters(name: &str) -> impl Iterator<Item = char> {
            name.chars().filter(|c| !matches!(c, '-' | '_')).map(|c| c.to_ascii_lowercase())
        }
        self.known.push(name);
        let taken = self.options.extract_if(.., |option| letters(&option.name).eq(letters(name)));
        taken.last().map(|option| option.value.expose().to_owned())
    }

    /// Removes an option and parses it. `expected` says what it must be, as in "a number".
    pub fn take_parsed<T: FromStr>(
        &mut self,
        name: &'static str,
        expected: &str,
    ) -> Result<Option<T>, OpenError> {
        let parsed = self.take(name).map(|value| value.parse()).transpose();
        parsed.map_err(|_| OpenError(format!("the URL option {name} must be {expected}")))
    }

    /// Removes an option that takes one of a few words, and returns what its word stands for.
    pub fn take_choice<T: Copy>(
        &mut self,
        name: &'static str,
        choices: &[(&str, T)],
    ) -> Result<Option<T>, OpenError> {
        let value = self.take(name);
        value
            .map(|value| find_choice(&format!("the URL option {name}"), &value, choices))
            .transpose()
    }

    /// Fails if an option is left that nothing has taken.
    pub fn refuse_unknown_options(&self) -> Result<(), OpenError> {
        let Some(UrlOption { name, follows_password, .. }) = self.options.first() else {
            return Ok(());
        };
        if *follows_password {
            return Err(OpenError(format!("an unknown URL option follows the password; {ENCODE}")));
        }
        let advice = match nearest(name, self.known.iter().copied(), 1).first() {
            Some(known) => format!("did you mean {known}?"),
            None => format!("the known ones are {}", self.known.join(", ")),
        };
        Err(OpenError(format!("unknown URL option {name:?}; {advice}")))
    }
}

/// What `value` stands for among `choices`. An error names `setting` and does not quote `value`.
pub(crate) fn find_choice<T: Copy>(
    setting: &str,
    value: &str,
    choices: &[(&str, T)],
) -> Result<T, OpenError> {
    let value = value.replace('_', "-");
    let found = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&value));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let words: Vec<&str> = choices.iter().map(|(word, _)| *word).collect();
        OpenError(format!("{setting} must be one of {}", words.join(", ")))
    })
}

fn split_address(address: &str) -> Result<(&str, &str), OpenError> {
    if address.contains(',') {
        return Err(OpenError("the URL names several hosts; name one".into()));
    }
    match address.strip_prefix('[') {
        Some(bracketed) => {
            let (host, rest) = bracketed.split_once(']').ok_or_else(bad_address)?;
            Ok((host, rest.strip_prefix(':').unwrap_or(rest)))
        }
        None => Ok(address.split_once(':').unwrap_or((address, ""))),
    }
}

fn bad_address() -> OpenError {
    OpenError("the URL's host or port is not valid; write user:password@host:port/database".into())
}

fn parse_options(text: &str) -> Vec<UrlOption> {
    let mut options: Vec<UrlOption> = Vec::new();
    for pair in text.split('&').filter(|pair| !pair.is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        options.push(UrlOption {
            name: name.to_owned(),
            value: Secret::new(decoded(value).unwrap_or_default()),
            follows_password: options.last().is_some_and(|last| {
                last.follows_password || last.name.eq_ignore_ascii_case("password")
            }),
        });
    }
    options
}

/// `None` for empty text. Text that cannot have been percent-encoded is taken as it stands.
fn decoded(text: &str) -> Option<String> {
    let is_escape = |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_encoded = text.split('%').skip(1).all(is_escape);
    let decoded = percent_decode_str(text).decode_utf8().ok().filter(|_| is_encoded);
    Some(decoded.map_or_else(|| text.to_owned(), String::from)).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_of(text: &str) -> String {
        let checked = ServerUrl::parse(text).and_then(|mut url| {
            url.take("sslmode");
            url.refuse_unknown_options()
        });
        checked.unwrap_err().0
    }

    #[test]
    fn a_password_may_be_raw_or_encoded() {
        for password in ["p@ss:w/#%", "p%40ss%3Aw%2F%23%25"] {
            let url = ServerUrl::parse(&format!("me:{password}@db.example:6543/shop")).unwrap();
            assert_eq!(url.password, Some(Secret::new("p@ss:w/#%")));
            assert_eq!(url.user.as_deref(), Some("me"));
            assert_eq!((url.host.as_deref(), url.port), (Some("db.example"), Some(6543)));
            assert_eq!(url.path, ["shop"]);
        }
    }

    #[test]
    fn a_host_may_be_an_ipv6_address_or_a_folder() {
        for (text, host) in
            [("[::1]:5/d", "::1"), ("%2Frun%2Fpg/d", "/run/pg"), ("/d?host=/run/pg", "/run/pg")]
        {
            assert_eq!(ServerUrl::parse(text).unwrap().host.as_deref(), Some(host));
        }
    }

    #[test]
    fn an_unknown_option_is_named() {
        assert!(error_of("h/d?useSSL=true").starts_with("unknown URL option \"useSSL\""));
        assert!(error_of("h/d?sslmod=require").ends_with("did you mean sslmode?"));
    }

    #[test]
    fn no_error_quotes_part_of_a_password() {
        for text in ["me:hunter2/d", "me:a@b?hunter2=c@h/d", "h/d?password=a&hunter2", "[hunter2"] {
            assert!(!error_of(text).contains("hunter"), "{text}");
        }
    }

    #[test]
    fn schemes_are_told_from_paths() {
        assert_eq!(split_scheme("postgresql+psycopg://h"), (Some("postgresql".into()), "h"));
        assert_eq!(split_scheme("sqlite:a.db"), (Some("sqlite".into()), "a.db"));
        assert_eq!(split_scheme(r"C:\data\a.db"), (None, r"C:\data\a.db"));
    }
}
