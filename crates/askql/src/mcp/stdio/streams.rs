//! The standard streams, polled by the runtime where the platform allows it.
//!
//! Tokio's own handles pass every read and write to another thread, which takes longer than a
//! lookup does. They remain for terminals, files and Windows.

use tokio::io::{AsyncRead, AsyncWrite};

pub type Input = Box<dyn AsyncRead + Send + Unpin>;
pub type Output = Box<dyn AsyncWrite + Send + Unpin>;

#[cfg(unix)]
pub use unix::open;

#[cfg(not(unix))]
pub fn open() -> std::io::Result<(Input, Output, impl Sized)> {
    Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout()), ()))
}

#[cfg(unix)]
mod unix {
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::fs::FileTypeExt;
    use std::os::unix::net;

    use tokio::net::UnixStream;
    use tokio::net::unix::pipe;

    use super::{Input, Output};

    /// The streams, and a guard to keep for as long as they are used.
    pub fn open() -> io::Result<(Input, Output, impl Sized)> {
        let mut restore = Restore(Vec::new());
        let input: Input = match restore.adopt(io::stdin())? {
            Stream::Pipe(file) => Box::new(pipe::Receiver::from_file(file)?),
            Stream::Socket(socket) => Box::new(socket),
            Stream::Other => Box::new(tokio::io::stdin()),
        };
        let output: Output = match restore.adopt(io::stdout())? {
            Stream::Pipe(file) => Box::new(pipe::Sender::from_file(file)?),
            Stream::Socket(socket) => Box::new(socket),
            Stream::Other => Box::new(tokio::io::stdout()),
        };
        Ok((input, output, restore))
    }

    enum Stream {
        Pipe(File),
        /// Node.js gives its children socket pairs.
        Socket(UnixStream),
        Other,
    }

    /// Makes the streams block again when dropped: a shell that shares them would not expect
    /// otherwise. The standard library can set that mode only through a socket's type.
    struct Restore(Vec<net::UnixStream>);

    impl Restore {
        fn adopt(&mut self, handle: impl AsFd) -> io::Result<Stream> {
            let file = File::from(handle.as_fd().try_clone_to_owned()?);
            let kind = file.metadata()?.file_type();
            if !kind.is_fifo() && !kind.is_socket() {
                return Ok(Stream::Other);
            }
            self.0.push(OwnedFd::from(file.try_clone()?).into());
            if kind.is_fifo() {
                return Ok(Stream::Pipe(file));
            }
            let socket = net::UnixStream::from(OwnedFd::from(file));
            socket.set_nonblocking(true)?;
            UnixStream::from_std(socket).map(Stream::Socket)
        }
    }

    impl Drop for Restore {
        fn drop(&mut self) {
            self.0.iter().for_each(|stream| drop(stream.set_nonblocking(false)));
        }
    }
}
