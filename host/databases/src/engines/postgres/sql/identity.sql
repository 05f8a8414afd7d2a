pg_catalog.concat_ws(' ', extract(epoch FROM pg_postmaster_start_time()),
    -- Recovery from a crash resets the statistics, and may give out lost transaction ids again.
    extract(epoch FROM pg_stat_get_bgwriter_stat_reset_time()),
    (SELECT oid FROM pg_database WHERE datname = current_database()), current_user,
    -- They change how an expression is printed.
    ARRAY(SELECT current_setting(name)
          FROM unnest('{DateStyle, IntervalStyle, TimeZone, bytea_output, extra_float_digits, lc_monetary,
                        quote_all_identifiers, standard_conforming_strings}'::text[]) name))
