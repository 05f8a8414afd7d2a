use super::*;

#[test]
fn every_kind_of_change_is_seen_after_a_quiet_time() {
    let script = "
        CREATE DOMAIN D AS VARCHAR(5);
        CREATE TABLE T (A INTEGER NOT NULL, B D, C VARCHAR(7));
        CREATE SEQUENCE T_NO;
        CREATE INDEX T_A ON T (A);
        SET TERM ^; CREATE PROCEDURE T_RUN AS BEGIN END^ SET TERM ;^";
    let changes = [
        ("COMMENT ON TABLE T IS 'first'", "first"),
        ("COMMENT ON COLUMN T.A IS 'one'", "one"),
        ("COMMENT ON COLUMN T.A IS 'two'", "two"),
        ("ALTER TABLE T ALTER C TYPE VARCHAR(8)", "VARCHAR(8)"),
        ("ALTER TABLE T ALTER C SET DEFAULT 'own'", "'own'"),
        ("ALTER DOMAIN D SET DEFAULT 'lent'", "'lent'"),
        ("ALTER TABLE T ADD CONSTRAINT ABOVE CHECK (A > 0)", "ABOVE"),
        ("ALTER TABLE T ADD CONSTRAINT ALONE UNIQUE (B)", "ALONE"),
        ("COMMENT ON SEQUENCE T_NO IS 'counts'", "counts"),
        ("COMMENT ON INDEX T_A IS 'finds'", "finds"),
        ("COMMENT ON PROCEDURE T_RUN IS 'runs'", "runs"),
    ];
    for version in VERSIONS {
        let database = create(version, "UTF8", script);
        let server = serve_database(&database);
        let seen =
            || format!("{}{}", server.describe("T"), server.result(SEARCH, json!({"text": "T_"})));
        for (change, sign) in changes {
            assert!(!(seen() + &seen()).contains(sign), "{sign}");
            database.execute(change).unwrap();
            assert_has(seen(), &[sign]);
        }
    }
}

#[test]
fn a_transaction_that_was_open_all_along_blocks_nothing_and_is_seen_when_it_commits() {
    let script = "
        CREATE TABLE T (A INTEGER);
        CREATE TABLE IVD$OBJECTS (X INTEGER);
        CREATE TABLE IVD$V_ATTRIBUTES (TABLE_NAME CHAR(9), COLUMN_NAME CHAR(9),
            ATTRIBUTE_NAME CHAR(9), ATTRIBUTE_VALUE CHAR(9), FILTER_TEXT CHAR(9));
        INSERT INTO IVD$V_ATTRIBUTES VALUES ('T', NULL, 'state', 'old', NULL);";
    for version in VERSIONS {
        let database = create(version, "UTF8", script);
        let work =
            "COMMENT ON TABLE T IS 'new'; UPDATE IVD$V_ATTRIBUTES SET ATTRIBUTE_VALUE = 'new';";
        let writer = database.hold(work).unwrap();
        let server = serve_url(&database.url());
        let seen = || {
            let table = server.describe("T");
            json!([table["table"]["DESCRIPTION"], table["attributes"][0]["ATTRIBUTE_VALUE"]])
        };
        for _ in 0..3 {
            assert_eq!(seen(), json!([null, "old"]));
        }
        drop(writer);
        assert_eq!(seen(), json!(["new", "new"]), "{version:?}");
    }
}

#[test]
fn a_change_of_rights_shows_at_the_next_call() {
    let script = "
        CREATE TABLE T (A INTEGER);
        CREATE VIEW IVD$OBJECTS AS SELECT 'TABLE' OBJECT_TYPE, RDB$RELATION_NAME OBJECT_NAME,
            '' PARENT_NAME, 'from the view' DESCRIPTION, RDB$SYSTEM_FLAG SYSTEM_FLAG
            FROM RDB$RELATIONS;
        CREATE ROLE CATALOG; GRANT CATALOG TO READER;";
    let changes = [
        ("GRANT SELECT ON IVD$OBJECTS TO CATALOG", true),
        ("REVOKE CATALOG FROM READER", false),
        ("GRANT SELECT ON IVD$OBJECTS TO READER", true),
        ("REVOKE SELECT ON IVD$OBJECTS FROM READER", false),
        ("GRANT SELECT ON IVD$OBJECTS TO PUBLIC", true),
        ("REVOKE SELECT ON IVD$OBJECTS FROM PUBLIC", false),
    ];
    for version in VERSIONS {
        let database = create(version, "UTF8", script);
        let server = serve_url(&(database.url_for("READER") + "?role=CATALOG"));
        let found = || server.text(SEARCH, json!({"text": "T"}));
        assert_has(found(), &["IVD$OBJECTS", "no permission", "GRANT"]);
        for (change, may_read) in changes {
            database.execute(change).unwrap();
            assert_eq!(found().contains("from the view"), may_read, "{version:?}: {change}");
        }
    }
}
