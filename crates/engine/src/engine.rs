//! One database, whichever engine serves it.

use std::time::Duration;

use askql_catalog::{Catalog, Dialect};
use askql_guard::ApprovedQuery;
use tokio::time::timeout;

use crate::backend::{Backend, BackendFuture};
use crate::cancels::Cancels;
use crate::registry::open_backend;
use crate::statement::Statement;
use crate::{ConnectionSettings, EngineError, Inspection, OpenError, Rows, RunOptions};

/// How long past its own timeout a server may take to report it, before the client times out.
const TIMEOUT_GRACE_PERIOD: Duration = Duration::from_millis(250);

/// The timeout of internal queries: reading the catalog, or the role's privileges.
pub(crate) const CATALOG_TIMEOUT: Duration = Duration::from_secs(30);

/// A pool of read-only sessions on one database.
pub struct Engine {
    backend: Box<dyn Backend>,
    cancels: Cancels,
}

impl Engine {
    /// Validates the URL, and that a file is a database. Servers are contacted on first use.
    pub fn open(settings: &ConnectionSettings) -> Result<Self, OpenError> {
        let cancels = Cancels::default();
        Ok(Self { backend: open_backend(settings, cancels.clone())?, cancels })
    }

    /// The dialect as the URL tells it. `Mysql` stands for MariaDB too; a catalog's is exact.
    pub fn dialect(&self) -> Dialect {
        self.backend.dialect()
    }

    /// The name of the database or its file. It holds no secret.
    pub fn label(&self) -> &str {
        self.backend.label()
    }

    /// Reads what the role may see, always in the same order.
    pub async fn read_catalog(&self) -> Result<Catalog, EngineError> {
        run_with_timeout(CATALOG_TIMEOUT, self.backend.read_catalog()).await
    }

    /// Runs a query. Dropping the future stops the query in the engine.
    pub async fn run(
        &self,
        query: &ApprovedQuery,
        options: &RunOptions<'_>,
    ) -> Result<Rows, EngineError> {
        self.run_statement(query.into(), options).await
    }

    pub(crate) async fn run_statement(
        &self,
        statement: Statement<'_>,
        options: &RunOptions<'_>,
    ) -> Result<Rows, EngineError> {
        run_with_timeout(options.timeout, self.backend.run(statement, options)).await
    }

    /// The planner's estimate of a query's cost, in its own units, if the engine makes one.
    pub async fn cost(
        &self,
        query: &ApprovedQuery,
        options: &RunOptions<'_>,
    ) -> Result<Option<f64>, EngineError> {
        if query.is_explain() {
            return Ok(None);
        }
        run_with_timeout(options.timeout, self.backend.estimate_cost(query.into(), options)).await
    }

    /// Reports on the connection, and on what the role could do beyond reading.
    pub async fn inspect(&self) -> Result<Inspection, EngineError> {
        run_with_timeout(CATALOG_TIMEOUT, self.backend.inspect()).await
    }

    /// Waits briefly until the server has received the cancel request of every abandoned query.
    pub async fn close(&self) {
        self.backend.close_idle_connections();
        self.cancels.wait().await;
    }
}

/// The client-side timeout, which also covers a server that has stopped responding.
async fn run_with_timeout<T>(
    server_timeout: Duration,
    future: BackendFuture<'_, T>,
) -> Result<T, EngineError> {
    let client_timeout = server_timeout.saturating_add(TIMEOUT_GRACE_PERIOD);
    timeout(client_timeout, future).await.unwrap_or(Err(EngineError::Timeout))
}
