-- What belongs to the catalog: nothing of the system's or an extension's. A partition is no table.
-- $1 holds the schemas to load, or none for all. $2 holds the tables that others have locked.
-- $3 holds the tables whose parts are wanted, or is null for all.
WITH extensions AS (
    SELECT classid, objid FROM pg_depend WHERE refclassid = 'pg_extension'::regclass AND deptype = 'e'
), schemas AS (
    SELECT n.oid, n.nspname FROM pg_namespace n
    WHERE n.nspname = ANY ($1)
       OR cardinality($1) = 0 AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
          AND n.oid NOT IN (SELECT objid FROM extensions WHERE classid = 'pg_namespace'::regclass)
), relations AS NOT MATERIALIZED (
    SELECT c.oid, s.nspname, c.relname, c.relkind, c.relnatts, c.reltuples
    FROM pg_class c JOIN schemas s ON s.oid = c.relnamespace
    WHERE NOT c.relispartition
      AND c.oid NOT IN (SELECT objid FROM extensions WHERE classid = 'pg_class'::regclass)
), tables AS (
    SELECT * FROM relations WHERE relkind IN ('r', 'p', 'f', 'v', 'm')
), partitions AS (
    -- In whatever schema. One that is not loaded leaves nspname null.
    SELECT c.oid, s.nspname, c.relname, c.relkind, pg_partition_root(c.oid)::oid AS root
    FROM pg_class c LEFT JOIN schemas s ON s.oid = c.relnamespace
    WHERE c.relispartition AND c.relkind IN ('r', 'p', 'f')
), routines AS (
    SELECT p.*, p.xmin AS version, s.nspname FROM pg_proc p JOIN schemas s ON s.oid = p.pronamespace
    WHERE p.oid NOT IN (SELECT objid FROM extensions WHERE classid = 'pg_proc'::regclass)
      -- A range type brings its own constructors.
      AND p.prosrc !~ '^(multi)?range_constructor\d$'
), comments AS NOT MATERIALIZED (
    SELECT classoid::regclass AS catalog, objoid, objsubid, description FROM pg_description
)
