//! The demo: the permits office of an imaginary city, as a SQLite file with notes and questions.

#[cfg(feature = "sqlite")]
mod dice;
#[cfg(feature = "sqlite")]
mod enforcement;
#[cfg(feature = "sqlite")]
mod names;
#[cfg(feature = "sqlite")]
mod permits;
#[cfg(feature = "sqlite")]
mod records;
#[cfg(test)]
mod tests;
#[cfg(feature = "sqlite")]
mod town;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// The demo's name as a source.
pub const NAME: &str = "demo";

/// The demo's notes and verified questions: a `[sources.demo]` table that lacks only its `url`.
pub const CONFIG: &str = include_str!("config.toml");

/// The demo's model-labelled question set for `eval`, as JSON Lines.
pub const QUESTIONS: &str = include_str!("questions.jsonl");

/// SQLite keeps this in the file's header, which is how a demo is told from anybody's own file.
const APPLICATION_ID: [u8; 4] = *b"askq";
const APPLICATION_ID_OFFSET: usize = 68;

/// What [`build`] wrote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    pub tables: usize,
    pub rows: usize,
}

/// Why the demo was not built.
#[derive(Debug, thiserror::Error)]
pub enum DemoError {
    #[error("{} exists and is not askql's demo database, so it was left alone; name another path", .0.display())]
    NotOurs(PathBuf),
    #[error("cannot write the demo database to {}: {cause}", .path.display())]
    Write { path: PathBuf, cause: io::Error },
}

/// Where the demo is kept when askql builds it by itself.
pub fn path_in(home: &Path) -> PathBuf {
    home.join("demo.sqlite")
}

/// Builds the demo database at `path`, creating its folder and replacing only an earlier demo.
///
/// The file appears whole or not at all, so several processes may build it at once.
pub fn build(path: &Path) -> Result<Summary, DemoError> {
    let failed = |cause| DemoError::Write { path: path.to_owned(), cause };
    let (draft, summary) = draft_beside(path).map_err(failed)?;
    match draft.persist_noclobber(path) {
        Ok(_) => {}
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => {
            if !is_demo(path).map_err(failed)? {
                return Err(DemoError::NotOurs(path.to_owned()));
            }
            refusal.file.persist(path).map_err(|refusal| failed(refusal.error))?;
        }
        Err(refusal) => return Err(failed(refusal.error)),
    }
    Ok(summary)
}

/// Writes the database to a temporary file in the same folder, from where a rename is atomic.
fn draft_beside(path: &Path) -> io::Result<(NamedTempFile, Summary)> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // `make_in` gives the file ordinary permissions, where `tempfile_in` would make it private.
    let draft =
        tempfile::Builder::new().prefix(".askql-").make_in(folder, |p| File::create_new(p))?;
    let summary = populate(draft.path()).map_err(io::Error::other)?;
    draft.as_file().sync_all()?;
    Ok((draft, summary))
}

#[cfg(not(feature = "sqlite"))]
fn populate(_: &Path) -> Result<Summary, &'static str> {
    Err("it needs the Cargo feature \"sqlite\", which this build of askql lacks; pass --db")
}

#[cfg(feature = "sqlite")]
fn populate(path: &Path) -> rusqlite::Result<Summary> {
    const SEED: u64 = 42;

    let mut connection = rusqlite::Connection::open(path)?;
    // A draft that fails is thrown away, so it needs no journal.
    connection.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
    let transaction = connection.transaction()?;
    transaction.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    transaction.execute_batch(include_str!("schema.sql"))?;

    let (mut dice, mut records) = (dice::Dice::new(SEED), records::Records::new(&transaction));
    let properties = town::write(&mut dice, &mut records)?;
    permits::write(&mut dice, &mut records, &properties)?;
    enforcement::write(&mut dice, &mut records, &properties)?;
    let summary = records.finish();
    transaction.commit()?;
    Ok(summary)
}

fn is_demo(path: &Path) -> io::Result<bool> {
    if !fs::symlink_metadata(path)?.is_file() {
        return Ok(false);
    }
    let mut header = Vec::new();
    let length = APPLICATION_ID_OFFSET + APPLICATION_ID.len();
    File::open(path)?.take(length as u64).read_to_end(&mut header)?;
    Ok(header.starts_with(b"SQLite format 3\0")
        && header.get(APPLICATION_ID_OFFSET..) == Some(&APPLICATION_ID[..]))
}
