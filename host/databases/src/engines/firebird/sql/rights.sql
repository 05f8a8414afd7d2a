-- The grants to us, to everyone, and to any role. The owner of a database has several for each of
-- its columns, and is spared: it may read everything anyway.
SELECT COUNT(*), SUM(p.RDB$RECORD_VERSION)
FROM (
    SELECT CURRENT_USER AS GRANTEE FROM RDB$RELATIONS
    WHERE RDB$RELATION_NAME = 'RDB$DATABASE' AND RDB$OWNER_NAME <> CURRENT_USER
    UNION ALL SELECT 'PUBLIC' FROM RDB$DATABASE
    UNION ALL SELECT RDB$ROLE_NAME FROM RDB$ROLES
) grantees
LEFT JOIN RDB$USER_PRIVILEGES p ON p.RDB$USER = grantees.GRANTEE
