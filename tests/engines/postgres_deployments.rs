//! PostgreSQL as it is run in production: with a standby, behind a pooler, and with changing rights.

use super::connecting::refusal;
use super::kit::*;
use crate::support::*;
use ivd_testbed::databases::pgbouncer::Pooled;
use ivd_testbed::databases::postgres::{self, BRAND};

const ATTRIBUTES: &str = r#"
    CREATE TYPE mood AS ENUM ('glad'); CREATE DOMAIN weight AS int; CREATE TABLE item (id int);
    CREATE TABLE meta (value mood); INSERT INTO meta VALUES ('glad');
    CREATE VIEW "IVD$V_ATTRIBUTES" AS
    SELECT 'item' AS table_name, NULL AS column_name, 'mood' AS attribute_name, value AS attribute_value,
           NULL AS filter_text, 7::weight AS weight, ARRAY[value] AS history FROM meta;
    CREATE VIEW "IVD$OBJECTS" AS SELECT 1;"#;

#[test]
fn nothing_stays_behind_in_a_pooler() {
    let database = BRAND.database().unwrap();
    run(&database, &format!("{ATTRIBUTES} CREATE SCHEMA other;"));
    let pooled = Pooled::start(&database).unwrap();
    let session = || {
        let sql = "SELECT pg_backend_pid(), name, setting FROM pg_settings; SELECT name FROM pg_prepared_statements;
                   SELECT name FROM pg_cursors; SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid();";
        pooled.execute(sql).unwrap()
    };
    let before = session();
    for _ in 0..2 {
        let broken = "[database.queries]\nlocalization = 'SELECT 1 / 0; -- a failure ends its transaction too'";
        let server =
            site(&format!("{}?search_path=public,other", pooled.url())).with(broken).serve();
        let item = server.describe("item");
        assert_eq!(item["attributes"][0]["ATTRIBUTE_VALUE"], "glad");
        assert_has(
            item["attributes"].to_string().to_lowercase(),
            &[r#""weight":7"#, r#""history":"{glad}""#],
        );
        assert_has(&item["notes"], &["division by zero"]);
        assert_eq!(session(), before);
    }
}

#[test]
fn a_standby_is_chosen_by_the_url_and_shows_commits_in_any_order() {
    let database = BRAND.start(None).unwrap().new_database().unwrap();
    run(&database, "CREATE TABLE log (a int);");
    let standby = postgres::standby(&database.server).unwrap().database(&database.name);
    let [primary_address, standby_address] =
        [&database, &standby].map(|it| format!("127.0.0.1:{}", it.server.port()));
    let url = |hosts: &str, role: &str| {
        format!("{}?target_session_attrs={role}", database.url().replace(&primary_address, hosts))
    };
    let server = site(&url(&format!("{primary_address},{standby_address}"), "standby"))
        .record("PREFERRED", &url(&primary_address, "prefer-standby"))
        .record("WRONG", &url(&standby_address, "primary"))
        .serve();
    let replayed =
        |sql: &str| eventually(sql, || standby.execute(sql).is_ok_and(|it| it.trim() == "t"));

    let _oldest = database.hold("BEGIN; INSERT INTO log VALUES (1);").unwrap();
    let mut late = database.hold("BEGIN; CREATE TABLE late ();").unwrap();
    run(&database, "INSERT INTO log VALUES (2);");
    replayed("SELECT count(*) = 1 FROM log");
    assert_eq!(server.describe("late")["found"], false);
    late.send("COMMIT;").unwrap();
    replayed("SELECT to_regclass('late') IS NOT NULL");
    assert_eq!(server.describe("late")["found"], true);

    replayed("SELECT count(*) = 1 FROM pg_stat_activity WHERE application_name = 'ivd-mcp'");
    assert_eq!(
        server.result(DESCRIBE, json!({"database": "PREFERRED", "table": "log"}))["found"],
        true
    );
    assert_has(refusal(&server, "WRONG"), &["is a standby", "target_session_attrs"]);
}

#[test]
fn a_change_of_rights_or_settings_shows_at_the_next_call() {
    let database = BRAND.database().unwrap();
    let (name, role) = (&database.name, format!("{}_reader", database.name));
    let change =
        |script: &str| run(&database, &script.replace("WHO", &role).replace("WHERE_TO", name));
    change(&format!(
        "{ATTRIBUTES} CREATE SCHEMA hr; CREATE TABLE hr.staff (); CREATE ROLE WHO LOGIN PASSWORD 'x-secret';"
    ));
    let server = site(&database.url_as(&format!("{role}:x-secret"))).serve();
    let has_attributes = || server.describe("item")["attributes"].is_array();
    assert!(!has_attributes());
    change("GRANT pg_read_all_data TO WHO;");
    assert!(has_attributes());
    change("REVOKE pg_read_all_data FROM WHO;");
    assert!(!has_attributes());

    change("ALTER ROLE WHO SET search_path = hr, public;");
    assert_eq!(server.describe("staff")["table_name"], "hr.staff");
    change("GRANT USAGE ON SCHEMA hr TO WHO;");
    assert_eq!(server.describe("staff")["table_name"], "staff");

    for (take, give_back) in [
        ("ALTER ROLE WHO NOLOGIN;", "ALTER ROLE WHO LOGIN;"),
        ("ALTER ROLE WHO VALID UNTIL '2001-01-01';", "ALTER ROLE WHO VALID UNTIL 'infinity';"),
        (
            "REVOKE CONNECT ON DATABASE WHERE_TO FROM PUBLIC;",
            "GRANT CONNECT ON DATABASE WHERE_TO TO WHO;",
        ),
    ] {
        change(take);
        assert_has(refusal(&server, "DB"), &["refused"]);
        change(give_back);
        assert_eq!(server.describe("staff")["found"], true);
    }
}

#[test]
fn an_applications_url_connects_and_check_names_what_it_ignores() {
    let database = BRAND.database().unwrap();
    run(&database, "CREATE TABLE t ();");
    let tuned =
        "?prepareThreshold=0&stringtype=unspecified&TimeZone=UTC&targetServerType=preferSecondary";
    let site = Site::new();
    let ran = site.run(&["check", &format!("jdbc:{}{tuned}", database.url())]);
    assert_has(
        &ran.stdout,
        &["1 table", "unknown parameter stringtype, which is ignored", "No errors"],
    );
    let (name, port) = (&database.name, database.server.port());
    let keywords =
        format!("host=127.0.0.1 port={port} dbname={name} user=owner password='owner-secret'");
    assert_has(site.run(&["check", &keywords]).stdout, &["1 table", "No errors"]);
}
