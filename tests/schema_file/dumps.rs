//! What each engine's own tool writes gives the catalog of the live database.

use crate::engines::kit::*;
use crate::engines::suite;
use crate::support::*;

on!(databases [firebird postgres mariadb mysql]:
    a_dump_of_the_shared_schema_is_the_live_catalog,
    a_dump_of_the_engines_own_features_is_the_live_catalog,
);

fn a_dump_of_the_shared_schema_is_the_live_catalog(new: NewDatabase) {
    assert_same(&*suite::shared(new));
}

fn a_dump_of_the_engines_own_features_is_the_live_catalog(new: NewDatabase) {
    let database = new().unwrap();
    let script = match database.engine() {
        "firebird" => include_str!("../fixtures/schemas/features.firebird.sql"),
        "postgresql" => include_str!("../fixtures/schemas/features.postgresql.sql"),
        _ => include_str!("../fixtures/schemas/features.mysql.sql"),
    };
    database.execute(script).unwrap();
    assert_same(&*database);
}

fn assert_same(database: &dyn Database) {
    let url = format!("schema:dump.sql?dialect={}", database.engine());
    let site = site(&database.url()).with("catalog = 'native'").record("DUMP", &url);
    let site = site.with("catalog = 'native'").file("dump.sql", database.dump().unwrap());
    let checked = site.run(&["check"]).stdout;
    assert!(!checked.contains("dump.sql, line"), "{checked}");
    let server = site.serve();
    let [live, dumped] = ["DB", "DUMP"].map(|record| facts(&server, record));
    assert!(live.len() > 20, "{live:?}");
    let only_in = |own: &[String], other: &[String]| -> Vec<_> {
        own.iter().filter(|it| !other.contains(it)).cloned().collect()
    };
    assert_eq!(only_in(&dumped, &live), only_in(&live, &dumped));
}

/// A line for each table, column and part of a key, with its type and comment.
fn facts(server: &Endpoint, record: &str) -> Vec<String> {
    let tables = server.result("ivd__list_tables", json!({"database": record, "limit": 500}));
    let mut lines = Vec::new();
    for name in pick(&tables["tables"], &["TABLE_NAME"]) {
        let table = server.result(DESCRIBE, json!({"database": record, "table": name}));
        // A script does not state the types of a view's columns.
        let columns: &[&str] = match table["table"]["TABLE_TYPE"].as_str().unwrap() {
            kind if kind.ends_with("VIEW") => &["COLUMN_NAME"],
            _ => &["COLUMN_NAME", "DATA_TYPE", "IS_NULLABLE", "DESCRIPTION"],
        };
        let keys = ["CONSTRAINT_TYPE", "COLUMN_NAME", "REFERENCED_TABLE", "REFERENCED_COLUMN"];
        let columns = pick(&table["columns"], columns).into_iter().enumerate();
        let own = (pick(&json!([table["table"]]), &["TABLE_TYPE", "DESCRIPTION"]).into_iter())
            .chain(columns.map(|(at, column)| format!("{at} {column}")))
            .chain(pick(&table["relations"], &keys));
        lines.extend(own.map(|fact| format!("{name}: {fact}")));
    }
    lines
}
