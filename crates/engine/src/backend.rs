//! The interface that each database's directory implements.

use std::pin::Pin;

use askql_catalog::{Catalog, Dialect};

use crate::statement::Statement;
use crate::{EngineError, Inspection, Rows, RunOptions, Value};

/// Boxed so that [`Backend`] is dyn compatible. It also keeps a backend's large state out of the
/// futures that wrap it, each of which would copy it.
pub(crate) type BackendFuture<'a, T> =
    Pin<Box<dyn Future<Output = Result<T, EngineError>> + Send + 'a>>;

/// Read-only sessions on one database. [`Engine`](crate::Engine) adds the client-side timeouts.
pub(crate) trait Backend: Send + Sync {
    /// The dialect as far as the URL determines it.
    fn dialect(&self) -> Dialect;

    /// The name of the database or its file. It must hold no secret.
    fn label(&self) -> &str;

    /// Reads the objects that the role may see, in a deterministic order.
    fn read_catalog(&self) -> BackendFuture<'_, Catalog>;

    /// Runs `statement` in a session that refuses writes, after verifying its `dependencies`.
    /// Dropping the future must cancel the query in the engine.
    fn run<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Rows>;

    /// The planner's estimate for `statement` in its own units, or `None` if it makes none.
    fn estimate_cost<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Option<f64>>;

    /// Reports on the connection, and on the role's privileges beyond reading.
    fn inspect(&self) -> BackendFuture<'_, Inspection>;

    /// Starts closing idle connections, if the server expects a message before a client exits.
    fn close_idle_connections(&self) {}

    /// All rows of `sql`, which this crate wrote, with no row or byte limit.
    fn run_internal<'a>(&'a self, sql: &'a str) -> BackendFuture<'a, Vec<Vec<Value>>> {
        let result = self.run(Statement::internal(sql), &RunOptions::INTERNAL);
        Box::pin(async { Ok(result.await?.rows) })
    }
}
