//! Finding the database's file, and noticing when it changes.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{self, Path, PathBuf};
use std::time::SystemTime;

use crate::OpenError;

/// The absolute path of a file that exists and is a database.
pub(super) fn locate(location: &str, folder: &Path) -> Result<PathBuf, OpenError> {
    let path = folder.join(location.strip_suffix("?mode=ro").unwrap_or(location));
    // Absolute, because SQLite reads a name that begins with "file:" as a URI with options.
    let checked = check(&path).and_then(|()| path::absolute(&path));
    checked.map_err(|error| match error.kind() {
        // Most likely a mistyped URL or a list of keywords, either of which may hold a password.
        _ if location.contains(['@', '=']) && !path.exists() => OpenError(
            "the database is neither an existing file nor a URL such as \
             postgres://user:password@host/database"
                .into(),
        ),
        ErrorKind::NotFound => OpenError(format!("{} does not exist", path.display())),
        _ => OpenError(format!("cannot open {}: {error}", path.display())),
    })
}

fn check(path: &Path) -> io::Result<()> {
    const HEADER: &[u8] = b"SQLite format 3\0";
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a file"));
    }
    let mut start = Vec::new();
    File::open(path)?.take(HEADER.len() as u64).read_to_end(&mut start)?;
    // To SQLite, an empty file is a database with no tables.
    if start.is_empty() || start == HEADER {
        return Ok(());
    }
    Err(io::Error::other("it is not a SQLite database"))
}

/// Differs once a file is replaced. An open connection would go on reading the old one.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct FileVersion {
    pub size: u64,
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
}

impl FileVersion {
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        Some(Self {
            size: file.len(),
            created: file.created().ok(),
            modified: file.modified().ok(),
        })
    }
}
