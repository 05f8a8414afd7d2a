-- The column that each sequence belongs to. A rename leaves no trace of it in the sequence's name.
SELECT q.nspname AS schema, q.relname AS name, s.nspname AS owner_schema, t.relname AS owner, a.attname AS column
FROM relations q
JOIN pg_depend d ON d.classid = 'pg_class'::regclass AND d.objid = q.oid
                AND d.refclassid = 'pg_class'::regclass AND d.deptype = 'a'
JOIN pg_class t ON t.oid = d.refobjid
JOIN pg_namespace s ON s.oid = t.relnamespace
LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum = d.refobjsubid
WHERE q.relkind = 'S'
