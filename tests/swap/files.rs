//! The watched file.

use super::*;
use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::sync::Mutex;

#[test]
fn a_file_is_taken_up_whether_it_is_overwritten_renamed_or_made_anew() {
    let server = watching("").serve();
    assert_eq!(serving(&server), id(&variant(1)));
    server.site.write("tools.wasm", variant(2));
    await_serving(&server, &variant(2));
    replace(&server.site, "tools.wasm", variant(3));
    await_serving(&server, &variant(3));

    std::fs::remove_file(server.site.path("tools.wasm")).unwrap();
    await_log(&server, "cannot read it");
    assert_eq!(serving(&server), id(&variant(3)));
    server.site.write("tools.wasm", variant(4));
    await_serving(&server, &variant(4));
}

#[test]
fn a_kubernetes_volume_is_followed_through_its_links() {
    let site = Site::new().config("[component]\npath = 'volume/tools.wasm'");
    let site = site.file("volume/..1/tools.wasm", variant(1));
    symlink("..1", site.path("volume/..data")).unwrap();
    symlink("..data/tools.wasm", site.path("volume/tools.wasm")).unwrap();
    let Served { server, site } = site.serve();
    for version in 2..4 {
        site.write(&format!("volume/..{version}/tools.wasm"), variant(version));
        symlink(format!("..{version}"), site.path("volume/..data_tmp")).unwrap();
        std::fs::rename(site.path("volume/..data_tmp"), site.path("volume/..data")).unwrap();
        std::fs::remove_dir_all(site.path(&format!("volume/..{}", version - 1))).unwrap();
        await_serving(&server, &variant(version));
    }
}

#[test]
fn each_bad_file_is_refused_with_its_reason_while_serving_goes_on() {
    let limit = "[limits]\ncomponent_size = '1 MiB'";
    let server = watching(&format!("[[endpoint]]\ninstructions = '{POISON}'\n{limit}")).serve();
    let text = |wat: &str| wat::parse_str(wat).unwrap();
    let importing = |name: &str| {
        text(&format!(r#"(component (import "{name}@0.2.0" (instance (export "f" (func)))))"#))
    };
    let half = variant(2)[..variant(2).len() / 2].to_vec();
    for (bad, reason) in [
        (b"<html>Not Found</html>".to_vec(), "it is not WebAssembly"),
        (half, "only partly written"),
        (text("(module)"), "it is a core module"),
        (text("(component)"), "does not export wasi:http/incoming-handler"),
        (importing("wasi:keyvalue/store"), "it imports wasi:keyvalue/store"),
        (importing("wasi:filesystem/types"), "its imports do not fit this host's"),
        (vec![0; 2 << 20], "`limits.component_size` allows 1048576"),
        (poisoned(), "it fails the trial on /mcp: initialize: it crashed"),
    ] {
        replace(&server.site, "tools.wasm", bad);
        await_log(&server, reason);
        assert_eq!(serving(&server), id(&variant(1)), "{reason}");
    }
    assert_eq!(pick(&status(&server.site)["history"], &["kind"])[1..], ["refused"; 8]);

    // The file is still bad, and the next start has the last good one from the state folder.
    let server = restart(server);
    assert_eq!(serving(&server), id(&variant(1)));
    replace(&server.site, "tools.wasm", variant(2));
    await_serving(&server, &variant(2));
}

#[test]
fn a_first_start_with_a_bad_file_fails_and_names_it() {
    let ran = watching("").file("tools.wasm", "garbage").run(&["serve"]);
    assert!(!ran.ok);
    assert_has(ran.stderr, &["tools.wasm", "it is not WebAssembly"]);
}

#[test]
fn a_database_that_is_down_or_silent_does_not_block_a_swap() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let site = Site::new().config(ADMIN).record("GONE", "sqlite:missing.db");
    let site =
        site.record("SILENT", &format!("postgres://reader@{}/erp", silent.local_addr().unwrap()));
    let server = site.file("tools.wasm", variant(1)).config(WATCHED).serve();
    component(&server.site, &["export", "built-in.wasm"]);
    let built_in = std::fs::read(server.site.path("built-in.wasm")).unwrap();

    let report = admin(&server, "/component/swap").send("POST", &built_in).json();
    assert_has(&report["notes"], &["not tried on GONE", "not tried on SILENT"]);
    assert_eq!(serving(&server), id(&built_in));
}

#[test]
fn an_endpoint_with_its_own_component_changes_alone() {
    let endpoints = "[[endpoint]]\n[[endpoint]]\npath = '/b'\n[[endpoint]]\npath = '/canary'";
    let site = watching(&format!("{endpoints}\ncomponent = 'canary.wasm'"));
    let Served { server, site } = site.file("canary.wasm", variant(2)).serve();
    let all = || ["/mcp", "/b", "/canary"].map(|path| serving(&server.at(path)));
    let ids = |numbers: [u8; 3]| numbers.map(|number| id(&variant(number)));

    replace(&site, "canary.wasm", variant(3));
    await_log(&server, "swapped the component");
    assert_eq!(all(), ids([1, 1, 3]));
    component(&site, &["rollback", "--endpoint", "/canary"]);
    assert_eq!(all(), ids([1, 1, 2]));
    assert_has(refused(&site, &["swap", "canary.wasm", "--endpoint", "/b"]), &["/b shares"]);
    component(&site, &["swap", "canary.wasm"]);
    assert_eq!(all(), ids([3, 3, 2]));
}

#[test]
fn many_swaps_under_busy_connections_lose_no_request_and_mix_no_reply() {
    // Each greets in its own words, so that a body tells which component wrote it.
    let greeters = [1, 2, 3].map(|number| patched(number, "hello", &format!("{number}ello")));
    let server = watching("").file("tools.wasm", &greeters[0]).serve();
    let (ids, seen) = (greeters.each_ref().map(|wasm| id(wasm)), Mutex::new(BTreeSet::new()));
    let request = || {
        let reply = server.send("POST", Endpoint::tool_message("help_index", json!({})));
        let at = ids.iter().position(|id| Some(&**id) == reply.header("x-ivd-component")).unwrap();
        assert_eq!(reply.json()["result"]["content"][0]["text"], format!("{}ello", at + 1));
        seen.lock().unwrap().insert(at);
    };
    under_load(8, request, || {
        for wasm in greeters.iter().cycle().skip(1).take(20) {
            replace(&server.site, "tools.wasm", wasm);
            await_serving(&server, wasm);
            request();
        }
    });
    assert_eq!(seen.lock().unwrap().len(), 3);
}
