-- What a column inherits from its type, in whatever schema: enums, domains, and arrays of either.
SELECT t.oid, CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END AS beneath,
       t.typnotnull AS not_null, pg_get_expr(t.typdefaultbin, 0, true) AS default_value,
       ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) AS labels,
       t.typtype = 'd' AS is_domain
FROM pg_type t
WHERE t.typtype IN ('e', 'd') OR t.typelem IN (SELECT oid FROM pg_type WHERE typtype IN ('e', 'd'))
