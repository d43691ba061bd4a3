//! A `redact` column can be selected, and is refused wherever its value would decide the result.

use askql_service::Code;
use askql_testbed::{SHOP_POLICY, SHOP_SQL};

use super::differential::copy_for_acme;
use super::oracle::to_multiset;
use super::{Direct, On, PATIENT};
use crate::harness::{serve, tenant};

on_every_engine!(
    masked_column_is_refused_where_its_value_decides_the_result,
    masked_column_is_returned_where_its_value_decides_nothing,
);

/// Lines of the engines, the clause that the reason names, and the query.
const REFUSED: &str = "\
all|WHERE|SELECT count(*) FROM customers WHERE email IS NULL
all|WHERE|SELECT id FROM customers WHERE id = 1 AND lower(email) LIKE '%@%'
all|WHERE|SELECT count(*) FROM (SELECT upper(email) AS e FROM customers) x WHERE e = 'a'
all|WHERE|WITH a(e) AS (SELECT email FROM customers), b AS (SELECT * FROM a) SELECT 1 FROM b WHERE e > ''
all|WHERE|SELECT id FROM orders WHERE note IN (SELECT email FROM customers)
all|WHERE|SELECT id FROM orders o WHERE note = (SELECT email FROM customers c WHERE c.id = o.id)
all|WHERE|SELECT id FROM customers c WHERE EXISTS (SELECT 1 FROM orders WHERE note = c.email)
all|WHERE|SELECT 1 FROM (SELECT name FROM products UNION ALL SELECT email FROM customers) x WHERE name = 'a'
all|WHERE|WITH RECURSIVE r(a, b, c) AS (SELECT name, name, email FROM customers UNION ALL SELECT b, c, c FROM r WHERE a <> '') SELECT 1 FROM r
sqlite|WHERE|SELECT email AS e FROM customers WHERE e = 'a'
sqlite|WHERE|SELECT email AS e FROM customers WHERE EXISTS (SELECT 1 FROM orders WHERE note = e)
postgres|WHERE|SELECT id FROM customers c WHERE c::text LIKE '%@%'
postgres|WHERE|SELECT id FROM customers c WHERE to_jsonb(c) ->> 'email' = 'a'
postgres|WHERE|SELECT id FROM orders WHERE note = ANY (SELECT email FROM customers)
postgres|WHERE|SELECT v FROM customers c, LATERAL (VALUES (c.name), (c.email)) x(v) WHERE v = 'a'
all|a join condition|SELECT 1 FROM customers c JOIN orders o ON o.note = c.email
all|a join condition|SELECT count(*) FROM customers a JOIN customers b USING (email)
sqlite postgres mysql|a join condition|SELECT count(*) FROM customers a NATURAL JOIN customers b
all|GROUP BY|SELECT email, count(*) FROM customers GROUP BY 1
all|GROUP BY|SELECT count(*) FROM customers GROUP BY name, email
all|GROUP BY|SELECT count(*) FROM customers a, customers b GROUP BY a.id, b.email
all|GROUP BY|SELECT count(*) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY o.customer_id, c.email
postgres|GROUP BY|SELECT count(*) FROM customers GROUP BY CUBE (id, email)
mysql|GROUP BY|SELECT count(*) FROM customers GROUP BY email, id WITH ROLLUP
all|HAVING|SELECT status FROM customers GROUP BY status HAVING max(email) > 'a'
mysql|HAVING|SELECT email AS e FROM customers HAVING e = 'a'
all|ORDER BY|SELECT email AS e FROM customers ORDER BY e
all|ORDER BY|SELECT id FROM customers ORDER BY email DESC, id LIMIT 2
all|ORDER BY|SELECT name FROM products UNION ALL SELECT email FROM customers ORDER BY 1
all|DISTINCT|SELECT DISTINCT status, email FROM customers
all|DISTINCT|WITH x AS (SELECT * FROM customers) SELECT DISTINCT a.id, b.email FROM x a, x b
postgres|DISTINCT|SELECT DISTINCT ON (email) id FROM customers
all|UNION|SELECT email FROM customers UNION SELECT name FROM products
all|UNION|SELECT id, email FROM customers UNION SELECT referred_by, email FROM customers
all|INTERSECT|SELECT id, name FROM products INTERSECT SELECT id, email FROM customers
all|EXCEPT|SELECT email FROM customers EXCEPT SELECT email FROM customers WHERE id = 1
all|an aggregate|SELECT count(DISTINCT email) FROM customers
all|an aggregate|SELECT n FROM (SELECT count(email) AS n FROM customers) x
all|an aggregate|SELECT max(length(email)) OVER () FROM customers
postgres|an aggregate|SELECT count(*) FILTER (WHERE email IS NULL) FROM customers
postgres|an aggregate|SELECT string_agg(name, ',' ORDER BY email) FROM customers
postgres|an aggregate|SELECT count(DISTINCT c) FROM (SELECT email FROM customers) c
all|a window|SELECT count(*) OVER (PARTITION BY email) FROM customers
all|a window|SELECT rank() OVER w FROM customers WINDOW w AS (ORDER BY email)
all|a CASE condition|SELECT CASE WHEN email IS NULL THEN 'none' ELSE 'some' END FROM customers
all|a CASE condition|SELECT CASE email WHEN 'a' THEN 1 END FROM customers
all|a comparison or calculation|SELECT length(email) FROM customers
all|a comparison or calculation|SELECT 'a' IN (SELECT email FROM customers)
postgres|a table function|SELECT count(*) FROM customers, regexp_split_to_table(email, '@')
postgres|SEARCH or CYCLE|WITH RECURSIVE r AS (SELECT id, email FROM customers UNION ALL SELECT id + 1, email FROM r WHERE id < 3) CYCLE email SET seen USING path SELECT id FROM r";

/// Lines of the engines and the query. Trino declares no keys.
const ANSWERED: &str = "\
all|SELECT * FROM customers ORDER BY name
all|SELECT id, upper(email), coalesce(email, 'none') FROM customers
all|SELECT CASE WHEN id > 1 THEN email ELSE name END FROM customers
all|SELECT count(*) FROM (SELECT * FROM customers) c WHERE status = 'active'
all|SELECT id FROM orders o WHERE EXISTS (SELECT * FROM customers c WHERE c.id = o.id + 2)
all|SELECT id, (SELECT email FROM customers c WHERE c.id = o.customer_id) FROM orders o
all|SELECT c.email FROM products p LEFT JOIN customers c ON c.id = p.id
all|SELECT name FROM products UNION SELECT name FROM customers UNION ALL SELECT email FROM customers
all|SELECT lag(email) OVER (ORDER BY id) FROM customers
sqlite postgres mysql|SELECT id, email, count(*) FROM customers GROUP BY 2, 1 ORDER BY id, email
sqlite postgres mysql|SELECT c.email, sum(o.id) FROM orders o LEFT JOIN customers c ON c.id = o.customer_id GROUP BY o.customer_id, c.email
sqlite postgres mysql|SELECT c.email FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY o.id, c.email
sqlite postgres mysql|SELECT DISTINCT c.* FROM customers c JOIN orders o ON o.customer_id = c.id
sqlite postgres mysql|SELECT DISTINCT email FROM customers WHERE id = 1
sqlite postgres mysql|WITH x AS (SELECT id AS k, lower(email) AS e FROM customers) SELECT DISTINCT k, e FROM x
sqlite postgres mysql|SELECT * FROM customers WHERE id < 3 UNION SELECT * FROM customers WHERE id > 1
sqlite postgres mysql|SELECT count(*) OVER (PARTITION BY email, id) FROM customers
sqlite postgres mysql|WITH RECURSIVE r AS (SELECT * FROM customers WHERE id = 1 UNION SELECT c.* FROM customers c JOIN r ON c.referred_by = r.id) SELECT * FROM r
postgres|SELECT id, email, count(*) FROM customers GROUP BY ROLLUP ((id, email))
postgres|SELECT count(c) FROM products p LEFT JOIN customers c ON c.id = p.id
postgres|SELECT p.id FROM products p LEFT JOIN customers c ON c.id = p.id WHERE c IS NULL
postgres|SELECT to_jsonb(c) - 'id' FROM customers c WHERE to_jsonb(c) ->> 'status' = 'trial'";

/// What follows the engines on each line of `cases` that names `on`.
fn list_cases(cases: &'static str, on: On) -> impl Iterator<Item = &'static str> {
    let lines = cases.lines().map(|line| line.split_once('|').unwrap());
    lines
        .filter(move |(engines, _)| *engines == "all" || engines.contains(&on.name()))
        .map(|it| it.1)
}

async fn masked_column_is_refused_where_its_value_decides_the_result(on: On) {
    let database = on.database(SHOP_SQL);
    let service = serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}"));
    for (clause, sql) in list_cases(REFUSED, on).map(|case| case.split_once('|').unwrap()) {
        let answer = service.query_as(&tenant("acme"), sql).await;
        let expected = format!("customers.email is masked and cannot be used in {clause}");
        assert_eq!(answer.code, Some(Code::MaskedColumn), "{sql}\n{}", answer.text());
        assert!(answer.text().contains(&expected), "{sql}\n{}", answer.text());
        assert!(answer.hint.is_some(), "{sql}");
    }
}

async fn masked_column_is_returned_where_its_value_decides_nothing(on: On) {
    let database = on.database(SHOP_SQL);
    let copy = copy_for_acme(on, &database);
    let (service, direct) =
        (serve(&database.url(), &format!("{SHOP_POLICY}{PATIENT}")), Direct::to(&copy));
    for sql in list_cases(ANSWERED, on) {
        let expected = direct.run(sql).await.unwrap().rows;
        let answer = service.query_as(&tenant("acme"), sql).await;
        assert!(!answer.rejected, "{sql}: {}", answer.text());
        assert_eq!(to_multiset(&answer.rows), to_multiset(&expected), "{sql}");
    }
}
