//! Canonical forms of results, which are equal when two queries give the same answer.
//!
//! A cell is compared by its type. Text, integers and decimals are exact, and text never equals a
//! number. Only floats are rounded, because the order of a sum depends on the plan.

use askql_service::{ResultColumn, TypeKind, Value};
use serde_json::Value as Json;

use super::{Direct, On};

on_every_engine!(oracle_compares_exact_types_exactly);

const FLOAT_DECIMAL_PLACES: usize = 6;

/// The rows as a multiset: their canonical forms, sorted.
pub(super) fn to_multiset(rows: &[Vec<Value>]) -> Vec<String> {
    let mut sequence = to_sequence(rows);
    sequence.sort();
    sequence
}

/// The canonical form of each row, in order.
pub(super) fn to_sequence(rows: &[Vec<Value>]) -> Vec<String> {
    rows.iter().map(|row| format_list(row)).collect()
}

/// The rows of a case file. JSON holds an exact number as a string, so only the type of its column
/// tells it from text.
pub(super) fn decode_json_rows(rows: &Json, columns: &[ResultColumn]) -> Vec<Vec<Value>> {
    let get_kind = |index: usize| columns.get(index).map_or(TypeKind::Other, |column| column.kind);
    let decode_row = |row: &Json| {
        let cells = row.as_array().unwrap().iter().enumerate();
        cells.map(|(index, cell)| decode_json_cell(cell, get_kind(index))).collect()
    };
    rows.as_array().unwrap().iter().map(decode_row).collect()
}

fn decode_json_cell(cell: &Json, kind: TypeKind) -> Value {
    match cell {
        Json::Null => Value::Null,
        _ if kind == TypeKind::Json => Value::Json(serde_json::value::to_raw_value(cell).unwrap()),
        Json::Bool(boolean) => Value::Bool(*boolean),
        Json::Number(number) if number.is_f64() => Value::Float(number.as_f64().unwrap()),
        Json::Number(number) => Value::Decimal(number.to_string()),
        Json::String(text) if kind.is_numeric() => Value::Decimal(text.clone()),
        Json::String(text) => Value::Text(text.clone()),
        Json::Array(items) => {
            Value::Array(items.iter().map(|item| decode_json_cell(item, TypeKind::Other)).collect())
        }
        Json::Object(_) => decode_json_cell(cell, TypeKind::Json),
    }
}

fn format_list(values: &[Value]) -> String {
    format!("[{}]", values.iter().map(format_cell).collect::<Vec<_>>().join(", "))
}

fn format_cell(value: &Value) -> String {
    match value {
        Value::Null | Value::Bool(_) | Value::Integer(_) => value.to_string(),
        Value::Decimal(digits) => normalize_scale(digits),
        Value::Float(float) => normalize_scale(&format!("{float:.FLOAT_DECIMAL_PLACES$}")),
        Value::Text(text) => format!("{text:?}"),
        Value::Json(json) => format!("json {}", json.get()),
        Value::Array(items) => format_list(items),
    }
}

/// Removes trailing zeros: the plan decides which of `27` and `27.00` a `DISTINCT` keeps.
fn normalize_scale(number: &str) -> String {
    let trimmed = match number.contains('.') {
        true => number.trim_end_matches('0').trim_end_matches('.'),
        false => number,
    };
    if trimmed == "-0" { "0" } else { trimmed }.to_owned()
}

async fn oracle_compares_exact_types_exactly(on: On) {
    let database = on.database("");
    let direct = Direct::to(&database);
    let evaluate = async |expression: &str| {
        to_sequence(&direct.run(&format!("SELECT {expression}")).await.unwrap().rows)
    };
    for (left, right) in [
        ("'01'", "1"),
        ("'1'", "1"),
        ("'01'", "'1'"),
        ("'1.0'", "'1'"),
        ("'NULL'", "NULL"),
        ("100", "1"),
        ("9007199254740993", "9007199254740992"),
        ("9007199254740993", "'9007199254740993'"),
    ] {
        assert_ne!(evaluate(left).await, evaluate(right).await, "{left} and {right}");
    }
    for (left, right) in [("27", "27.00"), ("1e-1 + 2e-1", "3e-1")] {
        assert_eq!(evaluate(left).await, evaluate(right).await, "{left} and {right}");
    }
}

#[test]
fn decimals_are_not_rounded() {
    let format_decimal = |digits: &str| format_cell(&Value::Decimal(digits.to_owned()));
    assert_ne!(format_decimal("0.10000000000000000001"), format_decimal("0.1"));
    assert_ne!(format_decimal("18446744073709551615"), format_decimal("18446744073709551614"));
    assert_eq!(format_decimal("-0.00"), format_decimal("0"));
}

#[test]
fn json_string_is_a_number_only_in_a_numeric_column() {
    let decode = |kind| format_cell(&decode_json_cell(&"1.0".into(), kind));
    assert_eq!(decode(TypeKind::Decimal), format_cell(&Value::Integer(1)));
    assert_eq!(decode(TypeKind::Text), format_cell(&Value::Text("1.0".into())));
}
