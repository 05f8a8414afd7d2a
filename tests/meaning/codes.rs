//! The codes that an engine itself knows.

use super::ddl;
use crate::engines::kit::{NewDatabase, folded, on, site};
use crate::support::*;
use ivd_testbed::databases;

on!(every engine: a_check_that_lists_values_gives_codes);

fn codes(endpoint: &Endpoint, table: &str) -> Value {
    endpoint.result(DESCRIBE, json!({"table": table, "sections": "codes"}))["codes"].take()
}

fn a_check_that_lists_values_gives_codes(database: NewDatabase) {
    let database = database().unwrap();
    let script = "CREATE TABLE loan (
        stage VARCHAR(9) CHECK (stage IN ('overdue', 'it''s')),
        grade INTEGER CHECK (grade IN (-1, 2)),
        flag CHAR(1) CHECK (flag IS NULL OR flag IN ('Y')),
        other VARCHAR(9) CHECK (other NOT IN ('x', 'y')));";
    database.execute(script).unwrap();
    let site = site(&database.url()).with("annotations = 'a.csv'");
    let server = site.file("a.csv", "table,column,values\nloan,grade,2=Good|7=Gone").serve();
    assert_eq!(
        folded(&codes(&server, "loan"), &["COLUMN_NAME", "CODES", "IS_ENFORCED"]),
        [
            r#"stage [{"value":"overdue"},{"value":"it's"}] true"#,
            r#"grade [{"value":"-1"},{"value":"2","label":"good"}] true"#,
            r#"flag [{"value":"y"}] true"#,
        ]
    );
    assert_has(ddl(&server, "loan"), &["one of 'overdue', 'it''s'", "codes -1|2=Good"]);
    for (text, column) in [("OVERDUE", "stage"), ("good", "grade")] {
        let found = server.result(SEARCH, json!({"text": text, "scope": "ATTRIBUTES"}));
        assert_eq!(folded(&found["byAttribute"], &["OBJECT_NAME"]), [column]);
    }
}

#[test]
fn postgresql_gives_those_of_enums_and_domains_and_ddl_shows_what_need_not_hold() {
    let database = databases::postgres::database().unwrap();
    let script = "CREATE TYPE mood AS ENUM ('sad', 'glad');
        CREATE DOMAIN answer AS char(1) CHECK (VALUE IN ('Y', 'N'));
        CREATE TABLE who (id int PRIMARY KEY);
        CREATE TABLE diary (feeling mood, sent answer, kind int, who int) PARTITION BY LIST (kind);
        CREATE TABLE diary_1 PARTITION OF diary FOR VALUES IN (1);
        CREATE TABLE note (kind int, who int);
        ALTER TABLE note ADD CHECK (kind IN (1, 2)) NOT VALID, ADD FOREIGN KEY (who) REFERENCES who NOT VALID;";
    database.execute(script).unwrap();
    let server = site(&database.url()).serve();
    assert_has(
        ddl(&server, "diary_1"),
        &["one of 'sad', 'glad'", "one of 'Y', 'N'", "diary_1 is a partition of diary"],
    );
    assert_has(ddl(&server, "note"), &["2])) NOT VALID", "REFERENCES who (id) NOT VALID"]);
    assert_eq!(codes(&server, "note")[0]["IS_ENFORCED"], false);
}

#[test]
fn postgresql_takes_back_the_ddl_of_periods_and_of_keys_that_are_not_enforced() {
    let database = databases::postgres::database().unwrap();
    let script = "CREATE TABLE price (id int4range, span daterange, PRIMARY KEY (id, span WITHOUT OVERLAPS));
        CREATE TABLE sale (id int4range, span daterange, kind int CHECK (kind IN (1, 2)) NOT ENFORCED,
            FOREIGN KEY (id, PERIOD span) REFERENCES price (id, PERIOD span) NOT ENFORCED);";
    database.execute(script).unwrap();
    let text = ddl(&site(&database.url()).serve(), "price, sale");
    assert_has(
        &text,
        &["span WITHOUT OVERLAPS)", "price (id, PERIOD span) NOT ENFORCED", "2])) NOT ENFORCED"],
    );
    database.execute(&format!("CREATE SCHEMA copy; SET search_path = copy; {text}")).unwrap();
}

#[test]
fn mysql_gives_those_of_enums_and_sets_and_ddl_marks_an_invisible_column() {
    let database = databases::mysql::database().unwrap();
    let script = "CREATE TABLE item (size ENUM('S', 'M'), tags SET('a', 'b'), memo INT INVISIBLE)";
    database.execute(script).unwrap();
    let server = site(&database.url()).serve();
    assert_eq!(
        pick(&codes(&server, "item"), &["COLUMN_NAME", "IS_ENFORCED"]),
        ["size true", "tags false"]
    );
    assert_has(ddl(&server, "item"), &["enum('S','M'),\n", "memo int INVISIBLE"]);
}
