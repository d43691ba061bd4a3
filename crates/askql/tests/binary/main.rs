//! Drives the built binary from outside, as its users do.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "this is how tests fail"
)]

mod cli;
mod environment;
mod eval;
mod harness;
mod http;
mod manual;
mod mcp;
#[cfg(unix)]
mod page;
#[cfg(unix)]
mod replicas;
#[cfg(unix)]
mod stopping;
