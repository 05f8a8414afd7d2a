(SELECT hashtext(pg_catalog.concat(r.rolcanlogin, r.rolvaliduntil < now(), d.datallowconn,
                        has_database_privilege(r.oid, d.oid, 'CONNECT'),
                        ARRAY(SELECT setconfig::text FROM pg_db_role_setting
                              WHERE setrole IN (0, r.oid) AND setdatabase IN (0, d.oid)
                              ORDER BY setrole, setdatabase)))
 FROM pg_roles r, pg_database d
 WHERE r.rolname = session_user AND d.datname = current_database())
