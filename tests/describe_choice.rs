//! Smaller answers from `ivd__describe_table`: chosen columns, and several tables in one call.

use crate::support::*;

const SHOP: &str = "
    CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE \"a,b\" (x INT);
    CREATE TABLE bill (
      id INTEGER PRIMARY KEY, buyer INT REFERENCES customer, date TEXT, due_date TEXT, NETPRICE REAL,
      cl REAL, kind INT, void INT, weight REAL CHECK (weight > 0))";

const DICTIONARY: &str = "table,column,description,caption_tr,values,filter
    bill,,,,,void = 0
    bill,buyer,,Alıcı
    bill,cl,The credit limit at the time,
    bill,weight,,Ağırlık
    bill,kind,,,1=Loan|2=Refund";

fn shop() -> Served {
    Site::new().file("a.csv", DICTIONARY).sqlite("DB", SHOP).with("annotations = 'a.csv'").serve()
}

#[test]
fn columns_go_by_name_word_or_pattern_and_the_keys_always_come() {
    let server = shop();
    let chosen =
        |columns: Value| server.result(DESCRIBE, json!({"table": "bill", "columns": columns}));
    for (columns, expected) in [
        (json!(["DATE"]), "id buyer date void"),
        (json!("*date, \"bill\".cl"), "id buyer date due_date cl void"),
        (json!(["prices", "credit limit"]), "id buyer NETPRICE cl void"),
        (json!(["agirlik", "refund"]), "id buyer kind void weight"),
    ] {
        assert_eq!(pick(&chosen(columns)["columns"], &["COLUMN_NAME"]).join(" "), expected);
    }
    let few = chosen(json!(["date", "colour"]));
    assert_eq!(pick(&few["relations"], &["CONSTRAINT_TYPE"]), ["FOREIGN KEY", "PRIMARY KEY"]);
    assert_eq!((&few["attributes"], &few["localization"]), (&json!([]), &json!([])));
    assert_has(&few["notes"], &["4 of 9 columns", "No column fits: colour"]);
    assert_eq!(chosen(json!([])), server.describe("bill"));
    assert_eq!(
        server.error(DESCRIBE, json!({"table": "bill", "columns": vec!["x"; 101]})).0,
        -32602
    );
}

#[test]
fn several_tables_come_in_one_call_each_as_it_would_alone() {
    let server = shop();
    let expected = json!({"database": "DB", "tables": (["bill", "customer", "nope"].map(|it| server.describe(it)))});
    for arguments in [
        json!({"table": "bill", "tables": ["customer", "BILL", "nope"]}),
        json!({"tables": "bill, customer, nope"}),
        json!({"table": "bill, customer, nope"}),
    ] {
        assert_eq!(server.result(DESCRIBE, arguments), expected);
    }
    assert_eq!(server.describe("a,b")["table_name"], "a,b");
    assert_eq!(server.describe("x,y")["found"], false);
    let ddl = server.text(DESCRIBE, json!({"table": "bill, customer", "format": "ddl"}));
    assert_has(ddl, &["CREATE TABLE bill", "CREATE TABLE customer"]);
    let (code, message) = server.error(DESCRIBE, json!({"tables": vec!["x"; 11]}));
    assert_eq!(code, -32602);
    assert_has(message, &["11 tables", "up to 10"]);
}

#[test]
fn several_wide_tables_share_one_result_and_a_narrow_one_stays_whole() {
    let columns: Vec<_> = (0..600).map(|at| format!("{}_{at}", "column".repeat(10))).collect();
    let wide = |name| format!("CREATE TABLE {name} ({});", columns.join(","));
    let server = serve(&format!("{} {} {} {SHOP}", wide("a"), wide("b"), wide("c")));
    let text = server.text(DESCRIBE, json!({"table": "a, b, customer, c"}));
    assert!((80_000..=100_000).contains(&text.len()), "{}", text.len());
    let tables = &serde_json::from_str::<Value>(&text).unwrap()["tables"];
    assert_eq!(tables[2], server.describe("customer"));
    assert_has(&tables[3]["notes"], &["columns is cut after row", "of 600"]);
}
