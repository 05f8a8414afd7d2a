//! The verdicts agree with each engine's own prepare, on the statements in `cases/`.

use super::{SHOP, check};
use crate::support::*;
use ivd_testbed::databases::firebird::{self, Version};
use ivd_testbed::databases::{Database, mariadb, mysql, postgres};

const COMMON: &str = include_str!("cases/common.sql");
const SYNTAX: &str = include_str!("cases/syntax.sql");
const RULES: &str = include_str!("cases/rules/common.sql");
const MIXED: &str = r#"CREATE TABLE "Mixed" ("Size" INTEGER, "Ölçü" INTEGER"#;

/// An engine's file in `cases/rules`: what it adds to the schema, and its statements.
fn split(rules: &str) -> (&str, &str) {
    rules.split_once("-- Cases").unwrap()
}

/// `prepare` gives the engine's complaint, if it has one.
fn assert_agrees(server: &Endpoint, own: [&str; 2], prepare: impl Fn(&str) -> Option<String>) {
    let lines = [COMMON, SYNTAX, RULES].into_iter().chain(own).flat_map(str::lines);
    let (mut differences, mut counts) = (Vec::new(), [0, 0]);
    for sql in lines.filter(|line| !line.is_empty() && !line.starts_with("--")) {
        let (complaint, verdict) = (prepare(sql), check(server, sql));
        counts[usize::from(complaint.is_some())] += 1;
        // A statement that was not read at all would agree with every engine that accepts it.
        if verdict["ok"] != complaint.is_none() || verdict.to_string().contains("cannot read") {
            differences.push(format!("{sql}\n  engine: {complaint:?}\n  verdict: {verdict}"));
        }
    }
    println!("{} accepted, {} refused", counts[0], counts[1]);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(counts.iter().all(|count| *count > 50), "{counts:?}");
}

fn serve_url(url: &str) -> Served {
    Site::new().record("DB", url).serve()
}

#[test]
fn it_agrees_with_firebird_3() {
    assert_agrees_with_firebird(Version::V3);
}

#[test]
fn it_agrees_with_firebird_4() {
    assert_agrees_with_firebird(Version::V4);
}

#[test]
fn it_agrees_with_firebird_5() {
    assert_agrees_with_firebird(Version::V5);
}

fn assert_agrees_with_firebird(version: Version) {
    let database = firebird::Server::shared(version).unwrap().create("UTF8", 3).unwrap();
    let script = format!(
        "{SHOP} {MIXED});
        CREATE SEQUENCE sale_number;
        SET TERM ^;
        CREATE PROCEDURE sales_of (buyer INTEGER, least INTEGER = 0)
          RETURNS (sale_id INTEGER, worth INTEGER) AS BEGIN SUSPEND; END^
        CREATE PROCEDURE no_arguments RETURNS (answer INTEGER) AS BEGIN SUSPEND; END^
        CREATE PROCEDURE no_suspend RETURNS (answer INTEGER) AS BEGIN answer = 1; END^
        CREATE PACKAGE reports AS BEGIN PROCEDURE yearly RETURNS (answer INTEGER); END^
        CREATE PACKAGE BODY reports AS BEGIN
          PROCEDURE yearly RETURNS (answer INTEGER) AS BEGIN SUSPEND; END
        END^
        SET TERM ;^"
    );
    let (more, rules) = split(include_str!("cases/rules/firebird.sql"));
    database.execute(&format!("{script}\n{more}")).unwrap();
    assert_agrees(
        &serve_url(&database.url()),
        [include_str!("cases/firebird.sql"), rules],
        |sql| {
            database.execute(&format!("SET PLANONLY ON;\n{sql}\n;")).err().map(|it| it.to_string())
        },
    );
}

#[test]
fn it_agrees_with_postgresql() {
    let database = postgres::database().unwrap();
    let script = format!(
        "{SHOP} {MIXED}, tags text[], facts jsonb);
        CREATE SEQUENCE sale_number;
        CREATE TABLE visit (day int) PARTITION BY LIST (day);
        CREATE TABLE visit_p1 PARTITION OF visit FOR VALUES IN (1);
        CREATE SCHEMA archive;
        CREATE TABLE archive.memo (note text);
        CREATE TABLE archive.client (gone date);
        CREATE FUNCTION sales_of(buyer int) RETURNS TABLE (sale_id int, worth int)
          LANGUAGE sql AS 'SELECT 1, 2';
        CREATE FUNCTION all_clients() RETURNS SETOF client LANGUAGE sql AS 'TABLE client';"
    );
    let (more, rules) = split(include_str!("cases/rules/postgresql.sql"));
    database.execute(&format!("{script}\n{more}")).unwrap();
    assert_agrees(
        &serve_url(&database.url()),
        [include_str!("cases/postgresql.sql"), rules],
        |sql| database.execute(&format!("PREPARE it AS {sql}\n;")).err().map(|it| it.to_string()),
    );
}

#[test]
fn it_agrees_with_mysql() {
    assert_agrees_with_mysql(&*mysql::database().unwrap(), include_str!("cases/mysql.sql"));
}

#[test]
fn it_agrees_with_mariadb() {
    assert_agrees_with_mysql(&*mariadb::database().unwrap(), "");
}

fn assert_agrees_with_mysql(database: &dyn Database, own: &str) {
    let (more, rules) = split(include_str!("cases/rules/mysql.sql"));
    database.execute(&format!("{SHOP} {}); {more}", MIXED.replace('"', "`"))).unwrap();
    assert_agrees(&serve_url(&database.url()), [own, rules], |sql| {
        let run = if sql.ends_with("when it runs") { "EXECUTE it;" } else { "" };
        let script = format!("PREPARE it FROM '{}'; {run}", sql.replace('\'', "''"));
        database.execute(&script).err().map(|it| it.to_string())
    });
}

#[test]
fn it_agrees_with_sqlite() {
    let (more, rules) = split(include_str!("cases/rules/sqlite.sql"));
    let server =
        serve(&format!("{SHOP} {MIXED}); {more} CREATE VIRTUAL TABLE memo USING fts5 (body)"));
    let sqlite = rusqlite::Connection::open(server.site.path("DB.db")).unwrap();
    assert_agrees(&server, [include_str!("cases/sqlite.sql"), rules], |sql| {
        sqlite.prepare(sql).err().map(|it| it.to_string())
    });
}
