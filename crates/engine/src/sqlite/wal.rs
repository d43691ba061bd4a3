//! Reads a WAL-mode file without creating its `-wal` and `-shm` files or keeping them alive.
//!
//! A read-only connection creates both files and cannot delete them. Created by another user, they
//! make the owner's writes fail. An idle connection also stops the last writer from deleting them,
//! and SQLite then applies the old `-wal` file to any database that replaces this one.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use url::Url;

use super::lock::SharedLock;
use super::query::engine_error;
use super::session::connect;
use crate::EngineError;

/// A WAL-mode database under a SHARED lock, so its `-wal` and `-shm` files cannot disappear.
pub(super) struct WalDatabase {
    /// With symbolic links resolved, as SQLite names the `-wal` and `-shm` files.
    path: PathBuf,
    _lock: SharedLock,
}

#[derive(PartialEq, Eq)]
enum WalState {
    /// The main file holds every committed transaction.
    Unused,
    /// Both files exist, so a connection can take part in SQLite's WAL locking.
    Shared,
    /// The `-wal` file has content but no `-shm` file, as in a copy of a live database.
    MissingIndex,
}

impl WalDatabase {
    /// Returns `None` for a file that uses a rollback journal.
    pub fn lock(path: &Path) -> Result<Option<Self>, EngineError> {
        let path = fs::canonicalize(path).map_err(|error| {
            EngineError::Unavailable(format!("unable to open database file: {error}"))
        })?;
        let lock = SharedLock::acquire(&path).map_err(engine_error)?;
        // SQLite uses a `-wal` file that has content, whatever the header says.
        let is_wal = lock.is_wal_mode().map_err(engine_error)?
            || get_sidecar_size(&path, "-wal").is_some_and(|size| size > 0);
        Ok(is_wal.then_some(Self { path, _lock: lock }))
    }

    /// Calls `read` on a temporary connection, and once more if a writer arrived meanwhile.
    pub fn read<T>(self, mut read: impl FnMut(&mut Connection) -> T) -> Result<T, EngineError> {
        if self.get_state() == WalState::Unused {
            let result = connect(self.format_immutable_uri()?).map(|mut c| read(&mut c));
            // A writer creates both files before it changes anything, and the lock keeps them there.
            if self.get_state() == WalState::Unused {
                return result;
            }
        }
        if self.get_state() == WalState::MissingIndex && !self.can_create_sidecar() {
            return Err(EngineError::Unavailable(
                "the database has a -wal file but no -shm file, and one created by this user would \
                 block the owner's writes; open the database once as its owner"
                    .into(),
            ));
        }
        Ok(read(&mut connect(&self.path)?))
    }

    fn get_state(&self) -> WalState {
        match (get_sidecar_size(&self.path, "-wal"), get_sidecar_size(&self.path, "-shm")) {
            (None, _) | (Some(0), None) => WalState::Unused,
            (Some(_), Some(_)) => WalState::Shared,
            (Some(_), None) => WalState::MissingIndex,
        }
    }

    fn format_immutable_uri(&self) -> Result<String, EngineError> {
        let url = Url::from_file_path(&self.path)
            .map_err(|()| EngineError::Unavailable("the path is not a valid file URI".into()))?;
        Ok(format!("{url}?immutable=1"))
    }

    /// Whether a new `-shm` file would belong to the database's owner. As root, SQLite chowns it.
    #[cfg(unix)]
    #[expect(unsafe_code, reason = "std has no geteuid")]
    fn can_create_sidecar(&self) -> bool {
        use std::os::unix::fs::MetadataExt;
        // SAFETY: geteuid takes no arguments and cannot fail.
        let user_id = unsafe { libc::geteuid() };
        user_id == 0 || fs::metadata(&self.path).is_ok_and(|file| file.uid() == user_id)
    }

    /// A new file inherits the directory's access control list.
    #[cfg(not(unix))]
    fn can_create_sidecar(&self) -> bool {
        true
    }
}

fn get_sidecar_size(database_path: &Path, suffix: &str) -> Option<u64> {
    let mut path = database_path.as_os_str().to_owned();
    path.push(suffix);
    fs::metadata(path).ok().map(|file| file.len())
}
