//! The results of an unfinished evaluation, kept so that it can go on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use super::{Evaluation, Graded};
use crate::private_fs::{create_private_directory, private_file};
use crate::{FileError, Service};

pub(super) struct Checkpoint {
    path: PathBuf,
    file: File,
}

impl Checkpoint {
    /// The checkpoint of this very evaluation, and the results that it holds by question number.
    pub fn open(
        service: &Service,
        evaluation: Evaluation<'_>,
    ) -> Result<(Self, BTreeMap<usize, Graded>), FileError> {
        let directory = service.config().home.join("eval");
        let path = directory.join(format!("{:016x}.jsonl", fingerprint(service, evaluation)));
        let mut earlier = Vec::new();
        let file = create_private_directory(&directory).and_then(|()| {
            let mut file = private_file().create(true).read(true).append(true).open(&path)?;
            if !evaluation.restart {
                file.read_to_end(&mut earlier)?;
                return Ok(file);
            }
            private_file().write(true).truncate(true).open(&path).map(|_| file)
        });
        let file = file.map_err(|error| FileError::new(&path, error))?;
        // A line that the interruption tore is skipped, and its question is asked again.
        let lines = earlier.split(|byte| *byte == b'\n');
        Ok((
            Self { path, file },
            lines.filter_map(|line| serde_json::from_slice(line).ok()).collect(),
        ))
    }

    pub fn record(&mut self, index: usize, graded: &Graded) -> Result<(), FileError> {
        let line = format!("\n{}", serde_json::json!([index, graded]));
        self.file.write_all(line.as_bytes()).map_err(|error| FileError::new(&self.path, error))
    }

    /// A finished evaluation leaves nothing behind, so the next one measures afresh.
    pub fn remove(self) -> Result<(), FileError> {
        drop(self.file);
        match fs::remove_file(&self.path) {
            // Another run of the same evaluation may have finished first.
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(FileError::new(&self.path, error))
            }
            _ => Ok(()),
        }
    }
}

/// Changes with anything that askql knows to affect a result: a new note starts a new evaluation.
fn fingerprint(service: &Service, evaluation: Evaluation<'_>) -> u64 {
    let config = service.config();
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), evaluation.questions, evaluation.predictions, &config.tenant)
        .hash(&mut hasher);
    for source in &config.sources {
        (format!("{source:?}"), source.connection.url.expose()).hash(&mut hasher);
    }
    service.model.as_ref().map(|model| model.backend()).hash(&mut hasher);
    for name in ["ASKQL_MODEL", "ANTHROPIC_BASE_URL", "OPENAI_BASE_URL"] {
        config.environment.get(name).hash(&mut hasher);
    }
    hasher.finish()
}
