//! Reads a server's messages header first, so that one of any size can be skipped unbuffered.

use std::io;

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::failure::ServerError;

const HEADER_BYTES: usize = 5;
const READ_BYTES: usize = 64 << 10;

/// What is read of an error. It may quote a value of any size.
const MAX_ERROR_BYTES: usize = 8 << 10;

/// The first byte of each message that this client acts on.
pub(super) mod tag {
    pub const AUTHENTICATION: u8 = b'R';
    pub const BACKEND_KEY: u8 = b'K';
    pub const BIND_COMPLETE: u8 = b'2';
    pub const COMMAND_COMPLETE: u8 = b'C';
    pub const DATA_ROW: u8 = b'D';
    pub const ERROR: u8 = b'E';
    pub const NOTICE: u8 = b'N';
    pub const PARAMETER_STATUS: u8 = b'S';
    pub const PARSE_COMPLETE: u8 = b'1';
    pub const READY: u8 = b'Z';
    pub const ROW_DESCRIPTION: u8 = b'T';
}

pub(super) trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Stream for T {}

pub(super) struct Wire {
    stream: Box<dyn Stream>,
    incoming: BytesMut,
    /// The bytes of the current message's body that `next` has yet to step over.
    body_bytes: usize,
    /// Messages that wait for `flush`.
    pub outgoing: BytesMut,
}

impl Wire {
    pub fn new(stream: Box<dyn Stream>) -> Self {
        Self { stream, incoming: BytesMut::new(), body_bytes: 0, outgoing: BytesMut::new() }
    }

    pub async fn flush(&mut self) -> io::Result<()> {
        self.stream.write_all_buf(&mut self.outgoing).await?;
        self.stream.flush().await
    }

    /// Moves to the next message, and returns its tag and the size of its body.
    ///
    /// Dropping the future loses nothing, so it can be called again.
    pub async fn next(&mut self) -> io::Result<(u8, usize)> {
        loop {
            let skipped = self.body_bytes.min(self.incoming.len());
            self.incoming.advance(skipped);
            self.body_bytes -= skipped;
            if self.incoming.len() >= HEADER_BYTES {
                let tag = self.incoming.get_u8();
                // The length counts itself.
                let length = self.incoming.get_u32() as usize;
                self.body_bytes = length.checked_sub(4).ok_or_else(protocol_error)?;
                return Ok((tag, self.body_bytes));
            }
            self.fill().await?;
        }
    }

    /// The current message's body, or its first `limit` bytes.
    pub async fn body(&mut self, limit: usize) -> io::Result<&[u8]> {
        let size = self.body_bytes.min(limit);
        while self.incoming.len() < size {
            self.fill().await?;
        }
        Ok(&self.incoming[..size])
    }

    /// The current message, which is an error.
    pub async fn error(&mut self) -> io::Result<ServerError> {
        self.body(MAX_ERROR_BYTES).await.map(ServerError::parse)
    }

    /// Skips to the end of the reply. Returns whether the session is then outside any transaction.
    pub async fn skip_until_ready(&mut self) -> io::Result<bool> {
        while self.next().await?.0 != tag::READY {}
        self.is_idle().await
    }

    /// What the current message, which says that the server is ready, tells of the transaction.
    pub async fn is_idle(&mut self) -> io::Result<bool> {
        Ok(self.body(1).await? == b"I")
    }

    async fn fill(&mut self) -> io::Result<()> {
        if self.incoming.capacity() - self.incoming.len() < READ_BYTES / 4 {
            self.incoming.reserve(READ_BYTES);
        }
        match self.stream.read_buf(&mut self.incoming).await? {
            0 => Err(io::Error::new(io::ErrorKind::UnexpectedEof, "connection closed by server")),
            _ => Ok(()),
        }
    }
}

pub(super) fn protocol_error() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the reply is not in PostgreSQL's protocol")
}
