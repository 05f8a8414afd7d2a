SELECT a.attrelid AS owner, a.attnum AS number, a.attname AS name, a.atttypid AS type,
       format_type(a.atttypid, a.atttypmod) AS data_type, a.attnotnull AS not_null, d.description,
       -- A default names no column, so it prints without its table, and without that table's lock.
       CASE WHEN a.attgenerated = '' THEN pg_get_expr(e.adbin, 0, true) END AS default_value,
       CASE WHEN a.attgenerated = '' THEN NULL WHEN a.attrelid = ANY ($2) THEN ''
            ELSE pg_get_expr(e.adbin, e.adrelid, true) END AS generated,
       CASE a.attidentity WHEN 'a' THEN 'ALWAYS' WHEN 'd' THEN 'BY DEFAULT' END AS identity
FROM pg_attribute a
JOIN tables t ON t.oid = a.attrelid
LEFT JOIN (SELECT adrelid, adnum, adbin FROM pg_attrdef WHERE $3 IS NULL OR adrelid = ANY ($3)) e
       ON e.adrelid = a.attrelid AND e.adnum = a.attnum
LEFT JOIN comments d ON d.catalog = 'pg_class'::regclass AND d.objoid = a.attrelid AND d.objsubid = a.attnum
WHERE a.attnum > 0 AND NOT a.attisdropped AND ($3 IS NULL OR a.attrelid = ANY ($3))
