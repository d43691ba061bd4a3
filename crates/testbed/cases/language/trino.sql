-- Queries over the shop that Trino runs, one a line.
SELECT transform(ARRAY[1, 2], id -> id + 1), reduce(ARRAY[1, 2], 0, (s, x) -> s + x + id, s -> s) FROM orders
SELECT try(1 / 0), try_cast(status AS integer), if(id > 1, 'a'), format('%s', id), typeof(id), nullif(id, 1) FROM orders
SELECT CAST(ROW(1, 'a') AS ROW(x bigint, "y z" varchar)).x, CAST(ARRAY[1] AS ARRAY(double))[1], CAST(NULL AS MAP(varchar, ARRAY(integer)))
SELECT r.x, t.r.x, m['a'] FROM (SELECT CAST(ROW(1) AS ROW(x integer)) AS r, MAP(ARRAY['a'], ARRAY[2]) AS m) t
SELECT o.id, u.word, u.n FROM orders o CROSS JOIN UNNEST(split(o.status, 'a')) WITH ORDINALITY AS u (word, n)
SELECT k, v FROM UNNEST(MAP(ARRAY['a'], ARRAY[1])) AS t (k, v)
VALUES 1, 2 + 3 UNION ALL VALUES abs(-4)
SELECT c.id, l.n FROM customers c CROSS JOIN LATERAL (SELECT count(*) AS n FROM orders WHERE customer_id = c.id) l
SELECT placed_at + INTERVAL '1' DAY, placed_at + INTERVAL -'1-1' YEAR TO MONTH, extract(DAY_OF_WEEK FROM placed_at), date_trunc('month', placed_at), date(placed_at) FROM orders
SELECT DECIMAL '1.50', DATE '2024-01-01', TIMESTAMP '2024-01-01 00:00:00 UTC' AT TIME ZONE 'Asia/Tokyo', JSON '{"a": 1}', X'00ff', U&'\00e9', DOUBLE '1.5'
SELECT CAST(placed_at AS timestamp(0) with time zone), CAST(id AS varchar(3)), CAST(id AS double precision) FROM orders
SELECT status, grouping(status), count(*) FILTER (WHERE id > 1), array_agg(id ORDER BY id) FROM orders GROUP BY GROUPING SETS ((status), ())
SELECT status, customer_id, count(*) FROM orders GROUP BY CUBE (status, customer_id)
SELECT listagg(status, ',' ON OVERFLOW TRUNCATE '...' WITH COUNT) WITHIN GROUP (ORDER BY id) FROM orders
SELECT id, last_value(note) IGNORE NULLS OVER (ORDER BY id) FROM orders
SELECT id, -total AS total FROM orders ORDER BY total + 0 LIMIT 1
SELECT id FROM orders ORDER BY id + 1 DESC OFFSET 1 LIMIT 2
SELECT status FROM orders ORDER BY status FETCH FIRST 1 ROW WITH TIES
SELECT * FROM orders FULL JOIN products USING (id)
SELECT * FROM (VALUES (1, 'a'), (2, 'b'))
SELECT n FROM (VALUES 1, 2) AS t (n)
SELECT ID, "Status", id AS MixedCase FROM "ORDERS"
SELECT substring(name FROM 2 FOR 2), position('e' IN name), trim(BOTH 'A' FROM name), name || '!' FROM products
SELECT json_extract_scalar('{"a": 1}', '$.a'), json_object('a': 1), json_value('{"a": 1}', 'lax $.a' RETURNING integer)
SELECT id FROM orders WHERE id > ALL (SELECT customer_id FROM orders) OR note IS NOT DISTINCT FROM NULL
SELECT count(*) FROM products TABLESAMPLE BERNOULLI (100)
TABLE products
