//! The options of `ivd__describe_table`, and `ivd__describe_object`.

use crate::support::*;
use ivd_testbed::databases::postgres;

const OBJECT: &str = "ivd__describe_object";
const SHOWS_SOURCE: &str =
    "[[endpoint]]\npath = '/mcp'\n[[endpoint]]\npath = '/source'\nshow_source = true";

const STORE: &str = "
    CREATE TABLE shelf (code TEXT PRIMARY KEY);
    CREATE TABLE NS_part (
      id INTEGER PRIMARY KEY, shelf TEXT NOT NULL DEFAULT 'A' REFERENCES shelf, owner INT,
      weight REAL DEFAULT (1 + 1) CHECK (weight > 0), grams REAL AS (weight * 1000));
    CREATE VIEW part AS SELECT id, shelf, weight, grams FROM NS_part;
    CREATE UNIQUE INDEX by_shelf ON NS_part (shelf, weight) WHERE weight > 1;
    CREATE INDEX by_rights ON NS_part (owner);
    CREATE TRIGGER audit AFTER UPDATE ON NS_part BEGIN SELECT 'the body'; END;
    INSERT INTO shelf VALUES ('A');
    INSERT INTO NS_part (weight) VALUES (1), (2), (3);
    ANALYZE";

fn store() -> Served {
    Site::new().config(SHOWS_SOURCE).sqlite("DB", STORE).serve()
}

fn sections(endpoint: &Endpoint, table: &str, sections: Value) -> Value {
    endpoint.result(DESCRIBE, json!({"table": table, "sections": sections}))
}

fn ddl(endpoint: &Endpoint, table: &str) -> String {
    endpoint.text(DESCRIBE, json!({"table": table, "format": "ddl"}))
}

#[test]
fn sections_chooses_the_keys_of_the_result() {
    let server = serve(ERP);
    assert_eq!(sections(&server, "HESAP", json!(["default"])), server.describe("HESAP"));
    let few = sections(&server, "HESAP", json!("Relations, columns"));
    assert_eq!(
        keys(&few)[4..],
        ["columns", "relations", "storage_table", "storage_note", "storage_relations"]
    );
    assert_eq!(few["columns"], server.describe("HESAP")["columns"]);

    let (code, message) = server.error(DESCRIBE, json!({"table": "HESAP", "sections": ["rows"]}));
    assert_eq!(code, -32602);
    assert_has(message, &["cannot hold rows", "row_estimate"]);
}

#[test]
fn undeclared_references_and_copies_come_only_when_they_are_named() {
    let server = serve(
        "CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
         CREATE TABLE depot (id INTEGER PRIMARY KEY, name TEXT);
         CREATE TABLE sale (id INTEGER PRIMARY KEY, customer_id INT, depot_id INT REFERENCES depot);
         CREATE TABLE book_2024 (entry INTEGER PRIMARY KEY, debit REAL, credit REAL, day DATE);
         CREATE TABLE book_2025 (entry INTEGER PRIMARY KEY, debit REAL, credit REAL, day DATE)",
    );
    for table in ["sale", "customer"] {
        let inferred = &sections(&server, table, json!("inferred"))["inferred"];
        let rows = pick(inferred, &["TABLE_NAME", "COLUMNS", "REFERENCED_TABLE", "ORIGIN"]);
        assert_eq!(rows, [r#"sale ["customer_id"] customer guess"#]);
    }
    let family = &sections(&server, "book_2025", json!("family"))["family"];
    let rows = pick(family, &["TABLE_NAME", "PATTERN", "VARIANT"]);
    assert_eq!(rows, ["book_2024 book_* 2024", "book_2025 book_* 2025"]);

    assert!(!keys(&sections(&server, "sale", json!("all"))).contains(&"inferred"));
    let as_ddl = json!({"table": "sale", "sections": "family", "format": "ddl"});
    assert_has(server.error(DESCRIBE, as_ddl).1, &["where format is ddl"]);
}

#[test]
fn a_view_has_the_further_sections_of_its_storage_but_not_its_own_columns() {
    let server = store();
    let all = sections(&server, "part", json!(["all"]));
    assert_eq!(
        pick(&all["indexes"], &["INDEX_NAME", "COLUMNS", "IS_UNIQUE", "PREDICATE"]),
        [r#"by_shelf ["shelf","weight"] true weight > 1"#]
    );
    assert_eq!(pick(&all["triggers"], &["TRIGGER_NAME", "FIRES"]), ["audit AFTER UPDATE"]);
    assert_eq!(all["row_estimate"], 3);
    assert_eq!(
        pick(&all["generated_columns"], &["COLUMN_NAME", "EXPRESSION", "IDENTITY"]),
        ["id - ROWID", "grams weight * 1000 -"]
    );
    assert!(!all.to_string().contains("owner"), "{all}");
    assert_eq!(all["source"], Value::Null);
    assert_has(&all["notes"], &["show_source"]);
    assert_has(
        &sections(&server.at("/source"), "part", json!("source"))["source"],
        &["FROM NS_part"],
    );
}

#[test]
fn language_keeps_the_captions_of_one_language() {
    let server = serve(ERP);
    let spoken =
        |language| server.result(DESCRIBE, json!({"table": "HESAP", "language": language}));
    let turkish = spoken("TR-tr");
    assert_eq!(pick(&turkish["localization"], &["CAPTION"]), ["Hesaplar"]);
    assert_eq!(pick(&turkish["storage_localization"], &["CAPTION"]), ["Adı"]);
    assert_has(&spoken("de")["notes"], &["no captions in de", "en, tr"]);
}

#[test]
fn ddl_says_what_json_does_in_a_fraction_of_the_bytes() {
    let server = serve(ERP);
    let text = ddl(&server, "NS_SIPARIS");
    assert_eq!(
        text,
        "-- VIEW SIPARIS
-- Use SIPARIS in SQL, not its storage table NS_SIPARIS.
CREATE TABLE SIPARIS (
  SIPARIS_NO INTEGER NOT NULL,
  HESAP_NO INTEGER NOT NULL,
  SEVK_NO INTEGER, -- -> ÖLÇÜ
  TOPLAM NUMERIC(12,2) DEFAULT 0,
  FOREIGN KEY (HESAP_NO) REFERENCES HESAP (HESAP_NO),
  PRIMARY KEY (SIPARIS_NO)
);
-- <- KALEM.SIPARIS_NO
"
    );
    assert!(3 * text.len() < server.text(DESCRIBE, json!({"table": "SIPARIS"})).len());
    let account = ddl(&server, "HESAP");
    assert_has(&account, &["-- Kısa ad | Name | Adı", "ui.required=1 when TUR = 3"]);
    assert!(!account.contains("YETKI"), "{account}");
    assert_has(ddl(&server, "HESPA"), &["-- There is no table", "HESAP"]);
}

#[test]
fn ddl_stays_valid_whatever_the_names_and_comments_hold() {
    let odd = "CREATE TABLE \"a \"\"b\"\"\nc\" (\"order\" INT PRIMARY KEY, \"x;--\" TEXT DEFAULT 'it''s')";
    let comment =
        "UPDATE \"IVD$V_COLUMNS\" SET DESCRIPTION = 'one' || char(13, 10) || '); DROP TABLE t;'";
    let odd_server = serve(&format!("{odd}; {STORE}"));
    let all = json!({"table": "part", "format": "ddl", "sections": "all"});
    for text in [
        ddl(&odd_server, "a \"b\"\nc"),
        odd_server.text(DESCRIBE, all),
        ddl(&serve(&format!("{ERP}; {comment}")), "KALEM"),
    ] {
        let sqlite = rusqlite::Connection::open_in_memory().unwrap();
        sqlite.execute_batch(&text).unwrap_or_else(|error| panic!("{error}: {text}"));
        let count = "SELECT count(*) FROM sqlite_schema WHERE type = 'table'";
        assert_eq!(sqlite.query_row(count, [], |row| row.get(0)), Ok(1), "{text}");
    }
}

#[test]
fn a_large_result_is_cut_at_a_row_and_its_note_leads_to_the_rest() {
    let names: Vec<_> = (0..1_900).map(|at| format!("{}_{at}", "column".repeat(20))).collect();
    let server =
        serve(&format!("CREATE TABLE wide ({}, PRIMARY KEY ({}))", names.join(","), names[0]));
    assert_eq!(server.describe("wide")["relations"].as_array().unwrap().len(), 1);
    for format in ["json", "ddl"] {
        let (mut arguments, mut seen) = (json!({"table": "wide", "format": format}), Vec::new());
        loop {
            let text = server.text(DESCRIBE, arguments.clone());
            assert!(text.len() <= 100_000, "{}", text.len());
            let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
            let mut page: Vec<_> = words.filter(|it| it.starts_with("columncolumn")).collect();
            // The key names the first column again.
            page.pop_if(|last| **last == names[0]);
            seen.extend(page.into_iter().map(str::to_owned));
            let Some((_, rest)) = text.split_once(" and offset ") else { break };
            assert_has(&text, &["columns is cut after row", "of 1900"]);
            arguments["sections"] = json!(["columns"]);
            arguments["offset"] = json!(rest.split(' ').next());
        }
        assert!(seen == names, "{format} gave {} names", seen.len());
    }
}

#[test]
fn an_object_has_its_source_only_where_the_endpoint_shows_it() {
    let server = store();
    let index = server.result(OBJECT, json!({"name": "\"BY_SHELF\""}));
    assert_eq!(
        index["objects"],
        json!([{"OBJECT_TYPE": "INDEX", "OBJECT_NAME": "by_shelf", "PARENT_NAME": "NS_part",
            "COLUMNS": ["shelf", "weight"], "IS_UNIQUE": true, "PREDICATE": "weight > 1"}])
    );
    for (name, source) in [("audit", "the body"), ("part", "FROM NS_part")] {
        let hidden = server.text(OBJECT, json!({"name": name}));
        assert!(!hidden.contains(source) && hidden.contains("show_source"), "{hidden}");
        let shown = server.at("/source").result(OBJECT, json!({"name": name}));
        assert_has(&shown["objects"][0]["SOURCE"], &[source]);
    }
    let unknown = server.result(OBJECT, json!({"name": "audi"}));
    assert_eq!((&unknown["found"], &unknown["objects"]), (&json!(false), &json!([])));
    assert_has(&unknown["notes"], &["audit"]);
}

#[test]
fn a_long_source_comes_in_pages() {
    let query = format!("SELECT 1 {} AS one", "-- çok uzun bir açıklama\n".repeat(6_000));
    let script = format!("CREATE VIEW long AS {query}");
    let server = Site::new().config(SHOWS_SOURCE).sqlite("DB", &script).serve();
    let (mut whole, mut offset, mut pages) = (String::new(), Some("0".to_owned()), 0);
    while let Some(from) = offset {
        let page = server.at("/source").result(OBJECT, json!({"name": "long", "offset": from}));
        whole += page["objects"][0]["SOURCE"].as_str().unwrap();
        let notes = page["notes"].to_string();
        offset =
            notes.split_once("offset ").and_then(|it| it.1.split(' ').next()).map(String::from);
        pages += 1;
    }
    assert!(whole == query && pages == 3, "{} bytes in {pages} pages", whole.len());
}

#[test]
fn an_object_that_only_the_ivd_views_list_is_found() {
    let found = serve(ERP).result(OBJECT, json!({"name": "sp_hesap_ozeti"}));
    assert_eq!(
        pick(&found["objects"], &["OBJECT_TYPE", "OBJECT_NAME"]),
        ["PROCEDURE SP_HESAP_OZETI"]
    );
}

#[test]
fn postgresql_gives_overloads_parameters_and_enums() {
    let database = postgres::database().unwrap();
    let script = "CREATE TYPE mood AS ENUM ('sad', 'glad');
        CREATE TABLE \"Diary\" (id serial PRIMARY KEY, \"user\" text DEFAULT 'me', feeling mood);
        CREATE FUNCTION twice(n int DEFAULT 1, OUT result int) LANGUAGE sql AS 'SELECT 2 * n';
        CREATE FUNCTION twice(text) RETURNS text LANGUAGE sql AS 'SELECT $1 || $1';";
    database.execute(script).unwrap();
    let server = Site::new().record("DB", &database.url()).serve();
    let objects = |name| server.result(OBJECT, json!({"name": name}))["objects"].clone();

    let overloads = objects("twice");
    let parameters = overloads.as_array().unwrap().iter().flat_map(|routine| {
        pick(&routine["PARAMETERS"], &["PARAMETER_NAME", "DIRECTION", "DATA_TYPE", "DEFAULT_VALUE"])
    });
    let mut parameters: Vec<_> = parameters.collect();
    parameters.sort();
    assert_eq!(parameters, ["- IN text -", "n IN integer 1", "result OUT integer -"]);
    for name in ["mood", "Diary.feeling"] {
        assert_eq!(objects(name)[0]["VALUES"], json!(["sad", "glad"]));
    }
    assert_eq!(
        sections(&server, "Diary", json!("enum values"))["enum_values"],
        json!([{"COLUMN_NAME": "feeling", "VALUES": ["sad", "glad"]}])
    );
    database
        .execute(&format!(
            "CREATE SCHEMA copy; SET search_path = copy, public; {}",
            ddl(&server, "Diary")
        ))
        .unwrap();
}
