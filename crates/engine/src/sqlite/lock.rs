//! SQLite's SHARED lock on a database file, taken without starting a transaction.
//!
//! A transaction on a WAL-mode file creates its `-wal` and `-shm` files, so the lock is taken
//! through the VFS. `std::fs::File` cannot do this job: closing any descriptor of a file releases
//! every POSIX lock that the process holds on it, and only SQLite's VFS defers the close.

#![expect(unsafe_code, reason = "rusqlite has no wrapper for sqlite3_io_methods")]

use std::ffi::c_int;
use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, Error, OpenFlags, Result, ffi};

/// The same as rusqlite's default `busy_timeout`.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_millis(1);

/// The header's "file format read version", and its value in WAL mode.
const READ_VERSION_OFFSET: i64 = 19;
const WAL_READ_VERSION: u8 = 2;

/// While this lock is held, no connection can delete the `-wal` and `-shm` files or change the
/// journal mode. It does not block writers in WAL mode. Closing the connection releases it.
pub(super) struct SharedLock {
    connection: Connection,
}

impl SharedLock {
    pub fn acquire(path: &Path) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let lock = Self { connection: Connection::open_with_flags(path, flags)? };
        let (file, methods) = lock.get_file()?;
        let lock_file = methods.xLock.ok_or_else(|| to_error(ffi::SQLITE_MISUSE))?;
        let deadline = Instant::now() + BUSY_TIMEOUT;
        loop {
            // SAFETY: `file` is open while the connection is, and nothing else uses the connection.
            match unsafe { lock_file(file, ffi::SQLITE_LOCK_SHARED) } {
                ffi::SQLITE_OK => return Ok(lock),
                ffi::SQLITE_BUSY if Instant::now() < deadline => std::thread::sleep(RETRY_DELAY),
                code => return Err(to_error(code)),
            }
        }
    }

    /// Whether the file's header says that it is in WAL mode.
    pub fn is_wal_mode(&self) -> Result<bool> {
        let (file, methods) = self.get_file()?;
        let read_file = methods.xRead.ok_or_else(|| to_error(ffi::SQLITE_MISUSE))?;
        let mut version = 0_u8;
        // SAFETY: `file` is open, and the buffer has room for the one byte that is read.
        match unsafe { read_file(file, (&raw mut version).cast(), 1, READ_VERSION_OFFSET) } {
            ffi::SQLITE_OK | ffi::SQLITE_IOERR_SHORT_READ => Ok(version == WAL_READ_VERSION),
            code => Err(to_error(code)),
        }
    }

    fn get_file(&self) -> Result<(*mut ffi::sqlite3_file, &ffi::sqlite3_io_methods)> {
        let mut file: *mut ffi::sqlite3_file = std::ptr::null_mut();
        // SAFETY: SQLITE_FCNTL_FILE_POINTER writes one `sqlite3_file *`, which the connection owns.
        // Both pointers are checked for null before they are dereferenced.
        let methods = unsafe {
            ffi::sqlite3_file_control(
                self.connection.handle(),
                c"main".as_ptr(),
                ffi::SQLITE_FCNTL_FILE_POINTER,
                (&raw mut file).cast(),
            );
            file.as_ref().and_then(|file| file.pMethods.as_ref())
        };
        Ok((file, methods.ok_or_else(|| to_error(ffi::SQLITE_CANTOPEN))?))
    }
}

fn to_error(code: c_int) -> Error {
    Error::SqliteFailure(ffi::Error::new(code), Some(ffi::code_to_str(code).to_owned()))
}
