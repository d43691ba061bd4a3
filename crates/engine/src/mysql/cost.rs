//! The planner's estimate of a query.

use std::collections::BTreeMap;

use askql_catalog::Dialect;
use serde_json::Value as Json;

use super::Mysql;
use crate::backend::Backend;
use crate::statement::Statement;
use crate::{EngineError, Rows, RunOptions};

pub(super) async fn estimate(
    mysql: &Mysql,
    statement: Statement<'_>,
    options: &RunOptions<'_>,
) -> Result<Option<f64>, EngineError> {
    let options = RunOptions { max_bytes: usize::MAX, ..*options };
    let explain = async |keywords: &str| {
        mysql.run(statement.explained_by(&format!("{keywords} {}", statement.sql)), &options).await
    };
    if mysql.detect_dialect().await? == Dialect::MariaDb {
        return Ok(rows_examined(&explain("EXPLAIN").await?));
    }
    let plan = explain("EXPLAIN FORMAT=JSON").await?;
    let text = plan.rows.first().and_then(|row| row.first()?.as_str());
    Ok(text.and_then(|text| serde_json::from_str(text).ok()).map(|plan| greatest_cost(&plan)))
}

/// MariaDB 10 shows no cost. Its plan has a line for each table, and nested loops multiply the
/// lines of one `SELECT`.
fn rows_examined(plan: &Rows) -> Option<f64> {
    let position = |name| plan.columns.iter().position(|column| column.name == name);
    let (id, rows) = (position("id")?, position("rows")?);
    let mut selects = BTreeMap::new();
    for line in &plan.rows {
        let rows: f64 = line.get(rows)?.to_string().parse().unwrap_or(1.0);
        *selects.entry(line.get(id)?.as_i64()).or_insert(1.0) *= rows.max(1.0);
    }
    Some(selects.values().sum())
}

/// The top of a plan leaves out what its subqueries cost, and a `UNION` may have no figure at all.
fn greatest_cost(plan: &Json) -> f64 {
    let cost_of = |(key, value): (&String, &Json)| match (key.as_str(), value) {
        // The first version of the format, then the second.
        ("query_cost", Json::String(cost)) => cost.parse().unwrap_or(0.0),
        ("estimated_total_cost", cost) => cost.as_f64().unwrap_or(0.0),
        _ => greatest_cost(value),
    };
    match plan {
        Json::Object(fields) => fields.iter().map(cost_of).fold(0.0, f64::max),
        Json::Array(items) => items.iter().map(greatest_cost).fold(0.0, f64::max),
        _ => 0.0,
    }
}
