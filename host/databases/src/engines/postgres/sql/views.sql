SELECT oid AS owner, btrim(pg_get_viewdef(oid, true), ' ;') AS source
FROM tables
WHERE relkind IN ('v', 'm') AND oid <> ALL ($2) AND ($3 IS NULL OR oid = ANY ($3))
