-- Each change to a row of a catalog gives it a new xmin. Temporary tables and TRUNCATE
-- must not count, or a busy database would be loaded again and again.
, named AS (
    SELECT oid, relname, nspname FROM relations WHERE relkind <> 't'
    UNION ALL SELECT oid, relname, nspname FROM partitions
), owners AS (
    SELECT oid FROM relations WHERE relkind IN ('r', 'p', 'f', 'v', 'm', 'c')
), versions (xmin) AS (
    SELECT xmin FROM pg_attribute WHERE attnum > 0 AND attrelid IN (SELECT oid FROM owners)
    UNION ALL SELECT xmin FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM owners)
    UNION ALL SELECT xmin FROM pg_index WHERE indrelid IN (SELECT oid FROM owners)
    UNION ALL SELECT xmin FROM pg_trigger WHERE NOT tgisinternal AND tgrelid IN (SELECT oid FROM owners)
    UNION ALL SELECT xmin FROM pg_rewrite WHERE ev_class IN (SELECT oid FROM owners)
    UNION ALL SELECT xmin FROM pg_constraint WHERE (contype <> 'n' OR NOT convalidated)
              AND conrelid IN (SELECT oid FROM owners UNION ALL SELECT oid FROM partitions)
    UNION ALL SELECT xmin FROM pg_inherits
    UNION ALL SELECT xmin FROM pg_constraint WHERE conrelid = 0
    UNION ALL SELECT xmin FROM pg_type WHERE typrelid = 0 AND typelem = 0
    UNION ALL SELECT xmin FROM pg_enum
    UNION ALL SELECT xmin FROM pg_operator
    UNION ALL SELECT xmin FROM pg_cast
    UNION ALL SELECT xmin FROM pg_extension
    UNION ALL SELECT xmin FROM pg_sequence WHERE seqrelid IN (SELECT oid FROM named)
    UNION ALL SELECT xmin FROM pg_description
    UNION ALL SELECT xmin FROM pg_namespace WHERE nspname !~ '^pg_'
    UNION ALL SELECT version FROM routines
)
-- age() is much quicker than a cast through text. It counts back from now, so a fixed point is
-- taken off; for a frozen row it is the largest integer.
SELECT pg_catalog.concat_ws(' ', count(*), sum(hashint8(age(xmin)::bigint - (SELECT age('3'::xid))))
                                FILTER (WHERE age(xmin) < 2147483647))
FROM versions
UNION ALL SELECT pg_catalog.concat_ws(' ', count(*), sum(hashtext(pg_catalog.concat_ws(' ', oid, nspname, relname)))) FROM named
-- A foreign key may name a table that is not loaded.
UNION ALL SELECT pg_catalog.concat(sum(hashtext(pg_catalog.concat_ws(' ', oid, relnamespace, relname)))) FROM pg_class
          WHERE cardinality($1) > 0 AND oid IN (SELECT confrelid FROM pg_constraint)
-- Before version 14, an index becomes valid in place, with no new xmin.
UNION ALL SELECT pg_catalog.concat(count(*)) FROM pg_index WHERE NOT indisvalid
UNION ALL SELECT pg_catalog.concat(current_schemas(false))
