//! The last snapshot serves, with all that is made of it, until the next one is ready.

use super::*;
use crate::engines::kit::{Database, run};
use ivd_testbed::databases::postgres;

#[test]
fn a_new_snapshot_serves_only_once_its_narrowed_copy_and_indexes_are_ready() {
    let endpoints = "[[endpoint]]\n[[endpoint]]\npath = '/some'\nexclude = ['bank*']";
    let site = own_cache().config(endpoints).sqlite("DB", &large_schema());
    let server = site.with("max_age = '0s'\nmax_wait = '0s'").serve();
    let endpoints = [server.at("/mcp"), server.at("/some")];
    for endpoint in &endpoints {
        endpoint.text(FIND, json!({"question": "item"}));
    }
    server.site.execute("DB", "CREATE TABLE zebra (id)");
    eventually("the new table", || server.describe("zebra")["found"] == true);
    assert_eq!(files(&server.site, ".index").len(), 2);
    for endpoint in &endpoints {
        assert_has(endpoint.text(FIND, json!({"question": "zebra"})), &["E\":\"zebra"]);
    }
    eventually("the log", || count(&server, INDEXED) == 4);
}

#[test]
fn a_call_shortly_before_max_age_starts_a_revalidation_and_does_not_wait_for_it() {
    let site = own_cache().sqlite("DB", "CREATE TABLE step_0 (id)");
    let (server, mut seen) = (site.with("max_age = '1s'\nmax_wait = '100s'").serve(), 0);
    eventually("a load that the last call did not wait for", || {
        if server.describe(&format!("step_{seen}"))["found"] == true {
            seen += 1;
            server.site.execute("DB", &format!("CREATE TABLE step_{seen} (id)"));
            return false;
        }
        std::thread::sleep(Duration::from_millis(100));
        count(&server, LOADED) > seen
    });
}

#[test]
fn a_catalog_that_nobody_searches_is_never_indexed() {
    let site = own_cache().sqlite("DB", "CREATE TABLE item (id)");
    let server = site.with("max_age = '0s'\nmax_wait = '100s'").serve();
    server.describe("item");
    server.site.execute("DB", "CREATE TABLE zebra (id)");
    assert_eq!(server.describe("zebra")["found"], true);
    assert_eq!(count(&server, INDEXED), 0);
}

#[test]
fn a_start_serves_the_last_snapshot_during_a_slow_reload_less_what_the_config_now_hides() {
    let database = postgres::BRAND.database().unwrap();
    run(&database, "CREATE TABLE item (id INT); CREATE TABLE payroll (id INT);");
    // This query, and so each load, waits for as long as the lock is held.
    let query = "SELECT 'item' AS TABLE_NAME, '' AS COLUMN_NAME, 'tr' AS LANGUAGE_CODE, \
                 'Stok' AS CAPTION, '' AS DESCRIPTION FROM pg_advisory_xact_lock_shared(1)";
    let site = own_cache().record("DB", &database.url()).with("max_age = '0s'\nmax_wait = '50ms'");
    let site = site.with(&format!("queries.localization = '''{query}'''"));
    answered(&mut find_item(&site));
    run(&database, "CREATE TABLE zebra (id INT);");
    let lock = database.hold("SELECT pg_advisory_lock(1);").unwrap();

    let server = start(&site);
    assert_has(server.text(FIND, json!({"question": "payroll"})), &["E\":\"payroll", "s old"]);
    assert_eq!((count(&server, LOADED), count(&server, INDEXED)), (0, 0));
    let _site = site.config("[[endpoint]]\nexclude = ['payroll']");
    server.process.signal("HUP").unwrap();
    eventually("the reload", || count(&server, "reloaded the config") > 0);
    assert_eq!(server.describe("payroll")["found"], false);
    assert!(!server.text(FIND, json!({"question": "payroll"})).contains("E\":\"payroll"));

    drop(lock);
    eventually("the new table", || server.describe("zebra")["found"] == true);
}
