//! The revisions of MCP that askql speaks, and which of them a request follows.

use super::error::{Error, ErrorKind};
use super::message::Request;

const STATELESS: &str = "2026-07-28";
const NEWEST_HANDSHAKE: &str = "2025-11-25";

/// Newest first. The clients of the last two ignore what was added since, and would hang up if
/// offered anything else.
pub const SUPPORTED: [&str; 5] =
    [STATELESS, NEWEST_HANDSHAKE, "2025-06-18", "2025-03-26", "2024-11-05"];

/// The revisions fall into two groups, and within one askql answers alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Era {
    /// Up to 2025-11-25, a client opens with `initialize`.
    Handshake,
    /// From 2026-07-28, each request names its revision in `_meta`.
    Stateless,
}

impl Era {
    /// The era of `request`, given the version that its transport declared, if any.
    pub fn of(request: &Request, declared: Option<&str>) -> Result<Self, Error> {
        let meta = request.params.meta.as_ref();
        let version = request.protocol_version();
        let era = match version.or(declared) {
            // Whatever its header says, a bare `initialize` is there to negotiate.
            _ if version.is_none() && request.method == "initialize" => Self::Handshake,
            Some(STATELESS) => Self::Stateless,
            Some(other) if !SUPPORTED.contains(&other) => {
                return Err(Error::unsupported_version(other));
            }
            _ if matches!(&*request.method, "server/discover" | "subscriptions/listen") => {
                Self::Stateless
            }
            _ => Self::Handshake,
        };
        let has_capabilities = meta.is_some_and(|meta| meta.client_capabilities.is_some());
        if era == Self::Stateless && !(version.is_some() && has_capabilities) {
            let message = "params._meta needs io.modelcontextprotocol/protocolVersion \
                           and io.modelcontextprotocol/clientCapabilities";
            return Err(Error::new(ErrorKind::MissingMeta, message));
        }
        Ok(era)
    }
}

/// The revision that answers an `initialize`: the client's own, or else the newest that has one.
pub fn negotiate(requested: Option<&str>) -> &str {
    let has_handshake = |version: &&str| *version != STATELESS && SUPPORTED.contains(version);
    requested.filter(has_handshake).unwrap_or(NEWEST_HANDSHAKE)
}
