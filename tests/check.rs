//! `ivd-mcp check`

use crate::support::*;
use std::net::TcpListener;

const SHOP: &str = "
    CREATE TABLE customer (id INTEGER PRIMARY KEY);
    CREATE TABLE bill (customer_id INT REFERENCES customer, lost_id INT REFERENCES lost);
    CREATE VIEW debt AS SELECT customer_id FROM bill";

const HALF_IVD: &str = r#"CREATE TABLE t (a INT); CREATE TABLE "IVD$OBJECTS" (OBJECT_NAME TEXT)"#;

#[test]
fn it_tells_the_mode_and_the_contents_of_each_record() {
    let ran = Site::new().sqlite("SHOP", SHOP).sqlite("ERP", ERP).run(&["check"]);
    assert!(ran.ok, "{ran:?}");
    let (shop, erp) = ran.stdout.split_once("ERP  sqlite:").unwrap();
    assert_has(shop, &["native, since", "2 tables, 1 view, 4 columns, 2 foreign keys"]);
    assert_has(shop, &["warning  bill.lost_id refers to lost"]);
    assert_has(erp, &["ivd, since", "attributes", "captions", "No errors."]);
}

#[test]
fn a_missing_view_is_a_warning_with_its_remedy() {
    let ran = Site::new().sqlite("DB", HALF_IVD).run(&["check"]);
    assert!(ran.ok, "{ran:?}");
    assert_has(
        &ran.stdout,
        &["warning  IVD$OBJECTS has no column OBJECT_TYPE", "own catalog stands in"],
    );
    assert_has(
        &ran.stdout,
        &["IVD$V_ATTRIBUTES does not exist", "`queries.attributes`", "FILTER_TEXT"],
    );
}

#[test]
fn a_missing_view_that_fails_calls_is_an_error() {
    let ran = Site::new().sqlite("DB", HALF_IVD).with("catalog = 'ivd'").run(&["check"]);
    assert!(!ran.ok);
    assert_has(ran.stdout, &["error    IVD$V_TABLES does not exist", "catalog = \"auto\""]);
}

#[test]
fn a_record_that_fails_hides_no_other() {
    let site = Site::new().record("GONE", "sqlite:gone.db").sqlite("SHOP", SHOP);
    let ran = site.run(&["check"]);
    assert!(!ran.ok && !site.path("gone.db").exists());
    assert_has(ran.stdout, &["gone.db does not exist", "2 tables"]);
    assert_has(ran.stderr, &["1 error"]);
}

#[test]
fn it_connects_to_all_records_at_once() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("firebird://me:hunter2@{}/erp", listener.local_addr().unwrap());
    let add = |site: Site, name| site.record(name, &url).with("connect_timeout = '1h'");
    let site = ["A", "B", "C"].into_iter().fold(Site::new(), add);
    // None is let go before all have come.
    std::thread::spawn(move || listener.incoming().take(3).collect::<Vec<_>>().len());
    let ran = site.run(&["check"]);
    assert_has(ran.stderr, &["3 errors"]);
    assert!(!ran.stdout.contains("hunter2"), "{}", ran.stdout);
}

#[test]
fn an_endpoint_that_names_no_record_of_master_is_an_error() {
    let config = r#"
        master = { url = "sqlite:SHOP.db", query = "SELECT 'COPY', 'SHOP.db'" }
        endpoint = [{ path = "/erp", database = "ERP" }]"#;
    let ran = Site::new().config(config).sqlite("SHOP", SHOP).run(&["check"]);
    assert!(!ran.ok);
    assert_has(ran.stdout, &["found    1 record", "/erp names ERP", "COPY  sqlite:"]);
}

#[test]
fn a_name_in_the_catalog_cannot_forge_a_line() {
    let script = "CREATE TABLE t (a INT REFERENCES \"x\n  error    \u{1b}[2J\")";
    let ran = Site::new().sqlite("DB", script).run(&["check"]);
    assert_has(ran.stdout, &[r"x\n  error    \u{1b}[2J", "No errors."]);
}

#[test]
fn with_no_database_it_says_how_to_give_one() {
    let ran = Site::new().run(&["check"]);
    assert!(!ran.ok);
    assert_has(ran.stderr, &["no database is registered", "give a URL"]);
}

#[test]
fn it_warns_of_a_folder_of_plugins_that_is_missing_or_written_under_an_endpoint() {
    let site = Site::new().config("plugins = 'absent'\n[[endpoint]]\nplugins = 'folder'");
    let check = site.sqlite("DB", "CREATE TABLE item (id)").run(&["check"]);
    assert!(check.ok, "{check:?}");
    assert_has(check.stdout, &["absent, which is no folder", "/mcp lists the plugin folder"]);
}
