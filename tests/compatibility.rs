//! This host takes what earlier versions built and wrote. The fixtures must never be changed.

use crate::plugins::{command, status};
use crate::support::*;
use std::path::PathBuf;

fn fixture(name: &str) -> PathBuf {
    ivd_testbed::workspace().join("tests/fixtures/compat").join(name)
}

/// A site with the files of a fixture's folder.
pub fn copy_of(name: &str) -> Site {
    let site = Site::new();
    let copy = ["-R".into(), fixture(name).join("."), site.path("")];
    ivd_testbed::process::run(std::process::Command::new("cp").args(copy)).unwrap();
    site
}

fn stored_history(site: &Site) -> Value {
    serde_json::from_slice(&std::fs::read(site.path("state/history.json")).unwrap()).unwrap()
}

#[test]
fn every_tool_of_the_released_component_answers_and_it_passes_the_trial() {
    let released = fixture("builtin-0.1.0.wasm");
    let site = Site::new().sqlite("ERP", ERP);
    let server = site.start(site.command(&["serve"]).env("IVD_MCP_COMPONENT", &released));
    let calls = [
        ("help_index", json!({}), "view-first"),
        ("help_get", json!({"topic": "start"}), "ivd__describe_table"),
        ("help_search", json!({"text": "storage"}), "view-first"),
        ("ivd__list_databases", json!({}), r#""connects":true"#),
        ("ivd__list_tables", json!({"pattern": "sip"}), "SIPARIS"),
        ("ivd__find_tables", json!({"question": "hesap"}), "HESAP"),
        (SEARCH, json!({"text": "kalem", "scope": "ALL"}), "KALEM"),
        (DESCRIBE, json!({"table": "NS_HESAP"}), r#""storage_table":"NS_HESAP""#),
        (EFFECTIVE, json!({"object": "HESAP.AD"}), "ATTRIBUTE_VALUE"),
        ("ivd__describe_object", json!({"name": "HESAP"}), r#""found":true"#),
        ("ivd__join_path", json!({"tables": ["SIPARIS", "HESAP"]}), "JOIN"),
        ("ivd__diagram", json!({"tables": ["SIPARIS"]}), "HESAP"),
        ("ivd__check_sql", json!({"sql": "SELECT AD FROM HESAPP"}), r#"["HESAP"]"#),
    ];
    let listed = pick(&server.rpc("tools/list", json!({}))["result"]["tools"], &["name"]);
    assert_eq!(listed, calls.each_ref().map(|(tool, ..)| *tool));
    for (tool, arguments, part) in calls {
        assert_has(server.text(tool, arguments), &[part]);
    }
    // It traps where the host refuses a long name.
    let long = json!({"sql": format!("SELECT 1 FROM {}", "a".repeat(4097))});
    assert_eq!(server.result("ivd__check_sql", long)["ok"], false);

    let mut check = site.command(&["component", "check", released.to_str().unwrap()]);
    let ran = Ran::from(check.env("IVD_MCP_COMPONENT", &released).output().unwrap());
    assert!(ran.ok && !ran.stdout.contains("not tried"), "{ran:?}");
}

/// It is `tests/guests/plugin`, and imports all of `toolkit`.
#[test]
fn a_plugin_of_the_first_world_passes_the_trial_and_has_its_catalog_toolkit_and_index() {
    let site = Site::new().config("plugins = '.'").sqlite("ERP", ERP);
    std::fs::copy(fixture("indexed-plugin-1.wasm"), site.path("audit.wasm")).unwrap();
    assert!(!command(&site, &["check", "audit.wasm"]).contains("not tried"));
    let server = site.serve();
    for (deed, part) in [
        ("lists_columns", "HESAP_NO"),
        ("writes_sql", "JOIN"),
        ("lists_built_in", DESCRIBE),
        ("calls_built_in", r#""found":true"#),
        ("reads_its_index", "SIPARIS"),
    ] {
        let arguments = json!({"do": deed, "table": "SIPARIS", "tool": DESCRIBE});
        assert_has(server.text("ivd__audit", arguments), &[part]);
    }
}

#[test]
fn a_state_folder_stays_in_format_1_until_it_has_a_plugin_and_then_loses_nothing() {
    let site = copy_of("swap-1");
    // Its key is not to be had, and so could sign no plugin.
    site.write("ivd.toml", "component.state = 'state'");
    let released = stored_history(&site)["slots"]["shared"]["events"].take();
    assert!(site.run(&["component", "rollback"]).ok);
    let mut before = stored_history(&site);
    assert_eq!(before["format"], 1);

    command(&site, &["add", fixture("indexed-plugin-1.wasm").to_str().unwrap(), "--name", "audit"]);
    let after = stored_history(&site);
    assert_eq!(
        (&after["format"], &after["slots"]["shared"]),
        (&json!(2), &before["slots"]["shared"])
    );
    before["slots"]["shared"]["events"].as_array_mut().unwrap().pop();
    assert_eq!(before["slots"]["shared"]["events"], released);
    assert_eq!(status(&site, "audit")["tools"], json!(["ivd__audit"]));
}

#[test]
fn a_state_folder_of_format_2_still_gives_its_plugins_and_their_histories() {
    let server = copy_of("swap-2").serve();
    assert_eq!(server.text("ivd__audit", json!({})), "v1");
    assert_has(server.error("ivd__novel", json!({})).1, &["The plugin audit", "rolled back"]);
    let events = ["started ada", "swapped bo", "rolled_back -"];
    assert_eq!(pick(&status(&server.site, "audit")["history"], &["kind", "by"]), events);

    command(&server.site, &["remove", "audit"]);
    command(&server.site, &["rollback", "retired"]);
    assert_eq!(status(&server.site, "retired")["tools"], json!(["ivd__audit"]));
    assert_eq!(server.text("ivd__audit", json!({})), "v1");
}

#[test]
fn a_config_with_plugins_roles_and_a_cache_still_loads_and_means_the_same() {
    let site = copy_of("config-2");
    ivd_mcp::Config::load(site.path("oauth.toml")).unwrap();
    std::fs::copy(fixture("indexed-plugin-1.wasm"), site.path("audit.wasm")).unwrap();
    let server = site.serve();
    let ask = |caller: &str, deed: &str| {
        let token = format!("Bearer {caller}-only-for-this-fixture");
        server.with_header("authorization", &token).call("ivd__audit", json!({"do": deed}))
    };
    assert_has(ask("ada", "lists_tables"), &[r#""customer payroll sale""#]);
    assert_has(ask("bo", "lists_tables"), &[r#""customer sale""#]);
    assert_has(ask("ada", "takes_8_mib"), &["`limits.memory`"]);
}
