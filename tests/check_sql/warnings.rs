//! What the warnings learn from annotations and from the search index reaches them in the component.

use super::check;
use crate::support::*;

const FIRMS: &str = "
    CREATE TABLE f_001_firm (id INTEGER PRIMARY KEY, code TEXT, title TEXT, region TEXT, rating INT);
    CREATE TABLE f_002_firm (id INTEGER PRIMARY KEY, code TEXT, title TEXT, region TEXT, rating INT);
    CREATE TABLE f_001_bill (id INTEGER PRIMARY KEY, payer INT, gross INT, net INT, issued DATE);
    CREATE TABLE f_002_bill (id INTEGER PRIMARY KEY, payer INT, gross INT, net INT, issued DATE);";

#[test]
fn annotations_give_the_codes_and_the_standing_filter() {
    let annotations = r#"
        [table.sale]
        filter = "deleted = 0"
        [table.sale.column.status]
        values = { CO = "Completed", DR = "Drafted" }"#;
    let site = Site::new().file("notes.toml", annotations);
    let site = site.sqlite("DB", "CREATE TABLE sale (status TEXT, deleted INT)");
    let server = site.with("annotations = 'notes.toml'").serve();
    let verdict = check(&server, "SELECT 1 FROM sale s WHERE status = 'Completed'");
    assert_eq!(
        pick(&verdict["problems"], &["SEVERITY", "SUGGESTIONS"]),
        [r#"warning ["s.deleted = 0"]"#, r#"warning ["'CO'"]"#]
    );
}

#[test]
fn a_join_across_variants_gets_a_warning() {
    let verdict =
        check(&serve(FIRMS), "SELECT 1 FROM f_001_bill b JOIN f_002_firm f ON f.id = payer");
    assert_eq!(pick(&verdict["problems"], &["SUGGESTIONS"]), [r#"["f_001_firm"]"#]);
}

#[test]
fn a_join_is_noted_only_where_not_even_a_name_suggests_it() {
    let server = serve(
        "CREATE TABLE client (id INTEGER PRIMARY KEY);
         CREATE TABLE sale (id INTEGER PRIMARY KEY, client_id INTEGER, total INTEGER)",
    );
    let verdict = |it| check(&server, &format!("SELECT 1 FROM sale JOIN client c ON c.id = {it}"));
    assert_eq!(verdict("client_id")["notes"], Value::Null);
    assert_has(&verdict("total")["notes"], &["sale.total = client.id"]);
    assert_eq!(verdict("total")["problems"], json!([]));
}

#[test]
fn the_join_that_was_offered_for_a_shared_code_gets_no_note() {
    let server = serve(
        "CREATE TABLE lesson_summary (hours INT, lesson_id INT);
         CREATE TABLE booking (seats INT, lesson_id INT)",
    );
    let join = server.result("ivd__join_path", json!({"tables": "booking, lesson_summary"}));
    let verdict =
        check(&server, &format!("SELECT 1 {}", join["paths"][0]["sql"].as_str().unwrap()));
    assert_eq!((&verdict["notes"], &verdict["problems"]), (&Value::Null, &json!([])));
}
