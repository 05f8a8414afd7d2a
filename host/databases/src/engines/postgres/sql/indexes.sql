SELECT i.indrelid AS owner, c.relname AS name, d.description,
       -- An index on a partitioned table is not valid until each partition has its own.
       i.indisunique AND i.indisvalid AS is_unique,
       (i.indkey::int2[])[0:i.indnkeyatts - 1] AS columns,
       ARRAY(SELECT CASE WHEN i.indkey[place - 1] = 0 THEN pg_get_indexdef(i.indexrelid, place, true) END
             FROM generate_series(1, i.indnkeyatts::int) place
             WHERE i.indexprs IS NOT NULL AND i.indrelid <> ALL ($2) ORDER BY place) AS expressions,
       CASE WHEN i.indpred IS NULL THEN NULL WHEN i.indrelid = ANY ($2) THEN '(expression)'
            ELSE pg_get_expr(i.indpred, i.indrelid, true) END AS predicate,
       k.conindid IS NOT NULL AS backs_constraint
FROM pg_index i
JOIN tables t ON t.oid = i.indrelid
JOIN pg_class c ON c.oid = i.indexrelid
LEFT JOIN pg_constraint k ON k.conindid = i.indexrelid AND k.contype IN ('p', 'u', 'x')
LEFT JOIN comments d ON d.catalog = 'pg_class'::regclass AND d.objoid = i.indexrelid
WHERE (i.indisvalid OR c.relkind = 'I') AND ($3 IS NULL OR i.indrelid = ANY ($3))
