//! Result columns and cells of the binary protocol.

use std::fmt::Write;

use askql_catalog::TypeKind;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use mysql_async::consts::{ColumnFlags, ColumnType};
use mysql_async::{Column, Row, Value as Cell};

use crate::{ResultColumn, Value};

/// The character set of bytes that are not text.
const BINARY: u16 = 63;

pub(super) fn result_column(column: &Column) -> ResultColumn {
    let (type_name, kind) = type_of(column);
    ResultColumn { name: column.name_str().into_owned(), type_name: type_name.to_owned(), kind }
}

fn type_of(column: &Column) -> (&'static str, TypeKind) {
    use ColumnType::*;
    match column.column_type() {
        MYSQL_TYPE_TINY => ("tinyint", TypeKind::Integer),
        MYSQL_TYPE_SHORT => ("smallint", TypeKind::Integer),
        MYSQL_TYPE_INT24 => ("mediumint", TypeKind::Integer),
        MYSQL_TYPE_LONG => ("int", TypeKind::Integer),
        MYSQL_TYPE_LONGLONG => ("bigint", TypeKind::Integer),
        MYSQL_TYPE_YEAR => ("year", TypeKind::Integer),
        MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => ("decimal", TypeKind::Decimal),
        MYSQL_TYPE_FLOAT => ("float", TypeKind::Float),
        MYSQL_TYPE_DOUBLE => ("double", TypeKind::Float),
        MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => ("date", TypeKind::Date),
        MYSQL_TYPE_TIME => ("time", TypeKind::Time),
        MYSQL_TYPE_DATETIME => ("datetime", TypeKind::Timestamp),
        MYSQL_TYPE_TIMESTAMP => ("timestamp", TypeKind::TimestampTz),
        MYSQL_TYPE_JSON => ("json", TypeKind::Json),
        MYSQL_TYPE_BIT => ("bit", TypeKind::Binary),
        MYSQL_TYPE_GEOMETRY => ("geometry", TypeKind::Binary),
        MYSQL_TYPE_NULL => ("null", TypeKind::Other),
        _ if column.character_set() == BINARY => ("varbinary", TypeKind::Binary),
        _ if column.flags().contains(ColumnFlags::ENUM_FLAG) => ("enum", TypeKind::Enum),
        _ => ("varchar", TypeKind::Text),
    }
}

/// A lower bound on the row's size as JSON, to refuse a large one before it is copied.
pub(super) fn least_size(row: &Row) -> usize {
    let size = |at| match row.as_ref(at) {
        Some(Cell::Bytes(bytes)) => bytes.len(),
        _ => 1,
    };
    (0..row.len()).map(size).sum()
}

/// `zone` is the one in which the server shows `TIMESTAMP` columns.
pub(super) fn decode_row(row: Row, zone: &TimeZone) -> Vec<Value> {
    let columns = row.columns();
    let cells = row.unwrap_raw().into_iter().zip(columns.iter());
    cells.map(|(cell, column)| decode(cell.unwrap_or(Cell::NULL), column, zone)).collect()
}

fn decode(cell: Cell, column: &Column, zone: &TimeZone) -> Value {
    let (_, kind) = type_of(column);
    match cell {
        Cell::NULL => Value::Null,
        Cell::Int(number) => Value::Integer(number),
        Cell::UInt(number) => {
            number.try_into().map_or_else(|_| Value::Decimal(number.to_string()), Value::Integer)
        }
        // Widening 1.1 directly would give 1.100000023841858.
        Cell::Float(number) => Value::Float(number.to_string().parse().unwrap_or(number.into())),
        Cell::Double(number) => Value::Float(number),
        Cell::Bytes(bytes) => match kind {
            TypeKind::Binary => Value::binary(&bytes),
            TypeKind::Decimal => Value::Decimal(crate::value::lossy_string(&bytes)),
            _ => String::from_utf8(bytes).map_or_else(|it| Value::text(it.as_bytes()), Value::Text),
        },
        Cell::Time(is_negative, days, hours, minutes, seconds, micros) => {
            let (sign, hours) = (if is_negative { "-" } else { "" }, days * 24 + u32::from(hours));
            let fraction = fraction(micros, column);
            Value::Text(format!("{sign}{hours:02}:{minutes:02}:{seconds:02}{fraction}"))
        }
        Cell::Date(year, month, day, hour, minute, second, micros) => {
            let mut text = format!("{year:04}-{month:02}-{day:02}");
            if kind != TypeKind::Date {
                write!(text, "T{hour:02}:{minute:02}:{second:02}").ok();
                let utc = (kind == TypeKind::TimestampTz).then(|| in_utc(&text, zone)).flatten();
                let suffix = if utc.is_some() { "Z" } else { "" };
                text = format!("{}{}{suffix}", utc.unwrap_or(text), fraction(micros, column));
            }
            Value::Text(text)
        }
    }
}

/// `None` for the zero date, and for a time that the zone's clocks showed twice.
fn in_utc(local: &str, zone: &TimeZone) -> Option<String> {
    let local: DateTime = local.parse().ok()?;
    let instant = zone.to_ambiguous_timestamp(local).unambiguous().ok()?;
    Some(TimeZone::UTC.to_datetime(instant).to_string())
}

/// As many digits as the column declares, which is how the server prints it.
fn fraction(micros: u32, column: &Column) -> String {
    let digits = match column.decimals() {
        declared @ 1..=6 => declared.into(),
        _ if micros == 0 => return String::new(),
        _ => 6,
    };
    let mut text = format!(".{micros:06}");
    text.truncate(1 + digits);
    text
}
