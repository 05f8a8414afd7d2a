SELECT c.conrelid AS owner, c.conname AS name,
       CASE c.contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY'
                      WHEN 'c' THEN 'CHECK' ELSE 'EXCLUDE' END AS kind,
       CASE WHEN c.contype = 'c' THEN '{}' ELSE c.conkey END AS columns,
       s.nspname AS target_schema, r.relname AS target,
       -- By name, since the target may be in a schema that is not loaded.
       ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = c.confrelid AND attnum = number)
             FROM unnest(c.confkey) WITH ORDINALITY AS key (number, place) ORDER BY place) AS target_columns,
       CASE WHEN c.conrelid <> ALL ($2) THEN pg_get_expr(c.conbin, c.conrelid, true) END AS check_clause
FROM pg_constraint c
JOIN tables t ON t.oid = c.conrelid
LEFT JOIN pg_class r ON r.oid = c.confrelid
LEFT JOIN pg_namespace s ON s.oid = r.relnamespace
-- A key to a partitioned table has a child for each partition.
WHERE c.contype IN ('p', 'u', 'f', 'c', 'x') AND c.conparentid = 0
