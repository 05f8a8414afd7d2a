-- Every engine is asked about each of these, and most refuse it.

-- Queries
SELECT c.id FROM client c FULL OUTER JOIN sale s ON s.client_id = c.id
SELECT c.id FROM client c JOIN sale s
SELECT c.id FROM (client c, item i) LEFT JOIN sale s ON s.client_id = c.id
SELECT c.id FROM client c JOIN sale s JOIN sale_line l ON l.sale_id = s.id ON s.client_id = c.id
SELECT id FROM (SELECT id FROM client)
SELECT a FROM (SELECT id FROM client) d (a)
SELECT a FROM client c (a)
SELECT d.total FROM client c, LATERAL (SELECT total FROM sale WHERE client_id = c.id) d
SELECT id FROM client EXCEPT SELECT id FROM sale
SELECT id FROM client INTERSECT ALL SELECT id FROM sale
SELECT id FROM client MINUS SELECT id FROM sale
(SELECT id FROM client) UNION (SELECT id FROM sale)
SELECT id FROM client ORDER BY id UNION SELECT id FROM sale
VALUES (1), (2)
VALUES ROW(1), ROW(2)
TABLE client
SELECT 1
SELECT *, id FROM client
SELECT id, * FROM client
SELECT DISTINCT ON (city) city FROM client
SELECT city FROM client GROUP BY city WITH ROLLUP
SELECT id FROM client ORDER BY name DESC NULLS LAST
WITH t AS MATERIALIZED (SELECT id FROM client) SELECT id FROM t

-- How many rows, and locks
SELECT id FROM client LIMIT 5
SELECT id FROM client LIMIT 5, 10
SELECT id FROM client LIMIT 2 + 3
SELECT id FROM client OFFSET 5
SELECT id FROM client ORDER BY id OFFSET 5 ROWS FETCH NEXT 5 ROWS ONLY
SELECT id FROM client ROWS 5
SELECT FIRST 5 id FROM client
SELECT TOP 5 id FROM client
SELECT id FROM client FOR UPDATE
SELECT id FROM client FOR NO KEY UPDATE
SELECT id FROM client LOCK IN SHARE MODE
SELECT id FROM client FOR UPDATE WITH LOCK SKIP LOCKED

-- Names
SELECT `id` FROM client
SELECT [id] FROM client
SELECT id AS 'the key' FROM client
SELECT id year FROM client
SELECT id AS rank FROM client
SELECT id AS lateral FROM client
SELECT id FROM client AS order
SELECT id AS a_name_of_more_than_31_characters FROM client

-- Expressions
SELECT id FROM client WHERE (id, parent_id) IN (SELECT id, client_id FROM sale)
SELECT id FROM client WHERE id IN ()
SELECT id FROM client WHERE id > ALL (SELECT id FROM sale)
SELECT id FROM client WHERE id IS DISTINCT FROM parent_id
SELECT id FROM client WHERE id = 0b01
SELECT id FROM client WHERE name ILIKE 'a%'
SELECT id FROM client WHERE name NOT RLIKE 'a'
SELECT id FROM client WHERE name CONTAINING 'a'
SELECT id % 2, id & 1 FROM client
SELECT id::char FROM client
SELECT CAST(id AS INTEGER) FROM client
SELECT CAST(id AS VARCHAR(9)) FROM client
SELECT id FROM sale WHERE sold > CURRENT_DATE - INTERVAL '1 day'
SELECT id FROM sale WHERE sold > CURRENT_DATE - INTERVAL 1 DAY
SELECT id FROM sale WHERE sold > CURRENT_DATE - INTERVAL '1' DAY
SELECT id FROM sale WHERE sold > DATE '2020-01-01'
SELECT EXTRACT(YEAR FROM sold) FROM sale
SELECT SUBSTRING(name, 1, 2) FROM client
SELECT SUBSTRING(name FROM 1 FOR 2) FROM client
SELECT TRIM(name, 'a') FROM client
SELECT TRIM(LEADING 'a' FROM name) FROM client
SELECT COUNT(*) FILTER (WHERE id > 1) FROM client
SELECT SUM(id) OVER (ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM client
SELECT SUM(id) OVER (ORDER BY id ROWS 1 PRECEDING EXCLUDE CURRENT ROW) FROM client
SELECT SUM(id) OVER w FROM client WINDOW w AS (ORDER BY id)
SELECT CASE WHEN id = 1 THEN 1 FROM client

-- Writes
INSERT INTO client (id) VALUES (1), (2)
INSERT INTO client (id, name) VALUES (1, DEFAULT)
INSERT INTO client (id) VALUES (1) RETURNING *
INSERT INTO client (id) SELECT 1 ON CONFLICT DO NOTHING
INSERT INTO client (id) VALUES (1) ON DUPLICATE KEY UPDATE name = 'a'
INSERT OR IGNORE INTO client (id) VALUES (1)
UPDATE OR INSERT INTO client (id) VALUES (1) MATCHING (id)
UPDATE IGNORE item SET price = 1
UPDATE sale, item SET total = price
UPDATE sale, item SET total = nope -- MariaDB refuses it when it runs
UPDATE sale s SET total = 0
UPDATE sale SET total = 0 FROM item WHERE price = total
UPDATE client SET (name, city) = ('a', 'b')
UPDATE client SET name = 'a' RETURNING id
DELETE QUICK FROM item
DELETE FROM sale USING item WHERE price = total
WITH t AS (SELECT id FROM client) DELETE FROM sale WHERE id IN (SELECT id FROM t)
