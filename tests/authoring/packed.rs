//! `pack` takes an endpoint's plugins along.

use super::languages::{self, LANGUAGES};
use super::projects::INDEXED;
use super::{COMPILER, RELEASED, SHOP, select_of_order};
use crate::pack::failures::assert_refused;
use crate::pack::runtime::serve_packed_isolated;
use crate::pack::{OUTPUT, pack};
use crate::support::*;

const SELECT: &str = "ivd__reports_select";

fn site(config: &str) -> Site {
    Site::new().config(config).sqlite("SHOP", SHOP).file("reports.wasm", RELEASED)
}

#[track_caller]
fn assert_alike(live: &Endpoint, packed: &Endpoint, calls: &[(&str, Value)]) {
    let calls = calls.iter().map(|(tool, it)| Endpoint::tool_message(tool, it.clone()));
    // jco closes a connection that waits while the live host is slow.
    let packed = packed.with_header("connection", "close");
    for message in calls.chain([Endpoint::message("tools/list", json!({}))]) {
        assert_eq!(packed.send("POST", &message).body, live.send("POST", &message).body);
    }
}

#[test]
fn plugins_of_each_language_and_one_with_an_index_give_the_live_hosts_bytes() {
    let site = languages::site().file("plugins/indexed.wasm", &INDEXED[0]);
    let command = |arguments| {
        let mut command = site.command(arguments);
        command.env("IVD_MCP_COMPILER", COMPILER);
        command
    };
    let ran = Ran::from(command(&["pack", "--output", OUTPUT]).output().unwrap());
    assert!(ran.ok, "{ran:?}");
    assert_has(ran.stdout, &["Plugins: indexed, javascript, python, rust", "-S cli"]);
    let ((_runtime, packed), live) =
        (serve_packed_isolated(&site), site.start(&mut command(&["serve"])));

    for tool in LANGUAGES.map(|language| format!("ivd__{language}_select")) {
        assert_eq!(packed.result(&tool, json!({"table": "order"})), select_of_order());
        let elsewhere = json!({"table": "order", "database": "elsewhere"});
        let calls = [json!({"table": "order"}), json!({"table": "ordr"}), json!({}), elsewhere];
        assert_alike(&live, &packed, &calls.map(|it| (tool.as_str(), it)));
    }
    assert_eq!(packed.result("ivd__widths", json!({}))["after"]["order"], "3");
    let others = [("ivd__widths", json!({})), ("ivd__find_tables", json!({"question": "orders"}))];
    assert_alike(&live, &packed, &others);
}

#[test]
fn only_what_the_endpoint_offers_is_packed_and_the_same_inputs_give_the_same_bytes() {
    let site = site(
        r#"
        plugin = [{ name = "reports", path = "reports.wasm" }]
        endpoint = [
            { path = "/mcp" },
            { path = "/plain", plugins = [] },
            { path = "/few", tools = ["help_index"] },
        ]"#,
    );
    let has_plugin = |wasm: &[u8]| String::from_utf8_lossy(wasm).contains(SELECT);
    let ran = site.run(&["pack", "--output", OUTPUT]);
    assert!(ran.stdout.ends_with("Plugins: reports\n"), "{ran:?}");
    let first = std::fs::read(site.path(OUTPUT)).unwrap();
    assert!(has_plugin(&first) && pack(&site, &[]) == first);
    for path in ["/plain", "/few"] {
        assert!(!has_plugin(&pack(&site, &["--endpoint", path])), "{path}");
    }
}

#[test]
fn a_plugin_that_cannot_be_packed_is_named_with_the_cause() {
    let folder = || site("plugins = 'plugins'").file("plugins/reports.wasm", RELEASED);
    let older = ivd_testbed::workspace().join("tests/fixtures/compat/packed-1.wasm");
    let cases: [(Site, &[&str]); 5] = [
        (site("[[plugin]]\nname = 'audit'"), &["plugin audit", "no file", "`path`"]),
        (folder().file("plugins/half.wasm", "half"), &["plugin half", "not WebAssembly"]),
        (folder().file("plugins/twin.wasm", RELEASED), &["reports and twin", SELECT]),
        (
            folder().file("plugins/indexed.wasm", &INDEXED[1]),
            &["plugin indexed", "`call-built-in`", "split it"],
        ),
        (
            folder().config(&format!("[component]\npath = {older:?}")),
            &["plugin reports", "does not take plugins"],
        ),
    ];
    for (site, causes) in cases {
        assert_refused(&site, OUTPUT, &[], causes);
    }
    assert_refused(&folder(), "plugins/all.wasm", &[], &["taken as a plugin"]);
    let declared = site("[[plugin]]\nname = 'reports'\npath = 'reports.wasm'");
    assert_refused(&declared, "reports.wasm", &[], &["is an input"]);
}
