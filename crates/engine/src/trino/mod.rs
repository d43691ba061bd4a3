//! Trino, over its HTTP client protocol.

mod catalog;
mod coordinator;
mod page;
mod query;
mod schemas;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

use askql_catalog::{Catalog, Dialect};
use tokio::sync::Semaphore;

use self::coordinator::Coordinator;
use self::query::Transaction;
use self::schemas::Schemas;
use crate::backend::{Backend, BackendFuture};
use crate::cancels::Cancels;
use crate::connection::ServerUrl;
use crate::statement::Statement;
use crate::{ConnectionSettings, EngineError, Inspection, OpenError, Rows, RunOptions, Value};

struct Trino {
    coordinator: Arc<Coordinator>,
    schemas: Schemas,
    /// There are no connections to pool, so `pool_size` limits the queries at once.
    query_permits: Semaphore,
    cancels: Cancels,
}

/// `url` is what follows `trino://`.
pub(crate) fn open(
    url: &str,
    settings: &ConnectionSettings,
    cancels: Cancels,
) -> Result<Box<dyn Backend>, OpenError> {
    let mut url = ServerUrl::parse(url)?;
    let schemas = Schemas::take(&mut url)?;
    let coordinator = Arc::new(Coordinator::new(url, &schemas, settings)?);
    Ok(Box::new(Trino {
        coordinator,
        schemas,
        query_permits: Semaphore::new(settings.pool_size),
        cancels,
    }))
}

impl Backend for Trino {
    fn dialect(&self) -> Dialect {
        Dialect::Trino
    }

    fn label(&self) -> &str {
        &self.schemas.default_catalog
    }

    fn read_catalog(&self) -> BackendFuture<'_, Catalog> {
        Box::pin(catalog::read(self))
    }

    fn run<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Rows> {
        Box::pin(async move {
            let _permit = self.query_permits.acquire().await.map_err(EngineError::failed)?;
            let mut transaction = Transaction::new(&self.coordinator, &self.cancels);
            transaction.start_read_only(options).await?;
            transaction.run(statement, options).await
        })
    }

    /// The rows that the planner expects to read, if every table has statistics.
    fn estimate_cost<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Option<f64>> {
        Box::pin(async move {
            let explain = format!("EXPLAIN (TYPE IO, FORMAT JSON) {}", statement.sql);
            let options = RunOptions { max_bytes: usize::MAX, ..*options };
            let plan = self.run(statement.explained_by(&explain), &options).await?;
            Ok(plan.rows.first().and_then(|row| parse_input_row_count(row.first()?.as_str()?)))
        })
    }

    /// Trino cannot say what its access control would allow, so no privilege is reported.
    fn inspect(&self) -> BackendFuture<'_, Inspection> {
        Box::pin(async move {
            let row = self.run_internal("SELECT version(), current_user").await?.concat();
            let get_text = |index: usize| row.get(index).map(Value::to_string);
            Ok(Inspection {
                version: format!("Trino {}", get_text(0).unwrap_or_default()),
                role: get_text(1),
                ..self.coordinator.link()
            })
        })
    }
}

fn parse_input_row_count(plan: &str) -> Option<f64> {
    let plan: serde_json::Value = serde_json::from_str(plan).ok()?;
    let tables = plan.get("inputTableColumnInfos")?.as_array()?;
    tables.iter().map(|table| table.pointer("/estimate/outputRowCount")?.as_f64()).sum()
}
