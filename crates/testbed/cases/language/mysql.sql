-- Queries over the shop that MariaDB runs, one a line.
SELECT 7 DIV 2, 7 MOD 2, mod(7, 2), 5 ^ 1, ~0 >> 60, !0, 1 XOR 0, 1 && 0, 0 || 1, NULL <=> NULL, 1--1
SELECT id FROM orders WHERE id = 1 AND abs(id) = 1 || id = 2
SELECT id FROM orders WHERE id = 1 AND abs(id) = 1 XOR id = 2
SELECT id FROM orders WHERE BINARY status = 'PAID' AND id = 1 OR id = 3
SELECT 0x41, 0b1000001, X'41', b'1000001', _utf8mb4'a', N'a', 'a' 'b', "it's", 'a\0b', '\a\f\%\q'
SELECT name FROM products WHERE name REGEXP '^[ar]' AND name NOT RLIKE 'z' OR name SOUNDS LIKE 'tint'
SELECT name COLLATE utf8mb4_bin, CONVERT(name USING latin1), CONVERT(id, CHAR), CAST(id AS SIGNED INTEGER), CAST(id AS CHAR CHARACTER SET utf8mb4), CHAR(65, 66 USING utf8mb4) FROM products
SELECT placed_at + INTERVAL 1 DAY, date_add(placed_at, INTERVAL '1:30' HOUR_MINUTE), placed_at - INTERVAL id + 1 MONTH, date_sub(placed_at, INTERVAL -1 WEEK), INTERVAL(id, 1, 3) FROM orders
SELECT timestampdiff(DAY, placed_at, '2025-06-01'), timestampadd(month, 1, placed_at), extract(YEAR_MONTH FROM placed_at), year(placed_at), date(placed_at), get_format(DATE, 'ISO'), DATE '2024-01-01' FROM orders
SELECT trim(LEADING 'A' FROM name), substring(name FROM 2 FOR 2), position('e' IN name), left(name, 1), insert(name, 1, 1, 'x'), format(price, 1), isnull(name), field(id, 2, 1) FROM products
SELECT group_concat(DISTINCT status ORDER BY status DESC SEPARATOR '; '), group_concat(id ORDER BY id LIMIT 2), json_arrayagg(id ORDER BY id) FROM orders
SELECT id * 2 AS twice FROM orders HAVING twice > 4
SELECT id, total FROM orders HAVING total > 100
SELECT customer_id, sum(total) AS total FROM orders GROUP BY customer_id HAVING total > 20 AND customer_id > 0
SELECT customer_id + 5 AS customer_id, count(*) FROM orders GROUP BY customer_id HAVING customer_id > 2
SELECT o.status, count(*) FROM orders o JOIN customers c ON c.id = o.customer_id GROUP BY status HAVING status = 'paid' ORDER BY status
SELECT id, total * 2 AS twice FROM orders ORDER BY twice + id DESC LIMIT 1
SELECT id, -total AS total FROM orders ORDER BY total + 0 LIMIT 1
SELECT id * 2 AS twice, (SELECT twice + 1), rank() OVER (ORDER BY twice DESC) FROM orders
SELECT status AS 'the status', count(*) "n" FROM orders GROUP BY `the status` ORDER BY n
SELECT ID, orders.STATUS, null, true, 'abc', 1.50, -1 FROM orders # comment
SELECT DISTINCTROW SQL_NO_CACHE STRAIGHT_JOIN upper(status) FROM orders FORCE INDEX (PRIMARY)
SELECT /*+ NO_ICP(orders) */ id FROM orders
SELECT i.id FROM customers c JOIN orders o JOIN order_items i ON c.id = o.customer_id AND i.order_id = o.id
SELECT c.id, o.id FROM customers c CROSS JOIN orders o ON o.customer_id = c.id
SELECT * FROM products NATURAL RIGHT JOIN order_items
SELECT c.id, i.id FROM customers c LEFT JOIN (orders o, order_items i) ON o.customer_id = c.id AND i.order_id = o.id
SELECT j.* FROM JSON_TABLE('[{"a": 1}, {}]', '$[*]' COLUMNS (n FOR ORDINALITY, a INT PATH '$.a' DEFAULT '0' ON EMPTY, has INT EXISTS PATH '$.a')) AS j
SELECT id FROM orders WHERE id > ALL (SELECT customer_id FROM orders) OR id = ANY (SELECT 1) OR ROW(id, 1) = ROW(2, 1)
(SELECT id FROM orders ORDER BY id LIMIT 3) ORDER BY id DESC
(SELECT id FROM orders ORDER BY id LIMIT 1) UNION (SELECT id FROM products ORDER BY id DESC LIMIT 1) ORDER BY id + 0 DESC LIMIT 1
SELECT id FROM orders ORDER BY id OFFSET 1 ROWS FETCH FIRST 2 ROWS ONLY
SELECT status FROM orders ORDER BY status FETCH FIRST 1 ROW WITH TIES
VALUES (1, 'a'), (2, 'b')
WITH t (a, b) AS (VALUES (1, 2)) SELECT b FROM t
WITH RECURSIVE t (n) AS (SELECT 1 UNION ALL SELECT n % 2 + 1 FROM t) CYCLE n RESTRICT SELECT * FROM t
SELECT median(total) OVER (), percentile_cont(0.5) WITHIN GROUP (ORDER BY total) OVER (PARTITION BY status) FROM orders
SELECT 1 AS 1st, utc_date IS NULL, curdate() = current_date() FROM dual
SELECT customer_id, sum(total) AS total FROM orders GROUP BY customer_id ORDER BY sum(total) DESC LIMIT 1
SELECT id FROM orders /* a ; comment */ WHERE id = 1; -- and another
