//! The text that is sent: its cap, its names, and that the guard accepts it again.

use askql_catalog::Dialect;
use askql_guard::ast::{ExprKind, Part};
use askql_testbed::LANGUAGE_CASES;

use crate::shop::{DIALECTS, Shop};

#[test]
fn what_is_printed_passes_the_guard_again() {
    for dialect in DIALECTS {
        let own =
            serde_json::json!(if dialect == Dialect::MariaDb { Dialect::Mysql } else { dialect });
        let (restricted, open) = (Shop::of_acme(dialect), Shop::open(dialect));
        let files = LANGUAGE_CASES.iter().filter(|(name, _)| *name == "all" || own == *name);
        for sql in files.flat_map(|(_, text)| text.lines().skip(1)) {
            let approved =
                restricted.approve(sql).unwrap_or_else(|refusal| panic!("{sql}: {refusal}"));
            open.printed(approved.sql());
        }
    }
}

#[test]
fn the_querys_own_limit_is_tightened_and_never_loosened() {
    for (dialect, written, sent) in [
        (Dialect::Postgres, "", "LIMIT 101"),
        (Dialect::Postgres, "LIMIT 5 OFFSET 2", "LIMIT 5 OFFSET 2"),
        (Dialect::Postgres, "LIMIT 99999999999999999999", "LIMIT 101"),
        (Dialect::Postgres, "LIMIT NULL", "LIMIT 101"),
        (Dialect::Postgres, "LIMIT ALL OFFSET 2", "LIMIT 101 OFFSET 2"),
        (Dialect::Postgres, "LIMIT 1000 * 1000", "LIMIT least(1000 * 1000, 101)"),
        (Dialect::Postgres, "FETCH FIRST 2 ROWS WITH TIES", "FETCH FIRST 2 ROWS WITH TIES"),
        (Dialect::Postgres, "FETCH FIRST 500 ROWS WITH TIES", "LIMIT 101"),
        (Dialect::Sqlite, "LIMIT -1", "LIMIT 101"),
        (Dialect::MariaDb, "LIMIT 3, 500", "LIMIT 101 OFFSET 3"),
        (Dialect::Trino, "OFFSET 3", "OFFSET 3 LIMIT 101"),
    ] {
        let printed = Shop::open(dialect).printed(&format!("(SELECT 1 AS n ORDER BY n {written})"));
        assert_eq!(printed, format!("SELECT 1 AS n ORDER BY 1 {sent}"));
    }
}

#[test]
fn text_stays_inside_its_literal_or_name() {
    let sent = |dialect, sql| Shop::open(dialect).approve(sql).unwrap().sql().to_owned();
    assert_eq!(
        sent(Dialect::Postgres, r#"SELECT E'\\\' --' AS "a"" --""#),
        r#"SELECT '\'' --' AS "a"" --" LIMIT 101"#
    );
    assert_eq!(
        sent(Dialect::MariaDb, r"SELECT '\\\' --' AS `a`` --`"),
        r"SELECT '\\'' --' AS `a`` --` LIMIT 101"
    );
    assert_eq!(
        sent(Dialect::Sqlite, "SELECT 1-/**/-/**/-1 AS n"),
        r#"SELECT 1 - - -1 AS "n" LIMIT 101"#
    );
}

#[test]
fn a_double_quoted_value_is_a_string_on_sqlite() {
    let printed = Shop::open(Dialect::Sqlite)
        .printed(r#"SELECT 1 FROM orders o WHERE status IN ("paid") AND lower(note) LIKE "a%" AND note <> "status""#);
    assert!(
        printed.contains("o.status IN ('paid') AND lower(o.note) LIKE 'a%' AND o.note <> o.status"),
        "{printed}"
    );
}

#[test]
fn explain_is_checked_and_passed_on_where_nothing_is_hidden() {
    let shop = Shop::open(Dialect::Postgres);
    let approved = shop.approve("explain (format json, costs off) (select 1 as n)").unwrap();
    assert_eq!(approved.sql(), r#"EXPLAIN ( FORMAT JSON , COSTS OFF ) SELECT 1 AS "n""#);
    assert!(approved.is_explain() && approved.column_names().is_none());
    for sql in [
        "EXPLAIN (COSTS, ANALYZE) SELECT 1",
        "EXPLAIN (\"analyze\") SELECT 1",
        "EXPLAIN (SETTINGS) SELECT 1",
        "EXPLAIN SELECT pg_sleep(1)",
    ] {
        shop.refusal(sql);
    }
}

#[test]
fn a_probe_carries_its_ctes_and_the_policy_unless_it_is_correlated() {
    let shop = Shop::of_acme(Dialect::Postgres);
    let probe = |sql: &str| {
        let bound = shop.guard.bind(sql).unwrap();
        let mut probe = None;
        bound.tree().walk_all(&mut |part| {
            if let Part::Expr(expr) = part
                && let ExprKind::InQuery { query, .. } = &expr.kind
            {
                probe = bound.null_probe(query, &shop.principal);
            }
        });
        probe.map(|probe| probe.sql().replace('"', ""))
    };
    let sql = probe("WITH a AS (SELECT note FROM orders), b AS (SELECT 1), c AS (TABLE a) SELECT 'x' NOT IN (TABLE c)").unwrap();
    assert!(
        sql.starts_with("WITH a#w0 (note) AS")
            && sql.contains("tenant_id = 'acme'")
            && !sql.contains("b#w1"),
        "{sql}"
    );
    assert!(sql.ends_with("FROM c#w2 AS c) AS probe WHERE probe.note IS NULL LIMIT 1"), "{sql}");
    assert_eq!(probe("SELECT 1 FROM orders o WHERE 1 NOT IN (SELECT o.id)"), None);
}

#[test]
fn not_before_a_call_of_glob_is_not_the_infix_operator() {
    let sql = "SELECT 1 FROM products p WHERE NOT glob('a*', name) AND name NOT GLOB 'b*'";
    let printed = Shop::open(Dialect::Sqlite).printed(sql);
    assert!(printed.contains("NOT glob('a*', p.name) AND p.name NOT GLOB 'b*'"), "{printed}");
}
