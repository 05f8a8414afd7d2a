SELECT p.root AS owner, p.nspname AS schema, p.relname AS name, d.description,
       -- One that holds rows, and all above it.
       ARRAY(SELECT pg_partition_ancestors(p.oid)::oid WHERE p.relkind <> 'p') AS lineage,
       -- What its parent is partitioned by. An expression gives a null.
       ARRAY(SELECT (SELECT attname FROM pg_attribute WHERE attrelid = k.partrelid AND attnum = number)
             FROM unnest(k.partattrs::int2[]) number) AS split_by
FROM partitions p
JOIN pg_inherits i ON i.inhrelid = p.oid
JOIN pg_partitioned_table k ON k.partrelid = i.inhparent
LEFT JOIN comments d ON d.catalog = 'pg_class'::regclass AND d.objoid = p.oid AND d.objsubid = 0
