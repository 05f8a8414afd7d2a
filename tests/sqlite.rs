//! SQLite's own catalog, where its pragmas mislead.

use crate::support::*;

const KEY: &[&str] = &["CONSTRAINT_TYPE", "COLUMN_NAME", "REFERENCED_TABLE", "REFERENCED_COLUMN"];

#[test]
fn a_key_with_no_columns_takes_the_parents_in_key_order() {
    let server = serve(
        "CREATE TABLE bin (aisle TEXT, site INT, PRIMARY KEY (site, aisle)) WITHOUT ROWID;
         CREATE TABLE pallet (s INT, a TEXT, FOREIGN KEY (s, a) REFERENCES bin)",
    );
    let bin = server.describe("bin");
    assert_eq!(pick(&bin["relations"], KEY), ["PRIMARY KEY site - -", "PRIMARY KEY aisle - -"]);
    assert_eq!(pick(&bin["columns"], &["IS_NULLABLE"]), ["false", "false"]);
    assert_eq!(
        pick(&server.describe("pallet")["relations"], KEY),
        ["FOREIGN KEY s bin site", "FOREIGN KEY a bin aisle"]
    );
}

#[test]
fn generated_columns_are_listed_and_have_no_default() {
    let table = serve("CREATE TABLE box (w INT, area INT AS (w * w) VIRTUAL, volume INT AS (w * w * w) STORED, tag TEXT DEFAULT 'x')").describe("box");
    assert_eq!(
        pick(&table["columns"], &["COLUMN_NAME", "DATA_TYPE", "DEFAULT_VALUE"]),
        ["w INT -", "area INT -", "volume INT -", "tag TEXT 'x'"]
    );
}

#[test]
fn a_target_is_spelled_as_its_table_spells_it() {
    let server = serve(
        "CREATE TABLE Carrier (Id INTEGER PRIMARY KEY); CREATE TABLE trip (c INT REFERENCES CARRIER (ID), g REFERENCES gone)",
    );
    assert_eq!(
        pick(&server.describe("trip")["relations"], KEY),
        ["FOREIGN KEY c Carrier Id", "FOREIGN KEY g gone -"]
    );
    assert_eq!(
        server.describe("carrier")["references_in"],
        json!([{"TABLE_NAME": "trip", "COLUMN_NAME": "c"}])
    );
}

#[test]
fn only_a_rowid_key_is_not_null_by_itself() {
    let server = serve(
        "CREATE TABLE a (k INTEGER PRIMARY KEY); CREATE TABLE b (k INT PRIMARY KEY); CREATE TABLE c (k INTEGER PRIMARY KEY DESC)",
    );
    assert_eq!(
        ["a", "b", "c"].map(|name| server.describe(name)["columns"][0]["IS_NULLABLE"].clone()),
        [false, true, true]
    );
}

#[test]
fn checks_are_found_past_quotes_and_comments() {
    let table = serve(
        "CREATE TABLE memo (
           kind TEXT CONSTRAINT \"kind ok\" CHECK (kind IN ('x)', 'y,') OR kind IS NULL), /* CHECK (no) */
           [check] INT DEFAULT 'CHECK (no)', -- UNIQUE (
           UNIQUE ([check]), CHECK (([check]) > 0))",
    )
    .describe("memo");
    #[rustfmt::skip]
    assert_eq!(pick(&table["relations"], &["CONSTRAINT_NAME", "CONSTRAINT_TYPE", "COLUMN_NAME", "CHECK_CLAUSE"]), [
        "ck_memo CHECK - ([check]) > 0", "kind ok CHECK - kind IN ('x)', 'y,') OR kind IS NULL", "uq_memo UNIQUE check -",
    ]);
}

#[test]
fn one_broken_table_or_view_spoils_no_other() {
    let server = serve(
        "CREATE VIRTUAL TABLE letter USING fts5(body);
         CREATE TABLE gone (a); CREATE VIEW orphan AS SELECT a FROM gone; DROP TABLE gone;
         PRAGMA writable_schema = ON;
         INSERT INTO sqlite_schema VALUES ('table', 'alien', 'alien', 0, 'CREATE VIRTUAL TABLE alien USING no_such_module(a)')",
    );
    assert_eq!(pick(&server.describe("letter")["columns"], &["COLUMN_NAME"]), ["body"]);
    assert_eq!(
        pick(&server.result(SEARCH, json!({"text": "letter"}))["byName"], &["OBJECT_NAME"]),
        ["letter"]
    );
    for (name, cause) in [("orphan", "gone"), ("alien", "no_such_module")] {
        let broken = server.describe(name);
        assert_eq!((&broken["found"], &broken["columns"]), (&json!(true), &json!([])));
        assert_has(&broken["notes"], &[cause]);
    }
}

#[test]
fn a_shadow_table_is_known_by_its_name_listed_nowhere_and_hidden_with_its_columns() {
    let script = "CREATE VIRTUAL TABLE my_memo USING fts5(body); CREATE VIRTUAL TABLE diary USING fts4(day, secret)";
    let site = Site::new().config("[[endpoint]]\npath = '/mcp'\nexclude = ['diary.secret']");
    let server = site.sqlite("DB", script).serve();
    let object = |name| server.result("ivd__describe_object", json!({"name": name}));
    assert_eq!(
        pick(&object("my_memo_content")["objects"], &["OBJECT_TYPE", "TABLE_NAME", "VALUES"]),
        [r#"SHADOW TABLE my_memo ["id","c0"]"#]
    );
    assert!(!object("diary_content").to_string().contains("secret"));
    assert_eq!(server.result(SEARCH, json!({"text": "content"}))["byName"], json!([]));
}

#[test]
fn a_file_that_is_replaced_is_read_anew() {
    let server = Site::new()
        .sqlite("DB", "CREATE TABLE old (a)")
        .with("max_age = 0\nmax_wait = '1m'")
        .serve();
    assert_eq!(server.describe("old")["found"], true);
    server.site.execute("next", "CREATE TABLE new (a)");
    std::fs::rename(server.site.path("next.db"), server.site.path("DB.db")).unwrap();
    assert_eq!(
        [server.describe("old")["found"].clone(), server.describe("new")["found"].clone()],
        [false, true]
    );

    // Overwritten in place, by a file of the same size and with the same counters.
    server.site.execute("last", "CREATE TABLE top (a)");
    std::fs::copy(server.site.path("last.db"), server.site.path("DB.db")).unwrap();
    assert_eq!(server.describe("top")["found"], true);
}
