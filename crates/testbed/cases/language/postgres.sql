-- Queries over the shop that PostgreSQL runs, one a line.
SELECT -2 ^ 2, 2 ^ -1, |/ 16, @ -3, ~ 5, 5 # 3, 1 << 2 + 1, 7 & 3 | 8, -1::text::int
SELECT B'101', X'1F', N'a', E'a\tb', $q$it's$q$, U&'\00e9'
SELECT note ISNULL, note NOTNULL, (id = 1) IS TRUE, (note = 'x') IS NOT UNKNOWN, id = 1 IS NOT FALSE FROM orders
SELECT id FROM orders WHERE id BETWEEN SYMMETRIC 3 AND 2 AND id NOT BETWEEN SYMMETRIC 1 + 8 AND 7
SELECT id FROM orders WHERE note IS DISTINCT FROM '101' AND status IS NOT DISTINCT FROM 'paid'
SELECT id FROM orders WHERE id = ANY (ARRAY[1, 2]) OR id > ALL (SELECT id FROM customers) OR id = SOME ('{3}'::int[])
SELECT id FROM orders WHERE id = ANY (ARRAY[1] || ARRAY[2]) AND status <> ALL ('{x,y}')
SELECT name FROM products WHERE name LIKE ALL (ARRAY['%e%', '%n%']) OR name NOT ILIKE ANY (ARRAY['%o%']) OR name LIKE ANY (SELECT label FROM order_items)
SELECT name FROM customers WHERE name SIMILAR TO '(A|B)%' AND name !~ 'z' AND name ~~* '%works'
SELECT note FROM orders WHERE note LIKE '1%x\'  AND id = 0
SELECT trim(BOTH FROM ' a '), trim(LEADING 'x' FROM 'xa'), trim(TRAILING FROM 'a '), trim('xax', 'x'), trim('x' FROM 'xa')
SELECT substring(name FROM 2), substring(name FOR 2), substring(name, 2, 2), substring(name FROM '[a-z]+'), substring(name SIMILAR '%#"o_#"%' ESCAPE '#') FROM products
SELECT position('e' || 'n' IN name), overlay(name PLACING 'x' FROM 1 FOR 2), left(name, 2), right(name, 2), normalize(name, NFC) FROM products
SELECT extract(epoch FROM placed_at), extract('dow' FROM placed_at), EXTRACT(ISOYEAR FROM placed_at), date_part('month', placed_at), date(placed_at) FROM orders
SELECT placed_at + interval '1 day', placed_at - INTERVAL '2' HOUR, interval '1-2' year to month, '3 days'::interval, id * interval '1 hour' FROM orders
SELECT timestamp with time zone '2024-01-01 00:00+00', timestamp(0) '2024-01-01 00:00:00.6', time '10:00', double precision '1.5', numeric '1.50', jsonb '{}'
SELECT id::double precision, id::character varying(3), id::numeric(5,-1), placed_at::timestamp(0) without time zone, placed_at::time, '{1}'::integer ARRAY, '{{1}}'::int[][] FROM orders
SELECT 1::int, 'a'::varchar, 1::float, 'a'::char, true::boolean, '1 day'::interval day, 'a'::"char", 1::pg_catalog.int8, '10:00+00'::time with time zone, B'1'::bit varying
SELECT placed_at AT TIME ZONE 'UTC' AT TIME ZONE 'Asia/Tokyo', name COLLATE "C", CASE WHEN true THEN 1 ELSE o.id END, (SELECT 1 AS one), EXISTS (SELECT), ARRAY[1], ROW(1), (1, 2), coalesce(1), nullif(1, 2), greatest(1, 2) FROM orders o JOIN customers c ON c.id = o.customer_id
SELECT id FROM orders WHERE placed_at > now() - interval '999 years' AND placed_at >= DATE '2025-02-01' AND abs(id) > 0
SELECT (ARRAY[1, 2, 3])[2], (ARRAY[1, 2, 3])[2:], (ARRAY[1, 2, 3])[:2], (ARRAY[[1, 2], [3, 4]])[2][1], ARRAY[]::int[]
SELECT t.a[1], a[t.n:n + 1], ('{"a": {"b": 1}}'::jsonb)['a']['b'] FROM (SELECT ARRAY[4, 5] AS a, 1 AS n) t
SELECT '{"a": [1]}'::jsonb -> 'a' ->> -1, '{"a": 1}'::jsonb ? 'a', '{"a": 1}'::jsonb #- '{a}', '{"a": 1}'::jsonb @@ '$.a == 1', '[1]'::jsonb <@ '[1, 2]'
SELECT int4range(1, 2) -|- int4range(2, 3), inet '10.0.0.1' <<= inet '10.0.0.0/8', point(0, 0) <-> point(3, 4), 'ab' ^@ 'a'
SELECT concat_ws('-', VARIADIC ARRAY['a', 'b']), make_interval(days => 2, hours := 1), pg_catalog.upper('a'), "lower"('A')
SELECT c, to_jsonb(c), c::text, row_to_json(c.*), (c).name, ROW(c.*), c.* FROM customers c
SELECT count(o), count(o.*), json_agg(o ORDER BY o.id) FILTER (WHERE o.id = 1) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id
SELECT c.id FROM customers c LEFT JOIN orders o ON o.customer_id = c.id WHERE o IS NULL
SELECT json_agg(t) FROM (SELECT id, name AS "Full Name", count(*) FROM customers GROUP BY id ORDER BY id) t
SELECT c.*, count(o.id) FROM customers c LEFT JOIN orders o ON o.customer_id = c.id GROUP BY c.id ORDER BY c.name
SELECT c.id AS k, to_jsonb(c), (SELECT count(*) FROM orders WHERE status = c.status) FROM customers c GROUP BY k HAVING c.name <> ''
SELECT o.id, o.status, rank() OVER (ORDER BY o.total) FROM orders o JOIN order_items i ON i.order_id = o.id GROUP BY 1
SELECT (SELECT max(id) FROM orders) + id FROM products GROUP BY (SELECT max(id) FROM orders) + id
SELECT DISTINCT (SELECT count(*) FROM orders o WHERE o.customer_id = c.id) FROM customers c ORDER BY (SELECT count(*) FROM orders o WHERE o.customer_id = c.id)
SELECT status AS s, customer_id, GROUPING(status), count(*) FROM orders GROUP BY CUBE (s, customer_id)
SELECT status, customer_id, count(*) FROM orders GROUP BY status, ROLLUP ((customer_id, tenant_id)), ()
SELECT status, customer_id, count(*) FROM orders GROUP BY GROUPING SETS (status, (customer_id), ROLLUP (status, customer_id))
SELECT DISTINCT ON (s) status AS s, id FROM orders ORDER BY s, id DESC
SELECT DISTINCT ON (1) status, id FROM orders ORDER BY 1, 2
SELECT id, sum(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING EXCLUDE CURRENT ROW), count(*) FILTER (WHERE id > 1) OVER (ORDER BY status GROUPS CURRENT ROW EXCLUDE TIES), sum(id) OVER w FROM orders WINDOW w AS (ORDER BY status RANGE UNBOUNDED PRECEDING EXCLUDE GROUP)
SELECT id, count(*) OVER (ORDER BY placed_at RANGE BETWEEN '20 days' PRECEDING AND '1 day'::interval FOLLOWING), count(*) OVER (ORDER BY placed_at RANGE INTERVAL '20' DAY PRECEDING) FROM orders
SELECT rank(2) WITHIN GROUP (ORDER BY id), mode() WITHIN GROUP (ORDER BY status DESC), array_agg(DISTINCT status ORDER BY status DESC NULLS LAST) FROM orders
SELECT * FROM orders FULL JOIN products USING (id)
SELECT id, count(*) FROM orders FULL JOIN products USING (id) FULL JOIN order_items USING (id) GROUP BY id
SELECT * FROM products NATURAL LEFT JOIN order_items
SELECT * FROM (SELECT 1 AS a) x NATURAL JOIN (SELECT 2 AS b) y
SELECT c.id, i.id FROM customers c LEFT JOIN orders o JOIN order_items i ON i.order_id = o.id ON o.customer_id = c.id
SELECT c.id, i.id FROM customers c CROSS JOIN orders o JOIN order_items i ON i.order_id = o.id AND i.id = c.id
SELECT j.* FROM (products JOIN order_items USING (id)) AS j
SELECT a, c.b, name FROM customers AS c (a, b) WHERE a = 1 AND abs(a) = 1
SELECT id FROM ONLY orders
SELECT count(*) FROM products TABLESAMPLE BERNOULLI (100) REPEATABLE (1)
SELECT count(*) FROM products p TABLESAMPLE SYSTEM (100)
SELECT * FROM (SELECT id FROM orders) a, (SELECT 1 + 1, 2 + 2) b
SELECT c.id, l.* FROM customers c, LATERAL (SELECT max(total) FROM orders WHERE customer_id = c.id) l
SELECT * FROM generate_series(1, 2), generate_series(1, 2) g, generate_series(1, 2) AS s (n)
SELECT * FROM unnest(ARRAY[1, 2], ARRAY['a']) WITH ORDINALITY
SELECT u, u.u FROM unnest(string_to_array('a,b', ',')) u
SELECT e, e.value, e ->> 'a' FROM jsonb_array_elements('[{"a": 1}]') e
SELECT key, value, (jsonb_each('{"b": 2}')).key FROM json_each_text('{"a": 1}')
SELECT * FROM jsonb_to_recordset('[{"a": 1, "b": "x"}]') AS r (a int, b text)
SELECT * FROM upper('a'), lower('B') AS l
SELECT id, w FROM customers LEFT JOIN LATERAL regexp_split_to_table(name, ' ') AS w ON true
SELECT unnest(ARRAY[1, 2]), generate_series(1, 3)
VALUES (1, 'a'), (2, 'b') ORDER BY column1 DESC LIMIT 1
SELECT * FROM (VALUES (1, 2)) v
SELECT id FROM orders WHERE id IN (VALUES (1), (2))
TABLE products
WITH t AS (TABLE orders) TABLE t ORDER BY id LIMIT 2
SELECT FROM orders
((SELECT id FROM orders ORDER BY id LIMIT 3))
(SELECT id FROM orders) ORDER BY total DESC LIMIT 1
(SELECT id FROM orders ORDER BY id DESC) LIMIT 1
WITH t AS (SELECT id FROM orders) (SELECT id FROM t ORDER BY id LIMIT 1)
SELECT ((SELECT 1) UNION (SELECT 1)), 1 IN ((SELECT 1) UNION (SELECT 2)), EXISTS ((SELECT 1) EXCEPT (SELECT 1))
SELECT id FROM orders ORDER BY id LIMIT ALL OFFSET 1
SELECT id FROM orders ORDER BY id OFFSET 1 LIMIT NULL
SELECT id FROM orders ORDER BY id LIMIT 1 + 1
SELECT id FROM orders ORDER BY id FETCH FIRST ROW ONLY
SELECT status FROM orders ORDER BY status OFFSET 1 ROW FETCH NEXT 1 ROW WITH TIES
SELECT id FROM orders EXCEPT ALL SELECT customer_id FROM orders INTERSECT ALL SELECT id FROM customers
WITH a AS MATERIALIZED (SELECT id FROM orders), b (k) AS NOT MATERIALIZED (SELECT id, name FROM customers) SELECT * FROM a JOIN b ON k = id
WITH RECURSIVE a AS (SELECT * FROM b), b AS (SELECT id FROM orders) SELECT * FROM a
WITH RECURSIVE t AS (SELECT id FROM customers WHERE referred_by IS NULL UNION ALL SELECT c.id FROM customers c JOIN t ON c.referred_by = t.id) SEARCH DEPTH FIRST BY id SET rank CYCLE id SET looped USING path SELECT * FROM t ORDER BY rank
WITH RECURSIVE t AS ((SELECT 1 AS n) UNION (SELECT n + 1 FROM t WHERE n < 3)) SELECT * FROM t
WITH t AS (SELECT 1 AS n) SELECT * FROM (WITH t AS (SELECT n + 1 AS n FROM t) SELECT * FROM t) s
SELECT "id" AS "ID", id AS "select", id AS from, id "a""b", Orders.Id AS é, id AS aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa FROM orders ORDER BY "ID"
SELECT "A".id, "a".id FROM orders "A" JOIN orders "a" ON "a".id = "A".id + 1
SELECT t.order, t.end, t.user FROM (SELECT 1 AS order, 2 AS end, 3 AS user) t
SELECT date, time, timestamp, year, value, interval, position, text FROM (SELECT 1 AS date, 2 AS time, 3 AS timestamp, 4 AS year, 5 AS value, 6 AS interval, 7 AS position, 8 AS text) t
SELECT current_date - current_date, localtimestamp(0) IS NULL, current_time IS NULL
SELECT (DATE '2024-01-01', DATE '2024-02-01') OVERLAPS (DATE '2024-01-15', INTERVAL '1 day')
SELECT to_tsvector('english'::regconfig, name) @@ to_tsquery('rope') FROM products
SELECT 1 OPERATOR(pg_catalog.+) 2 * 3, 1 + 2 OPERATOR(*) 3
SELECT id FROM orders ORDER BY id LIMIT 1.6
SELECT id FROM orders ORDER BY id LIMIT 1e0
SELECT customer_id, sum(total) AS total FROM orders GROUP BY customer_id ORDER BY sum(total) DESC LIMIT 1
SELECT id FROM orders /* a ; comment */ WHERE id = 1; -- and another
SELECT row_to_json(t)::text FROM (SELECT id AS "Order #", total AS "# paid" FROM orders) t
