//! SQLite's standard math functions, which the bundled build leaves out.
//!
//! As in SQLite's own, an argument that is no number or is out of range gives NULL.

use std::f64::consts::PI;

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// These leave an integer as it is.
const ROUNDING: &[(&str, Unary)] =
    &[("ceil", f64::ceil), ("ceiling", f64::ceil), ("floor", f64::floor), ("trunc", f64::trunc)];

const UNARY: &[(&str, Unary)] = &[
    ("acos", f64::acos),
    ("acosh", f64::acosh),
    ("asin", f64::asin),
    ("asinh", f64::asinh),
    ("atan", f64::atan),
    ("atanh", f64::atanh),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

const BINARY: &[(&str, Binary)] = &[
    ("atan2", f64::atan2),
    ("log", |base, x| positive(x).ln() / positive(base.ln())),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

pub(super) fn register(connection: &mut Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8
        | FunctionFlags::SQLITE_DETERMINISTIC
        | FunctionFlags::SQLITE_INNOCUOUS;
    for &(name, round) in ROUNDING {
        connection.create_scalar_function(name, 1, flags, move |call| {
            Ok(match number(call, 0) {
                Value::Real(x) => Value::Real(round(x)),
                other => other,
            })
        })?;
    }
    for &(name, f) in UNARY {
        connection.create_scalar_function(name, 1, flags, move |call| Ok(float(call, 0).map(f)))?;
    }
    for &(name, f) in BINARY {
        connection.create_scalar_function(name, 2, flags, move |call| {
            Ok(float(call, 0).zip(float(call, 1)).map(|(x, y)| f(x, y)))
        })?;
    }
    connection.create_scalar_function("pi", 0, flags, |_| Ok(PI))
}

/// NaN, which SQLite turns into NULL, unless `x` is above zero.
fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

/// An argument as an integer, a real or NULL. Text counts if all of it spells a number.
fn number(call: &Context<'_>, at: usize) -> Value {
    match call.get_raw(at) {
        ValueRef::Integer(x) => Value::Integer(x),
        ValueRef::Real(x) => Value::Real(x),
        // Rust would also read "inf" and "nan".
        ValueRef::Text(bytes) if bytes.iter().any(u8::is_ascii_digit) => {
            let text = str::from_utf8(bytes.trim_ascii()).unwrap_or_default();
            let integer = text.parse().map(Value::Integer);
            integer.or_else(|_| text.parse().map(Value::Real)).unwrap_or(Value::Null)
        }
        ValueRef::Text(_) | ValueRef::Blob(_) | ValueRef::Null => Value::Null,
    }
}

fn float(call: &Context<'_>, at: usize) -> Option<f64> {
    match number(call, at) {
        Value::Integer(x) => Some(x as f64),
        Value::Real(x) => Some(x),
        _ => None,
    }
}
