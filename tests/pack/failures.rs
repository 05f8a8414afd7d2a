//! A `pack` that fails says why, and changes nothing.

use super::{OUTPUT, pack};
use crate::support::*;
use std::collections::BTreeMap;
use std::path::PathBuf;

fn site() -> Site {
    Site::new().sqlite("DB", "CREATE TABLE item (id)").file(OUTPUT, "the old one")
}

fn files(site: &Site) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = std::fs::read_dir(site.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), std::fs::read(path).ok())).collect()
}

#[track_caller]
pub fn assert_refused(site: &Site, output: &str, arguments: &[&str], causes: &[&str]) -> String {
    let before = files(site);
    let ran = site.run(&[&["pack", "--output", output], arguments].concat());
    assert!(!ran.ok && ran.stdout.is_empty(), "{ran:?}");
    assert_has(&ran.stderr, causes);
    assert!(files(site) == before, "the folder has changed");
    ran.stderr
}

#[test]
fn every_database_that_is_down_is_named_without_its_password() {
    // Ours, and it hangs up on every caller.
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://reader:hunter2@{}/erp", listener.local_addr().unwrap());
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let site = site().record("GONE", "sqlite:gone.db").record("DOWN", &url);
    let causes = ["GONE does not connect", "DOWN does not connect"];
    assert!(!assert_refused(&site, OUTPUT, &[], &causes).contains("hunter2"));
}

#[test]
fn a_registry_that_cannot_be_read_is_not_packed_in_part() {
    let master = "[master]\nurl = 'sqlite:gone.db'\nquery = 'SELECT NAME, URL FROM DATABASES'";
    assert_refused(&site().config(master), OUTPUT, &[], &["[master]", "gone.db"]);
}

#[test]
fn a_component_that_does_not_fit_is_refused() {
    let site = site().file("empty.wasm", wat::parse_str("(component)").unwrap());
    assert_refused(&site, OUTPUT, &["--component", "empty.wasm"], &["incoming-handler"]);
    assert_refused(&site, OUTPUT, &["--component", "DB.db"], &["not WebAssembly"]);
}

#[test]
fn a_servers_last_good_component_does_not_stand_in_for_a_broken_one() {
    let site = site().file("tools.wasm", include_bytes!("../../host/assets/builtin.wasm"));
    let Served { server, site } = site.config("[component]\npath = 'tools.wasm'").serve();
    eventually("the history", || site.path("ivd.state/history.json").exists());
    drop(server);
    site.write("tools.wasm", "half a download");
    let ran = Ran::from(
        site.command(&["pack", "-o", OUTPUT]).env_remove("IVD_MCP_COMPONENT").output().unwrap(),
    );
    assert!(!ran.ok, "{ran:?}");
    assert_has(ran.stderr, &["tools.wasm", "not WebAssembly"]);
}

#[test]
fn there_must_be_something_to_pack() {
    assert_refused(&Site::new(), OUTPUT, &[], &["no database to pack"]);
    assert_refused(&site(), OUTPUT, &["--endpoint", "/other"], &["/mcp"]);
}

#[test]
fn the_output_never_replaces_an_input() {
    let site = site();
    assert_refused(&site, "DB.db", &[], &["DB.db", "SQLite database"]);
    assert_refused(&site, "ivd.toml", &[], &["is an input"]);
    assert_refused(&site, OUTPUT, &["--component", OUTPUT], &["is an input"]);
    assert_refused(&site, ".", &[], &["not a file"]);
    assert_refused(&site, "missing/out.wasm", &[], &["missing/out.wasm", "folder"]);
    assert!(pack(&site, &[]).starts_with(b"\0asm"));
}
