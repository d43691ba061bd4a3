use askql_testbed::Database;
use serde_json::json;

use super::{open, run_sql};
use crate::harness::Askql;

#[test]
#[ignore = "needs Chromium: run scripts/test"]
fn the_chart_follows_the_shape_of_the_result() {
    let askql = Askql::new();
    let server = askql.http(&[]);
    let mut page = open(&server);
    let year = "strftime('%Y', paid_on) AS year";
    for (sql, kind, series) in [
        ("SELECT count(*), sum(fee) FROM permits", "Figure", 0),
        ("SELECT type, count(*) FROM permits GROUP BY 1", "Bars", 1),
        ("SELECT base_fine, count(*) FROM ordinances GROUP BY 1", "Bars", 1),
        ("SELECT name, population AS people_per_year FROM districts", "Bars", 1),
        (&format!("SELECT {year}, sum(amount) FROM payments GROUP BY 1"), "Line", 1),
        (&format!("SELECT {year}, method, count(*) FROM payments GROUP BY 1, 2"), "Line", 4),
        ("SELECT * FROM permits LIMIT 9", "Table only", 0),
    ] {
        run_sql(&mut page, sql);
        assert_eq!(page.texts(".toolbar [aria-pressed=true]"), [kind], "{sql}");
        let drawn = page.evaluate("Object.values(Chart.instances)[0]?.data.datasets.length ?? 0");
        assert_eq!(drawn, series, "{sql}");
    }

    run_sql(&mut page, "SELECT 2025 AS year, 3 AS n UNION ALL VALUES (2020, 1), (2021, NULL)");
    let points = page.evaluate("Object.values(Chart.instances)[0].data.datasets[0].data");
    assert_eq!(points, json!([{"x": 2020, "y": 1}, {"x": 2021, "y": null}, {"x": 2025, "y": 3}]));

    run_sql(&mut page, "SELECT description, fee FROM permits LIMIT 5000");
    assert_eq!(page.texts("figcaption .cut"), ["Incomplete: the result was cut at 1,000 rows."]);
    assert_eq!(page.texts(".notice.warning strong"), ["The result was cut"]);
    page.click("Show more (800 rows left)");
    assert_eq!(page.texts("tbody tr").len(), 400);
    page.click("Download CSV");
    assert_eq!(page.downloaded("askql-first-1000-rows-only.csv").lines().count(), 1001);

    run_sql(&mut page, "SELECT name FROM districts WHERE population < 0");
    assert_eq!(page.texts(".result .empty"), ["The query ran, and no rows match it."]);
    page.finish();
}

#[test]
#[ignore = "needs Chromium: run scripts/test"]
fn markup_and_formulas_stay_text() {
    const MARKUP: &str = "<img src=x onerror=alert(1)>";
    let database = Database::sqlite();
    database.execute(&format!(
        r#"CREATE TABLE "<i>t" ("=<b>" TEXT, n INTEGER);
           INSERT INTO "<i>t" VALUES ('{MARKUP}', 1), ('=1+1', -2), (' @A1', 3), ('-1+"a",b', NULL)"#
    ));
    let askql = Askql::plain(&database, &format!("notes = {{ '<i>t' = '{MARKUP}' }}"));
    let server = askql.http(&[]);
    let mut page = open(&server);

    page.type_into("#schema-search", "<img");
    assert_eq!(page.texts("#schema summary span, #schema details > p"), ["<i>t", MARKUP]);
    run_sql(&mut page, r#"SELECT * FROM "<i>t""#);
    assert_eq!(page.texts("th"), ["=<b>", "n"]);
    assert_eq!(page.texts("td")[0], MARKUP);
    page.click("Download CSV");
    let lines = [
        "\u{feff}\"'=<b>\",\"n\"",
        &format!("\"{MARKUP}\",1"),
        r#""'=1+1",-2"#,
        r#""' @A1",3"#,
        r#""'-1+""a"",b","#,
    ];
    assert_eq!(page.downloaded("askql.csv").lines().collect::<Vec<_>>(), lines);

    run_sql(&mut page, &format!(r#"SELECT 1 FROM "{MARKUP}""#));
    assert!(page.texts(".notice.error p")[0].contains(MARKUP));
    assert_eq!(page.evaluate("document.querySelector('.workspace :is(img, i)')"), json!(null));
    page.finish();
}

#[test]
#[ignore = "needs Chromium and PostgreSQL: run scripts/test"]
fn numbers_keep_every_digit() {
    let database = Database::postgres();
    let askql = Askql::plain(&database, "");
    let server = askql.http(&[]);
    let mut page = open(&server);
    run_sql(
        &mut page,
        r#"SELECT * FROM (VALUES
             (9007199254740993, 0.10000000000000000002, '{"n": 12345678901234567890.10}'::jsonb),
             (9007199254740992, NULL, NULL),
             (10, 0.10000000000000000001, NULL),
             (-9, -1.50, NULL)) AS t (big, fine, doc)"#,
    );
    assert_eq!(page.texts("td")[2], r#"{"n":12345678901234567890.10}"#);
    page.click("big");
    assert_eq!(page.texts("td:first-child"), ["-9", "10", "9007199254740992", "9007199254740993"]);
    page.click("fine");
    page.click("fine");
    let descending = ["0.10000000000000000002", "0.10000000000000000001", "-1.50", "NULL"];
    assert_eq!(page.texts("td:nth-child(2)"), descending);

    run_sql(&mut page, "SELECT 9007199254740993.10 AS total");
    assert_eq!(page.texts(".figures dd"), ["9,007,199,254,740,993.10"]);
    page.finish();
}
