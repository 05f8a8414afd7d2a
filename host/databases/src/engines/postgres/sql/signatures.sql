-- Every operator, and the functions that are not among the catalog's routines: those of the system,
-- of extensions and of range types. SQL can call none that takes or gives the type `internal`.
SELECT p.proname AS name, n.nspname AS schema,
       CASE WHEN a.aggkind <> 'n' THEN 'ORDERED SET' WHEN p.prokind = 'a' THEN 'AGGREGATE'
            WHEN p.prokind = 'w' THEN 'WINDOW' ELSE 'FUNCTION' END AS kind,
       coalesce(p.proallargtypes, p.proargtypes::oid[]) AS types, p.proargnames AS names,
       p.proargmodes AS modes, p.pronargdefaults AS defaults, p.provariadic <> 0 AS variadic,
       p.prorettype AS returns, p.proretset AS returns_set
FROM pg_proc p
JOIN pg_namespace n ON n.oid = p.pronamespace
LEFT JOIN pg_aggregate a ON a.aggfnoid = p.oid
WHERE p.prokind <> 'p' AND 'internal'::regtype <> ALL (p.proargtypes::oid[] || p.prorettype)
  AND (n.nspname IN ('pg_catalog', 'information_schema')
       OR p.oid IN (SELECT objid FROM extensions WHERE classid = 'pg_proc'::regclass)
       OR p.prosrc ~ '^(multi)?range_constructor\d$')
UNION ALL
SELECT o.oprname, n.nspname, 'OPERATOR', array_remove(ARRAY[o.oprleft, o.oprright], 0::oid), NULL, NULL,
       0::smallint, false, o.oprresult, false
FROM pg_operator o
JOIN pg_namespace n ON n.oid = o.oprnamespace
