//! Where plugins come from: the config, a folder and a registry, signed or not.

use super::*;
use crate::swap::oci::{self, Registry};
use crate::swap::trust::{new_key, sign};
use crate::swap::under_load;
use std::fs;

const DECLARED: &str = "[[plugin]]\nname = 'audit'\npath = 'built/a.wasm'";

fn declared() -> Site {
    Site::new().file("built/a.wasm", plugin(AUDIT, "v1")).config(DECLARED).sqlite("DB", SHOP)
}

#[test]
fn a_file_that_the_config_names_is_watched_and_a_bad_one_leaves_the_last_in_service() {
    let server = declared().serve();
    assert_eq!(says(&server, AUDIT), "v1");
    server.site.write("built/a.wasm", plugin(AUDIT, "v2"));
    await_saying(&server, AUDIT, "v2");
    replace(&server.site, "built/a.wasm", "garbage");
    logged(&server, &["refused a plugin", "plugin:audit", "not WebAssembly"]);
    assert_eq!(says(&server, AUDIT), "v2");
    assert_eq!(says(&restart(server), AUDIT), "v2");
}

#[test]
fn a_bad_file_stops_a_first_start_if_the_config_names_it_and_not_if_it_is_in_the_folder() {
    let ran = declared().file("built/a.wasm", "garbage").run(&["serve"]);
    assert!(!ran.ok);
    assert_has(ran.stderr, &["the plugin audit", "a.wasm", "not WebAssembly"]);

    let server = audited("").file("plugins/bad.wasm", "garbage").serve();
    assert_eq!(plugin_tools(&server), [AUDIT]);
    let bad = status(&server.site, "bad");
    assert_eq!(bad["plugin"], Value::Null);
    assert_has(&bad["history"][0]["reason"], &["not WebAssembly"]);
}

#[test]
fn the_folder_is_followed_as_files_come_are_renamed_and_go() {
    let site = audited("").file("plugins/notes.txt", "").file("plugins/.half.wasm", "");
    let server = site.serve();
    let path = |name: &str| server.site.path(&format!("plugins/{name}.wasm"));
    fs::write(path("other"), plugin(OTHER, "other")).unwrap();
    await_saying(&server, OTHER, "other");
    assert_eq!(plugin_tools(&server), [AUDIT, OTHER]);

    fs::rename(path("other"), path("another")).unwrap();
    await_log(&server, "swapped the plugin another");
    assert_eq!(plugin_tools(&server), [OTHER, AUDIT]);
    fs::remove_file(path("audit")).unwrap();
    await_log(&server, "removed the plugin audit");
    assert_eq!(server.error(AUDIT, json!({})).0, -32602);
    assert!(!server.process.log().contains("refused"), "{}", server.process.log());
    assert_eq!(plugin_tools(&restart(server)), [OTHER]);
}

#[test]
fn a_reload_or_a_restart_adds_renames_and_removes_those_of_the_config() {
    let server = Site::new().file("built/a.wasm", plugin(AUDIT, "v1")).config(ADMIN).serve();
    server.site.execute("DB", SHOP);
    let edit = |site: &Site, plugins: &str| {
        replace(site, "ivd.toml", format!("{ADMIN}\n{plugins}\n[[database]]\nurl = 'DB.db'"));
    };
    let reload = |server: &Served, plugins: &str| {
        edit(&server.site, plugins);
        let reply = admin(server, "/reload").send("POST", "");
        assert_eq!(reply.status, 200, "{reply:?}");
    };
    let names = |server: &Server| {
        pick(&admin(server, "/plugin").send("GET", "").json()["plugins"], &["name", "tools"])
    };
    for name in ["audit", "accounts"] {
        reload(&server, &DECLARED.replace("audit", name));
        assert_eq!(names(&server), [format!(r#"{name} ["{AUDIT}"]"#)]);
        assert_eq!(says(&server, AUDIT), "v1");
    }

    let Served { server, site } = server;
    drop(server);
    edit(&site, DECLARED);
    let server = site.serve();
    assert_eq!(names(&server), [format!(r#"audit ["{AUDIT}"]"#)]);
    reload(&server, "");
    assert_eq!((names(&server), plugin_tools(&server)), (vec![], vec![]));
}

#[test]
fn a_tag_in_a_registry_is_polled_and_a_start_does_without_the_registry() {
    let registry = Registry::start();
    registry.push_wasm(&plugin("help_audit", "v1"));
    let config = format!("[[plugin]]\nname = 'audit'\npath = '{}'", registry.reference(":live"));
    let site = registry.logged_in(oci::LOGIN).config(&config);
    let server = oci::start(&site);
    assert_eq!(says(&server, "help_audit"), "v1");
    registry.push_wasm(&plugin("help_audit", "v2"));
    await_log(&server, "swapped the plugin audit");
    drop((server, registry));
    assert_eq!(says(&oci::start(&site), "help_audit"), "v2");
}

#[test]
fn with_keys_set_a_plugin_waits_for_its_signature_and_goes_when_its_key_is_retired() {
    let site = audited("[component]");
    let (ours, theirs) = (new_key(&site, "ours"), new_key(&site, "theirs"));
    let server = site.config(&ours).serve();
    let signed = |words, key| {
        let signature = sign(&server.site, &plugin(AUDIT, words), key);
        replace(&server.site, "plugins/audit.wasm.minisig", signature);
    };
    logged(&server, &["refused a plugin", "it has no signature"]);
    signed("v1", "theirs");
    logged(&server, &["refused a plugin", "not in `component.trusted_keys`"]);
    assert_eq!(plugin_tools(&server), [""; 0]);
    signed("v1", "ours");
    await_saying(&server, AUDIT, "v1");

    let config = fs::read_to_string(server.site.path("ivd.toml")).unwrap();
    replace(&server.site, "ivd.toml", config.replace(&ours, &theirs));
    eventually("the plugin to go", || plugin_tools(&server).is_empty());
    signed("v1", "theirs");
    await_saying(&server, AUDIT, "v1");
}

#[test]
fn swaps_and_rollbacks_of_one_lose_no_request_to_it_or_to_the_others() {
    let server = audited(ADMIN).file("plugins/other.wasm", plugin(OTHER, "other")).serve();
    let request = || {
        assert!(["v1", "v2"].contains(&&*says(&server, AUDIT)));
        assert_eq!(says(&server, OTHER), "other");
        assert_eq!(server.describe("customer")["found"], true);
    };
    under_load(4, request, || {
        for _ in 0..4 {
            add(&server, "audit", plugin(AUDIT, "v2"));
            assert_eq!(says(&server, AUDIT), "v2");
            assert_eq!(post(&server, "rollback?name=audit", "").0, 200);
            assert_eq!(says(&server, AUDIT), "v1");
        }
    });
    assert_eq!(pick(&status(&server.site, "other")["history"], &["kind"]), ["started"]);
}
