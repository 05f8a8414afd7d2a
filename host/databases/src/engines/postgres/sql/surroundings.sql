-- A number for each name that a table's types and expressions may be printed with, but for those of
-- relations. It covers all that has the name, since one may hide another.
, used AS (
    SELECT coalesce(nullif(t.typelem, 0), t.oid) AS oid FROM pg_type t
    WHERE t.oid IN (SELECT refobjid FROM pg_depend WHERE refclassid = 'pg_type'::regclass AND deptype = 'n')
), types AS (
    -- The row type of a table counts only where something uses it.
    SELECT t.typname, pg_catalog.concat_ws(' ', t.oid, t.xmin, pg_type_is_visible(t.oid),
               pg_get_expr(t.typdefaultbin, 0),
               ARRAY(SELECT xmin FROM pg_enum WHERE t.typtype = 'e' AND enumtypid = t.oid ORDER BY oid),
               ARRAY(SELECT xmin FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 ORDER BY attnum))
    FROM pg_type t
    WHERE t.typrelid = 0 AND t.typelem = 0 OR t.oid IN (SELECT oid FROM used)
), names (name, version) AS (
    SELECT * FROM types
    UNION ALL SELECT proname, pg_catalog.concat_ws(' ', oid, pronamespace, proargtypes, proargnames, pronargdefaults) FROM pg_proc
    UNION ALL SELECT oprname, pg_catalog.concat_ws(' ', oid, oprnamespace) FROM pg_operator
    UNION ALL SELECT collname, pg_catalog.concat_ws(' ', oid, collnamespace) FROM pg_collation
    UNION ALL SELECT cfgname, pg_catalog.concat_ws(' ', oid, cfgnamespace) FROM pg_ts_config
    UNION ALL SELECT dictname, pg_catalog.concat_ws(' ', oid, dictnamespace) FROM pg_ts_dict
    UNION ALL SELECT nspname, pg_catalog.concat(oid) FROM pg_namespace WHERE nspname !~ '^pg_'
    UNION ALL SELECT '', pg_catalog.concat(oid) FROM pg_cast
    UNION ALL SELECT '', pg_catalog.concat(current_schemas(false))
)
SELECT pg_catalog.concat_ws(' ', name, sum(hashtext(version))) FROM names GROUP BY name
