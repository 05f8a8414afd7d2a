//! What the data means: codes, standing filters, conditional references and terms.

mod codes;
mod compat;

use crate::support::*;
use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/compat").join(name)
}

/// The schema of a folder of fixtures, with some of its files as annotations.
fn annotated(folder: &str, files: &[&str]) -> Site {
    let schema = std::fs::read_to_string(fixture(folder).join("schema.sql")).unwrap();
    let paths: Vec<_> = files.iter().map(|file| fixture(folder).join(file)).collect();
    Site::new().sqlite("DB", &schema).with(&format!("annotations = {}", json!(paths)))
}

fn firms() -> Site {
    annotated("annotations-2", &["dictionary.toml"])
}

fn ddl(endpoint: &Endpoint, table: &str) -> String {
    endpoint.text(DESCRIBE, json!({"table": table, "format": "ddl"}))
}

#[test]
fn a_standing_filter_shows_wherever_its_table_is_described() {
    let server = firms().serve();
    let sentence = "Rows of F_2_BILL count only where CANCELLED = 0.";
    assert_eq!(server.describe("F_2_BILL")["standing_filters"], json!(["CANCELLED = 0"]));
    for (tool, arguments) in [
        (DESCRIBE, json!({"table": "F_2_BILL", "format": "ddl"})),
        (DESCRIBE, json!({"table": "F_2_BILL", "sections": "indexes"})),
        (DESCRIBE, json!({"table": "BANK", "tables": ["F_2_BILL"], "columns": ["TOTAL"]})),
        ("ivd__describe_object", json!({"name": "F_2_BILL"})),
    ] {
        assert_has(server.text(tool, arguments), &[sentence]);
    }
    assert!(!keys(&server.describe("BANK")).contains(&"standing_filters"));
}

#[test]
fn a_conditional_join_runs_and_meets_only_the_rows_of_its_kind_and_firm() {
    let server = firms().serve();
    server.site.execute(
        "DB",
        "INSERT INTO F_2_CARD (ID) VALUES (7); INSERT INTO BANK VALUES (7);
        INSERT INTO F_2_BILL (KIND, SOURCE, CANCELLED) VALUES (1, 7, 0), (2, 7, 0), (-1, 7, 0), (-1, 8, 0)",
    );
    let database = rusqlite::Connection::open(server.site.path("DB.db")).unwrap();
    for (tables, rows) in [("F_2_BILL, F_2_CARD", 1), ("F_2_BILL, BANK", 2)] {
        let paths = &server.result("ivd__join_path", json!({"tables": tables}))["paths"];
        let sql = format!("SELECT count(*) {}", paths[0]["sql"].as_str().unwrap());
        assert_eq!(database.query_row(&sql, [], |row| row.get(0)), Ok(rows), "{sql}");
    }
}

#[test]
fn a_view_has_the_filters_of_its_storage_that_it_has_the_columns_for() {
    let schema = "CREATE TABLE NS_bill (id INT, \"order\" INT, owner INT);
        CREATE VIEW bill AS SELECT id, \"order\" FROM NS_bill";
    let toml = "table.NS_bill.filter = ['[order] = 1 or id = 2', 'owner = 1']";
    let site = Site::new().file("a.toml", toml).sqlite("DB", schema).with("annotations = 'a.toml'");
    let bill = site.serve().describe("NS_bill");
    assert_eq!(bill["standing_filters"], json!(["\"order\" = 1 OR id = 2"]));
}

#[test]
fn what_names_a_hidden_column_is_hidden_with_it() {
    let config = "[[endpoint]]\npath = '/mcp'\nexclude = ['*.KIND', '*.CANCELLED', '*.TOTAL']";
    let server = firms().config(config).serve();
    let bill = server.result(DESCRIBE, json!({"table": "F_1_BILL", "sections": "all"}));
    assert_eq!(bill["references_out"], json!([]));
    let texts = [
        bill.to_string(),
        ddl(&server, "F_1_BILL"),
        server.text("ivd__join_path", json!({"tables": "F_1_BILL, BANK"})),
        server.text("ivd__find_tables", json!({"question": "turnover of bills"})),
        server.text(SEARCH, json!({"text": "Loa", "scope": "ALL"})),
    ];
    for word in ["KIND", "CANCELLED", "TOTAL", "Loan"] {
        assert!(texts.iter().all(|text| !text.contains(word)), "{word}: {texts:#?}");
    }
}

#[test]
fn the_demo_has_codes_a_standing_filter_a_term_and_an_example() {
    let server = demo();
    assert_has(ddl(&server, "FATURA"), &["codes S=Satış|A=Alış|I=İade", "only where IPTAL = 'H'"]);
    let found =
        server.result("ivd__find_tables", json!({"question": "Net revenue of each customer"}));
    assert_has(&found["terms"], &["net revenue", "ARA_TOPLAM", "FATURA"]);
    assert_has(&found["examples"], &["net revenue in a year?", "AS NET_CIRO"]);
}
