//! Steps through one query's rows.

use askql_catalog::TypeKind;
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, Error, ErrorCode, Statement};

use super::catalog::kind_of;
use crate::error::truncate_message;
use crate::rows::RowCollector;
use crate::{EngineError, ResultColumn, Value};

/// Runs `sql` into `rows`, and returns its columns.
pub(super) fn run(
    connection: &Connection,
    sql: &str,
    rows: &mut RowCollector,
) -> rusqlite::Result<Vec<ResultColumn>> {
    match collect(connection.prepare(sql), rows) {
        // Old views write strings in double quotes. An error with no place in `sql` is a view's.
        Err(Error::SqliteFailure(_, Some(message)))
            if message.starts_with("no such column: \"") =>
        {
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, true)?;
            let columns = collect(connection.prepare(sql), rows);
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
            columns
        }
        other => other,
    }
}

fn collect(
    prepared: rusqlite::Result<Statement<'_>>,
    rows: &mut RowCollector,
) -> rusqlite::Result<Vec<ResultColumn>> {
    let mut statement = prepared?;
    let width = statement.column_count();
    let mut classes = vec![None; width];
    let mut cursor = statement.query([])?;
    let mut is_open = true;
    while is_open && let Some(row) = cursor.next()? {
        let cells = (0..width).map(|at| row.get_ref(at)).collect::<Result<Vec<_>, _>>()?;
        for (class, cell) in classes.iter_mut().zip(&cells) {
            *class = class.or_else(|| storage_class(cell));
        }
        is_open = rows.admits(cells.iter().map(size).sum())
            && rows.push(cells.into_iter().map(value).collect());
    }
    drop(cursor);
    let describe = |(column, class): (rusqlite::Column<'_>, Option<&str>)| {
        // An expression has no declared type, so its first value speaks for it.
        let type_name = column.decl_type().or(class).map(str::to_lowercase);
        ResultColumn {
            name: column.name().to_owned(),
            kind: type_name.as_deref().map_or(TypeKind::Other, kind_of),
            type_name: type_name.unwrap_or_else(|| "any".into()),
        }
    };
    Ok(statement.columns().zip(classes).map(describe).collect())
}

fn storage_class(cell: &ValueRef<'_>) -> Option<&'static str> {
    match cell {
        ValueRef::Null => None,
        ValueRef::Integer(_) => Some("integer"),
        ValueRef::Real(_) => Some("real"),
        ValueRef::Text(_) => Some("text"),
        ValueRef::Blob(_) => Some("blob"),
    }
}

fn size(cell: &ValueRef<'_>) -> usize {
    match cell {
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes.len(),
        ValueRef::Null | ValueRef::Integer(_) | ValueRef::Real(_) => 0,
    }
}

fn value(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Float(number),
        ValueRef::Text(bytes) => Value::text(bytes),
        ValueRef::Blob(bytes) => Value::binary(bytes),
    }
}

pub(super) fn engine_error(error: Error) -> EngineError {
    let code = error.sqlite_error_code();
    let (message, is_from_parser) = match error {
        // Its Display would add the rewritten SQL, which callers never see.
        Error::SqlInputError { msg, .. } => (truncate_message(&msg), true),
        other => (truncate_message(&other.to_string()), false),
    };
    match code {
        Some(ErrorCode::OperationInterrupted) => EngineError::Timeout,
        Some(
            ErrorCode::CannotOpen
            | ErrorCode::DatabaseBusy
            | ErrorCode::DatabaseCorrupt
            | ErrorCode::NotADatabase
            | ErrorCode::SystemIoFailure,
        ) => EngineError::Unavailable(message),
        _ => {
            let is_too_big = matches!(code, Some(ErrorCode::TooBig | ErrorCode::OutOfMemory));
            let is_stale_catalog =
                ["no such table", "no such column"].iter().any(|start| message.starts_with(start));
            EngineError::Failed {
                hint: is_too_big
                    .then(|| "leave out the large values, or take their length()".into()),
                may_quote_data: !(is_from_parser || is_stale_catalog || is_too_big),
                is_stale_catalog,
                message,
            }
        }
    }
}
