//! The names that this server goes by, and the web pages that may call it.

use std::net::IpAddr;

use askql_service::Config;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use url::Url;

use super::StartError;
use super::response::Problem;

pub struct Site {
    public_url: Option<String>,
    hosts: Vec<String>,
    origins: Vec<String>,
    is_loopback: bool,
}

impl Site {
    pub fn new(config: &Config, is_loopback: bool) -> Result<Self, StartError> {
        let http = &config.http;
        let (mut hosts, mut origins) = (Vec::new(), Vec::new());
        for host in &http.allowed_hosts {
            let authority = authority(host)
                .filter(|_| !host.contains('*'))
                .ok_or_else(|| StartError::InvalidAllowedHost { host: host.clone() })?;
            hosts.push(authority.host().to_owned());
        }
        for origin in &http.allowed_origins {
            origins.push(allowed_origin(origin, config.auth.is_some())?);
        }
        let public =
            http.public_url.as_deref().map(|url| web_url("public_url", url)).transpose()?;
        if let Some(url) = &public {
            hosts.extend(url.host_str().map(str::to_owned));
            origins.push(url.origin().ascii_serialization());
        }
        let public_url = public.map(|url| url.as_str().trim_end_matches('/').to_owned());
        Ok(Self { public_url, hosts, origins, is_loopback })
    }

    /// Refuses DNS rebinding, and calls from web pages that the operator has not listed.
    pub fn admit(&self, headers: &HeaderMap) -> Result<(), Problem> {
        // Only a probe that speaks HTTP/1.0 sends neither. A browser always names the host.
        if !headers.contains_key(header::HOST) && !headers.contains_key(header::ORIGIN) {
            return Ok(());
        }
        let forbidden = |why| Problem::new(StatusCode::FORBIDDEN, why);
        let host = host(headers).filter(|host| self.goes_by(host.host())).ok_or_else(|| {
            forbidden("this Host is not allowed; see http.public_url and http.allowed_hosts")
        })?;
        match headers.get(header::ORIGIN).map(|origin| origin.to_str()) {
            None => Ok(()),
            Some(Ok(origin)) if self.trusts(origin, &host) => Ok(()),
            Some(_) => Err(forbidden("this Origin is not allowed; see http.allowed_origins")),
        }
    }

    /// The URL that the caller reaches this server at, with no final slash.
    pub fn base_url(&self, headers: &HeaderMap) -> String {
        self.public_url.clone().unwrap_or_else(|| {
            let is_secure = headers.get("x-forwarded-proto").is_some_and(|proto| proto == "https");
            let host = host(headers).map(|host| host.to_string()).unwrap_or_default();
            format!("{}://{host}", if is_secure { "https" } else { "http" })
        })
    }

    fn goes_by(&self, name: &str) -> bool {
        let address = name.trim_matches(['[', ']']).parse::<IpAddr>().ok();
        // Beyond loopback every call needs a token, which a rebound page does not have. There,
        // probes come by address, and containers by names that nobody chose.
        let is_open = !self.is_loopback && (self.hosts.is_empty() || address.is_some());
        is_open
            || address.is_some_and(|address| address.is_loopback())
            || name.eq_ignore_ascii_case("localhost")
            || self.hosts.iter().any(|host| host.eq_ignore_ascii_case(name))
    }

    fn trusts(&self, origin: &str, host: &Authority) -> bool {
        let place = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
        place.is_some_and(|place| place == host)
            || self.origins.iter().any(|allowed| allowed == "*" || allowed == origin)
    }
}

fn host(headers: &HeaderMap) -> Option<Authority> {
    authority(headers.get(header::HOST)?.to_str().ok()?)
}

fn authority(text: &str) -> Option<Authority> {
    text.parse().ok().filter(|_| !text.contains('@'))
}

/// An entry of `allowed_origins`, spelt as browsers send it.
fn allowed_origin(entry: &str, needs_tokens: bool) -> Result<String, StartError> {
    match entry {
        "*" if needs_tokens => Ok(entry.to_owned()),
        "*" => Err(StartError::WildcardOriginWithoutAuth),
        _ => Ok(web_url("allowed_origins", entry)?.origin().ascii_serialization()),
    }
}

fn web_url(setting: &'static str, text: &str) -> Result<Url, StartError> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https") && !url.as_str().contains(['*', '?', '#', '@'])
    };
    let url = Url::parse(text).ok().filter(is_plain);
    url.ok_or(StartError::InvalidUrl { setting })
}

#[cfg(test)]
mod tests {
    use askql_service::Environment;

    use super::*;

    fn site(settings: &str, is_loopback: bool) -> Result<Site, StartError> {
        let text = format!("[http]\n{settings}");
        Site::new(
            &Config::parse(&text, ".".as_ref(), &Environment::default()).unwrap(),
            is_loopback,
        )
    }

    fn admits(site: &Site, host: &str, origin: Option<&str>) -> bool {
        let mut headers = HeaderMap::from_iter([(header::HOST, host.parse().unwrap())]);
        headers.extend(origin.map(|origin| (header::ORIGIN, origin.parse().unwrap())));
        site.admit(&headers).is_ok()
    }

    #[test]
    fn on_loopback_only_its_own_names_and_its_own_page_pass() {
        let site = site("", true).unwrap();
        for host in ["localhost:8080", "LOCALHOST", "127.0.0.1:8080", "[::1]:8080"] {
            assert!(admits(&site, host, None), "{host}");
            assert!(admits(&site, host, Some(&format!("http://{host}"))), "{host}");
        }
        assert!(site.admit(&HeaderMap::new()).is_ok());
        for host in ["a.example", "localhost.a.example", "a.example@localhost", "0.0.0.0", ""] {
            assert!(!admits(&site, host, None), "{host}");
        }
        for origin in ["http://a.example", "http://localhost:3000", "null", "localhost:8080"] {
            assert!(!admits(&site, "localhost:8080", Some(origin)), "{origin}");
        }
    }

    #[test]
    fn beyond_loopback_any_name_passes_until_some_are_listed() {
        assert!(admits(&site("", false).unwrap(), "askql:8080", None));
        let listed = site("public_url = 'https://ask.example.com/'", false).unwrap();
        assert!(admits(&listed, "ask.example.com", Some("https://ask.example.com")));
        assert!(admits(&listed, "192.0.2.7:8080", Some("https://ask.example.com")));
        assert!(!admits(&listed, "askql:8080", None));
    }

    #[test]
    fn listed_origins_are_read_as_browsers_spell_them() {
        let site = site("allowed_origins = ['https://App.example.com:443/']", true).unwrap();
        assert!(admits(&site, "localhost", Some("https://app.example.com")));
        assert!(!admits(&site, "localhost", Some("http://app.example.com")));
    }

    #[test]
    fn entries_that_could_never_match_or_match_everything_are_refused() {
        for settings in [
            "allowed_origins = ['*']",
            "allowed_origins = ['app.example.com']",
            "allowed_origins = ['https://*.example.com']",
            "allowed_hosts = ['https://ask.example.com']",
            "allowed_hosts = ['*']",
            "public_url = 'ask.example.com'",
        ] {
            assert!(site(settings, true).is_err(), "{settings}");
        }
    }
}
