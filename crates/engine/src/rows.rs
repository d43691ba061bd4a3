//! A result, and the limits that it is gathered under.

use std::fmt;

use askql_catalog::TypeKind;
use serde::Serialize;

use crate::statement::Statement;
use crate::value::list_size;
use crate::{EngineError, Value};

/// The result of a query.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rows {
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Vec<Value>>,
    /// The query had more rows than `max_rows` or `max_bytes` allow.
    pub truncated: bool,
    /// The limit that truncated the result.
    pub truncated_at: Option<ResultLimit>,
}

/// A limit on a result's size, with its value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(tag = "limit", content = "value", rename_all = "snake_case")]
pub enum ResultLimit {
    MaxRows(usize),
    MaxBytes(usize),
    /// The largest row that the MySQL client reads. It is not configurable.
    MaxRowBytes(usize),
}

impl fmt::Display for ResultLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::MaxRows(value) => write!(formatter, "max_rows = {value}"),
            Self::MaxBytes(value) => write!(formatter, "max_bytes = {value}"),
            Self::MaxRowBytes(value) => write!(formatter, "max_row_bytes = {value}"),
        }
    }
}

/// A column of a result. Names may repeat.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ResultColumn {
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    #[serde(skip)]
    pub kind: TypeKind,
}

/// Takes whole rows as they arrive, until one does not fit.
#[derive(Debug)]
pub(crate) struct RowCollector {
    rows: Vec<Vec<Value>>,
    max_rows: usize,
    max_bytes: usize,
    bytes_left: usize,
    truncated_at: Option<ResultLimit>,
}

impl RowCollector {
    pub fn new(max_rows: usize, max_bytes: usize) -> Self {
        Self { rows: Vec::new(), max_rows, max_bytes, bytes_left: max_bytes, truncated_at: None }
    }

    /// Whether a row of at least `size` bytes is worth reading. If not, the result is cut here.
    pub fn admits(&mut self, size: usize) -> bool {
        if self.rows.len() >= self.max_rows {
            self.truncated_at.get_or_insert(ResultLimit::MaxRows(self.max_rows));
        } else if size > self.bytes_left {
            self.truncated_at.get_or_insert(ResultLimit::MaxBytes(self.max_bytes));
        }
        self.truncated_at.is_none()
    }

    /// Adds a row. Returns false, and cuts the result, if it does not fit.
    pub fn push(&mut self, row: Vec<Value>) -> bool {
        let size = row_size(&row);
        let fits = self.admits(size);
        if fits {
            self.bytes_left -= size;
            self.rows.push(row);
        }
        fits
    }

    /// Changes each row so far. Rows that have outgrown the limit are cut.
    pub fn rewrite(&mut self, change: impl Fn(&mut Vec<Value>)) {
        let rows = std::mem::take(&mut self.rows);
        let previous_limit = self.truncated_at.take();
        self.bytes_left += rows.iter().map(|row| row_size(row)).sum::<usize>();
        for mut row in rows {
            change(&mut row);
            self.push(row);
        }
        self.truncated_at = self.truncated_at.or(previous_limit);
    }

    /// Truncates the result before a row that is over `max_row_bytes`, and so was not read.
    pub fn truncate_before_large_row(&mut self, max_row_bytes: usize) {
        if self.admits(max_row_bytes) {
            self.truncated_at = Some(ResultLimit::MaxRowBytes(max_row_bytes));
        }
    }

    /// The result, with `columns` under the names that `statement` asks for.
    pub fn finish(
        self,
        mut columns: Vec<ResultColumn>,
        statement: Statement<'_>,
    ) -> Result<Rows, EngineError> {
        if let Some(names) = statement.column_names {
            if names.len() != columns.len() {
                let (got, wanted) = (columns.len(), names.len());
                return Err(EngineError::failed(format!(
                    "the database returned {got} columns where {wanted} were expected"
                )));
            }
            for (column, name) in columns.iter_mut().zip(names) {
                column.name.clone_from(name);
            }
        }
        let Self { rows, truncated_at, .. } = self;
        Ok(Rows { columns, rows, truncated: truncated_at.is_some(), truncated_at })
    }
}

/// A row as JSON, and the comma after it.
fn row_size(row: &[Value]) -> usize {
    list_size(row) + 1
}

#[cfg(test)]
mod tests {
    use super::*;

    fn collect(texts: &[&str], max_rows: usize, max_bytes: usize) -> (usize, Option<ResultLimit>) {
        let mut collector = RowCollector::new(max_rows, max_bytes);
        for text in texts {
            collector.push(vec![Value::Text(text.to_string())]);
        }
        let result = collector.finish(Vec::new(), Statement::internal("")).unwrap();
        assert_eq!(result.truncated, result.truncated_at.is_some());
        (result.rows.len(), result.truncated_at)
    }

    #[test]
    fn a_result_is_marked_as_cut_only_if_there_was_more() {
        assert_eq!(collect(&["a", "b", "c"], 3, 100), (3, None));
        assert_eq!(collect(&["a", "b", "c", "d"], 3, 100), (3, Some(ResultLimit::MaxRows(3))));
    }

    #[test]
    fn no_row_follows_one_that_was_too_large() {
        assert_eq!(
            collect(&["a", "a long one", "b"], 10, 14),
            (1, Some(ResultLimit::MaxBytes(14)))
        );
    }
}
