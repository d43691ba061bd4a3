//! Read-only sessions on SQLite, PostgreSQL, MySQL, MariaDB and Trino for askql.
//!
//! An [`Engine`] reads a database's catalog and runs queries that the guard approved. Its sessions
//! refuse writes by themselves, so the data does not depend on the guard alone.
//!
//! Each backend is a Cargo feature, on by default: `sqlite`, `postgres`, `mysql` and `trino`.

#![deny(clippy::print_stderr, clippy::print_stdout)]
#![cfg_attr(
    not(all(feature = "sqlite", feature = "postgres", feature = "mysql", feature = "trino")),
    allow(dead_code, unused_imports, reason = "no backend uses all of the shared code")
)]

mod backend;
mod cancels;
mod connection;
mod engine;
mod error;
mod inspection;
#[cfg(feature = "mysql")]
mod mysql;
#[cfg(feature = "postgres")]
mod postgres;
mod registry;
mod rows;
#[cfg(feature = "sqlite")]
mod sqlite;
mod statement;
#[cfg(test)]
mod testing;
#[cfg(feature = "trino")]
mod trino;
mod value;

pub use connection::ConnectionSettings;
pub use engine::Engine;
pub use error::{EngineError, OpenError};
pub use inspection::Inspection;
pub use rows::{ResultColumn, ResultLimit, Rows};
pub use statement::RunOptions;
pub use value::Value;
