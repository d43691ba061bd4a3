//! Connections that can only read.

use std::path::{Path, PathBuf};

use deadpool::managed::{Manager, Metrics, RecycleResult};
use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, OpenFlags};

use super::file::FileVersion;
use super::fingerprint::FingerprintCache;
use super::math;
use super::query::engine_error;
use super::wal::WalDatabase;
use crate::EngineError;

/// The longest value that a query may handle on the way to its result, unless `max_bytes` is more.
const MAX_VALUE_BYTES: usize = 16 << 20;

/// SQLite's memory across the whole process. Sorts and temporary tables spill to disk long before.
const MAX_HEAP_BYTES: i64 = 256 << 20;

const STEPS_BETWEEN_CHECKS: i32 = 1000;

/// Opens the pool's sessions.
pub(super) struct Sessions {
    pub path: PathBuf,
}

pub(super) struct Session {
    path: PathBuf,
    /// Kept between queries, unless the file is in WAL mode.
    idle_connection: Option<IdleConnection>,
}

struct IdleConnection {
    connection: Connection,
    fingerprint: FingerprintCache,
    /// The version of the file that `connection` opened.
    version: Option<FileVersion>,
}

impl Manager for Sessions {
    type Type = Session;
    type Error = EngineError;

    async fn create(&self) -> Result<Session, EngineError> {
        Ok(Session { path: self.path.clone(), idle_connection: None })
    }

    async fn recycle(&self, _: &mut Session, _: &Metrics) -> RecycleResult<EngineError> {
        Ok(())
    }
}

impl Session {
    /// Calls `read` on a connection to the current file. It blocks, and may call `read` twice.
    pub fn read<T>(
        &mut self,
        mut read: impl FnMut(&mut Connection, &mut FingerprintCache) -> rusqlite::Result<T>,
    ) -> Result<T, EngineError> {
        let version = FileVersion::of(&self.path);
        let mut idle = match self.idle_connection.take().filter(|idle| idle.version == version) {
            Some(idle) => idle,
            None => {
                if let Some(database) = WalDatabase::lock(&self.path)? {
                    let result = database.read(|connection| {
                        restrict(connection)?;
                        read(connection, &mut FingerprintCache::default())
                    })?;
                    return result.map_err(engine_error);
                }
                let mut connection = connect(&self.path)?;
                restrict(&mut connection).map_err(engine_error)?;
                IdleConnection { connection, fingerprint: FingerprintCache::default(), version }
            }
        };
        let result = read(&mut idle.connection, &mut idle.fingerprint);
        self.idle_connection = Some(idle);
        result.map_err(engine_error)
    }
}

/// Calls `read` on a temporary connection with no authorizer. It blocks, and may call `read` twice.
pub(super) fn read_unrestricted<T>(
    path: &Path,
    mut read: impl FnMut(&mut Connection) -> rusqlite::Result<T>,
) -> Result<T, EngineError> {
    let result = match WalDatabase::lock(path)? {
        Some(database) => database.read(read)?,
        None => read(&mut connect(path)?),
    };
    result.map_err(engine_error)
}

fn restrict(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.authorizer(Some(authorize))
}

/// Bounds the next query.
pub(super) fn set_limits(
    connection: &mut Connection,
    max_bytes: usize,
    should_stop: impl FnMut() -> bool + Send + 'static,
) -> rusqlite::Result<()> {
    let length = i32::try_from(max_bytes.max(MAX_VALUE_BYTES)).unwrap_or(i32::MAX);
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, length)?;
    connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(should_stop))
}

/// Opens an absolute path or a `file:` URI for reading. The file is never created.
pub(super) fn connect(path: impl AsRef<Path>) -> Result<Connection, EngineError> {
    let open = || {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let mut connection = Connection::open_with_flags(path, flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        // This also stops VACUUM INTO, which a read-only connection would otherwise run.
        connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
        connection.pragma_update(None, "query_only", true)?;
        connection.pragma_update(None, "hard_heap_limit", MAX_HEAP_BYTES)?;
        math::register(&mut connection)?;
        Ok(connection)
    };
    open().map_err(|error: rusqlite::Error| EngineError::Unavailable(error.to_string()))
}

fn authorize(context: AuthContext<'_>) -> Authorization {
    let is_allowed = match context.action {
        AuthAction::Select | AuthAction::Read { .. } | AuthAction::Recursive => true,
        AuthAction::Function { function_name } => function_name != "load_extension",
        AuthAction::Pragma { pragma_name: "schema_version", pragma_value: None } => true,
        // Full-text and R-tree tables ask for these while they are being read.
        AuthAction::Pragma { pragma_name, pragma_value: None } => {
            matches!(pragma_name, "data_version" | "page_size")
        }
        // An R-tree prepares its writes on opening, though reading never runs them.
        AuthAction::Insert { table_name }
        | AuthAction::Update { table_name, .. }
        | AuthAction::Delete { table_name } => {
            ["_node", "_rowid", "_parent"].iter().any(|suffix| table_name.ends_with(suffix))
        }
        _ => false,
    };
    if is_allowed { Authorization::Allow } else { Authorization::Deny }
}
