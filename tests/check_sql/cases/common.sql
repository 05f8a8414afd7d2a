-- One statement a line, for every engine. The engine says whether it is right.

-- Names and aliases
SELECT id, name FROM client
SELECT ID, Name FROM client
SELECT id FROM CLIENT
SELECT nmae FROM client
SELECT id FROM cleint
SELECT c.id, c.* FROM client c
SELECT C.id FROM client c
SELECT client.id FROM client
SELECT client.id FROM client c
SELECT x.id FROM client c
SELECT x.* FROM client c
SELECT c.total FROM client c, sale s
SELECT id FROM client, sale
SELECT name, total FROM client, sale
SELECT id, total FROM big_sale
SELECT sold FROM big_sale
SELECT *, id FROM client
SELECT 1
SELECT *
SELECT id
SELECT a.name FROM client a, sale a
SELECT start_at FROM client sample
SELECT sample.id FROM client sample
SELECT /* nmae */ name, 'nmae' FROM client -- nmae

-- Expressions
SELECT CASE WHEN total > 1 THEN sold ELSE NULL END, COALESCE(total, 0) FROM sale
SELECT CASE WHEN total > 1 THEN sodl END FROM sale
SELECT CASE total WHEN 1 THEN 1 ELSE nope END FROM sale
SELECT CAST(total AS DECIMAL(9,2)), -total, NULLIF(id, 0), CURRENT_DATE FROM sale
SELECT CAST(nope AS DECIMAL(9,2)) FROM sale
SELECT id FROM sale WHERE total BETWEEN 1 AND nope
SELECT id FROM client WHERE name LIKE 'a%' AND city IS NOT NULL AND id IN (1, 2, parent_id)
SELECT id FROM client WHERE id IN (1, nope)
SELECT id FROM client WHERE NOT (name LIKE nope)
SELECT TRIM(nope) FROM client
SELECT COUNT(*), COUNT(DISTINCT city), MAX(id) FROM client
SELECT COUNT(DISTINCT nope) FROM client
SELECT ROW_NUMBER() OVER (PARTITION BY city ORDER BY name) FROM client
SELECT ROW_NUMBER() OVER (PARTITION BY nope ORDER BY name) FROM client
SELECT SUM(id) OVER (ORDER BY nope) FROM client

-- Joins
SELECT c.name, s.total FROM client c JOIN sale s ON s.client_id = c.id
SELECT c.name FROM client c LEFT JOIN sale s ON s.client = c.id
SELECT c.name FROM client c JOIN sale s ON client_id = id
SELECT c.name FROM client c JOIN sale s ON s.id = l.sale_id JOIN sale_line l ON 1 = 1
SELECT c.name FROM client c, sale s JOIN sale_line l ON l.sale_id = c.id
SELECT c.name FROM client c CROSS JOIN sale s JOIN sale_line l ON l.sale_id = c.id
SELECT c.name FROM client c JOIN (sale s JOIN sale_line l ON l.sale_id = s.id) ON s.client_id = c.id
SELECT item_id, title, amount FROM item JOIN sale_line USING (item_id)
SELECT item.item_id, sale_line.item_id FROM item JOIN sale_line USING (item_id)
SELECT title FROM item JOIN sale_line USING (title)
SELECT title FROM item JOIN sale_line USING (nope)
SELECT item_id FROM item NATURAL JOIN sale_line
SELECT item_id FROM item JOIN sale_line a USING (item_id) JOIN sale_line b USING (item_id)
SELECT amount FROM item JOIN sale_line a USING (item_id) JOIN sale_line b USING (item_id)
SELECT * FROM item NATURAL JOIN sale_line UNION SELECT 1, title, 3, 4, 5 FROM item

-- Subqueries
SELECT name FROM client c WHERE EXISTS (SELECT 1 FROM sale WHERE client_id = c.id)
SELECT name FROM client WHERE EXISTS (SELECT 1 FROM sale WHERE city = 'a' AND id = 1)
SELECT name FROM client WHERE id IN (SELECT client_id FROM sale) AND total > 1
SELECT name FROM client WHERE id IN (SELECT client_id, total FROM sale)
SELECT (SELECT MAX(total) FROM sale s WHERE s.client_id = c.id) FROM client c
SELECT (SELECT MAX(nope) FROM sale) FROM client
SELECT name FROM client t WHERE EXISTS (SELECT 1 FROM sale t WHERE t.city = 'a')
SELECT d.n, n FROM (SELECT name AS n FROM client) d
SELECT name FROM (SELECT name AS n FROM client) d
SELECT d.city FROM (SELECT * FROM client) d
SELECT d.total FROM (SELECT c.* FROM client c, sale s) d
SELECT 1 FROM client c, (SELECT id FROM sale WHERE client_id = c.id) d
SELECT 1 FROM (SELECT c.id, s.id FROM client c, sale s) d
SELECT id FROM (SELECT c.id, s.id FROM client c, sale s) d
SELECT * FROM (SELECT COUNT(*) FROM client) d
SELECT d.count FROM (SELECT COUNT(*) FROM client) d

-- Common table expressions
WITH t AS (SELECT id, name AS n FROM client) SELECT id, t.n FROM t
WITH t AS (SELECT id FROM client) SELECT name FROM t
WITH t (a, b) AS (SELECT id, name FROM client) SELECT a, b FROM t
WITH t (a, b) AS (SELECT id, name FROM client) SELECT id FROM t
WITH t (a) AS (SELECT id, name FROM client) SELECT a FROM t
WITH t (a, b, c) AS (SELECT id, name FROM client) SELECT a FROM t
WITH a AS (SELECT id FROM client), b AS (SELECT id FROM a) SELECT id FROM b
WITH b AS (SELECT id FROM a), a AS (SELECT id FROM client) SELECT id FROM b
WITH sale AS (SELECT id FROM client) SELECT total FROM sale
WITH RECURSIVE t AS (SELECT id, 0 AS n FROM client UNION ALL SELECT c.id, t.n + 1 FROM client c JOIN t ON c.parent_id = t.id) SELECT n FROM t
WITH RECURSIVE t AS (SELECT id, 0 AS n FROM client UNION ALL SELECT c.id, t.m + 1 FROM client c JOIN t ON c.parent_id = t.id) SELECT n FROM t
WITH RECURSIVE t (n) AS (SELECT id FROM client UNION ALL SELECT n + 1 FROM t WHERE n < 5) SELECT n FROM t
WITH RECURSIVE t (n) AS (SELECT id FROM client UNION ALL SELECT m + 1 FROM t WHERE n < 5) SELECT n FROM t

-- Set operations
SELECT id FROM client UNION SELECT id FROM sale ORDER BY 1
SELECT id FROM client UNION SELECT id FROM sale ORDER BY id
SELECT id FROM client UNION SELECT client_id FROM sale ORDER BY client_id
SELECT id FROM client UNION SELECT id FROM sale ORDER BY nope
SELECT id FROM client UNION SELECT id, total FROM sale
SELECT id FROM client UNION ALL SELECT id FROM sale UNION ALL SELECT name FROM item
SELECT d.a FROM (SELECT id AS a FROM client UNION SELECT id AS b FROM sale) d
SELECT d.b FROM (SELECT id AS a FROM client UNION SELECT id AS b FROM sale) d

-- The select list's names in later clauses
SELECT total * 2 AS twice FROM sale ORDER BY twice DESC
SELECT total * 2 AS twice FROM sale ORDER BY twice + 1
SELECT total * 2 AS twice FROM sale WHERE twice > 1
SELECT total * 2 AS twice, twice + 1 FROM sale
SELECT city AS place, COUNT(*) FROM client GROUP BY place
SELECT city, COUNT(*) AS n FROM client GROUP BY city HAVING n > 1
SELECT city, COUNT(*) FROM client GROUP BY 1 HAVING COUNT(id) > 1 ORDER BY 2
SELECT city FROM client GROUP BY nope
SELECT city FROM client GROUP BY city HAVING MAX(nope) > 1
SELECT city FROM client ORDER BY 2
SELECT name FROM client ORDER BY city
SELECT c.id AS id FROM client c, sale s ORDER BY id
SELECT c.id FROM client c, sale s ORDER BY id
SELECT c.id FROM client c, sale s GROUP BY id
SELECT c.name FROM client c, sale s ORDER BY id
SELECT c.id, s.id FROM client c, sale s ORDER BY id
SELECT c.* FROM client c, sale s ORDER BY id
SELECT * FROM client c, sale s ORDER BY id

-- Writes
INSERT INTO client (id, name) VALUES (1, 'a')
INSERT INTO client (id, nmae) VALUES (1, 'a')
INSERT INTO client (id, name) VALUES (1)
INSERT INTO client VALUES (1, 'a', 'b', NULL)
INSERT INTO client VALUES (1, 'a', 'b', NULL, 5)
INSERT INTO cleint (id) VALUES (1)
INSERT INTO client (id, name) VALUES (1, nope)
INSERT INTO client (id, name) SELECT item_id, title FROM item
INSERT INTO client (id, name) SELECT item_id, name FROM item
INSERT INTO client (id, name) SELECT * FROM item -- MariaDB refuses it when it runs
UPDATE client SET name = city WHERE id = 1
UPDATE client SET nmae = 'a'
UPDATE client SET name = nope
UPDATE client SET name = 'a' WHERE total > 1
UPDATE sale SET total = (SELECT SUM(amount) FROM sale_line WHERE sale_id = sale.id)
DELETE FROM sale WHERE client_id IN (SELECT id FROM client WHERE city = 'a')
DELETE FROM sale WHERE city = 'a'
DELETE FROM slae

-- Slips of syntax
SELECT id, FROM client
SELECT id FROM client WHERE
SELECT id FROM client WHERE id = 1 AND
SELECT TOP 5 id FROM client
SELECT FIRST 5 id FROM client
SELECT id FROM client LIMIT 5
SELCT id FROM client
SELECT * FORM client
this is no SQL
