//! Each engine's SELECT language: askql gives the rows and names that the engine gives.

use askql_service::{Answer, Dialect, ResultColumn};
use askql_testbed::{LANGUAGE_CASES, SHOP_POLICY, SHOP_SQL};

use super::differential::{copy_for_acme, difference};
use super::{Direct, On, PATIENT};
use crate::harness::{PLAIN, serve, tenant};

on_every_engine!(valid_queries_keep_their_meaning_with_and_without_a_policy);

async fn valid_queries_keep_their_meaning_with_and_without_a_policy(on: On) {
    let database = on.database(SHOP_SQL);
    let copy = copy_for_acme(on, &database);
    let restricted = serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}"));
    let open = serve(&copy.url(), &format!("{PLAIN}{PATIENT}"));
    let dialect = restricted.open_request(&tenant("acme"), None).await.unwrap().catalog().dialect();
    let direct = Direct::to(&copy);
    let files = LANGUAGE_CASES.iter().filter(|(name, _)| *name == "all" || *name == on.name());
    let names = |columns: &[ResultColumn]| Vec::from_iter(columns.iter().map(|it| it.name.clone()));
    // The cases are MariaDB's. MySQL lacks some of the syntax, and names odd literals otherwise.
    let is_mysql = dialect == Dialect::Mysql;
    let mut faults = Vec::new();
    for sql in files.flat_map(|(_, text)| text.lines().skip(1)) {
        let expected = match direct.run(sql).await {
            Ok(rows) => rows,
            Err(_) if is_mysql => continue,
            Err(error) => {
                faults.push(format!("the engine refuses {sql}\n{error}"));
                continue;
            }
        };
        for answer in [restricted.query_as(&tenant("acme"), sql).await, open.run(sql).await] {
            let has_other_names = names(&answer.columns) != names(&expected.columns);
            let fault =
                difference(sql, &answer, &expected).or(has_other_names.then_some("other names"));
            if let Some(fault) = fault.filter(|fault| !is_mysql || *fault != "other names") {
                let (got, expected) = (answer.text(), Answer::from(expected).text());
                faults.push(format!("{fault} for {sql}\n{got}\n-- the engine\n{expected}"));
                break;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
