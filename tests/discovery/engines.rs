//! Every clause that `ivd__join_path` gives runs on its engine.

use super::*;
use ivd_testbed::databases::{self, Database};

/// With reserved words, mixed case, a quote, a composite key, self-joins and a guess.
const SCHEMA: &str = r#"
    CREATE TABLE "user" (id INTEGER NOT NULL PRIMARY KEY, "Boss" INTEGER, FOREIGN KEY ("Boss") REFERENCES "user" (id));
    CREATE TABLE "Şube" (id INTEGER NOT NULL PRIMARY KEY);
    CREATE TABLE "ORDER" ("YEAR" INTEGER NOT NULL, "key" INTEGER NOT NULL, "from" INTEGER, "to" INTEGER,
      created_by INTEGER, PRIMARY KEY ("YEAR", "key"), FOREIGN KEY (created_by) REFERENCES "user" (id),
      FOREIGN KEY ("from") REFERENCES "Şube" (id), FOREIGN KEY ("to") REFERENCES "Şube" (id));
    CREATE TABLE part (id INTEGER NOT NULL PRIMARY KEY);
    CREATE TABLE t1 (whole INTEGER, piece INTEGER,
      FOREIGN KEY (whole) REFERENCES part (id), FOREIGN KEY (piece) REFERENCES part (id));
    CREATE TABLE "Order 'Line'" ("a b" INTEGER, "select" INTEGER, part_id INTEGER,
      FOREIGN KEY ("a b", "select") REFERENCES "ORDER" ("YEAR", "key"));
    CREATE TABLE "group" ("in" INTEGER, "on" INTEGER, FOREIGN KEY ("in", "on") REFERENCES "ORDER" ("YEAR", "key"));
"#;

/// A query for each path between each two tables, and between each table and itself.
fn queries(server: &Endpoint) -> Vec<String> {
    let names = pick(&server.result("ivd__list_tables", json!({}))["tables"], &["TABLE_NAME"]);
    let mut queries = Vec::new();
    for (at, first) in names.iter().enumerate() {
        for second in &names[at..] {
            let found = clauses(server, json!([first, second]));
            if first != second && found.is_empty() {
                // They only share a lookup, or are apart by too many guesses, and the result says so.
                let result = server.result(JOIN, json!({"tables": [first, second]}));
                assert_has(&result["notes"], &["No references lead from "]);
                assert_eq!(result["unreached"].as_array().map(Vec::len), Some(1), "{result}");
            }
            queries.extend(found);
        }
    }
    queries.extend(clauses(server, json!(names[..names.len().min(10)])));
    queries.iter().map(|clause| format!("SELECT COUNT(*) {clause};\n")).collect()
}

fn assert_all_run(database: &dyn Database, schema: &str) {
    database.execute(schema).unwrap();
    let queries = queries(&Site::new().record("DB", &database.url()).serve());
    assert!(queries.len() > 20, "{queries:?}");
    database.execute(&queries.concat()).unwrap();
}

#[test]
fn every_clause_runs_on_firebird() {
    assert_all_run(&*databases::firebird::database().unwrap(), SCHEMA);
}

#[test]
fn every_clause_runs_on_postgresql_across_schemas_too() {
    let other =
        r#"CREATE SCHEMA "Old"; CREATE TABLE "Old".part (id INTEGER REFERENCES public.part);"#;
    assert_all_run(&*databases::postgres::database().unwrap(), &format!("{SCHEMA}{other}"));
}

#[test]
fn every_clause_runs_on_mariadb() {
    assert_all_run(&*databases::mariadb::database().unwrap(), &SCHEMA.replace('"', "`"));
}

#[test]
fn every_clause_runs_on_sqlite_whatever_the_names() {
    for schema in [SCHEMA, ODD_NAMES, include_str!("../../host/assets/demo.sql")] {
        let server = serve(schema);
        let queries = queries(&server);
        assert!(queries.len() > 5, "{queries:?}");
        server.site.execute("DB", &queries.concat());
    }
}
