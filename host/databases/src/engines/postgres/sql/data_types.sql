-- The types of the system, of extensions and of the schemas that are loaded. An array is told by its
-- element. A row type is here only where the catalog's tables do not have its columns.
, listed AS (
    SELECT t.*, n.nspname, c.relkind,
           n.nspname NOT IN ('pg_catalog', 'information_schema')
           AND t.oid NOT IN (SELECT objid FROM extensions WHERE classid = 'pg_type'::regclass)
           AND t.typrelid NOT IN (SELECT objid FROM extensions WHERE classid = 'pg_class'::regclass)
           AS user_defined
    FROM pg_type t
    JOIN pg_namespace n ON n.oid = t.typnamespace
    LEFT JOIN pg_class c ON c.oid = t.typrelid
    WHERE t.typisdefined AND NOT (t.typelem <> 0 AND t.typarray = 0 AND t.typname LIKE '\_%')
)
SELECT t.oid, t.typarray AS array,
       format_type(t.oid, NULL) AS name, t.nspname AS schema, t.typname AS bare_name,
       t.typcategory AS category, t.typispreferred AS preferred, t.user_defined,
       CASE t.typtype WHEN 'd' THEN 'DOMAIN' WHEN 'e' THEN 'ENUM' WHEN 'r' THEN 'RANGE'
                      WHEN 'm' THEN 'MULTIRANGE' WHEN 'p' THEN 'PSEUDO' WHEN 'b' THEN 'BASE'
                      ELSE CASE t.relkind WHEN 'c' THEN 'COMPOSITE' ELSE 'TABLE' END END AS kind,
       CASE t.typtype WHEN 'd' THEN t.typbasetype
                      WHEN 'r' THEN (SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid)
                      -- Before version 14 there is no such column.
                      WHEN 'm' THEN (SELECT rngtypid FROM pg_range r
                                     WHERE to_jsonb(r) ->> 'rngmultitypid' = t.oid::text)
                      ELSE t.typelem END AS base,
       ARRAY(SELECT enumlabel FROM pg_enum WHERE t.typtype = 'e' AND enumtypid = t.oid
             ORDER BY enumsortorder) AS labels,
       ARRAY(SELECT attname FROM pg_attribute
             WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS member_names,
       ARRAY(SELECT atttypid FROM pg_attribute
             WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped ORDER BY attnum) AS member_types
FROM listed t
WHERE NOT t.user_defined
   OR t.typnamespace IN (SELECT oid FROM schemas) AND coalesce(t.relkind, 'c') = 'c'
