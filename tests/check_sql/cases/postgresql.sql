-- Names and schemas
SELECT "id" FROM "client"
SELECT "ID" FROM client
SELECT "Size", "Ölçü" FROM "Mixed"
SELECT Size FROM "Mixed"
SELECT 1 FROM Mixed
SELECT id FROM client WHERE city = "Bursa"
SELECT public.client.id, client.name FROM public.client
SELECT id FROM nope.client
SELECT note FROM archive.memo
SELECT note FROM memo
SELECT note FROM public.memo
SELECT archive.client.gone, public.client.name FROM archive.client, public.client
SELECT name FROM archive.client
SELECT ctid, xmin, c.tableoid FROM ONLY client c
SELECT row_to_json(c), c, (c).name, to_jsonb(c.*) FROM client c
SELECT current_user, session_user, current_schema, current_role, user
SELECT last_value FROM sale_number
SELECT day FROM visit_p1
TABLE client
TABLE nope

-- Expressions
SELECT id::text, sold + INTERVAL '1 day', sold AT TIME ZONE 'UTC', EXTRACT(dow FROM sold) FROM sale
SELECT nope::text FROM sale
SELECT trim(BOTH FROM name) FROM client WHERE id BETWEEN SYMMETRIC 2 AND 1 OR nope ISNULL
SELECT id FROM client WHERE name ILIKE $1 AND id = ANY ($2) AND city ~ '^a' LIMIT $3
SELECT tags[1], m.tags[1:2], facts ->> 'a', facts ? 'b', ARRAY[1, "Size"] FROM "Mixed" m
SELECT m.nope[1] FROM "Mixed" m
SELECT ARRAY(SELECT nope FROM sale)
SELECT count(*) FILTER (WHERE city = 'a'), string_agg(name, ',' ORDER BY id) FROM client
SELECT count(*) FILTER (WHERE nope = 'a') FROM client
SELECT string_agg(name, ',' ORDER BY nope) FROM client
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY nope) FROM sale
SELECT make_interval(days => id), $$it's$$, E'a\'b', normalize(name, NFC) FROM client
SELECT sum(id) OVER w FROM client WINDOW w AS (ORDER BY name ROWS 2 PRECEDING)
SELECT sum(id) OVER w FROM client WINDOW w AS (ORDER BY nope)
SELECT DISTINCT ON (place) city AS place, name FROM client ORDER BY place
SELECT DISTINCT ON (nope) name FROM client
SELECT city AS place, count(*) FROM client GROUP BY ROLLUP (place, name)
SELECT id FROM client c FOR UPDATE OF c SKIP LOCKED
SELECT d.id, d.max, d.case FROM (SELECT id::text, max(id), CASE WHEN true THEN 1 END FROM client GROUP BY id) d

-- Lateral, functions and values
SELECT d.total FROM client c, LATERAL (SELECT total FROM sale WHERE client_id = c.id) d
SELECT d.total FROM client c LEFT JOIN LATERAL (SELECT total FROM sale WHERE client_id = c.nope) d ON true
SELECT d.total FROM LATERAL (SELECT total FROM sale WHERE client_id = c.id) d, client c
SELECT n, g FROM generate_series(1, 3) AS s (n), generate_series(1, 2) g
SELECT t, o FROM "Mixed" m, unnest(m.tags) WITH ORDINALITY u (t, o)
SELECT 1 FROM "Mixed" m, unnest(m.nope) u
SELECT e.key FROM "Mixed", jsonb_each(facts) e
SELECT a FROM json_to_record('{}') AS r (a int)
SELECT b FROM json_to_record('{}') AS r (a int)
SELECT sale_id, worth FROM sales_of(1)
SELECT p.nope FROM client c, sales_of(c.id) p
SELECT name FROM all_clients()
SELECT nope FROM all_clients()
SELECT column1, v.column2 FROM (VALUES (1, 2), (3, 4)) v
SELECT b, column2 FROM (VALUES (1, 2)) v (b)
VALUES (1, 2), (3)
SELECT a, name FROM client c (a)
SELECT id FROM client c (a)
SELECT j.title, j.item_id FROM (item JOIN sale_line USING (item_id)) j
SELECT item.title FROM (item JOIN sale_line USING (item_id)) j
SELECT u.item_id FROM item JOIN sale_line USING (item_id) AS u
SELECT 1 FROM client, client
(SELECT name FROM client) ORDER BY city
(SELECT id FROM client ORDER BY name LIMIT 1) EXCEPT (SELECT id FROM sale) ORDER BY id
WITH client AS (SELECT name AS n FROM client) SELECT n FROM client
SELECT * FROM (WITH t AS (SELECT 1 AS a) SELECT a FROM t) d, t

-- System tables
SELECT c.relname, n.nspname FROM pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
SELECT table_name FROM information_schema.tables

-- Writes
INSERT INTO client VALUES (1, DEFAULT) RETURNING id, name AS n
INSERT INTO client (id) VALUES (1) RETURNING nope
INSERT INTO client AS c (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = excluded.name || c.city WHERE c.id > 1
INSERT INTO client (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = excluded.nope
INSERT INTO client (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET name = city
INSERT INTO client (id) VALUES (1) ON CONFLICT (nope) DO NOTHING
UPDATE sale s SET total = 0 FROM client c WHERE c.id = s.client_id RETURNING c.name
UPDATE sale s SET s.total = 0
UPDATE sale SET name = 'a' FROM client
UPDATE client SET (name, city) = ('a', DEFAULT)
DELETE FROM sale s USING client c WHERE c.id = s.client_id AND city = 'a'
DELETE FROM sale USING client WHERE id = 1
WITH gone AS (DELETE FROM sale RETURNING client_id) SELECT client_id FROM gone
WITH gone AS (DELETE FROM sale RETURNING client_id) SELECT total FROM gone
WITH sale AS (SELECT 1 AS a) UPDATE sale SET total = 1
MERGE INTO client c USING sale s ON c.id = s.client_id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (id)
MERGE INTO client c USING sale s ON c.id = s.nope WHEN MATCHED THEN DELETE
INSERT INTO client (id) VALUES (1) ON CONFLICT (lower(name)) DO NOTHING
INSERT INTO client (id) VALUES (1) ON CONFLICT (lower(nope)) DO NOTHING
UPDATE "Mixed" SET tags[1] = 'a', tags["Size"] = 'b'
UPDATE "Mixed" SET tags[nope] = 'a'
