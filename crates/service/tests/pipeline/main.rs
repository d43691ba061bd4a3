//! The service from the outside, on real engines.

#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, reason = "tests")]

mod ask;
mod audit;
mod callers;
mod diagnostics;
mod doctor;
mod engines;
mod evaluation;
mod freshness;
mod harness;
mod init;
mod migrations;
mod offline;
mod probe_failures;
mod repeated_queries;
mod row_security;
mod schema;
mod scripted;
mod warnings;
