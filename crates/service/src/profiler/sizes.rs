//! Counts a table's rows, up to `large_table_rows`.

use askql_catalog::TableId;
use askql_engine::Value;
use askql_guard::ast::{ProbeExpr, ProbeQuery};
use askql_guard::{Code, Rejection};

use super::Profiler;
use crate::executor::QueryError;
use crate::sync::lock;

impl Profiler<'_> {
    /// Those of `tables` in which the caller can see more than `large_table_rows` rows. The
    /// engine's estimates would count other tenants' rows, and may be stale.
    pub(crate) async fn find_large_tables(
        &self,
        tables: Vec<TableId>,
    ) -> Result<Vec<TableId>, QueryError> {
        let context = self.context;
        let mut large_tables = Vec::new();
        for id in tables {
            // A cached result holds only for the source's own `large_table_rows`.
            let cache = (*context.limits() == context.settings().limits).then(|| context.cache());
            let cached = cache.as_ref().and_then(|cache| lock(&cache.is_large).get(&id).copied());
            let is_large = match cached {
                Some(is_large) => is_large,
                None => Box::pin(self.exceeds_large_table_rows(id)).await?,
            };
            if let Some(cache) = cache {
                lock(&cache.is_large).insert(id, is_large);
            }
            large_tables.extend(is_large.then_some(id));
        }
        Ok(large_tables)
    }

    async fn exceeds_large_table_rows(&self, id: TableId) -> Result<bool, QueryError> {
        let (table, limits) = (self.context.catalog().sql_name(id), self.context.limits());
        let limit = limits.large_table_rows.min(i64::MAX as u64 - 1);
        let rows = ProbeQuery::select_one().from(id).limit(limit + 1);
        let probe = ProbeQuery::select([ProbeExpr::count_rows()]).from(rows);
        let result = self.executor.run_probe_once(&probe, 1, limits.timeout).await?;
        match result.rows.first().and_then(|row| row.first()) {
            Some(Value::Integer(row_count)) => Ok(row_count.unsigned_abs() > limit),
            _ => {
                let reason = format!("counting the rows of {table} returned no integer");
                Err(Rejection::new(Code::QueryFailed, reason).into())
            }
        }
    }
}
