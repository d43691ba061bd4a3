//! Sessions to reuse, and what happens when one dies or its caller leaves.

use std::sync::Arc;
use std::time::Duration;

use deadpool::managed::{self, Manager, Metrics, Object, QueueMode, RecycleError, RecycleResult};

use super::client::{Fields, Link, Session, Sink, Transaction};
use super::target::Target;
use crate::cancels::Cancels;
use crate::engine::CATALOG_TIMEOUT;
use crate::{EngineError, OpenError};

/// Cloud gateways drop a connection without a word after as little as four idle minutes.
const MAX_IDLE: Duration = Duration::from_secs(210);

pub(super) struct Pool {
    sessions: managed::Pool<Sessions>,
    cancels: Cancels,
}

/// One of askql's own queries, and how each of its rows goes into a `T`.
pub(super) type Reading<'a, T> = (&'a str, fn(&mut T, &mut Fields<'_>) -> Option<()>);

impl Pool {
    pub fn new(target: Arc<Target>, size: usize, cancels: Cancels) -> Result<Self, OpenError> {
        // The session used last has the warmest caches.
        let builder = managed::Pool::builder(Sessions(target)).queue_mode(QueueMode::Lifo);
        let sessions =
            builder.max_size(size).build().map_err(|error| OpenError(error.to_string()))?;
        Ok(Self { sessions, cancels })
    }

    /// Runs `transaction` into a new sink. Dropping the future cancels it on the server.
    pub async fn run<S: Sink>(
        &self,
        transaction: &Transaction<'_>,
        new_sink: impl Fn() -> S,
    ) -> Result<S, EngineError> {
        let mut may_retry_conflict = true;
        loop {
            let session = self.sessions.get().await?;
            let is_reused = Object::metrics(&session).recycle_count > 0;
            let mut pooled = PooledConnection { session: None, cancels: &self.cancels };
            let (session, mut sink) = (pooled.session.insert(session), new_sink());
            let Err(failure) = session.run(transaction, &mut sink).await else { return Ok(sink) };
            let is_stale = failure.is_disconnect() && is_reused && !session.has_response();
            if failure.is_disconnect() {
                drop(pooled.session.take().map(Object::take));
            }
            let is_first_conflict =
                failure.is_conflict() && std::mem::take(&mut may_retry_conflict);
            if !is_stale && !is_first_conflict {
                return Err(failure.into());
            }
        }
    }

    /// Runs askql's own queries on one snapshot. A row that its reader cannot use is left out.
    pub async fn read<T: Default + Send>(
        &self,
        readings: &[Reading<'_, T>],
    ) -> Result<T, EngineError> {
        let statements: Vec<&str> = readings.iter().map(|(sql, _)| *sql).collect();
        // Compiling would take far longer than these queries do.
        let settings = &[("jit", "off")];
        let transaction = Transaction {
            statements: &statements,
            assertion: None,
            timeout: CATALOG_TIMEOUT,
            settings,
        };
        Ok(self.run(&transaction, || Readers { readings, into: T::default() }).await?.into)
    }

    /// The kind of link that sessions get.
    pub async fn link(&self) -> Result<Link, EngineError> {
        Ok(self.sessions.get().await?.link.clone())
    }
}

struct Readers<'a, T> {
    readings: &'a [Reading<'a, T>],
    into: T,
}

impl<T: Send> Sink for Readers<'_, T> {
    fn row(&mut self, statement: usize, mut fields: Fields<'_>) -> bool {
        self.readings.get(statement).and_then(|(_, read)| read(&mut self.into, &mut fields));
        true
    }
}

/// A session in use. It goes back to the pool only if its transaction has ended.
struct PooledConnection<'a> {
    session: Option<Object<Sessions>>,
    cancels: &'a Cancels,
}

impl Drop for PooledConnection<'_> {
    fn drop(&mut self) {
        if let Some(busy) = self.session.take().filter(|session| !session.is_idle()) {
            self.cancels.send(Object::take(busy).cancel());
        }
    }
}

struct Sessions(Arc<Target>);

impl Manager for Sessions {
    type Type = Session;
    type Error = EngineError;

    async fn create(&self) -> Result<Session, EngineError> {
        // Boxed, so that the large state of a handshake is not part of every query's future.
        Box::pin(Session::open(Arc::clone(&self.0))).await
    }

    /// There is no ping: a dead session shows when it is used, and the query moves to another.
    async fn recycle(&self, _: &mut Session, metrics: &Metrics) -> RecycleResult<EngineError> {
        if metrics.last_used() > MAX_IDLE {
            return Err(RecycleError::message("idle for too long"));
        }
        Ok(())
    }
}
