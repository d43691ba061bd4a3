//! The guard through its public interface, with no database.
#![expect(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "helpers of tests")]

mod barrier;
mod cases;
mod limits;
mod policy;
mod printing;
mod probes;
mod refusals;
mod shop;
mod size;
mod snapshots;
