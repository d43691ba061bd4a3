use serde_json::json;

use super::{open, run_sql};
use crate::harness::{Askql, FOREVER};

const LAST_CHART: &str = "Object.values(Chart.instances).at(-1)";

#[test]
#[ignore = "needs Chromium: run scripts/test"]
fn a_question_is_charted_and_its_sql_can_be_edited() {
    let askql = Askql::new();
    let server = askql.http(&[]);
    let mut page = open(&server);

    page.type_into("#question", "How many permits does each contractor hold?");
    page.press_enter(false);
    assert_eq!(page.texts("figcaption span"), ["first 15 of 50, in the table’s order"]);
    assert_eq!(page.texts("tbody tr").len(), 50);
    page.wait_for(&format!("{LAST_CHART}.getDatasetMeta(0).data[0].width > 300"));
    let bar_color = format!("{LAST_CHART}.getDatasetMeta(0).data[0].options.backgroundColor");
    page.prefer_color_scheme("light");
    page.wait_for(&format!("{bar_color} === 'rgb(20, 135, 125)'"));
    page.prefer_color_scheme("dark");
    page.wait_for(&format!("{bar_color} === 'rgb(69, 184, 168)'"));

    page.resize(360, 700);
    page.wait_for("document.documentElement.scrollWidth <= 360");
    page.click("Browse");
    page.type_into("#schema-search", "business_name");
    assert_eq!(page.texts("#schema summary span"), ["contractors"]);
    page.click("Close");
    page.click("Table only");
    assert_eq!(page.evaluate("Object.keys(Chart.instances).length"), 0);

    page.type_into(".editor textarea", "SELECT count(*) AS n FROM inspections");
    page.press_enter(true);
    assert_eq!(page.texts(".figures dd"), ["3,020"]);
    assert_eq!(page.texts("h2 small"), ["SQL edited"]);

    page.type_into(".editor textarea", "SELECT 1,\n'😀😀', fees FROM permits LIMIT 1");
    page.click("Run");
    assert_eq!(page.texts(".notice.error code"), ["unknown_column"]);
    assert_eq!(page.texts(".editor mark"), ["fees"]);
    assert!(page.texts(".hint")[0].contains("did you mean"));

    run_sql(&mut page, "SELECT sum(fine) FROM violations v JOIN payments ON violation_id = v.id");
    assert_eq!(page.texts(".notice.warning:has(~ .result) code"), ["fan_out"]);

    run_sql(&mut page, "DELETE FROM permits");
    assert_eq!(page.texts(".notice.error code"), ["not_select"]);
    page.finish();
}

#[test]
#[ignore = "needs Chromium: run scripts/test"]
fn a_conversation_carries_its_turns_and_survives_faults() {
    let askql = Askql::new();
    let server = askql.http(&["--timeout", "60s"]);
    let mut page = open(&server);

    page.type_into("#question", "How many permits are there in total?");
    page.press_enter(false);
    assert_eq!(page.texts(".figures dd"), ["2,600"]);
    page.type_into("#question", "Show me the recent activity.");
    page.press_enter(false);
    let asked_back = page.texts(".notice.question p").remove(0);
    assert_eq!(page.evaluate("document.activeElement.placeholder"), "Reply to askql’s question");

    page.evaluate(
        "{ const real = fetch; fetch = (...args) => (window.sent = args[1], real(...args)) }",
    );
    page.type_into("#question", "Permits, this year");
    page.click("Ask");
    let history = json!([
        {"question": "How many permits are there in total?", "sql": "SELECT count(*) AS permits FROM permits"},
        {"question": "Show me the recent activity.", "clarification": asked_back},
    ]);
    assert_eq!(page.wait_for("JSON.parse(window.sent.body).history"), history);
    page.texts(".turn:nth-child(3) .answer");

    page.click("History");
    page.evaluate("document.querySelector('.entry:last-child').click()");
    assert_eq!(page.texts(".turn h2").len(), 1);
    assert_eq!(page.texts(".figures dd"), ["2,600"]);

    page.type_into(".editor textarea", FOREVER);
    page.click("Run");
    page.click("Stop");
    assert_eq!(page.evaluate("window.sent.signal.aborted"), true);
    drop(server);
    page.click("Try again");
    assert!(page.texts(".notice.error p")[0].contains("could not be reached"));
    page.finish();
}
