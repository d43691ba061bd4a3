//! Opens a socket to the server, encrypted as the URL asks.

use std::io;
use std::sync::Arc;

use bytes::BytesMut;
use postgres_protocol::message::frontend;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;

use super::channel_binding::hash_server_certificate;
use super::wire::{Stream, protocol_error};
use crate::connection::{TlsMode, explain_tls_error};
use crate::postgres::target::Target;

/// What kind of link a session has.
#[derive(Debug, Clone, Default)]
pub(in crate::postgres) struct Link {
    /// `None` on a Unix socket.
    pub is_encrypted: Option<bool>,
    pub is_loopback: bool,
    /// The hash of the server's certificate that SCRAM binds a login to.
    pub(super) binding: Option<Vec<u8>>,
}

pub(super) async fn connect(target: &Target) -> io::Result<(Box<dyn Stream>, Link)> {
    #[cfg(unix)]
    if target.is_unix_socket() {
        let path = crate::postgres::target::socket_path(&target.host, target.port);
        let stream = tokio::net::UnixStream::connect(path).await?;
        return Ok((Box::new(stream), Link { is_loopback: true, ..Link::default() }));
    }
    let mut socket = open_socket(target).await?;
    let is_loopback = socket.peer_addr()?.ip().to_canonical().is_loopback();
    let plain = Link { is_encrypted: Some(false), is_loopback, binding: None };
    match target.tls.mode {
        TlsMode::Disable => Ok((Box::new(socket), plain)),
        _ if offers_tls(&mut socket).await? => {
            let (stream, binding) = encrypt(socket, target).await?;
            Ok((stream, Link { is_encrypted: Some(true), is_loopback, binding }))
        }
        TlsMode::Prefer => Ok((Box::new(socket), plain)),
        _ => Err(io::Error::other("the server does not offer TLS, which sslmode asks for")),
    }
}

async fn open_socket(target: &Target) -> io::Result<TcpStream> {
    let socket = match target.hostaddr {
        Some(address) => TcpStream::connect((address, target.port)).await?,
        None => TcpStream::connect((target.host.as_str(), target.port)).await?,
    };
    socket.set_nodelay(true)?;
    Ok(socket)
}

async fn offers_tls(socket: &mut TcpStream) -> io::Result<bool> {
    let mut request = BytesMut::new();
    frontend::ssl_request(&mut request);
    socket.write_all(&request).await?;
    // One byte and no more: what follows it must pass through TLS.
    match socket.read_u8().await? {
        b'S' => Ok(true),
        b'N' => Ok(false),
        _ => Err(protocol_error()),
    }
}

async fn encrypt(
    socket: TcpStream,
    target: &Target,
) -> io::Result<(Box<dyn Stream>, Option<Vec<u8>>)> {
    let mut config = target.tls.client_config().map_err(io::Error::other)?;
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    // A host that no certificate could name, such as a container's, can still be encrypted to.
    let address = ServerName::from(socket.peer_addr()?.ip());
    let name = match ServerName::try_from(target.host.clone()) {
        Ok(name) => name,
        Err(error) if target.tls.mode == TlsMode::VerifyFull => {
            return Err(io::Error::other(error));
        }
        Err(_) => address,
    };
    let connecting = TlsConnector::from(Arc::new(config)).connect(name, socket);
    let stream = connecting.await.map_err(|error| explain_tls_error(error, &target.host))?;
    let certificates = stream.get_ref().1.peer_certificates().unwrap_or_default();
    let binding = certificates.first().and_then(|der| hash_server_certificate(der));
    Ok((Box::new(stream), binding))
}
