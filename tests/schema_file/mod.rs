//! A script of the schema, served in place of a database.

mod dumps;

use crate::support::*;

/// As Management Studio's "Generate Scripts" writes a schema with its rows.
const SHOP: &str = include_str!("../fixtures/schemas/shop.mssql.sql");
const URL: &str = "schema:shop.sql?dialect=mssql";

fn utf16(text: &str) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn shop() -> Site {
    Site::new().file("shop.sql", utf16(SHOP)).record("SHOP", URL).with("max_age = '0s'")
}

#[test]
fn a_script_is_described_like_a_database() {
    let server = shop().serve();
    let table = server.describe("Sales.[Order Line]");
    assert_eq!(
        pick(&table["columns"], &["COLUMN_NAME", "DATA_TYPE", "IS_NULLABLE", "DEFAULT_VALUE"]),
        [
            "OrderID int false -",
            "No smallint false -",
            "Qty decimal(18,2) true 1",
            "Twice - true -"
        ]
    );
    assert_eq!(
        pick(&table["references_out"], &["COLUMN_NAME", "REFERENCED_TABLE"]),
        ["OrderID Order"]
    );
    assert_eq!(server.describe("Müşteri")["table"]["DESCRIPTION"], "Alıcılar; 'cari' kartlar");
    let databases = server.result("ivd__list_databases", json!({}));
    assert_has(databases, &["mssql"]);
}

#[test]
fn no_row_of_a_dump_reaches_a_result_a_message_or_a_packed_file() {
    let broken = format!("{SHOP}\nINSERT [dbo].[Order] VALUES (N'row-secret)\nGO\n");
    let site = shop().file("shop.sql", broken);
    let (checked, packed) = (site.run(&["check"]), site.run(&["pack", "--output", "a.wasm"]));
    assert_has(&checked.stdout, &["is never closed"]);
    assert!(packed.ok, "{packed:?}");
    let file = String::from_utf8_lossy(&std::fs::read(site.path("a.wasm")).unwrap()).into_owned();
    assert!(
        file.contains("Order Line")
            && !format!("{checked:?}{packed:?}{file}").contains("row-secret")
    );
}

#[test]
fn annotations_and_hiding_apply() {
    let site = shop()
        .config("[[endpoint]]\nexclude = ['Müşteri', 'Order.Note']")
        .file("a.toml", "[table.Order]\ndescription = 'What was ordered'");
    let server = site.with("annotations = 'a.toml'").serve();
    let order = server.describe("Order");
    assert_eq!(order["table"]["DESCRIPTION"], "What was ordered");
    assert_eq!(pick(&order["columns"], &["COLUMN_NAME"]), ["ID", "Buyer", "State"]);
    assert!(!order.to_string().contains("Müşteri"), "{order}");
}

#[test]
fn a_folder_is_read_in_any_order_and_watched() {
    let site = Site::new()
        .file("db/a_keys.SQL", "ALTER TABLE b ADD PRIMARY KEY (id);\nCOMMENT ON TABLE b IS 'Bee';")
        .file("db/tables/b.sql", "CREATE TABLE b (id NUMBER(9))")
        .file("db/uninstall.sql", "DROP TABLE b;")
        .file("db/readme.txt", "CREATE TABLE unread (id NUMBER(9));");
    let server = site.record("DB", "schema:db?dialect=oracle").with("max_age = '0s'").serve();
    let table = server.describe("b");
    assert_eq!(table["table"]["DESCRIPTION"], "Bee");
    assert_eq!(pick(&table["relations"], &["CONSTRAINT_TYPE", "COLUMN_NAME"]), ["PRIMARY KEY ID"]);
    assert_eq!(server.describe("unread")["found"], false);
    assert_has(server.site.run(&["check"]).stdout, &["uninstall.sql, line 1", "it is kept"]);

    server.site.write("db/c.sql", "CREATE TABLE c (id NUMBER(9));");
    assert_eq!(server.describe("c")["found"], true);
    server.site.write("db/c.sql", "CREATE TABLE d (id NUMBER(9));");
    assert_eq!(["c", "d"].map(|it| server.describe(it)["found"].clone()), [false, true]);
}

#[test]
fn a_statement_that_cannot_be_read_is_named_and_its_table_says_so() {
    let script =
        format!("{SHOP}\nALTER TABLE [dbo].[Order] ADD FOREIGN KEY ([State]) REFERS [x]\nGO");
    let site = shop().file("shop.sql", &script);
    let line = format!("shop.sql, line {}:", script.lines().count() - 1);
    assert_has(site.run(&["check"]).stdout, &[&line, "lacks its REFERENCES"]);
    let server = site.serve();
    assert_has(&server.describe("Order")["notes"], &["may lack columns, keys or comments"]);
    assert_eq!(server.describe("Müşteri").get("notes"), None);
}

#[test]
fn a_url_or_file_that_cannot_be_served_is_an_error_that_names_the_remedy() {
    let site = Site::new().file("shop.sql", SHOP).file("rows.sql", "INSERT INTO t VALUES (1);");
    for (url, remedy) in [
        ("schema:shop.sql", "one of mssql, oracle, postgresql, mysql, firebird"),
        ("schema:shop.sql?dialect=db2", "has an unknown dialect"),
        ("schema:shop.sql?dialect=postgresql", "give dialect=mssql"),
        ("schema:rows.sql?dialect=mysql", "makes no table"),
        ("schema:none.sql?dialect=mysql", "cannot read none.sql"),
    ] {
        let ran = site.run(&["check", url]);
        assert!(!ran.ok, "{ran:?}");
        assert_has(ran.stdout + &ran.stderr, &[remedy]);
    }
}

#[test]
fn joins_ddl_and_checks_are_in_the_scripts_dialect() {
    let oracle = include_str!("../fixtures/schemas/shop.oracle.sql");
    let site = shop().file("ora.sql", oracle).record("ORA", "schema:ora.sql?dialect=oracle");
    let server = site.serve();
    for (database, tables, clause) in [
        ("SHOP", ["Order", "Sales.Order Line"], "JOIN Sales.[Order Line] "),
        ("ORA", ["orders", "customer"], "\"CUSTOMER#\""),
    ] {
        let joined =
            server.result("ivd__join_path", json!({"database": database, "tables": tables}));
        let from = joined["paths"][0]["sql"].as_str().unwrap();
        assert!(from.contains(clause) && !from.contains(" AS "), "{from}");
        let check = |sql: String| {
            server.result("ivd__check_sql", json!({"database": database, "sql": sql}))
        };
        assert_eq!(check(format!("SELECT 1 {from}"))["ok"], true);
        assert_eq!(check(format!("SELECT nmae {from}"))["ok"], false);
    }
    let ddl = server.text(DESCRIBE, json!({"table": "Müşteri", "format": "ddl"}));
    assert_has(ddl, &["No int", "identity", "[Not]]lar] nvarchar(max)"]);
}

#[test]
fn oracles_unreserved_when_and_folded_sort_keys_are_read() {
    let oracle = include_str!("../fixtures/schemas/shop.oracle.sql");
    let site = Site::new().file("ora.sql", oracle).record("ORA", "schema:ora.sql?dialect=oracle");
    let server = site.serve();
    for sql in [
        "SELECT CASE WHEN (id > 1) THEN name END FROM customer",
        "SELECT id FROM customer UNION SELECT id FROM orders ORDER BY id",
    ] {
        assert_eq!(server.result("ivd__check_sql", json!({"sql": sql}))["problems"], json!([]));
    }
}
