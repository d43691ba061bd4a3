-- Queries over the shop that every engine runs, one a line.
SELECT id, - id, - - id, 1 - -1, -id * 2, 2 * -id, +id FROM orders
SELECT id FROM orders WHERE id>=-1 AND id<>-2 AND id!=3 AND total>-0.5
SELECT id FROM orders WHERE NOT id = 1 AND NOT (id = 2 OR id = 3) AND abs(id) > 0
SELECT id FROM orders WHERE id = 1 OR id = 2 AND status = 'refunded' OR abs(id) = 4
SELECT id FROM orders WHERE id NOT BETWEEN 2 AND 3 AND total BETWEEN 1 AND 200 AND abs(id) > 0
SELECT id FROM orders WHERE note NOT IN ('101', '102') AND length(note) = 3
SELECT id FROM orders WHERE note IS NULL AND abs(id) > 0
SELECT name FROM products WHERE name LIKE '%50!%%' ESCAPE '!'
SELECT name FROM products WHERE name NOT LIKE 'T%' AND name LIKE '_o%'
SELECT CASE status WHEN 'paid' THEN 1 WHEN 'refunded' THEN -1 END, CASE WHEN total > 100 THEN 'big' ELSE 'small' END FROM orders
SELECT count(*), count(note), count(DISTINCT status), min(total), max(placed_at), sum(total) FROM orders
SELECT ALL status FROM orders
SELECT DISTINCT status, customer_id FROM orders ORDER BY 1, 2 DESC
SELECT id top, status sort, total format, note sample, customer_id output FROM orders
SELECT sample.id, start.name FROM orders sample JOIN customers start ON start.id = sample.customer_id
SELECT o.*, c.name FROM orders o INNER JOIN customers AS c ON (c.id = o.customer_id)
SELECT * FROM orders, customers WHERE orders.customer_id = customers.id
SELECT * FROM orders o LEFT OUTER JOIN order_items i ON i.order_id = o.id AND i.label = 'gift' WHERE abs(o.id) > 0
SELECT c.id, o.id FROM orders o RIGHT JOIN customers c ON o.customer_id = c.id AND o.id = 1 AND c.id = 1 WHERE abs(c.id) > 0
SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id AND c.id = 2 WHERE abs(c.id) > 0
SELECT c.id, o.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE c.id = 4 AND abs(c.id) > 0
SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE (o.id IS NULL OR o.id = 1) AND abs(c.id) > 0
SELECT upper(c.name), p.name FROM orders o JOIN customers c ON c.id = o.customer_id JOIN order_items i ON i.order_id = o.id JOIN products p ON p.id = i.product_id WHERE o.id = 1
SELECT upper(i.label) FROM products p JOIN order_items i ON i.product_id = p.id WHERE p.id IN (1, 3)
SELECT c.id, i.label FROM customers c LEFT JOIN (orders o JOIN order_items i ON i.order_id = o.id) ON o.customer_id = c.id
SELECT p.id, c.id FROM products p CROSS JOIN customers c WHERE p.id < 3
SELECT * FROM customers JOIN orders USING (id)
SELECT * FROM customers LEFT JOIN orders USING (tenant_id, id)
SELECT * FROM orders RIGHT JOIN products USING (id)
SELECT id, quantity FROM customers JOIN orders USING (id) JOIN order_items USING (id)
SELECT name, (SELECT sum(total) FROM orders o WHERE o.customer_id = c.id) AS spent FROM customers c
SELECT name FROM customers c WHERE c.id = 1 AND (SELECT sum(total) FROM orders o WHERE o.customer_id = c.id) > 1
SELECT id FROM orders WHERE total > (SELECT avg(total) FROM orders)
SELECT id FROM orders WHERE EXISTS (SELECT * FROM orders o WHERE o.id = orders.id + 1)
SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM order_items o WHERE o.order_id = 99)
SELECT id FROM customers WHERE id NOT IN (SELECT customer_id FROM orders)
SELECT id FROM orders WHERE (customer_id, status) IN (SELECT id, 'paid' FROM customers)
SELECT id FROM orders WHERE (id, customer_id) = (1, 1)
SELECT * FROM (SELECT status, count(*) AS n FROM orders GROUP BY status) s WHERE n > 1
SELECT t.* FROM (SELECT * FROM (SELECT id, name FROM customers) a) t
SELECT status FROM orders GROUP BY status HAVING count(*) > 1 AND sum(total) > 0
SELECT customer_id, sum(total) AS total FROM orders GROUP BY customer_id HAVING sum(total) > 20 ORDER BY total DESC
SELECT customer_id + 1, count(*) FROM orders GROUP BY customer_id + 1 ORDER BY customer_id + 1
SELECT count(*) FROM orders HAVING count(*) > 0
SELECT o.id, c.name FROM orders o JOIN customers c ON c.id = o.customer_id ORDER BY o.id DESC LIMIT 2
SELECT id AS status, status AS id FROM orders ORDER BY id DESC, status LIMIT 1
SELECT id FROM orders ORDER BY total DESC LIMIT 0
SELECT id FROM orders ORDER BY id LIMIT 1000000
SELECT id, row_number() OVER (ORDER BY id DESC), rank() OVER (PARTITION BY status ORDER BY total), count(*) OVER () FROM orders
SELECT id, lag(total) OVER (ORDER BY id), lead(id, 2) OVER (ORDER BY id), ntile(2) OVER (ORDER BY id) FROM orders
SELECT id, sum(id) OVER (ORDER BY id ROWS 1 PRECEDING), max(id) OVER (ORDER BY id RANGE BETWEEN UNBOUNDED PRECEDING AND 1 FOLLOWING) FROM orders
SELECT id, sum(id) OVER (w ORDER BY id), count(*) OVER w FROM orders WINDOW w AS (PARTITION BY status)
SELECT status, sum(sum(total)) OVER (ORDER BY status) FROM orders GROUP BY status
SELECT id FROM orders UNION SELECT id FROM products EXCEPT SELECT id FROM customers
SELECT id FROM orders INTERSECT SELECT customer_id FROM orders UNION ALL SELECT 9 ORDER BY 1 DESC LIMIT 2
SELECT id AS k, 'o' FROM orders UNION ALL SELECT id, 'c' FROM customers ORDER BY k, 2 LIMIT 3
WITH a AS (SELECT id FROM orders), b AS (SELECT id FROM a WHERE id > 1) SELECT a.id, b.id FROM a LEFT JOIN b ON b.id = a.id
WITH t AS (SELECT id FROM orders) SELECT x.id FROM t x JOIN t y ON y.id = x.id + 1 WHERE x.id IN (SELECT id FROM t)
WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5) SELECT i, (SELECT count(*) FROM orders WHERE id = i) FROM n
SELECT * FROM (WITH t AS (SELECT id FROM orders) SELECT max(id) AS m FROM t) s
SELECT trim(' a '), substr(name, 2), substr(name, 2, 3), replace(name, 'o', '0'), lower(name), length(name) FROM products
SELECT floor(price), ceil(price), round(price), round(price, 1), abs(-price), price % 2, power(id, 2) FROM products
SELECT CAST(name AS CHAR(4)), CAST('12' AS DECIMAL(5, 1)), CAST(price AS INTEGER) FROM products WHERE id = 3
SELECT 1.5e2, .5, 5., 1E-2, TRUE, NULL
SELECT count( * ), sum(id)+1, (id), 'text' FROM orders GROUP BY id
SELECT status, count(*) FROM customers GROUP BY status ORDER BY status
SELECT o.id, c.email FROM orders o LEFT JOIN customers c ON c.id = o.id + 3
SELECT id FROM orders WHERE placed_at < CURRENT_TIMESTAMP AND CURRENT_DATE IS NOT NULL
SELECT 1 FROM customers
SELECT lower(status) AS s, count(*) AS orders FROM orders GROUP BY lower(status) ORDER BY lower(status)
SELECT count(*), max(one) FROM (SELECT id - id + 1 AS one FROM orders LIMIT 3) AS few
