SELECT p.nspname AS schema, p.proname AS name, d.description, p.prokind = 'f' AS selectable,
       CASE p.prokind WHEN 'p' THEN 'PROCEDURE' WHEN 'a' THEN 'AGGREGATE' ELSE 'FUNCTION' END AS kind,
       pg_get_function_result(p.oid) AS returns,
       -- Printing a BEGIN ATOMIC body, which leaves prosrc empty, waits for the tables in it.
       CASE WHEN p.prokind <> 'a' AND (p.prosrc <> '' OR cardinality($2) = 0)
            THEN pg_get_functiondef(p.oid) END AS source,
       coalesce(p.proargnames, '{}') AS names,
       coalesce(p.proargmodes::text[], '{}') AS modes,
       ARRAY(SELECT format_type(type, NULL)
             FROM unnest(coalesce(p.proallargtypes, p.proargtypes::oid[])) WITH ORDINALITY AS it (type, place)
             ORDER BY place) AS types,
       ARRAY(SELECT pg_get_function_arg_default(p.oid, place)
             FROM generate_series(1, coalesce(cardinality(p.proallargtypes), p.pronargs)) place
             WHERE p.pronargdefaults > 0 ORDER BY place) AS defaults
FROM routines p
LEFT JOIN comments d ON d.catalog = 'pg_proc'::regclass AND d.objoid = p.oid
