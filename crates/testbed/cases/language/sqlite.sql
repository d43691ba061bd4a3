-- Queries over the shop that SQLite runs, one a line.
SELECT 0x1F, x'00ff', 1_000, ~5, 1 << 2 < 5, 'a' || 1 + 1, -'1', 1 == 1, 5 & 3 | 8
SELECT note ISNULL, note NOTNULL, note NOT NULL, note IS '101', note IS NOT '101', id IS TRUE, note IS DISTINCT FROM '101' FROM orders
SELECT name FROM products WHERE name GLOB '[A-R]*' AND name NOT GLOB '*e' AND glob('*', name) AND like('%', name)
SELECT id FROM orders WHERE id NOT IN () AND abs(id) > 0
SELECT id FROM orders WHERE "status" = "status" AND [id] = `id`
SELECT ID, Orders.STATUS, (note), id 'quoted', id "double" FROM ORDERS
SELECT id * 2 AS twice FROM orders WHERE twice > 4 ORDER BY -twice
SELECT id + 10 AS id FROM orders WHERE id < 3 ORDER BY id + 0 DESC LIMIT 1
SELECT id AS k FROM customers WHERE EXISTS (SELECT 1 FROM orders WHERE customer_id = k)
SELECT upper(status) AS s, count(*) AS n FROM orders GROUP BY s || '' HAVING n > 1
SELECT length(status) AS status, count(*) FROM orders GROUP BY status
SELECT upper(name) AS name FROM products ORDER BY name COLLATE NOCASE DESC LIMIT 2
SELECT name, max(price) FROM products
SELECT max(id, 2), min(id, 2, 3), total(id), iif(id > 1, 'a', 'b'), ifnull(note, '-'), typeof(total), printf('%.1f', total) FROM orders GROUP BY id
SELECT group_concat(id), group_concat(id, '-' ORDER BY id DESC), group_concat(DISTINCT status), count() FROM (SELECT * FROM orders ORDER BY id)
SELECT strftime('%Y-%m', placed_at), date(placed_at, 'start of month'), julianday(placed_at) - julianday('2025-01-01') FROM orders
SELECT '{"a": [1]}' -> '$.a' ->> 0, json_extract('{"a": 1}', '$.a'), trim('xax', 'x'), substring('abc', 2)
SELECT CAST(total AS REAL), CAST(total AS INT), CAST(id AS TEXT), CAST('1.5' AS NUMERIC), CAST(id AS VARCHAR(10)), CAST(id AS UNSIGNED BIG INT), CAST(id AS DOUBLE PRECISION) FROM orders
SELECT o.id, j.key, j.value FROM orders o, json_each(json_array(o.id, o.status)) AS j
SELECT * FROM json_tree('{"a": 1}')
SELECT rowid, p.oid, _rowid_ FROM products p
SELECT i.id FROM customers c JOIN orders o JOIN order_items i ON c.id = o.customer_id AND i.order_id = o.id
SELECT i.id FROM customers c JOIN orders o ON i.order_id = o.id JOIN order_items i ON c.id = o.customer_id
SELECT c.id, i.id FROM customers c, orders o LEFT JOIN order_items i ON i.id = c.id AND i.order_id = o.id
SELECT c.id, o.id FROM customers c, orders o ON o.customer_id = c.id
SELECT * FROM customers, orders USING (id)
SELECT * FROM orders FULL JOIN products USING (id)
SELECT * FROM products NATURAL JOIN order_items
SELECT products.*, order_items.* FROM products JOIN order_items USING (id)
SELECT * FROM (SELECT o.id, c.id, count(*) FROM orders o JOIN customers c ON c.id = o.id GROUP BY o.id)
SELECT "count(*)" FROM (SELECT count(*) FROM orders)
SELECT id FROM (orders)
SELECT (SELECT o.total FROM products o WHERE o.id = 1) FROM orders o
WITH a AS (SELECT * FROM b), b AS (SELECT id FROM orders) SELECT * FROM a
WITH n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 3) SELECT * FROM n
WITH orders AS MATERIALIZED (SELECT id FROM main.orders WHERE id < 3) SELECT * FROM orders
VALUES (1, 2), (3, 4)
SELECT 0, 0 UNION ALL VALUES (1, 2), (3, 4)
SELECT column2 FROM (VALUES (1, 2))
SELECT o.id FROM orders o UNION SELECT p.id FROM products p ORDER BY p.id DESC LIMIT 2
SELECT status FROM orders UNION SELECT name FROM products ORDER BY name COLLATE NOCASE LIMIT 2
SELECT status, count(*) FROM orders GROUP BY 1 UNION SELECT status, count(*) FROM customers GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT 2
SELECT id FROM orders ORDER BY id LIMIT 1, 2
SELECT id FROM orders ORDER BY id LIMIT -1 OFFSET 2
SELECT id FROM orders ORDER BY note NULLS LAST LIMIT (SELECT count(*) - 1 FROM orders)
SELECT id, sum(id) FILTER (WHERE id > 1) OVER (ORDER BY id GROUPS 1 PRECEDING EXCLUDE NO OTHERS) FROM orders
SELECT end, offset, match, key FROM (SELECT 1 AS end, 2 AS offset, 3 AS match, 4 AS key)
SELECT 'é' || name, id   +   1 FROM products /* unterminated
SELECT id FROM orders ORDER BY id LIMIT 2.0
SELECT id FROM orders ORDER BY id LIMIT 0x2
SELECT id FROM orders ORDER BY id LIMIT -0
