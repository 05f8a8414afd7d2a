//! `ivd-mcp annotate`: a dictionary to fill in.

use crate::support::*;

const SHOP: &str = r#"
    CREATE TABLE attic (note TEXT, "=1+1" TEXT, "007" INT);
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE invoice (id INTEGER PRIMARY KEY, customer_id INT, total REAL);
    CREATE TABLE visit (id INTEGER PRIMARY KEY, customer_id INT, day DATE);
    CREATE TABLE address (id INTEGER PRIMARY KEY, customer_id INT REFERENCES customer)"#;

/// The dictionary's rows, the header first. No cell here holds a semicolon or a quote.
fn annotate(site: &Site) -> Vec<Vec<String>> {
    let ran = site.run(&["annotate", "--delimiter", ";"]);
    assert!(ran.ok, "{ran:?}");
    let text = std::fs::read_to_string(site.path("dictionary.csv")).unwrap();
    let lines = text.strip_prefix('\u{FEFF}').unwrap().lines();
    lines.map(|line| line.split(';').map(String::from).collect()).collect()
}

/// The cell of a column's row under a heading.
fn cell<'a>(
    rows: &'a mut [Vec<String>],
    table: &str,
    column: &str,
    heading: &str,
) -> &'a mut String {
    let at = rows[0].iter().position(|it| it == heading).unwrap();
    let row = rows.iter_mut().find(|row| row[0] == table && row[1] == column);
    &mut row.unwrap_or_else(|| panic!("no row for {table}.{column}"))[at]
}

fn serve_with(site: Site, rows: &[Vec<String>]) -> Served {
    let text: String = rows.iter().map(|row| row.join(";") + "\r\n").collect();
    let site = site.file("dictionary.csv", text).with("annotations = 'dictionary.csv'");
    let check = site.run(&["check"]);
    assert!(check.ok, "{check:?}");
    site.serve()
}

fn join(server: &Served, tables: &str) -> String {
    server.result("ivd__join_path", json!({"tables": tables}))["paths"].to_string()
}

#[test]
fn guesses_are_confirmed_or_struck_out_and_every_cell_reads_back_as_text() {
    let site = Site::new().sqlite("DB", SHOP);
    let mut rows = annotate(&site);
    assert_eq!(rows[1][0], "customer");
    assert_eq!(cell(&mut rows, "invoice", "customer_id", "guess"), "customer.id");
    assert_eq!(cell(&mut rows, "address", "customer_id", "guess"), "");
    *cell(&mut rows, "invoice", "customer_id", "confirmed") = "yes".into();
    *cell(&mut rows, "visit", "customer_id", "confirmed") = "no".into();
    *cell(&mut rows, "attic", "'=1+1", "description") = "two".into();
    *cell(&mut rows, "attic", "'007", "description") = "seven".into();

    let server = serve_with(site, &rows);
    assert_eq!(pick(&server.describe("attic")["columns"], &["DESCRIPTION"]), ["-", "two", "seven"]);
    assert_has(join(&server, "invoice, customer"), &["customer_id", r#""guessed":false"#]);
    assert!(!join(&server, "visit, customer").contains("visit.customer_id"));
    let again = server.site.run(&["annotate", "--output", "again.csv"]);
    assert_has(again.stdout, &["guessed references: 0"]);
}

#[test]
fn a_family_is_written_once_and_its_guess_holds_in_each_firm() {
    let firm = |n| {
        format!(
            "CREATE TABLE F_{n}_CARD (ID INTEGER PRIMARY KEY, NAME TEXT, CITY TEXT, PHONE TEXT);
            CREATE TABLE F_{n}_BILL (ID INTEGER PRIMARY KEY, CARD_ID INT, TOTAL REAL, DAY DATE);"
        )
    };
    let site = Site::new().sqlite("DB", &["001", "002", "003"].map(firm).concat());
    let mut rows = annotate(&site);
    assert_eq!(rows.len(), 11);
    assert_eq!(cell(&mut rows, "F_*_BILL", "CARD_ID", "guess"), "F_*_CARD.ID");
    *cell(&mut rows, "F_*_BILL", "CARD_ID", "confirmed") = "yes".into();
    let bill = serve_with(site, &rows).describe("F_003_BILL");
    assert_eq!(pick(&bill["references_out"], &["REFERENCED_TABLE"]), ["F_003_CARD"]);
}

#[test]
fn a_dictionary_that_is_not_filled_in_changes_nothing() {
    let site = Site::new().sqlite("DB", ERP);
    let rows = annotate(&site);
    assert!(rows.iter().all(|row| !row[0].starts_with("IVD$") && row[0] != "NS_HESAP"));
    let before = site.run(&["call", DESCRIBE, "table=HESAP"]).stdout;
    let site = site.with("annotations = 'dictionary.csv'");
    assert!(!site.run(&["check"]).stdout.contains("dictionary.csv"));
    assert_eq!(site.run(&["call", DESCRIBE, "table=HESAP"]).stdout, before);
}

#[test]
fn no_file_is_overwritten_and_one_database_must_be_chosen() {
    let site = Site::new().sqlite("A", SHOP).sqlite("B", SHOP).file("mine.csv", "my work");
    let kept = site.run(&["annotate", "--database", "a", "--output", "mine.csv"]);
    assert!(!kept.ok && kept.stderr.contains("mine.csv exists"), "{kept:?}");
    assert_eq!(std::fs::read_to_string(site.path("mine.csv")).unwrap(), "my work");
    assert_has(site.run(&["annotate"]).stderr, &["--database with one of A, B"]);
    let few = site.run(&["annotate", "--database", "b", "--tables", "2"]);
    assert_has(few.stdout, &["tables: 2 of 5"]);
}
