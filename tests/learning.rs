//! Joins that are learned from views, routines, triggers and saved queries, and examples.

use crate::engines::kit::*;
use crate::support::*;

on!(every engine: a_view_a_routine_and_a_trigger_each_teach_a_join);

/// No name hints at a join, so none can be guessed.
const TABLES: &str = "
    CREATE TABLE alpha (k1 INTEGER NOT NULL PRIMARY KEY, label VARCHAR(20), margin INTEGER);
    CREATE TABLE beta (k2 INTEGER NOT NULL PRIMARY KEY, f1 INTEGER);
    CREATE TABLE gamma (f2 INTEGER, f3 VARCHAR(20));
    CREATE TABLE delta (f4 INTEGER);";

const SAVED: &str = "-- Which labels have the most betas?
    SELECT label, count(*) FROM alpha a JOIN beta b ON b.f1 = a.k1 WHERE label <> 'literal-secret' GROUP BY label;
    -- Which labels earn the most?
    SELECT label FROM alpha ORDER BY margin;
    -- Which labels have deltas?
    SELECT label FROM alpha, delta WHERE f4 = k1;";

fn join(server: &Endpoint, tables: &str) -> String {
    let found = server.result("ivd__join_path", json!({"tables": tables}));
    let best = &found["paths"][0];
    let sql = best["sql"].as_str().filter(|_| best["guessed"] == false);
    sql.and_then(|it| it.split_once(" ON ")).map_or(String::new(), |(_, on)| on.to_lowercase())
}

fn a_view_a_routine_and_a_trigger_each_teach_a_join(new: NewDatabase) {
    let database = new().unwrap();
    let view = "CREATE VIEW both_of AS SELECT a.label FROM alpha a, gamma g WHERE g.f3 = a.label AND g.f2 > 7;";
    let select = |into: &str| format!("SELECT count(*) {into} FROM beta JOIN gamma ON f2 = k2");
    let write = "UPDATE alpha SET margin = 1 WHERE k1 = NEW.f4";
    let others = match database.engine() {
        "sqlite" => format!("CREATE TRIGGER t AFTER INSERT ON delta BEGIN {write}; {}; END;", select("")),
        "postgresql" => format!(
            "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ DECLARE n int; BEGIN {write}; {}; RETURN NEW; END $$;
             CREATE TRIGGER t AFTER INSERT ON delta FOR EACH ROW EXECUTE FUNCTION f();",
            select("INTO n")
        ),
        "firebird" => format!(
            "SET TERM ^; CREATE PROCEDURE p RETURNS (n INTEGER) AS BEGIN FOR {} INTO :n DO SUSPEND; END^
             CREATE TRIGGER t FOR delta AFTER INSERT AS BEGIN {write}; END^ SET TERM ;^",
            select("")
        ),
        _ => format!(
            "CREATE PROCEDURE p(OUT n INTEGER) {}; CREATE TRIGGER t AFTER INSERT ON delta FOR EACH ROW {write};",
            select("INTO n")
        ),
    };
    run(&*database, &format!("{TABLES}\n{view}\n{others}"));
    let server = Site::new().record("DB", &database.url()).with(ALWAYS_FRESH).serve();
    assert_has(join(&server, "alpha, gamma"), &["gamma.f3", "alpha.label"]);
    assert_has(join(&server, "beta, gamma"), &["gamma.f2", "beta.k2"]);
    assert_has(join(&server, "alpha, delta"), &["delta.f4", "alpha.k1"]);
}

fn saved(endpoint: &str) -> Site {
    let site = Site::new().config(&format!("[[endpoint]]\npath = '/mcp'\n{endpoint}"));
    site.sqlite("DB", TABLES)
        .with(ALWAYS_FRESH)
        .with("saved_sql = 'queries'")
        .file("queries/labels.sql", SAVED)
}

#[test]
fn the_folder_is_watched() {
    let server = saved("").serve();
    assert_has(join(&server, "alpha, beta"), &["beta.f1", "alpha.k1"]);
    server.site.write("queries/labels.sql", SAVED.replace("b.f1", "b.k2"));
    assert_has(join(&server, "alpha, beta"), &["beta.k2", "alpha.k1"]);
    std::fs::remove_file(server.site.path("queries/labels.sql")).unwrap();
    assert_eq!(join(&server, "alpha, beta"), "");
}

#[test]
fn an_example_has_its_text_only_with_show_source_and_none_names_what_is_hidden() {
    for (endpoint, has_text) in [("", false), ("show_source = true", true)] {
        let server = saved(&format!("exclude = ['delta', 'alpha.margin']\n{endpoint}")).serve();
        let found = server.result(
            "ivd__find_tables",
            json!({"question": "Which labels have the most betas or deltas, or earn the most?"}),
        );
        assert_eq!(pick(&found["examples"], &["question"]), ["Which labels have the most betas?"]);
        assert_eq!(found.to_string().contains("literal-secret"), has_text);

        assert!(server.site.run(&["pack", "--output", "out.wasm"]).ok);
        let packed = String::from_utf8_lossy(&std::fs::read(server.site.path("out.wasm")).unwrap())
            .into_owned();
        let holds = ["most betas", "literal-secret", "earn the most", "have deltas"]
            .map(|it| packed.contains(it));
        assert_eq!(holds, [true, has_text, false, false]);
    }
}

#[test]
fn a_hidden_view_teaches_its_join_and_is_not_named() {
    let view = "CREATE VIEW secret_view AS SELECT 1 FROM alpha JOIN gamma ON f2 = k1 WHERE f3 = 'literal-secret'";
    let site = Site::new().config("[[endpoint]]\npath = '/mcp'\nexclude = ['secret_view']");
    let server = site.sqlite("DB", &format!("{TABLES}{view}")).serve();
    assert_has(join(&server, "alpha, gamma"), &["gamma.f2"]);
    assert!(
        !server
            .result("ivd__join_path", json!({"tables": "alpha, gamma"}))
            .to_string()
            .contains("secret")
    );
}

#[test]
fn check_names_the_files_that_it_skips_and_a_folder_that_is_missing() {
    let site = saved("").file("queries/broken.sql", "SELECT * FROM (");
    let ran = site.run(&["check"]);
    assert_has(
        &ran.stdout,
        &["2 joins and 3 examples", "broken.sql: the statement at line 1 is skipped", "No errors"],
    );
    std::fs::remove_dir_all(site.path("queries")).unwrap();
    let ran = site.run(&["check"]);
    assert!(!ran.ok);
    assert_has(&ran.stdout, &["4 tables", "`saved_sql` cannot be read"]);
}
