//! Where PostgreSQL's catalog misleads.

use super::kit::*;
use crate::support::*;
use ivd_testbed::databases::postgres::BRAND;

pub fn served(script: &str) -> (ServedDatabase, Served) {
    let database = BRAND.database().unwrap();
    run(&database, script);
    let server = site(&database.url()).serve();
    (database, server)
}

#[test]
fn a_dropped_column_shifts_no_key_or_index() {
    let (_, server) = served(
        "CREATE TABLE period (gone int, yr int, lost int, firm int, memo text, PRIMARY KEY (firm, yr));
         CREATE TABLE voucher (gone int, y int, f int, FOREIGN KEY (f, y) REFERENCES period);
         CREATE INDEX ix ON period (yr, lower(memo), firm DESC) INCLUDE (memo) WHERE firm > 0;
         ALTER TABLE period DROP gone, DROP lost; ALTER TABLE voucher DROP gone;",
    );
    assert_eq!(column_names(&server, "period"), ["yr", "firm", "memo"]);
    assert_eq!(key(&server.describe("voucher"), "FOREIGN KEY"), ["f period firm", "y period yr"]);
    assert_eq!(
        pick(&objects(&server, "ix"), &["COLUMNS", "PREDICATE"]),
        [r#"["yr","lower(memo)","firm"] firm > 0"#]
    );
}

#[test]
fn columns_inherit_from_enums_and_domains_through_arrays_and_other_domains() {
    let (_, server) = served(
        "CREATE TYPE mood AS ENUM ('sad', 'glad'); ALTER TYPE mood ADD VALUE 'so-so' BEFORE 'glad';
         CREATE DOMAIN amount AS numeric(9,2) DEFAULT 1 NOT NULL CHECK (VALUE > 0);
         CREATE DOMAIN fee AS amount; CREATE DOMAIN temper AS mood;
         CREATE TYPE pair AS (a int, b text); COMMENT ON TYPE mood IS 'How it feels';
         CREATE TABLE t (a amount, b fee DEFAULT 5, c fee, d amount[], e varchar(5)[][], m mood[], n temper);",
    );
    let table = all_of(&server, "t");
    assert_eq!(
        pick(&table["columns"], &["DATA_TYPE", "IS_NULLABLE", "DEFAULT_VALUE"]),
        [
            "amount false 1",
            "fee false 5",
            "fee false 1",
            "amount[] true -",
            "character varying(5)[] true -",
            "mood[] true -",
            "temper true -"
        ]
    );
    let values = r#"["sad","so-so","glad"]"#;
    assert_eq!(
        pick(&table["enum_values"], &["COLUMN_NAME", "VALUES"]),
        [format!("m {values}"), format!("n {values}")]
    );
    let facts = |name, keys| pick(&objects(&server, name), keys);
    assert_eq!(
        facts("mood", &["OBJECT_TYPE", "VALUES", "DESCRIPTION"]),
        [format!("ENUM {values} How it feels")]
    );
    assert_eq!(
        facts("amount", &["DATA_TYPE", "CHECK_CLAUSE"]),
        ["numeric(9,2) (VALUE > (0)::numeric)"]
    );
    assert_eq!(facts("pair", &["OBJECT_TYPE", "DATA_TYPE"]), ["TYPE (a integer, b text)"]);
}

#[test]
fn views_and_materialized_views_have_their_comments_and_source() {
    let (_, server) = served(
        "CREATE VIEW fresh AS SELECT 1 AS one; COMMENT ON VIEW fresh IS 'Now';
         CREATE MATERIALIZED VIEW kept AS SELECT 2 AS two; COMMENT ON MATERIALIZED VIEW kept IS 'Then';
         COMMENT ON COLUMN kept.two IS 'A pair';",
    );
    let [fresh, kept] = ["fresh", "kept"].map(|name| all_of(&server, name));
    assert_eq!(
        fresh["table"],
        json!({"TABLE_NAME": "fresh", "TABLE_TYPE": "VIEW", "DESCRIPTION": "Now"})
    );
    assert_eq!(
        kept["table"],
        json!({"TABLE_NAME": "kept", "TABLE_TYPE": "MATERIALIZED VIEW", "DESCRIPTION": "Then"})
    );
    assert_eq!(pick(&kept["columns"], &["COLUMN_NAME", "DESCRIPTION"]), ["two A pair"]);
    assert_eq!(
        (&fresh["source"], &kept["source"]),
        (&json!("SELECT 1 AS one"), &json!("SELECT 2 AS two"))
    );
}

#[test]
fn a_partitioned_table_is_one_table_with_the_rows_of_all_its_parts() {
    let (_, server) = served(
        "CREATE TABLE sale (id int PRIMARY KEY) PARTITION BY RANGE (id);
         CREATE TABLE sale_low PARTITION OF sale FOR VALUES FROM (0) TO (10);
         CREATE TABLE sale_high PARTITION OF sale DEFAULT PARTITION BY HASH (id);
         CREATE TABLE sale_rest PARTITION OF sale_high FOR VALUES WITH (MODULUS 1, REMAINDER 0);
         CREATE TABLE refund (of int REFERENCES sale);
         INSERT INTO sale SELECT generate_series(1, 30); ANALYZE sale_low, sale_rest;",
    );
    assert_eq!(search(&server, "sale"), ["TABLE sale"]);
    assert_eq!(key(&server.describe("refund"), "FOREIGN KEY"), ["of sale id"]);
    assert_eq!(all_of(&server, "sale")["row_estimate"], 30);
    assert_eq!(all_of(&server, "refund")["row_estimate"], Value::Null);
}

#[test]
fn what_an_extension_or_another_session_owns_is_left_out() {
    let (database, server) = served(
        "CREATE EXTENSION citext; CREATE EXTENSION pg_buffercache; CREATE EXTENSION btree_gist;
         CREATE TABLE room (name citext, stay int4range, EXCLUDE USING gist (lower(name) WITH =, stay WITH &&));",
    );
    let _session = database.hold("CREATE TEMPORARY TABLE scratch (x int);").unwrap();
    for name in ["citext", "buffercache", "scratch", "pg_class"] {
        assert_eq!(search(&server, name), [""; 0]);
    }
    let room = server.describe("room");
    assert_eq!(pick(&room["columns"], &["DATA_TYPE"]), ["citext", "int4range"]);
    assert_eq!(key(&room, "EXCLUDE"), ["(expression)", "stay"]);
}

#[test]
fn routines_triggers_and_sequences_are_read() {
    let (_, server) = served(
        "CREATE TABLE t (id serial, n int GENERATED ALWAYS AS IDENTITY);
         CREATE FUNCTION f(a int, OUT b text, INOUT c int DEFAULT 7) LANGUAGE sql AS 'SELECT null, 1';
         CREATE FUNCTION f(VARIADIC text[]) RETURNS TABLE (word text) LANGUAGE sql AS 'SELECT $1[1]';
         CREATE PROCEDURE p() LANGUAGE sql BEGIN ATOMIC DELETE FROM t; END; COMMENT ON PROCEDURE p IS 'Clears';
         CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';
         CREATE TRIGGER on_t BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION touch();
         ALTER TABLE t DISABLE TRIGGER on_t;",
    );
    let overloads = objects(&server, "f");
    let keys = ["PARAMETER_NAME", "DIRECTION", "DATA_TYPE", "DEFAULT_VALUE"];
    assert_eq!(pick(&overloads, &["RETURNS"]), ["TABLE(word text)", "record"]);
    assert_eq!(
        pick(&overloads[0]["PARAMETERS"], &keys),
        ["- IN VARIADIC text[] -", "word OUT text -"]
    );
    assert_eq!(
        pick(&overloads[1]["PARAMETERS"], &keys),
        ["a IN integer -", "b OUT text -", "c INOUT integer 7"]
    );
    assert_has(objects(&server, "p"), &["PROCEDURE", "Clears", "DELETE FROM t"]);
    assert_eq!(
        pick(&objects(&server, "on_t"), &["FIRES", "IS_ENABLED"]),
        ["BEFORE INSERT OR UPDATE false"]
    );
    assert_eq!(search(&server, "_seq"), ["SEQUENCE t_id_seq"]);
    assert_eq!(
        pick(&all_of(&server, "t")["generated_columns"], &["COLUMN_NAME", "IDENTITY"]),
        ["n ALWAYS"]
    );
}

#[test]
fn the_url_may_choose_the_default_schema() {
    let (database, _) = served("CREATE SCHEMA hr; CREATE TABLE hr.staff (); CREATE TABLE item ();");
    for parameter in ["currentSchema=hr", "options=-c%20search_path%3Dhr"] {
        let server = site(&format!("{}?{parameter}", database.url())).serve();
        assert_eq!(server.describe("staff")["table_name"], "staff");
        assert_eq!(server.describe("item")["table_name"], "public.item");
    }
}

#[test]
fn a_schema_in_the_url_is_found_as_written_or_in_lower_case() {
    let (database, _) = served(
        r#"CREATE SCHEMA "Sales"; CREATE SCHEMA hr; CREATE SCHEMA "Twin"; CREATE SCHEMA twin;
           CREATE TABLE "Sales".a (); CREATE TABLE hr.b (); CREATE TABLE "Twin".c (); CREATE TABLE twin.d ();"#,
    );
    let cases = [
        ("schema=Sales", "a"),
        ("currentSchema=Sales,public", "a"),
        ("search_path=%22Sales%22", "a"),
        ("schema=HR", "b"),
        ("schema=Twin", "c"),
        ("currentSchema=Twin", "d"),
    ];
    let record =
        |site: Site, (it, _): &(&str, _)| site.record(it, &format!("{}?{it}", database.url()));
    let server = cases.iter().fold(Site::new(), record).serve();
    for (parameter, table) in cases {
        let found = server.result(DESCRIBE, json!({"database": parameter, "table": table}));
        assert_eq!(
            (&found["found"], &found["table_name"]),
            (&json!(true), &json!(table)),
            "{parameter}"
        );
    }
}

#[test]
fn a_database_with_no_charset_is_read_in_the_one_that_the_url_names() {
    let other = BRAND.database().unwrap();
    let name = format!("{}_ascii", other.name);
    run(&other, &format!("CREATE DATABASE {name} ENCODING 'SQL_ASCII' TEMPLATE template0;"));
    let database = other.server.database(&name);
    run(
        &database,
        r"CREATE TABLE t (a int); COMMENT ON TABLE t IS E'\xDEube'; COMMENT ON COLUMN t.a IS 'Çağrı';",
    );
    let query = "[database.queries]\nattributes = '''SELECT 't' AS table_name, NULL AS column_name, 'a' AS attribute_name, \
                 obj_description('t'::regclass) AS attribute_value, NULL AS filter_text'''";
    for (parameters, text) in [("", "\u{fffd}ube"), ("?client_encoding=WIN1254", "Şube")] {
        let table =
            site(&format!("{}{parameters}", database.url())).with(query).serve().describe("t");
        assert_eq!(table["table"]["DESCRIPTION"], text);
        assert_eq!(table["attributes"][0]["ATTRIBUTE_VALUE"], text);
        assert_eq!(table["columns"][0]["DESCRIPTION"], "Çağrı");
    }
    assert_has(Site::new().run(&["check", &database.url()]).stdout, &["?charset=WIN1254"]);
}

#[test]
fn a_lock_at_the_first_load_hides_only_the_expressions_of_its_table() {
    let database = BRAND.database().unwrap();
    run(
            &database,
            "CREATE TABLE busy (a int DEFAULT 1 CHECK (a > 0), b int GENERATED ALWAYS AS (a) STORED);
             CREATE INDEX ON busy ((a + 1)) WHERE a > 2; CREATE VIEW over_busy AS SELECT a FROM busy;
             CREATE FUNCTION f() RETURNS int RETURN (SELECT max(a) FROM busy);
             CREATE TABLE idle (c int CHECK (c > 0));",
        );
    let lock = database.hold("BEGIN; TRUNCATE busy;").unwrap();
    let server = site(&database.url()).serve();
    let busy = server.describe("busy");
    assert_eq!(pick(&busy["columns"], &["COLUMN_NAME", "DEFAULT_VALUE"]), ["a 1", "b -"]);
    assert_has(&busy["notes"], &["lock"]);
    assert_eq!(pick(&server.describe("idle")["relations"], &["CHECK_CLAUSE"]), ["c > 0"]);

    drop(lock);
    eventually("the whole table", || server.describe("busy").get("notes").is_none());
    assert_eq!(pick(&server.describe("busy")["relations"], &["CHECK_CLAUSE"]), ["a > 0"]);
}

#[test]
fn every_kind_of_change_shows_at_the_next_call() {
    let (database, server) = served(
        "CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN d AS int; CREATE SCHEMA s; CREATE TABLE s.u ();
         CREATE TABLE t (a int DEFAULT 1, m mood, n d); CREATE INDEX ix ON t (a);
         CREATE VIEW v AS SELECT 1 AS x; CREATE FUNCTION f() RETURNS int RETURN 1; CREATE SEQUENCE q;",
    );
    let state = || {
        let tables = ["t", "v", "u"].map(|name| all_of(&server, name));
        (tables, ["f", "q"].map(|name| objects(&server, name)))
    };
    let mut before = state();
    for change in [
        "ALTER TABLE t ALTER a SET DEFAULT 2",
        "ALTER TABLE t ALTER a SET NOT NULL",
        "ALTER TABLE t RENAME a TO b",
        "ALTER TABLE t ADD CHECK (b > 0)",
        "ALTER INDEX ix RENAME TO iy",
        "ALTER TYPE mood ADD VALUE 'glad'",
        "ALTER TYPE mood RENAME TO temper",
        "ALTER DOMAIN d SET NOT NULL",
        "ALTER SCHEMA s RENAME TO z",
        "ALTER SEQUENCE q AS integer",
        "CREATE OR REPLACE VIEW v AS SELECT 2 AS x",
        "CREATE OR REPLACE FUNCTION f() RETURNS int RETURN 2",
        "DROP INDEX iy",
    ] {
        run(&database, &format!("{change};"));
        assert_ne!(std::mem::replace(&mut before, state()), before, "{change}");
    }
}
