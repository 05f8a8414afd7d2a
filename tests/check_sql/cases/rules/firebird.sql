CREATE TABLE box (side INTEGER, area COMPUTED BY (side * side));
SET TERM ^;
CREATE FUNCTION twice (n INTEGER, times INTEGER = 2) RETURNS INTEGER AS BEGIN RETURN times * n; END^
SET TERM ;^
-- Cases

SELECT twice(id), twice(id, 3), maxvalue(id, 1), char_length(name), decode(id, 1, 2), left(name, 1), hash(name) FROM client
SELECT twice() FROM client
SELECT ltrim(name) FROM client
SELECT hex_encode(name) FROM client
SELECT unicode_char(id) FROM client
SELECT ntile(2) OVER (ORDER BY id) FROM client
SELECT list(name), stddev_pop(id), regr_slope(id, parent_id) FROM client
SELECT CAST(name AS INTEGER) + 1, sum(CAST(city AS NUMERIC(9, 2))) FROM client GROUP BY name
SELECT parent_id AS name FROM client GROUP BY name
INSERT INTO box VALUES (1)
INSERT INTO box (side, area) VALUES (1, 1)
UPDATE box SET area = 1
SELECT id FROM client WHERE name * 2 = 1
