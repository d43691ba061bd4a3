//! MySQL and MariaDB, through `mysql_async`.

mod catalog;
mod cost;
mod error;
mod fingerprint;
mod grants;
mod query;
mod server;
mod session;
#[cfg(test)]
mod tests;
mod value;

use std::sync::Arc;

use askql_catalog::{Catalog, Dialect};
use deadpool::managed::Pool;

use self::fingerprint::Verifier;
use self::query::Attempt;
use self::server::Server;
use self::session::{PooledConnection, Sessions};
use crate::backend::{Backend, BackendFuture};
use crate::cancels::Cancels;
use crate::statement::Statement;
use crate::{ConnectionSettings, EngineError, Inspection, OpenError, Rows, RunOptions, Value};

struct Mysql {
    server: Arc<Server>,
    pool: Pool<Sessions>,
    verifier: Verifier,
    cancels: Cancels,
}

/// `url` is what follows `mysql://`.
pub(crate) fn open(
    url: &str,
    settings: &ConnectionSettings,
    cancels: Cancels,
) -> Result<Box<dyn Backend>, OpenError> {
    let server = Arc::new(Server::new(url, settings)?);
    let pool = Pool::builder(Sessions::new(Arc::clone(&server), settings)?)
        .max_size(settings.pool_size)
        .build()
        .map_err(|error| OpenError(error.to_string()))?;
    Ok(Box::new(Mysql { server, pool, verifier: Verifier::default(), cancels }))
}

impl Mysql {
    /// MySQL or MariaDB, which only the server can tell.
    async fn detect_dialect(&self) -> Result<Dialect, EngineError> {
        Ok(self.pool.get().await?.dialect)
    }
}

impl Backend for Mysql {
    fn dialect(&self) -> Dialect {
        Dialect::Mysql
    }

    fn label(&self) -> &str {
        self.server.database.as_deref().unwrap_or("mysql")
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
            loop {
                let mut pooled =
                    PooledConnection::new(self.pool.get().await?, &self.server, &self.cancels);
                let attempt = query::attempt(&mut pooled, &self.verifier, statement, options).await;
                if let Attempt::Done(result) = attempt {
                    return result;
                }
            }
        })
    }

    fn estimate_cost<'a>(
        &'a self,
        statement: Statement<'a>,
        options: &'a RunOptions<'a>,
    ) -> BackendFuture<'a, Option<f64>> {
        Box::pin(cost::estimate(self, statement, options))
    }

    fn inspect(&self) -> BackendFuture<'_, Inspection> {
        Box::pin(async move {
            let row = self.run_internal("SELECT version(), current_user()").await?.concat();
            let get_text = |index: usize| row.get(index).map(Value::to_string);
            let version = get_text(0).unwrap_or_default();
            let version_number = version.split('-').next().unwrap_or_default();
            let grants = self.run_internal("SHOW GRANTS").await?.concat();
            let session = self.pool.get().await?;
            Ok(Inspection {
                version: format!("{} {version_number}", session.dialect.name()),
                role: get_text(1),
                is_encrypted: session.is_encrypted,
                is_verified: session.is_encrypted == Some(true) && self.server.tls.verifies(),
                is_loopback: self.server.is_loopback(),
                powers: grants::powers(grants.iter().filter_map(Value::as_str)),
            })
        })
    }

    /// The server logs "Aborted connection" for each client that exits without COM_QUIT.
    fn close_idle_connections(&self) {
        for session in self.pool.retain(|_, _| false).removed {
            self.cancels.send(session.connection.disconnect());
        }
    }
}
