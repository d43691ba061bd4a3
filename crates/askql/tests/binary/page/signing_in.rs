use askql_testbed::Database;

use super::browser::Browser;
use super::{open, run_sql};
use crate::harness::Askql;

const ACME_KEY: &str = "acme-0123456789abcdef0123456789abcdef";
const GLOBEX_KEY: &str = "globex-0123456789abcdef0123456789abcdef";

fn sign_in(page: &mut Browser, credential: &str) {
    page.type_into("#credential", credential);
    page.press_enter(false);
}

#[test]
#[ignore = "needs Chromium: run scripts/test"]
fn tenants_share_a_browser_and_see_nothing_of_each_other() {
    let keys = [("acme", ACME_KEY), ("globex", GLOBEX_KEY)].map(|(tenant, key)| {
        format!("[[auth.keys]]\nname = '{tenant}-app'\nkey = '{key}'\ntenant = '{tenant}'\n")
    });
    let database = Database::sqlite();
    let askql = Askql::shop(&database, &keys.concat());
    let server = askql.http(&[]);
    let mut page = open(&server);

    sign_in(&mut page, "not a key");
    assert!(page.texts("#sign-in-error:not(:empty)")[0].contains("not accepted"));

    sign_in(&mut page, GLOBEX_KEY);
    let example = page.texts("#examples button").remove(0);
    page.click(&example);
    page.texts(".result");
    page.click("History");
    page.click("Clear history");
    let globex_query = "SELECT name FROM customers WHERE name LIKE 'CANARY%' ORDER BY id";
    run_sql(&mut page, globex_query);
    assert_eq!(page.texts("td"), ["CANARY Elm", "CANARY Fir"]);
    let lasting = page.evaluate("JSON.stringify([localStorage, document.cookie, location.href])");
    assert!(![GLOBEX_KEY, "Elm"].iter().any(|secret| lasting.to_string().contains(secret)));
    page.click("Sign out");
    assert_eq!(page.evaluate("sessionStorage.length"), 0);
    assert_eq!(page.evaluate("/CANARY|globex|customers/.test(document.body.textContent)"), false);

    sign_in(&mut page, ACME_KEY);
    let acme_query = "SELECT name FROM customers ORDER BY id";
    run_sql(&mut page, acme_query);
    assert_eq!(page.texts("td"), ["Alder Works", "Birch & O'Neil", "Cedar Labs", "Dogwood Co"]);
    page.click("History");
    assert_eq!(page.texts(".entry code"), [acme_query]);
    assert_eq!(page.evaluate("/CANARY|tax_number/.test(document.body.textContent)"), false);
    page.click("Sign out");

    sign_in(&mut page, GLOBEX_KEY);
    assert_eq!(page.texts(".entry code"), [globex_query]);
    page.click("Clear history");
    assert_eq!(page.evaluate("JSON.stringify(localStorage).includes('CANARY')"), false);
    page.finish();
}
