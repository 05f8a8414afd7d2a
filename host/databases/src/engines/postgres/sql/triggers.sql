SELECT g.tgrelid AS owner, g.tgname AS name, g.tgenabled IN ('O', 'A') AS enabled, d.description,
       CASE WHEN g.tgtype & 2 <> 0 THEN 'BEFORE ' WHEN g.tgtype & 64 <> 0 THEN 'INSTEAD OF ' ELSE 'AFTER ' END
       || pg_catalog.concat_ws(' OR ', CASE WHEN g.tgtype & 4 <> 0 THEN 'INSERT' END,
                            CASE WHEN g.tgtype & 16 <> 0 THEN 'UPDATE' END,
                            CASE WHEN g.tgtype & 8 <> 0 THEN 'DELETE' END,
                            CASE WHEN g.tgtype & 32 <> 0 THEN 'TRUNCATE' END) AS fires,
       CASE WHEN g.tgrelid <> ALL ($2) THEN pg_get_triggerdef(g.oid, true) END AS source
FROM pg_trigger g
JOIN tables t ON t.oid = g.tgrelid
LEFT JOIN comments d ON d.catalog = 'pg_trigger'::regclass AND d.objoid = g.oid
WHERE NOT g.tgisinternal AND ($3 IS NULL OR g.tgrelid = ANY ($3))
