//! A read-only transaction, and the pages of the statements that run in it.

use std::sync::Arc;

use reqwest::header::HeaderValue;
use reqwest::{Method, Response};

use super::coordinator::Coordinator;
use super::page::{Body, Page};
use super::value::{Type, result_column};
use crate::cancels::Cancels;
use crate::rows::RowCollector;
use crate::statement::Statement;
use crate::{EngineError, ResultColumn, Rows, RunOptions};

/// Room in a page for what is not rows: columns, statistics, and a stack trace.
const PAGE_OVERHEAD: usize = 4 << 20;

/// Dropping it cancels its running statement and rolls it back.
pub(super) struct Transaction<'a> {
    state: State,
    cancels: &'a Cancels,
}

#[derive(Clone)]
struct State {
    coordinator: Arc<Coordinator>,
    id: Option<HeaderValue>,
    /// The running statement's next page.
    next: Option<String>,
}

impl<'a> Transaction<'a> {
    pub fn new(coordinator: &Arc<Coordinator>, cancels: &'a Cancels) -> Self {
        Self {
            state: State { coordinator: Arc::clone(coordinator), id: None, next: None },
            cancels,
        }
    }

    pub async fn start_read_only(&mut self, options: &RunOptions<'_>) -> Result<(), EngineError> {
        self.run(Statement::internal("START TRANSACTION READ ONLY"), options).await?;
        match self.state.id {
            Some(_) => Ok(()),
            None => Err(self.state.coordinator.unavailable("it started no read-only transaction")),
        }
    }

    pub async fn run(
        &mut self,
        statement: Statement<'_>,
        options: &RunOptions<'_>,
    ) -> Result<Rows, EngineError> {
        self.state.run(statement, options).await
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.cancels.send(self.state.clone().end());
    }
}

impl State {
    async fn run(
        &mut self,
        statement: Statement<'_>,
        options: &RunOptions<'_>,
    ) -> Result<Rows, EngineError> {
        let mut rows = RowCollector::new(statement.max_rows, options.max_bytes);
        // A page that is this large holds more than the result may, however its values are spelt.
        let page_limit = options.max_bytes.saturating_mul(2).saturating_add(PAGE_OVERHEAD);
        let (mut columns, mut types) = (Vec::<ResultColumn>::new(), Vec::<Type>::new());
        let mut response = self.submit(statement.sql, options).await?;
        loop {
            if let Some(id) = response.headers().get("x-trino-started-transaction-id") {
                self.id = Some(id.clone());
            }
            let body = Body::read(response, page_limit).await.map_err(|why| self.broken(&why))?;
            let page = body.parse().map_err(|why| self.broken(&why))?;
            let Page { next_uri, columns: described, data, error } = page;
            self.next = next_uri;
            if let Some(error) = error {
                return Err(error.into());
            }
            if columns.is_empty() {
                (columns, types) = described.into_iter().flatten().map(result_column).unzip();
            }
            let has_room = data.into_iter().flatten().all(|row| {
                rows.push(types.iter().zip(row).map(|(of, cell)| of.decode(cell)).collect())
            });
            if body.is_cut {
                rows.truncate_before_large_row(page_limit);
            }
            // Only the lack of a link ends a result. Pages without rows come at any point.
            match &self.next {
                Some(next) if has_room && !body.is_cut => {
                    response = self.coordinator.send(Method::GET, next, |request| request).await?;
                }
                _ => return rows.finish(columns, statement),
            }
        }
    }

    async fn submit(&self, sql: &str, options: &RunOptions<'_>) -> Result<Response, EngineError> {
        // A client that sends no such header is taken not to know of transactions.
        let id = self.id.clone().unwrap_or(HeaderValue::from_static("NONE"));
        let limit = format!("query_max_run_time={}ms", options.timeout.as_millis().max(1));
        let complete = |request: reqwest::RequestBuilder| {
            let request = request.header("x-trino-transaction-id", &id);
            request.header("x-trino-session", &limit).body(sql.to_owned())
        };
        self.coordinator.send(Method::POST, "/v1/statement", complete).await
    }

    fn broken(&self, why: &str) -> EngineError {
        self.coordinator.unavailable(&format!("its reply cannot be read: {why}"))
    }

    /// Nobody waits for the outcome. The server expires a query or transaction that is left open.
    async fn end(mut self) {
        if let Some(next) = self.next.take() {
            self.coordinator.send(Method::DELETE, &next, |request| request).await.ok();
        }
        if self.id.is_some() {
            self.run(Statement::internal("ROLLBACK"), &RunOptions::INTERNAL).await.ok();
        }
    }
}
