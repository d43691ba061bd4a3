//! SQLite, bundled. Its calls block, so they run on tokio's blocking threads.

mod catalog;
mod file;
mod fingerprint;
mod generated;
mod lock;
mod math;
mod query;
mod session;
#[cfg(test)]
mod tests;
mod wal;

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use askql_catalog::{Catalog, Dialect};
use deadpool::managed::Pool;
use rusqlite::{Connection, InterruptHandle};
use tokio::task::{JoinError, spawn_blocking};

use self::session::Sessions;
use crate::backend::{Backend, BackendFuture};
use crate::cancels::Cancels;
use crate::rows::RowCollector;
use crate::statement::Statement;
use crate::{ConnectionSettings, EngineError, Inspection, OpenError, Rows, RunOptions};

struct Sqlite {
    pool: Pool<Sessions>,
    path: PathBuf,
    label: String,
}

/// `location` is a path, or what follows `sqlite://`.
pub(crate) fn open(
    location: &str,
    settings: &ConnectionSettings,
    _: Cancels,
) -> Result<Box<dyn Backend>, OpenError> {
    let path = file::locate(location, &settings.folder)?;
    let pool = Pool::builder(Sessions { path: path.clone() })
        .max_size(settings.pool_size)
        .build()
        .map_err(|error| OpenError(error.to_string()))?;
    let label = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    Ok(Box::new(Sqlite { pool, path, label }))
}

impl Backend for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn label(&self) -> &str {
        &self.label
    }

    fn read_catalog(&self) -> BackendFuture<'_, Catalog> {
        Box::pin(async move {
            let path = self.path.clone();
            spawn_blocking(move || catalog::read(&path)).await.map_err(convert_join_error)?
        })
    }

    fn run<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Rows> {
        Box::pin(async move {
            let deadline = Instant::now().checked_add(options.timeout);
            let mut session = self.pool.get().await?;
            let cancellation = Arc::new(Cancellation::default());
            let cancel_on_drop = CancelOnDrop(Arc::clone(&cancellation));
            let (sql, max_rows) = (statement.sql.to_owned(), statement.max_rows);
            let max_bytes = options.max_bytes;
            let dependencies = statement.dependencies.cloned();
            let task = spawn_blocking(move || {
                session.read(|connection, fingerprint| {
                    let _registration = cancellation.register(connection);
                    let cancellation = Arc::clone(&cancellation);
                    let should_stop = move || {
                        cancellation.is_cancelled.load(Ordering::Relaxed)
                            || deadline.is_some_and(|deadline| Instant::now() >= deadline)
                    };
                    session::set_limits(connection, max_bytes, should_stop)?;
                    let mut rows = RowCollector::new(max_rows, max_bytes);
                    let run = || query::run(connection, &sql, &mut rows);
                    let columns =
                        fingerprint.run_verified(connection, dependencies.as_ref(), run)?;
                    Ok((columns, rows))
                })
            });
            let (columns, rows) = task.await.map_err(convert_join_error)??;
            drop(cancel_on_drop);
            rows.finish(columns.ok_or(EngineError::SchemaChanged)?, statement)
        })
    }

    /// SQLite's plans carry no cost.
    fn estimate_cost<'a>(
        &'a self,
        _: Statement<'a>,
        _: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Option<f64>> {
        Box::pin(async move { Ok(None) })
    }

    fn inspect(&self) -> BackendFuture<'_, Inspection> {
        Box::pin(async move {
            let mut session = self.pool.get().await?;
            spawn_blocking(move || session.read(|_, _| Ok(())))
                .await
                .map_err(convert_join_error)??;
            let version = format!("SQLite {}", rusqlite::version());
            Ok(Inspection { version, is_loopback: true, ..Inspection::default() })
        })
    }
}

/// The flag stops a query that has yet to start. The interrupt reaches into long single steps,
/// such as counting a table, which never call the progress handler.
#[derive(Default)]
struct Cancellation {
    is_cancelled: AtomicBool,
    /// Set only while the query runs, so an interrupt cannot hit the connection's next query.
    interrupt: Mutex<Option<InterruptHandle>>,
}

impl Cancellation {
    fn register(&self, connection: &Connection) -> Registration<'_> {
        self.set_interrupt(Some(connection.get_interrupt_handle()));
        Registration(self)
    }

    fn set_interrupt(&self, interrupt: Option<InterruptHandle>) {
        *self.interrupt.lock().unwrap_or_else(PoisonError::into_inner) = interrupt;
    }
}

struct Registration<'a>(&'a Cancellation);

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.0.set_interrupt(None);
    }
}

struct CancelOnDrop(Arc<Cancellation>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
        if let Some(handle) = &*self.0.interrupt.lock().unwrap_or_else(PoisonError::into_inner) {
            handle.interrupt();
        }
    }
}

fn convert_join_error(error: JoinError) -> EngineError {
    EngineError::failed(format!("SQLite stopped unexpectedly: {error}"))
}
