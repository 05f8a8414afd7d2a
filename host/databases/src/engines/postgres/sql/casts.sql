SELECT castsource AS source, casttarget AS target, castcontext AS context FROM pg_cast ORDER BY 1, 2
