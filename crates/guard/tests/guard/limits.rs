//! Oversized SQL is refused, and nothing under the limits overflows a small stack.

use askql_catalog::Dialect;
use askql_guard::Code;

use crate::shop::{DIALECTS, Shop};

/// Runs `test` on a quarter of the stack that a tokio thread has.
fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 * 1024).spawn(test).unwrap().join().unwrap();
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), core.to_owned(), close.repeat(depth)].concat()
}

fn chained_ctes(step: &str, count: usize) -> String {
    let steps =
        (0..count).map(|at| format!(", t{} AS ({})", at + 1, step.replace('@', &format!("t{at}"))));
    format!("WITH t0 AS (SELECT 1 AS a){} SELECT * FROM t{count}", steps.collect::<String>())
}

#[test]
fn oversized_queries_are_too_complex() {
    on_a_small_stack(|| {
        let oversized = [
            format!("SELECT {}", nested("(", "1", ")", 50_000)),
            format!("SELECT 1{}", " + 1".repeat(200_000)),
            format!("SELECT 1{}", "+1".repeat(29_000)),
            format!("SELECT 1{}", " IS NULL".repeat(25_000)),
            format!("SELECT {}1", "NOT ".repeat(20_000)),
            format!("SELECT {}1", "- ".repeat(20_000)),
            format!("SELECT {}", nested("CASE WHEN TRUE THEN ", "1", " END", 5_000)),
            format!("SELECT 1 FROM products{}", " JOIN products ON TRUE".repeat(5_000)),
            format!("SELECT 1 FROM products{}", ", products".repeat(1_000)),
            format!("SELECT 1{}", ", 1".repeat(2_000)),
            nested("SELECT * FROM (", "SELECT 1", ") t", 5_000),
            format!("SELECT 1{}", " UNION SELECT 1".repeat(15_000)),
            chained_ctes("SELECT x.*, x.* FROM @ x", 40),
            chained_ctes("SELECT x.a FROM @ x, @ y", 40),
            format!(
                "SELECT 1 FROM orders{} WHERE 1 IN ({}1)",
                " FULL JOIN orders USING (id)".repeat(300),
                "id, ".repeat(9_000)
            ),
        ];
        for dialect in [Dialect::Postgres, Dialect::Sqlite] {
            let shop = Shop::open(dialect);
            for sql in &oversized {
                assert_eq!(shop.refusal(sql).code, Code::TooComplex, "{dialect:?}: {}", &sql[..60]);
            }
        }
    });
}

#[test]
fn a_long_name_cannot_be_multiplied() {
    let sql = format!("SELECT {}* FROM (SELECT '{}')", "*, ".repeat(1_000), "x".repeat(200_000));
    assert_eq!(Shop::open(Dialect::Sqlite).refusal(&sql).code, Code::TooComplex);
}

#[test]
fn the_parser_does_not_backtrack_without_end() {
    on_a_small_stack(|| {
        let shop = Shop::open(Dialect::Postgres);
        shop.printed(&nested("SELECT 1 FROM ((", "SELECT 1", ") a CROSS JOIN products)", 30));
        for (open, close) in
            [("CAST(", " AS"), ("x IN ((", "))"), ("(SELECT 1 FROM ((", ")))"), ("timestamp(", ")")]
        {
            shop.refusal(&format!("SELECT {}", nested(open, "1 1", close, 30)));
        }
    });
}

#[test]
fn a_syntax_error_after_a_long_chain_is_reported() {
    on_a_small_stack(|| {
        let sql =
            format!("SELECT {}", nested("(", &format!("1{} +", "+1".repeat(29_000)), ")", 90));
        assert_eq!(Shop::open(Dialect::Postgres).refusal(&sql).code, Code::SyntaxError);
    });
}

#[test]
fn large_real_shapes_are_ordinary() {
    on_a_small_stack(|| {
        let ids: Vec<_> = (0..5_000).map(|id| id.to_string()).collect();
        let large = [
            format!("SELECT total * 2 FROM orders WHERE id IN ({})", ids.join(", ")),
            format!("SELECT total * 2 FROM orders WHERE id = {}", ids[..2_000].join(" OR id = ")),
            format!("SELECT {}", ids[..500].join(" UNION ALL SELECT ")),
            format!("SELECT total{} FROM orders", " + total".repeat(390)),
            format!("SELECT {}", nested("abs(", "1", ")", 99)),
            nested("SELECT * FROM (", "SELECT id FROM orders", ") t", 99),
            chained_ctes("SELECT a FROM @", 60),
        ];
        for dialect in DIALECTS {
            let shop = Shop::of_acme(dialect);
            for sql in &large {
                assert!(shop.printed(sql).ends_with(" LIMIT 101"), "{dialect:?}: {}", &sql[..60]);
            }
        }
    });
}

#[test]
fn a_chain_of_ctes_is_as_deep_as_the_subqueries_that_it_stands_for() {
    let chain = |length| chained_ctes("SELECT a FROM @", length);
    let shop = Shop::of_acme(Dialect::Postgres);
    assert!(shop.approve(&chain(190)).is_ok());
    assert_eq!(shop.refusal(&chain(210)).code, Code::TooComplex);
}
