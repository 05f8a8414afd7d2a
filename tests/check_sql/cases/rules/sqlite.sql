CREATE TABLE box (side INT, area INT AS (side * side));
-- Cases

SELECT printf('%d', id), typeof(id), json_extract(name, '$.a'), unixepoch(), total(id), abs(DISTINCT id) FROM client
SELECT typeof(id, 1) FROM client
SELECT json_group_array(name) FROM client WHERE json_group_array(name) = 1
SELECT count(*) AS n FROM client WHERE n > 1
SELECT name, max(id) FROM client
SELECT bm25(memo), snippet(memo, 0, '', '', '', 5) FROM memo('a')
SELECT id, c0 FROM memo_content
SELECT nope FROM memo_content
INSERT INTO box VALUES (1)
INSERT INTO box (side, area) VALUES (1, 1)
UPDATE box SET area = 1
SELECT name FROM client UNION SELECT title FROM item ORDER BY city
SELECT name AS n FROM client UNION SELECT title FROM item ORDER BY title, client.name
