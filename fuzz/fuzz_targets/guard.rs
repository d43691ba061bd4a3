//! For any text the guard neither panics nor hangs, and what it prints passes the guard again.
#![no_main]

#[allow(dead_code)]
#[path = "../../crates/guard/tests/guard/shop.rs"]
mod shop;

use std::sync::LazyLock;

use askql_guard::Code;
use libfuzzer_sys::fuzz_target;

use crate::shop::{DIALECTS, Shop};

/// For each dialect, the shop under its tenant's policy and under none.
static SHOPS: LazyLock<[(Shop, Shop); 5]> =
    LazyLock::new(|| DIALECTS.map(|dialect| (Shop::of_acme(dialect), Shop::open(dialect))));

fuzz_target!(|sql: &str| {
    for (restricted, open) in &*SHOPS {
        let Ok(approved) = restricted.approve(sql) else { continue };
        let printed = approved.sql();
        match open.guard.bind(printed) {
            Ok(again) => {
                let tree = again.tree();
                let reads_secrets = again
                    .tables()
                    .iter()
                    .any(|id| tree.catalog[*id].name.name == "billing_secrets");
                assert!(!reads_secrets, "{printed}");
                assert_eq!(
                    Some(tree.query.outputs().len()),
                    approved.column_names().map(<[_]>::len),
                    "{printed}"
                );
            }
            // The policy adds nesting and length of its own.
            Err(refusal) => assert_eq!(refusal.code, Code::TooComplex, "{printed}: {refusal}"),
        }
    }
});
