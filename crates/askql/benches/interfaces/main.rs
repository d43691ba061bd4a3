//! Times the built binary through each of its interfaces, and prints Markdown tables.
//!
//! `scripts/test --exec cargo bench -p askql -- [calls] [catalogs] [log] [soak]`
//!
//! After `scripts/test --trino`, `calls` and `catalogs` time Trino instead of the other engines.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "a wrong reply ends the run"
)]

mod calls;
mod catalogs;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/binary/harness/mod.rs"]
mod harness;
mod log;
mod soak;
mod timing;

fn main() {
    let parts: [(&str, fn()); 4] = [
        ("calls", calls::run),
        ("catalogs", catalogs::run),
        ("log", log::run),
        ("soak", soak::run),
    ];
    let named: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, run) in parts {
        // The soak takes ten minutes, so it runs only by name.
        if named.iter().any(|word| word == name) || named.is_empty() && name != "soak" {
            run();
        }
    }
}
