//! PostgreSQL, through a thin client of its wire protocol.
//!
//! The usual drivers either cannot send a whole transaction in one round trip, or ask for binary
//! results, which only a known set of types can be read from.

mod assertion;
mod catalog;
mod client;
mod decode;
mod inspect;
mod pool;
mod result;
mod target;
#[cfg(test)]
mod tests;
mod types;
mod variables;

use std::sync::Arc;

use askql_catalog::{Catalog, Dialect};

use self::assertion::build_assertion;
use self::client::Transaction;
use self::pool::Pool;
use self::result::ResultSink;
use self::target::Target;
use self::types::TypeCache;
use crate::backend::{Backend, BackendFuture};
use crate::cancels::Cancels;
use crate::statement::Statement;
use crate::{ConnectionSettings, EngineError, Inspection, OpenError, Rows, RunOptions};

struct Postgres {
    target: Arc<Target>,
    pool: Pool,
    types: TypeCache,
}

/// `url` is what follows `postgres://`.
pub(crate) fn open(
    url: &str,
    settings: &ConnectionSettings,
    cancels: Cancels,
) -> Result<Box<dyn Backend>, OpenError> {
    let target = Arc::new(Target::parse(url, settings)?);
    let pool = Pool::new(Arc::clone(&target), settings.pool_size, cancels)?;
    Ok(Box::new(Postgres { target, pool, types: TypeCache::default() }))
}

impl Backend for Postgres {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn label(&self) -> &str {
        &self.target.database
    }

    fn read_catalog(&self) -> BackendFuture<'_, Catalog> {
        Box::pin(async move {
            let (catalog, types) = catalog::read(&self.pool).await?;
            self.types.replace(types);
            Ok(catalog)
        })
    }

    fn run<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Rows> {
        Box::pin(async move {
            let assertion = statement.dependencies.map_or(Ok(None), build_assertion)?;
            let transaction = Transaction {
                statements: &[statement.sql],
                assertion: assertion.as_ref(),
                timeout: options.timeout,
                settings: options.settings,
            };
            let new_sink = || ResultSink::new(&self.types, statement.max_rows, options.max_bytes);
            let mut result = match self.pool.run(&transaction, new_sink).await {
                // A query that fails in the parser or the planner never reaches its assertion, and the
                // message may quote a type or a statistic of a table that has changed.
                Err(error @ EngineError::Failed { .. }) if assertion.is_some() => {
                    let assertion_only = Transaction { statements: &["SELECT"], ..transaction };
                    Box::pin(self.pool.run(&assertion_only, new_sink)).await?;
                    return Err(error);
                }
                other => other?,
            };
            let unknown = result.unknown_types();
            if !unknown.is_empty() {
                self.types.extend(Box::pin(types::describe(&self.pool, &unknown)).await?);
                result.decode_again();
            }
            result.finish(statement)
        })
    }

    /// The total cost of the plan's top node, whose line reads `Limit  (cost=0.00..35.50 rows=...`.
    fn estimate_cost<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Option<f64>> {
        Box::pin(async move {
            let explain = format!("EXPLAIN {}", statement.sql);
            let first_line = Statement { max_rows: 1, ..statement.explained_by(&explain) };
            let plan =
                self.run(first_line, &RunOptions { max_bytes: usize::MAX, ..*options }).await?;
            let line = plan.rows.first().and_then(|row| row.first()?.as_str());
            Ok(line.and_then(|line| line.rsplit_once("..")?.1.split(' ').next()?.parse().ok()))
        })
    }

    fn inspect(&self) -> BackendFuture<'_, Inspection> {
        Box::pin(inspect::read(&self.pool, &self.target))
    }
}
