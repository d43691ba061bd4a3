//! Trino's types, and its JSON for values of each.

use std::collections::{BTreeMap, BTreeSet};

use askql_catalog::TypeKind;
use base64::prelude::{BASE64_STANDARD, Engine as _};
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimeParser;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use crate::{ResultColumn, Value};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ColumnDescription {
    name: String,
    r#type: String,
    type_signature: Json,
}

pub(super) fn result_column(column: ColumnDescription) -> (ResultColumn, Type) {
    let ColumnDescription { name, r#type: type_name, type_signature } = column;
    (ResultColumn { name, kind: type_kind(&type_name), type_name }, Type::new(&type_signature))
}

/// The family of a type such as `timestamp(3) with time zone`.
pub(super) fn type_kind(name: &str) -> TypeKind {
    match name.split(['(', ' ']).next().unwrap_or(name) {
        "tinyint" | "smallint" | "integer" | "bigint" => TypeKind::Integer,
        "decimal" => TypeKind::Decimal,
        "real" | "double" => TypeKind::Float,
        "char" | "varchar" => TypeKind::Text,
        "boolean" => TypeKind::Boolean,
        "date" => TypeKind::Date,
        "time" => TypeKind::Time,
        "timestamp" if name.ends_with(" with time zone") => TypeKind::TimestampTz,
        "timestamp" => TypeKind::Timestamp,
        "interval" | "INTERVAL" => TypeKind::Interval,
        "varbinary" => TypeKind::Binary,
        "uuid" => TypeKind::Uuid,
        "json" => TypeKind::Json,
        "array" => TypeKind::Array,
        _ => TypeKind::Other,
    }
}

pub(super) enum Type {
    Plain(TypeKind),
    Array(Box<Type>),
    /// The type of the keys, then of the values.
    Map(Box<Type>, Box<Type>),
    /// The fields' names, if each has one of its own, and their types.
    Row(Option<Vec<String>>, Vec<Type>),
}

impl Type {
    fn new(signature: &Json) -> Self {
        let argument = |at: usize| Box::new(Self::new(&signature["arguments"][at]["value"]));
        match signature["rawType"].as_str().unwrap_or_default() {
            "array" => Self::Array(argument(0)),
            "map" => Self::Map(argument(0), argument(1)),
            "row" => {
                let arguments = signature["arguments"].as_array().into_iter().flatten();
                let fields = arguments.map(|argument| &argument["value"]);
                let name = |field: &Json| field["fieldName"]["name"].as_str().map(str::to_owned);
                let names: Option<Vec<_>> = fields.clone().map(name).collect();
                let names = names.filter(|all| BTreeSet::from_iter(all).len() == all.len());
                Self::Row(names, fields.map(|field| Self::new(&field["typeSignature"])).collect())
            }
            other => Self::Plain(type_kind(other)),
        }
    }

    /// A cell that is not spelt as its type should be is passed on as it came.
    pub fn decode(&self, cell: &RawValue) -> Value {
        match cell.get() {
            "null" => Value::Null,
            json => self.try_decode(json).unwrap_or_else(|| Value::json(json)),
        }
    }

    fn try_decode(&self, json: &str) -> Option<Value> {
        let items = || serde_json::from_str::<Vec<&RawValue>>(json).ok();
        match self {
            Self::Plain(_) if json.starts_with('"') => {
                Some(self.decode_string(serde_json::from_str(json).ok()?))
            }
            Self::Plain(TypeKind::Integer) => json.parse().ok().map(Value::Integer),
            Self::Plain(TypeKind::Float) => json.parse().ok().map(Value::Float),
            Self::Plain(_) => json.parse().ok().map(Value::Bool),
            Self::Array(of) => {
                Some(Value::Array(items()?.iter().map(|it| of.decode(it)).collect()))
            }
            Self::Map(keys, values) => {
                let entries: BTreeMap<String, &RawValue> = serde_json::from_str(json).ok()?;
                object(entries.into_iter().map(|(key, value)| {
                    (keys.decode_string(key).to_string(), values.decode(value))
                }))
            }
            Self::Row(names, types) => {
                let values = types.iter().zip(items()?).map(|(of, item)| of.decode(item));
                match names {
                    Some(names) => object(names.iter().cloned().zip(values)),
                    None => Some(Value::Array(values.collect())),
                }
            }
        }
    }

    fn decode_string(&self, text: String) -> Value {
        let decoded = match self {
            Self::Plain(TypeKind::Decimal) => return Value::Decimal(text),
            Self::Plain(TypeKind::Float) => text.parse().ok().map(Value::Float),
            Self::Plain(TypeKind::Json) => Some(Value::json(&text)),
            Self::Plain(TypeKind::Timestamp) => Some(Value::Text(text.replacen(' ', "T", 1))),
            Self::Plain(TypeKind::TimestampTz) => in_utc(&text).map(Value::Text),
            Self::Plain(TypeKind::Binary) => {
                BASE64_STANDARD.decode(&text).ok().map(|bytes| Value::binary(&bytes))
            }
            _ => None,
        };
        decoded.unwrap_or(Value::Text(text))
    }
}

fn object(entries: impl Iterator<Item = (String, Value)>) -> Option<Value> {
    let mut json = Vec::new();
    serde_json::Serializer::new(&mut json).collect_map(entries).ok()?;
    RawValue::from_string(String::from_utf8(json).ok()?).ok().map(Value::Json)
}

/// From `2024-01-01 01:00:00.5 +05:30`, or the same with a zone's name. `None` for a time that the
/// zone's clocks showed twice, because the text does not say which is meant.
fn in_utc(text: &str) -> Option<String> {
    let (local, zone) = text.rsplit_once(' ')?;
    // Trino has up to 12 digits, more than the library holds, and no zone changes them.
    let (local, fraction) = local.split_at(local.find('.').unwrap_or(local.len()));
    let zone = DateTimeParser::new().parse_time_zone(zone).ok()?;
    let instant =
        zone.to_ambiguous_timestamp(local.parse::<DateTime>().ok()?).unambiguous().ok()?;
    Some(format!("{}{fraction}Z", TimeZone::UTC.to_datetime(instant)))
}
