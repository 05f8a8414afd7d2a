SELECT t.oid AS type, s.nspname AS schema, t.typname AS name, d.description,
       CASE t.typtype WHEN 'e' THEN 'ENUM' WHEN 'd' THEN 'DOMAIN' WHEN 'r' THEN 'RANGE' ELSE 'TYPE' END AS kind,
       CASE t.typtype
           WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
           WHEN 'r' THEN (SELECT format_type(rngsubtype, NULL) FROM pg_range WHERE rngtypid = t.oid)
           WHEN 'c' THEN (SELECT '(' || string_agg(quote_ident(attname) || ' ' || format_type(atttypid, atttypmod),
                                                   ', ' ORDER BY attnum) || ')'
                          FROM pg_attribute WHERE attrelid = t.typrelid AND NOT attisdropped)
       END AS data_type,
       (SELECT string_agg(pg_get_expr(conbin, 0), ' AND ' ORDER BY conname)
        FROM pg_constraint WHERE contypid = t.oid AND contype = 'c' AND convalidated) AS check_clause
FROM pg_type t
JOIN schemas s ON s.oid = t.typnamespace
LEFT JOIN comments d ON d.catalog = 'pg_type'::regclass AND d.objoid = t.oid
WHERE (t.typtype IN ('e', 'd', 'r') OR t.typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))
  AND t.oid NOT IN (SELECT objid FROM extensions WHERE classid = 'pg_type'::regclass)
UNION ALL
SELECT 0, r.nspname, r.relname, d.description, 'SEQUENCE', format_type(q.seqtypid, NULL), NULL
FROM relations r
JOIN pg_sequence q ON q.seqrelid = r.oid
LEFT JOIN comments d ON d.catalog = 'pg_class'::regclass AND d.objoid = r.oid
-- An identity column's sequence is part of that column.
WHERE NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = r.oid AND deptype = 'i')
