CREATE EXTENSION citext; CREATE EXTENSION pg_trgm; CREATE EXTENSION pg_stat_statements;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE TYPE address AS (street text, number int);
CREATE TYPE float_range AS RANGE (subtype = float8);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE TABLE box (side int, area int GENERATED ALWAYS AS (side * side) STORED);
CREATE TABLE person (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, flag char(1), is_new boolean, feeling mood, home address,
  age positive, weight float8, mail citext, born timestamptz, token uuid, tags text[], facts json, data jsonb
);
CREATE TABLE stay (day int PRIMARY KEY, note text) PARTITION BY LIST (day);
CREATE TABLE monday PARTITION OF stay FOR VALUES IN (1);
CREATE FUNCTION greet(who text, times int = 1) RETURNS text LANGUAGE sql AS 'SELECT who';
CREATE FUNCTION adults() RETURNS SETOF person LANGUAGE sql AS 'TABLE person';
CREATE AGGREGATE product(int) (sfunc = int4mul, stype = int);
CREATE FUNCTION is_called(mood, text) RETURNS boolean LANGUAGE sql AS 'SELECT true';
CREATE OPERATOR === (leftarg = mood, rightarg = text, function = is_called);
CREATE SCHEMA tools;
CREATE FUNCTION tools.twice(n int) RETURNS int LANGUAGE sql AS 'SELECT 2 * n';
-- Cases

-- Overloads
SELECT round(weight), round(weight::numeric, 2), round(age, 1), power(age, 2), date_trunc('day', born) FROM person
SELECT round(weight, 2) FROM person
SELECT round(avg(weight), 2) FROM person
SELECT round(avg(age), 2), sum(age) / count(*) FROM person
SELECT sum(is_new) FROM person
SELECT sum(is_new::int), bool_or(is_new), min(feeling), array_agg(DISTINCT feeling), product(age) FROM person
SELECT extract(year FROM name) FROM client
SELECT extract(year FROM '2024-01-31')
SELECT extract(year FROM age(sold)), date(sold), to_char(sold, 'YYYY'), sold - 1, sold - sold FROM sale
SELECT substring(sold, 1, 4) FROM sale
SELECT trim(id) FROM sale
SELECT string_agg(id, ',') FROM sale
SELECT string_agg(name) FROM client
SELECT count() FROM client
SELECT count(DISTINCT id, name) FROM client
SELECT concat(id, name, NULL), format('%s', id), json_build_object('a', id), make_interval(days => id) FROM client
SELECT make_interval(dayz => 1)
SELECT to_json('a')
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total), mode() WITHIN GROUP (ORDER BY sold) FROM sale
SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY total) OVER () FROM sale
SELECT percentile_cont(0.5, total::float8) FROM sale
SELECT lower(DISTINCT name) FROM client

-- The user's own, and those of extensions
SELECT greet(name), greet(name, 2), greet(times => 2, who => name), tools.twice(id) FROM client
SELECT greet(id) FROM client
SELECT greet() FROM client
SELECT twice(1)
SELECT similarity(name, 'a'), name % 'a', name <-> city FROM client
SELECT levenshtein(name, 'a') FROM client
SELECT id FROM person WHERE mail = 'A' AND mail LIKE 'a%' AND lower(mail) = flag
SELECT feeling === 'a'::text, float_range(1, 2) @> weight FROM person
SELECT feeling === 1 FROM person
SELECT calls FROM pg_stat_statements
SELECT cals FROM pg_stat_statements

-- Operators and casts
SELECT id FROM person WHERE flag = true
SELECT id FROM person WHERE is_new = 1
SELECT id FROM person WHERE feeling = flag
SELECT id FROM person WHERE token = flag
SELECT id FROM person WHERE born LIKE '2024%'
SELECT born - 1 FROM person
SELECT born - interval '1 day', born AT TIME ZONE 'UTC', -age, age % 2, tags || 'a'::text, data -> 'a' ->> 0 FROM person
SELECT weight % 2 FROM person
SELECT id FROM person WHERE data ->> 'a' > 1
SELECT id FROM person WHERE facts @> '{}'
SELECT id FROM person WHERE data @> '{}' AND 'a' = ANY (tags) AND tags && ARRAY['a'] AND tags[1] LIKE 'a%'
SELECT id FROM person WHERE id = ANY (tags)
SELECT id FROM person WHERE id = ANY (age)
SELECT id FROM person WHERE flag IN (1, 2)
SELECT id FROM person WHERE id IN (SELECT name FROM client)
SELECT 1 FROM client c JOIN sale s ON c.name = s.id
SELECT CASE WHEN is_new THEN age ELSE flag END FROM person
SELECT CASE flag WHEN 1 THEN 1 END FROM person
SELECT coalesce(age, flag) FROM person
SELECT coalesce(age, 0), coalesce(weight, age), nullif(flag, ''), (home).number + 1 FROM person
SELECT (home).street + 1 FROM person
SELECT id FROM client UNION SELECT name FROM client
SELECT NULL, '1' UNION SELECT id, id FROM client
WITH RECURSIVE t AS (SELECT 1 AS n UNION ALL SELECT n + 0.5 FROM t) SELECT n FROM t
WITH RECURSIVE t AS (SELECT name FROM client UNION ALL SELECT name || 'a' FROM t) SELECT name FROM t
WITH RECURSIVE t AS (SELECT name::text FROM client UNION ALL SELECT name || 'a' FROM t) SELECT name FROM t
SELECT id FROM person WHERE person = 'a'
SELECT born::int FROM person
SELECT born::datetime FROM person
SELECT born::date, age::text, flag::int, 'sad'::mood, NULL::person, '{1}'::int[], CAST(age AS decimal(5, 1)) FROM person

-- Literals
SELECT id FROM person WHERE feeling = 'happy'
SELECT id FROM person WHERE feeling IN ('sad', 'Glad')
SELECT id FROM person WHERE feeling = 'glad' AND is_new = 'yes' AND age = ' 1 ' AND born > 'today'
SELECT id FROM person WHERE age = 'one'
SELECT id FROM person WHERE age = '1.5'
SELECT coalesce(weight, '') FROM person
SELECT id FROM person WHERE is_new = 'maybe'
SELECT id FROM person WHERE born > '2024'
SELECT id FROM person WHERE born > '2024-02'
SELECT id FROM person WHERE born > '2023-02-29'
SELECT id FROM person WHERE born > '2024-02-29 10:00+03' AND born < '20240301' AND born <> 'March 1, 2024'
SELECT id FROM person WHERE token = '123'
SELECT id FROM person WHERE data = 'a'
SELECT id FROM person WHERE tags = 'a'
SELECT interval '1 quarter'
SELECT interval '3 mons 2 hrs', interval '1' day, interval 'P1D'

-- Groups and order
SELECT sold::text FROM sale GROUP BY sold
SELECT born FROM person GROUP BY born::date
SELECT date(born) FROM person GROUP BY born::date
SELECT city, grouping(city), count(*) FROM client GROUP BY ROLLUP (city), (name, parent_id)
SELECT name FROM client GROUP BY ROLLUP (city)
SELECT DISTINCT facts FROM person
SELECT string_agg(DISTINCT name, ',' ORDER BY id) FROM client
SELECT string_agg(DISTINCT name, ',' ORDER BY name) FROM client
SELECT CASE WHEN is_new THEN 1 END FROM person GROUP BY CASE WHEN is_new THEN 1 ELSE NULL END
SELECT DISTINCT ON (city) name FROM client ORDER BY name
SELECT DISTINCT ON (city) name FROM client ORDER BY city, name
SELECT name FROM client ORDER BY 'name'
SELECT id FROM client UNION SELECT id FROM sale ORDER BY id + 1
SELECT id FROM person WHERE unnest(tags) = 'a'

-- Functions, partitions and system tables in FROM
SELECT nmae FROM client, generate_series(1, 3) g(n)
SELECT name, n + 1 FROM client, generate_series(1, 3) g(n)
SELECT g + 1, d::date FROM generate_series(1, 3) g, generate_series(current_date, current_date, '1 day') d
SELECT t + 1 FROM person, unnest(tags) t
SELECT key, value -> 'a', e ->> 'b' FROM person, jsonb_each(data), jsonb_array_elements(data) AS a (e)
SELECT nope FROM jsonb_each('{}')
SELECT feeling FROM adults()
SELECT * FROM no_such_function(1)
SELECT note FROM monday
SELECT nope FROM monday
SELECT note FROM stay_2024
SELECT c.relname, t.table_name FROM pg_class c, information_schema.tables t
SELECT relnmae FROM pg_class

-- Writes
INSERT INTO box (side, area) VALUES (1, 1)
INSERT INTO box VALUES (1, DEFAULT)
UPDATE box SET area = 1
INSERT INTO person (id) VALUES (1)
INSERT INTO person (id) OVERRIDING SYSTEM VALUE VALUES (1)
INSERT INTO person (feeling) VALUES ('sad'), ('happy')
INSERT INTO person (is_new) VALUES (1)
INSERT INTO person (flag, age, born) SELECT id, total, '2024-01-31' FROM sale
UPDATE person SET age = flag
