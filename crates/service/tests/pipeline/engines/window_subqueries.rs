//! Window functions in the subqueries of `IN`, `ANY`, `ALL` and `EXISTS`, on MariaDB and MySQL.

use askql_service::pipeline::run_query;
use askql_service::{Code, Dialect, Principal};
use askql_testbed::{SHOP_POLICY, SHOP_SQL};
use serde_json::json;

use super::differential::copy_for_acme;
use super::{On, PATIENT};
use crate::harness::{PLAIN, rows, serve, tenant};

#[tokio::test]
#[ignore = "needs MariaDB: run scripts/test"]
async fn window_function_in_a_compared_subquery_is_right_or_refused_on_mysql() {
    let database = On::Mysql.database(SHOP_SQL);
    let copy = copy_for_acme(On::Mysql, &database);
    for (url, policy, caller) in
        [(database.url(), SHOP_POLICY, tenant("acme")), (copy.url(), PLAIN, Principal::local(None))]
    {
        let service = serve(&url, &format!("{policy}{PATIENT}"));
        let context = service.open_request(&caller, None).await.unwrap();
        let select_ids = async |condition: String| {
            run_query(
                &context,
                &format!("SELECT c.id FROM customers c WHERE {condition} ORDER BY 1"),
            )
            .await
        };
        // Customers 1 to 4 have 2, 1, 1 and 0 orders, and `referred_by` NULL, 1, 2 and NULL.
        let correlated = "SELECT count(*) OVER () FROM orders o WHERE o.customer_id = c.id";
        let as_hinted = "SELECT w.n FROM (SELECT customer_id, count(*) OVER (PARTITION BY customer_id) \
            AS n FROM orders) AS w WHERE w.customer_id = c.id";
        for (operator, expected) in [
            ("IN", json!([[2]])),
            ("NOT IN", json!([[3], [4]])),
            ("> ANY", json!([[3]])),
            (">= ALL", json!([[2], [3], [4]])),
            ("<> ALL", json!([[3], [4]])),
        ] {
            for subquery in [correlated.to_owned(), format!("({correlated})")] {
                let answer = select_ids(format!("c.referred_by {operator} ({subquery})")).await;
                if context.catalog().dialect() == Dialect::MariaDb {
                    assert_eq!(answer.code, Some(Code::UnsupportedSyntax), "{operator} {subquery}");
                    assert!(answer.hint.unwrap().contains("PARTITION BY"));
                } else {
                    assert_eq!(rows(&answer), expected, "{operator} {subquery}");
                }
            }
            let answer = select_ids(format!("c.referred_by {operator} ({as_hinted})")).await;
            assert_eq!(rows(&answer), expected, "{operator}");
        }
        for (condition, expected) in [
            ("c.id IN (SELECT count(*) OVER () FROM orders WHERE customer_id = 1)", json!([[2]])),
            // The types differ, so the subquery cannot be materialized.
            (
                "concat(c.id) IN (SELECT rank() OVER (ORDER BY id) FROM orders WHERE id > 2)",
                json!([[1], [2]]),
            ),
            (
                "c.id > ALL (SELECT rank() OVER (ORDER BY id) FROM orders WHERE id > 2)",
                json!([[3], [4]]),
            ),
            (
                "EXISTS (SELECT max('a') OVER (PARTITION BY i.quantity ORDER BY i.id) FROM \
                 (SELECT id, quantity FROM order_items WHERE id = 2) i WHERE i.id = c.referred_by)",
                json!([[3]]),
            ),
        ] {
            assert_eq!(rows(&select_ids(condition.to_owned()).await), expected, "{condition}");
        }
    }
}
