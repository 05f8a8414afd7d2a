SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
       current_schema() AS default_schema,
       array_to_string(current_schemas(false), ',') AS search_path,
       ARRAY(SELECT nspname FROM schemas) AS schemas
