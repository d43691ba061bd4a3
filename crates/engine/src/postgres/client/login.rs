//! The startup phase of a session, with authentication.

use std::io;

use askql_catalog::Secret;
use bytes::Buf;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{
    self, SCRAM_SHA_256, SCRAM_SHA_256_PLUS, ScramSha256,
};
use postgres_protocol::message::frontend;

use super::connect::Link;
use super::wire::{Wire, protocol_error, tag};
use crate::postgres::target::{ChannelBinding, Target};

const MAX_REQUEST_BYTES: usize = 4 << 10;

/// What the server asks for.
mod request {
    pub const NOTHING_MORE: i32 = 0;
    pub const CLEARTEXT: i32 = 3;
    pub const MD5: i32 = 5;
    pub const SASL: i32 = 10;
    pub const SASL_CONTINUE: i32 = 11;
    pub const SASL_FINAL: i32 = 12;
}

/// Identifies the session in a CancelRequest.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct BackendKeyData {
    pub process_id: i32,
    pub secret_key: i32,
}

/// What the server reports between authentication and the first ReadyForQuery.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct StartupResponse {
    pub key: BackendKeyData,
    /// The database stores text as bytes of no known encoding.
    pub is_sql_ascii: bool,
}

pub(super) async fn log_in(
    wire: &mut Wire,
    link: &Link,
    target: &Target,
    password: Option<&Secret>,
) -> io::Result<StartupResponse> {
    // Poolers refuse parameters that they do not know, so all else is set afterwards.
    let parameters = [
        ("user", target.user.as_str()),
        ("database", &target.database),
        ("application_name", &target.application_name),
        ("client_encoding", "UTF8"),
    ];
    let options = target.options.as_deref().map(|options| ("options", options));
    frontend::startup_message(parameters.into_iter().chain(options), &mut wire.outgoing)?;
    authenticate(wire, link, target, password).await?;
    let mut startup = StartupResponse::default();
    loop {
        match wire.next().await?.0 {
            tag::BACKEND_KEY => {
                let mut body = wire.body(8).await?;
                let (process_id, secret_key) = (body.try_get_i32()?, body.try_get_i32()?);
                startup.key = BackendKeyData { process_id, secret_key };
            }
            tag::PARAMETER_STATUS => {
                startup.is_sql_ascii |=
                    wire.body(MAX_REQUEST_BYTES).await? == b"server_encoding\0SQL_ASCII\0";
            }
            tag::ERROR => return Err(io::Error::other(wire.error().await?.message)),
            tag::READY => return Ok(startup),
            _ => {}
        }
    }
}

async fn authenticate(
    wire: &mut Wire,
    link: &Link,
    target: &Target,
    password: Option<&Secret>,
) -> io::Result<()> {
    let password = || {
        let missing = || {
            io::Error::other(
                "the server asks for a password, and the URL has none; the environment's \
                 PGPASSWORD is sent to a host from askql.toml or .env only with --config",
            )
        };
        password.map(|password| password.expose().as_bytes()).ok_or_else(missing)
    };
    let (method, data) = next_request(wire).await?;
    let offers_binding = method == request::SASL
        && data.split(|&byte| byte == 0).any(|name| name == SCRAM_SHA_256_PLUS.as_bytes());
    let binding =
        link.binding.clone().filter(|_| target.channel_binding != ChannelBinding::Disable);
    if target.channel_binding == ChannelBinding::Require && !(offers_binding && binding.is_some()) {
        return Err(io::Error::other("channel_binding=require needs SCRAM over TLS"));
    }
    match method {
        request::NOTHING_MORE => return Ok(()),
        request::CLEARTEXT => frontend::password_message(password()?, &mut wire.outgoing)?,
        request::MD5 => {
            let salt = data.try_into().map_err(|_| protocol_error())?;
            let hash = md5_hash(target.user.as_bytes(), password()?, salt);
            frontend::password_message(hash.as_bytes(), &mut wire.outgoing)?;
        }
        request::SASL => {
            let (mechanism, binding) = match binding {
                Some(hash) if offers_binding => {
                    (SCRAM_SHA_256_PLUS, sasl::ChannelBinding::tls_server_end_point(hash))
                }
                Some(_) => (SCRAM_SHA_256, sasl::ChannelBinding::unrequested()),
                None => (SCRAM_SHA_256, sasl::ChannelBinding::unsupported()),
            };
            scram(wire, mechanism, ScramSha256::new(password()?, binding)).await?;
        }
        _ => {
            let message = "the server asks for GSSAPI or SSPI; use a password or a certificate";
            return Err(io::Error::other(message));
        }
    }
    expect(wire, request::NOTHING_MORE).await.map(drop)
}

async fn scram(wire: &mut Wire, mechanism: &str, mut exchange: ScramSha256) -> io::Result<()> {
    frontend::sasl_initial_response(mechanism, exchange.message(), &mut wire.outgoing)?;
    exchange.update(&expect(wire, request::SASL_CONTINUE).await?)?;
    frontend::sasl_response(exchange.message(), &mut wire.outgoing)?;
    exchange.finish(&expect(wire, request::SASL_FINAL).await?)
}

async fn expect(wire: &mut Wire, expected: i32) -> io::Result<Vec<u8>> {
    let (method, data) = next_request(wire).await?;
    if method == expected { Ok(data) } else { Err(protocol_error()) }
}

/// Sends what is waiting, and reads what the server asks for next.
async fn next_request(wire: &mut Wire) -> io::Result<(i32, Vec<u8>)> {
    wire.flush().await?;
    loop {
        match wire.next().await?.0 {
            tag::AUTHENTICATION => {
                let mut body = wire.body(MAX_REQUEST_BYTES).await?;
                return Ok((body.try_get_i32()?, body.to_vec()));
            }
            tag::ERROR => return Err(io::Error::other(wire.error().await?.message)),
            tag::NOTICE => {}
            _ => return Err(protocol_error()),
        }
    }
}
