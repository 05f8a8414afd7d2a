//! Many databases cost little: they load when asked for, share what they can, and are let go.

use super::*;
use crate::engines::kit::{Database, run};
use ivd_testbed::databases::postgres;

const LIST: &str = "ivd__list_databases";
const LET_GO: &str = "let go of the snapshot";

fn describe(server: &Server, database: &str) -> Value {
    server.result(DESCRIBE, json!({"database": database, "table": "item"}))
}

fn verbose(site: &Site) -> Server {
    site.start(&mut site.command(&["serve", "--log", "info,ivd_mcp::registry=debug"]))
}

#[test]
fn listing_loads_nothing_and_tells_not_loaded_from_not_connecting() {
    let schema = "CREATE TABLE item (id)";
    let site = own_cache().sqlite("A", schema).sqlite("B", schema).record("GONE", "sqlite:gone.db");
    let server = start(&site);
    let listed = |arguments| {
        let listing = server.result(LIST, arguments);
        pick(&listing["databases"], &["name", "connects", "loaded", "tables"])
    };
    describe(&server, "A");
    assert_eq!(listed(json!({})), ["A true - 1", "B true false -", "GONE false - -"]);
    assert_eq!(count(&server, LOADED), 1);
    assert_eq!(listed(json!({"database": "b"})), ["B true - 1"]);
    assert_eq!(listed(json!({}))[1], "B true - 1");
}

#[test]
fn a_first_database_that_is_silent_does_not_have_all_others_loaded() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://user@{}/db", silent.local_addr().unwrap());
    let site = own_cache().record("SILENT", &url).with("max_wait = '10ms'\nconnect_timeout = '1s'");
    site.execute("A", "CREATE TABLE item (id)");
    let server =
        (0..30).fold(site, |site, at| site.record(&format!("A{at}"), "sqlite:A.db")).serve();
    eventually("the next to answer", || {
        server.call(DESCRIBE, json!({"table": "item"})).to_string().contains("COLUMN_NAME")
    });
    let loaded = pick(&server.result(LIST, json!({}))["databases"], &["loaded"]);
    assert_eq!(loaded[18..], ["false"; 13]);
}

#[test]
fn copies_of_one_schema_share_their_snapshot_and_index() {
    let site = own_cache().sqlite("A", &large_schema()).sqlite("B", &large_schema());
    let server = start(&site);
    for name in ["A", "B"] {
        let found = server.result(FIND, json!({"database": name, "question": "item"}));
        assert_eq!(found["database"], name);
    }
    assert_eq!((count(&server, INDEXED), files(&site, ".snapshot").len()), (1, 1));

    site.execute("B", "ALTER TABLE item ADD price");
    eventually("the new column", || describe(&server, "B").to_string().contains("price"));
    assert!(!describe(&server, "A").to_string().contains("price"));
    assert!(was_cached(&answered(find_item(&site).arg("database=A"))));
}

#[test]
fn snapshots_past_the_budget_are_let_go_and_come_back_from_the_disk() {
    let names = ["A", "B", "C", "D"];
    let site = names.iter().fold(own_cache().config("memory = 0"), |site, name| {
        site.sqlite(name, &format!("CREATE TABLE item (of_{name})"))
    });
    let server = verbose(&site);
    let ask_each = || {
        for name in names {
            assert_has(describe(&server, name), &[&format!("of_{name}")]);
        }
    };
    ask_each();
    eventually("two snapshots to go", || count(&server, LET_GO) >= 2);
    ask_each();
    assert_eq!(count(&server, LOADED), 4);
}

#[test]
fn idle_connections_are_closed_and_listing_leaves_none_open() {
    let database = postgres::BRAND.database().unwrap();
    run(&database, "CREATE TABLE item (id INTEGER);");
    let connections = || {
        let sql = "SELECT count(*) FROM pg_stat_activity
                   WHERE datname = current_database() AND usename = 'owner';";
        database.execute(sql).unwrap().trim().parse::<u32>().unwrap()
    };
    let names = ["A", "B", "C", "D"];
    let with_records =
        |site| names.iter().fold(site, |site: Site, name| site.record(name, &database.url()));

    let server = with_records(own_cache().config("connections = 2")).serve();
    describe(&server, "A");
    assert_eq!(pick(&server.result(LIST, json!({}))["databases"], &["connects"]), ["true"; 4]);
    eventually("one connection", || connections() == 1);
    for name in names {
        describe(&server, name);
    }
    eventually("two connections", || connections() == 2);
    drop(server);

    let site = with_records(own_cache().config("idle_time = '1s'"));
    let server = verbose(&site);
    describe(&server, "A");
    eventually("all to be let go", || connections() == 0 && count(&server, LET_GO) > 0);
    assert_eq!((&describe(&server, "A")["found"], count(&server, LOADED)), (&json!(true), 1));
}

#[test]
fn loads_that_hang_do_not_keep_another_from_its_turn() {
    let database = postgres::BRAND.database().unwrap();
    let hangs = "queries.localization = 'SELECT 1 FROM pg_sleep(50)'";
    let names = ["A", "B", "C", "D", "E"];
    let site = own_cache().config("[limits]\ntime = '30s'");
    let site = names.iter().fold(site, |site, name| site.record(name, &database.url()).with(hangs));
    let server = site.sqlite("WELL", "CREATE TABLE item (id)").serve();
    let sleepers =
        "FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'";
    std::thread::scope(|scope| {
        for name in names {
            let server = &server;
            scope.spawn(move || server.call(DESCRIBE, json!({"database": name, "table": "item"})));
        }
        let count = || database.execute(&format!("SELECT count(*) {sleepers};")).unwrap();
        eventually("all five to hang", || count().trim() == "5");
        assert_eq!((&describe(&server, "WELL")["found"], count().trim()), (&json!(true), "5"));
        run(&database, &format!("SELECT pg_cancel_backend(pid) {sleepers};"));
    });
}
