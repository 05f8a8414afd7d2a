-- Changes when a table's row estimate doubles or halves, at the latest.
SELECT pg_catalog.concat(sum(hashint8(oid::bigint * 64 + floor(ln(reltuples::float8) / ln(2::float8))::int)))
FROM relations WHERE relkind IN ('r', 'm', 'f', 'p') AND reltuples >= 1
