-- The tables that another session holds or awaits exclusively, and the views that read them.
, held AS (
    SELECT relation FROM pg_locks
    WHERE mode = 'AccessExclusiveLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
)
SELECT oid FROM tables
WHERE oid IN (SELECT relation FROM held)
   OR oid IN (SELECT r.ev_class FROM pg_rewrite r
              JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
              WHERE d.refclassid = 'pg_class'::regclass AND d.refobjid IN (SELECT relation FROM held))
ORDER BY oid
