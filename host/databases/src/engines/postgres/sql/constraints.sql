, owners AS (
    SELECT oid, oid AS root FROM tables WHERE $3 IS NULL OR oid = ANY ($3)
    UNION ALL SELECT oid, root FROM partitions
), declared AS (
    -- Before version 18 the catalog lacks these two columns, and their names mean the outer ones.
    SELECT c.* FROM (SELECT true AS conenforced, false AS conperiod) AS older,
    LATERAL (SELECT conrelid, conname, contype, conkey, confrelid, confkey, conbin, convalidated,
                    conenforced, conperiod
             -- A key on or to a partitioned table has a child for each partition.
             FROM pg_constraint WHERE conparentid = 0) c
)
SELECT t.root AS owner, nullif(t.oid, t.root) AS partition, c.conname AS name,
       CASE c.contype WHEN 'p' THEN 'PRIMARY KEY' WHEN 'u' THEN 'UNIQUE' WHEN 'f' THEN 'FOREIGN KEY'
                      WHEN 'x' THEN 'EXCLUDE' ELSE 'CHECK' END AS kind,
       c.conenforced AS is_enforced, c.convalidated AS is_validated, c.conperiod AS has_period,
       c.contype = 'n' AS is_null_check,
       -- By name, since a partition numbers its columns in its own way, and a target may be in a
       -- schema that is not loaded.
       ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = c.conrelid AND attnum = number)
             FROM unnest(c.conkey) WITH ORDINALITY AS key (number, place)
             WHERE c.contype <> 'c' ORDER BY place) AS columns,
       s.nspname AS target_schema, r.relname AS target,
       ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = c.confrelid AND attnum = number)
             FROM unnest(c.confkey) WITH ORDINALITY AS key (number, place) ORDER BY place) AS target_columns,
       CASE WHEN c.contype = 'n' THEN (SELECT quote_ident(attname) || ' IS NOT NULL' FROM pg_attribute
                                       WHERE attrelid = c.conrelid AND attnum = c.conkey[1])
            WHEN c.conrelid <> ALL ($2) THEN pg_get_expr(c.conbin, c.conrelid, true) END AS check_clause
FROM declared c
JOIN owners t ON t.oid = c.conrelid
LEFT JOIN pg_class r ON r.oid = coalesce(pg_partition_root(c.confrelid)::oid, c.confrelid)
LEFT JOIN pg_namespace s ON s.oid = r.relnamespace
WHERE c.contype IN ('p', 'u', 'f')
   OR t.oid = t.root AND (c.contype IN ('c', 'x') OR c.contype = 'n' AND NOT c.convalidated)
