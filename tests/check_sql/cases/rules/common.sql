-- One statement a line, for every engine. The engine says whether it is right.

-- Functions
SELECT lower(name), upper(city), abs(id), coalesce(parent_id, 0), nullif(id, 1), replace(name, 'a', 'b') FROM client
SELECT lowr(name) FROM client
SELECT lower() FROM client
SELECT abs(id, 1) FROM client
SELECT replace(name, 'a') FROM client
SELECT nullif(id) FROM client
SELECT sum(total, id) FROM sale
SELECT year(sold) FROM sale
SELECT strftime('%Y', sold) FROM sale
SELECT date_format(sold, '%Y') FROM sale
SELECT to_char(sold, 'YYYY') FROM sale
SELECT date_trunc('month', sold) FROM sale
SELECT now() FROM sale
SELECT getdate() FROM sale
SELECT ifnull(total, 0) FROM sale
SELECT nvl(total, 0) FROM sale
SELECT iif(total > 1, 1, 0) FROM sale
SELECT greatest(id, 1) FROM sale
SELECT max(id, 1) FROM sale
SELECT length(name) FROM client
SELECT len(name) FROM client
SELECT instr(name, 'a') FROM client
SELECT substr(name, 1, 2) FROM client
SELECT concat(name, city) FROM client
SELECT group_concat(name) FROM client
SELECT string_agg(name, ',') FROM client
SELECT divide(total, 2) FROM sale
SELECT round(total, 1), round(avg(total)) FROM sale GROUP BY total

-- Types
SELECT id FROM client WHERE name = 1
SELECT id FROM client WHERE id = '1'
SELECT id FROM client WHERE id LIKE '1%'
SELECT id FROM client WHERE parent_id
SELECT id FROM client WHERE id = 1 OR 2
SELECT name + city FROM client
SELECT id FROM client WHERE name + 1 > 2
SELECT sum(name) FROM client
SELECT avg(name) FROM client
SELECT name || id FROM client
SELECT id FROM sale WHERE sold > '2024-01-31' AND sold BETWEEN '2024-01-01' AND '2024-12-31'

-- Groups
SELECT city, count(*) FROM client GROUP BY city
SELECT name, count(*) FROM client GROUP BY city
SELECT name, count(*) FROM client
SELECT name, count(*) FROM client WHERE id = 1
SELECT name, count(*) FROM client GROUP BY id
SELECT * FROM client GROUP BY id
SELECT * FROM client GROUP BY city
SELECT c.name, sum(s.total) FROM client c JOIN sale s ON s.client_id = c.id GROUP BY c.id
SELECT c.name, sum(s.total) FROM client c JOIN sale s ON s.client_id = c.id GROUP BY s.client_id
SELECT s.sold, sum(s.total) FROM client c JOIN sale s ON s.client_id = c.id GROUP BY c.id
SELECT c.name, sum(l.amount) FROM client c, sale s, sale_line l WHERE s.client_id = c.id AND l.sale_id = s.id GROUP BY s.id
SELECT amount FROM sale_line GROUP BY sale_id
SELECT amount FROM sale_line GROUP BY sale_id, item_id
SELECT amount FROM sale_line WHERE item_id = 1 GROUP BY sale_id
SELECT d.name FROM (SELECT id, name FROM client) d GROUP BY d.id
SELECT d.name FROM (SELECT city, name FROM client) d GROUP BY d.city
SELECT d.n FROM (SELECT city, count(*) AS n FROM client GROUP BY city) d GROUP BY d.city
SELECT total FROM big_sale GROUP BY id
SELECT upper(city), count(*) FROM client GROUP BY upper(city)
SELECT upper(city), count(*) FROM client GROUP BY city
SELECT city, count(*) FROM client GROUP BY upper(city)
SELECT upper(city) AS place, count(*) FROM client GROUP BY place
SELECT upper(city) AS city, count(*) FROM client GROUP BY city
SELECT CASE WHEN total > 1 THEN 1 ELSE 0 END, count(*) FROM sale GROUP BY CASE WHEN total > 1 THEN 1 ELSE 0 END
SELECT CASE WHEN total > 2 THEN 1 ELSE 0 END, count(*) FROM sale GROUP BY CASE WHEN total > 1 THEN 1 ELSE 0 END
SELECT item_id, sum(amount) FROM item JOIN sale_line USING (item_id) GROUP BY item_id
SELECT city FROM client GROUP BY city ORDER BY name
SELECT city FROM client GROUP BY city ORDER BY count(*), max(name)
SELECT count(*) FROM client ORDER BY name
SELECT name FROM client ORDER BY count(*)
SELECT city FROM client GROUP BY city HAVING name = 'a'
SELECT city FROM client GROUP BY city HAVING city = 'a'
SELECT count(*) FROM client GROUP BY city HAVING city = 'a'
SELECT name FROM client HAVING city = 'a'
SELECT name FROM client HAVING name = 'a'
SELECT count(*) FROM client HAVING count(*) > 1
SELECT 1 FROM client HAVING count(*) > 1
SELECT city, (SELECT count(*) FROM sale s WHERE s.client_id = c.parent_id) FROM client c GROUP BY city
SELECT parent_id, (SELECT count(*) FROM sale s WHERE s.client_id = c.parent_id) FROM client c GROUP BY parent_id
SELECT name, (SELECT count(*) FROM sale) FROM client

-- Where aggregates and windows stand
SELECT id FROM sale WHERE total > avg(total)
SELECT id FROM sale WHERE total > (SELECT avg(total) FROM sale)
SELECT 1 FROM client c JOIN sale s ON s.total = max(s.total)
SELECT count(*) FROM client GROUP BY count(*)
SELECT count(*) FROM client GROUP BY 1
SELECT max(count(*)) FROM client GROUP BY city
SELECT max((SELECT count(*) FROM sale)) FROM client
SELECT sum(count(*)) OVER () FROM client GROUP BY city
SELECT city, rank() OVER (ORDER BY count(*)) FROM client GROUP BY city
SELECT city, rank() OVER (ORDER BY name) FROM client GROUP BY city
SELECT city, sum(id) OVER () FROM client GROUP BY city
SELECT max(rank() OVER (ORDER BY id)) FROM client
SELECT id FROM client WHERE row_number() OVER (ORDER BY id) = 1
SELECT city FROM client GROUP BY city HAVING rank() OVER (ORDER BY city) = 1
SELECT id FROM client ORDER BY row_number() OVER (ORDER BY name)
SELECT row_number() FROM client
SELECT lower(name) OVER () FROM client
SELECT sum(id) OVER w FROM client
SELECT count(DISTINCT city) OVER () FROM client -- MariaDB refuses it when it runs
UPDATE sale SET total = sum(total)

-- DISTINCT
SELECT DISTINCT city FROM client ORDER BY city
SELECT DISTINCT city FROM client ORDER BY name
SELECT DISTINCT city FROM client ORDER BY upper(city)
SELECT DISTINCT upper(c.city) FROM client c ORDER BY upper(city)

-- Rows and subqueries
SELECT (SELECT id, name FROM client) FROM sale
SELECT id FROM sale WHERE id = (SELECT id, total FROM sale)
SELECT id FROM sale WHERE id + 1 IN (SELECT * FROM sale)
SELECT id FROM sale WHERE EXISTS (SELECT id, total FROM sale)
SELECT id FROM sale WHERE (id, total) IN (SELECT id, total FROM sale)
SELECT id FROM sale WHERE (id, total) IN (SELECT id FROM sale)
SELECT id FROM sale WHERE (id, total) = (1, 2, 3)
SELECT (id, total) FROM sale
WITH unused AS (SELECT nope FROM client) SELECT id FROM client
WITH t AS (SELECT id FROM client), t AS (SELECT id FROM sale) SELECT id FROM t
SELECT 1 FROM client, sale client

-- Writes
INSERT INTO client (id, id) VALUES (1, 2)
UPDATE client SET name = 'a', name = 'b'
INSERT INTO box (side) VALUES (1)
INSERT INTO box SELECT id, id, id FROM client -- MariaDB refuses it when it runs

-- What the engine may leave unread
SELECT id FROM client WHERE EXISTS (SELECT * FROM sale GROUP BY client_id)
SELECT id FROM client WHERE id IN (SELECT client_id FROM sale GROUP BY client_id ORDER BY total)
