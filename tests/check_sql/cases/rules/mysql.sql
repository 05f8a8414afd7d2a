CREATE TABLE box (side INT, area INT AS (side * side));
CREATE TABLE note (id INT PRIMARY KEY, code INT NOT NULL UNIQUE, body TEXT, stamp INT INVISIBLE);
CREATE FUNCTION twice(n INT) RETURNS INT DETERMINISTIC RETURN 2 * n;
-- Cases

SELECT twice(id), TWICE(1), IF(id, 1, 2), DATEDIFF(sold, NOW()), DATE_ADD(sold, INTERVAL 1 DAY), CURTIME(3) FROM sale
SELECT twice(1, 2) -- MariaDB refuses it when it runs
SELECT DATEDIFF(sold) FROM sale
SELECT ISNULL(total, 0) FROM sale
SELECT REGEXP_LIKE(name, 'a') FROM client
SELECT LPAD(name, 2) FROM client
SELECT COUNT(DISTINCT name, city), SUM(id > 1) FROM client
SELECT ANY_VALUE(name) FROM client GROUP BY city
SELECT body FROM note GROUP BY code
SELECT SUM(total) AS total FROM sale GROUP BY client_id HAVING total > 1
SELECT client_id FROM sale GROUP BY client_id HAVING total > 1
SELECT total * 2 AS twice FROM sale HAVING twice > 1
SELECT id FROM sale WHERE id IN (SELECT id FROM sale LIMIT 1)
SELECT id FROM sale WHERE id IN (SELECT * FROM (SELECT id FROM sale LIMIT 1) t) AND id = (SELECT id FROM sale LIMIT 1)
SELECT seq FROM seq_1_to_10
SELECT nope FROM seq_0_to_10_step_2
SELECT stamp FROM note
SELECT d.stamp FROM (SELECT * FROM note) d
SELECT * FROM note UNION SELECT 1, 2, 3
INSERT INTO note VALUES (1, 2, 'a')
INSERT INTO note VALUES (1, 2)
INSERT INTO note (id, code, stamp) VALUES (1, 2, 3)
INSERT INTO box VALUES (1, DEFAULT)
INSERT INTO box (side, area) VALUES (1, 1)
UPDATE box SET area = 1
SELECT id FROM sale WHERE sold = '2024'
SELECT id FROM sale WHERE sold >= '2024-01'
SELECT id FROM sale WHERE sold <> ''
SELECT id FROM sale WHERE sold > '24-1-31' AND sold < '20240131' AND sold LIKE '2024%' AND sold BETWEEN '2024' AND '2025'
SELECT name, COUNT(*) FROM client WHERE id = (SELECT MAX(id) FROM sale)
SELECT 1 FROM client, (SELECT 1) client
