-- Changes with any write to a catalog that digest.sql reads. It has no join, and so takes a fraction
-- of that time, but temporary tables count too. A default is written with its column's row.
, versions (xmin) AS (
    SELECT xmin FROM pg_attribute
    UNION ALL SELECT xmin FROM pg_class
    UNION ALL SELECT xmin FROM pg_constraint
    UNION ALL SELECT xmin FROM pg_index
    UNION ALL SELECT xmin FROM pg_trigger
    UNION ALL SELECT xmin FROM pg_rewrite
    UNION ALL SELECT xmin FROM pg_inherits
    UNION ALL SELECT xmin FROM pg_type
    UNION ALL SELECT xmin FROM pg_enum
    UNION ALL SELECT xmin FROM pg_operator
    UNION ALL SELECT xmin FROM pg_cast
    UNION ALL SELECT xmin FROM pg_extension
    UNION ALL SELECT xmin FROM pg_sequence
    UNION ALL SELECT xmin FROM pg_description
    UNION ALL SELECT xmin FROM pg_namespace
    UNION ALL SELECT xmin FROM pg_proc
    UNION ALL SELECT xmin FROM pg_depend WHERE refclassid = 'pg_extension'::regclass
)
SELECT pg_catalog.concat_ws(' ', count(*), sum(hashint8(nullif(age(xmin), 2147483647) - (SELECT age('3'::xid)::bigint))))
FROM versions
UNION ALL SELECT pg_catalog.concat(count(*)) FROM pg_index WHERE NOT indisvalid
UNION ALL SELECT pg_catalog.concat(current_schemas(false))
