SELECT t.oid, t.nspname AS schema, t.relname AS name, d.description, t.relnatts AS width,
       CASE t.relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW'
                      WHEN 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END AS kind,
       -- A query on a parent reads its partitions or heirs too. Before version 14, a table that
       -- was never analyzed has 0 rows rather than -1.
       coalesce(parts.reltuples, CASE WHEN t.relkind <> 'v' AND (t.reltuples > 0 OR t.reltuples = 0
                    AND current_setting('server_version_num')::int >= 140000) THEN t.reltuples END
       )::bigint AS row_estimate
FROM tables t
LEFT JOIN comments d ON d.catalog = 'pg_class'::regclass AND d.objoid = t.oid AND d.objsubid = 0
LEFT JOIN (
    WITH RECURSIVE family (root, member) AS (
        SELECT oid, oid FROM tables WHERE oid IN (SELECT inhparent FROM pg_inherits)
        UNION SELECT root, inhrelid FROM family JOIN pg_inherits ON inhparent = member
    )
    SELECT root, sum(reltuples::float8) AS reltuples FROM family JOIN pg_class c ON c.oid = member
    WHERE c.relkind <> 'p' AND reltuples > 0 GROUP BY root
) parts ON parts.root = t.oid
