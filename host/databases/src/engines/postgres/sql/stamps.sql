-- A number for each table, which changes with any row that its parts are read from, and with the
-- name and columns of any relation that they refer to. surroundings.sql covers what else they name.
, own AS (
    -- A default is written with its column's row. A relation may be hidden by one of its name.
    SELECT c.oid, hashtext(pg_catalog.concat_ws(' ', c.oid, c.xmin, pg_table_is_visible(c.oid), a.versions,
               CASE WHEN c.relispartition THEN pg_partition_root(c.oid) END)) AS version
    FROM pg_class c
    LEFT JOIN (SELECT attrelid, sum(hashint8(nullif(age(xmin), 2147483647) - (SELECT age('3'::xid)::bigint))) AS versions
               FROM pg_attribute WHERE attnum > 0 GROUP BY attrelid) a ON a.attrelid = c.oid
    WHERE c.relkind NOT IN ('i', 'I', 't')
), parts (owner, catalog, oid, xmin, key_index) AS (
    SELECT conrelid, tableoid, oid, xmin, conindid FROM pg_constraint WHERE contype <> 'n' OR NOT convalidated
    UNION ALL SELECT tgrelid, tableoid, oid, xmin, 0 FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL SELECT ev_class, tableoid, oid, xmin, 0 FROM pg_rewrite
    UNION ALL SELECT indrelid, 'pg_class'::regclass::oid, indexrelid, xmin, 0 FROM pg_index
), uses AS (
    SELECT classid, objid, refobjid FROM pg_depend
    WHERE refclassid = 'pg_class'::regclass AND deptype = 'n'
), named (owner, oid) AS (
    -- A foreign key also uses an index, but does not name it.
    SELECT p.owner, u.refobjid FROM uses u JOIN parts p ON p.catalog = u.classid AND p.oid = u.objid
    WHERE u.refobjid <> p.key_index
    UNION ALL SELECT (SELECT adrelid FROM pg_attrdef WHERE oid = objid), refobjid FROM uses
              WHERE classid = 'pg_attrdef'::regclass
    UNION ALL SELECT tgrelid, tgconstrrelid FROM pg_trigger WHERE NOT tgisinternal
), versions (owner, version) AS (
    SELECT oid, version FROM own
    UNION ALL SELECT owner, hashtext(pg_catalog.concat_ws(' ', oid, xmin)) FROM parts
    UNION ALL SELECT i.indrelid, hashtext(pg_catalog.concat_ws(' ', c.oid, c.relname, i.indisvalid))
              FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
    UNION ALL SELECT coalesce(p.owner, d.objoid), hashtext(pg_catalog.concat_ws(' ', d.objoid, d.objsubid, d.xmin))
              FROM pg_description d LEFT JOIN parts p ON p.catalog = d.classoid AND p.oid = d.objoid
              WHERE d.classoid IN ('pg_class'::regclass, 'pg_trigger'::regclass)
    UNION ALL SELECT n.owner, coalesce(o.version, hashtext(n.oid::regclass::text))
              FROM named n LEFT JOIN own o ON o.oid = n.oid
)
-- A partitioned table takes keys from its partitions, and so has none.
SELECT owner, sum(version) AS stamp FROM versions
WHERE owner IN (SELECT oid FROM tables WHERE relkind <> 'p')
GROUP BY owner
