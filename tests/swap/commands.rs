//! `ivd-mcp component`, and the same from Rust.

use super::*;
use ivd_mcp::{Config, EventKind, Host};

#[test]
fn the_example_adds_its_tool_to_a_running_server() {
    let example = ivd_testbed::guests::build("custom-tool").unwrap();
    let (example, tool) = (example.to_str().unwrap(), "ivd__undocumented_columns");
    // Else the swap would find the index that `check` has made.
    let server = Site::new().config("cache.snapshots = false").sqlite("DB", SHOP).serve();
    let before = serving(&server);

    assert_has(component(&server.site, &["check", example]), &[&format!("added   {tool}")]);
    assert_eq!((serving(&server), server.error(tool, json!({})).0), (before.clone(), -32602));

    assert_has(component(&server.site, &["swap", example]), &["In service", &before]);
    assert_has(server.process.log(), &["indexed the catalog"]);
    assert_eq!(server.result(tool, json!({"table": "CUSTOMER"})), json!(["id", "name"]));
    assert_eq!(server.describe("customer")["found"], true);

    component(&server.site, &["rollback"]);
    assert_eq!(serving(&server), before);
    assert!(include_str!("../../examples/custom-tool/src/lib.rs").lines().count() < 50);
}

#[test]
fn check_shows_what_would_change_and_leaves_no_trace() {
    let site = Site::new().sqlite("DB", SHOP).file("new.wasm", variant(1)).file("bad.wasm", "bad");
    let report = component(&site, &["check", "new.wasm"]);
    assert_has(report, &["changed help_index", "description: ", "removed ivd__describe_table"]);
    assert_has(refused(&site, &["check", "bad.wasm"]), &["it is not WebAssembly"]);
    assert_has(refused(&site, &["check", "absent.wasm"]), &["absent.wasm", "cannot read it"]);
    assert_eq!(status(&site)["source"], "built-in");
    assert!(!site.path("ivd.state").exists());
}

#[test]
fn a_tool_that_traps_or_errs_where_the_old_one_answers_fails_the_trial() {
    let erring = patched(1, r#"{"content":[{"type":"text","#, r#"{"isError":true,"x":[{     "#);
    for (wasm, why) in [
        (patched(1, "traps_at_once", r#"","arguments""#), "it crashed"),
        (patched(1, r#"{"content":"#, r#"{"contend":"#), "its result has no content"),
        (erring, "it answers with the error"),
    ] {
        let site = watching("").file("new.wasm", wasm);
        assert_has(refused(&site, &["check", "new.wasm"]), &["trial on /mcp: help_index", why]);
    }
}

#[test]
fn the_commands_reach_a_server_by_its_admin_listener_or_by_its_state_folder() {
    let port = ivd_testbed::process::free_port().unwrap();
    // Only the admin listener can do it where the state folder cannot be written.
    let by_admin = |listen| format!("state = 'DB.db/x'\n[admin]\nlisten = '{listen}'\ntoken = 't'");
    let tcp = format!("127.0.0.1:{port}");
    for config in [by_admin(&*tcp), by_admin("unix:admin.sock"), String::new()] {
        let server = watching(&config).file("new.wasm", variant(2)).file("bad.wasm", "bad").serve();
        let site = &server.site;
        assert_has(refused(site, &["rollback"]), &["no earlier component"]);
        assert_has(refused(site, &["swap", "bad.wasm"]), &["is refused", "not WebAssembly"]);
        component(site, &["swap", "new.wasm"]);
        assert_eq!(serving(&server), id(&variant(2)));

        let now = status(site);
        assert_eq!(
            (&now["sha256"], &now["on_probation"]),
            (&json!(sha256(&variant(2))), &json!(true))
        );
        assert_eq!(now["previous"], id(&variant(1)));
        assert_has(component(site, &["status"]), &["/mcp", "new.wasm", "swapped"]);
        component(site, &["rollback"]);
        assert_eq!(serving(&server), id(&variant(1)));
    }
}

#[test]
fn a_swap_with_no_server_running_holds_from_the_next_start_until_the_file_changes() {
    let site = watching("").file("new.wasm", variant(2));
    assert_has(component(&site, &["swap", "new.wasm"]), &["No server is running"]);
    std::fs::remove_file(site.path("new.wasm")).unwrap();
    let server = site.serve();
    assert_eq!(serving(&server), id(&variant(2)));

    let Served { server, site } = server;
    drop(server);
    let server = site.file("tools.wasm", variant(3)).serve();
    assert_eq!(serving(&server), id(&variant(3)));
    component(&server.site, &["rollback"]);
    assert_eq!(serving(&server), id(&variant(2)));
}

#[test]
fn servers_on_one_config_change_together_but_for_one_with_a_component_flag() {
    let site = watching("").file("new.wasm", variant(2)).file("experiment.wasm", variant(3));
    let start = |arguments: &[&str]| site.start(&mut site.command(arguments));
    let twins = [start(&["serve"]), start(&["serve"])];
    let experiment = start(&["serve", "--component", "experiment.wasm"]);
    component(&site, &["swap", "new.wasm"]);
    twins.iter().for_each(|twin| await_serving(twin, &variant(2)));
    assert_eq!(serving(&experiment), id(&variant(3)));

    component(&site, &["swap", "tools.wasm", "--component", "experiment.wasm"]);
    assert_eq!(serving(&experiment), id(&variant(1)));
    assert_eq!(pick(&status(&site)["history"], &["kind"]), ["started", "swapped"]);
}

#[test]
fn the_history_and_the_log_say_who_swapped() {
    for config in ["", "[admin]\nlisten = 'unix:admin.sock'\ntoken = 't'"] {
        let server = watching(config).file("new.wasm", variant(2)).file("bad.wasm", "bad").serve();
        let run_as = |user: &str, arguments: &[&str]| {
            let mut command = server.site.command(&[&["component"], arguments].concat());
            command.env("IVD_MCP_USER", user).output().unwrap().status.success()
        };
        assert!(run_as("ada", &["swap", "new.wasm"]) && !run_as("bo", &["swap", "bad.wasm"]));
        assert!(run_as("cy\nril", &["rollback"]));
        let events = ["started -", "swapped ada", "refused bo", "rolled_back cy ril"];
        assert_eq!(pick(&status(&server.site)["history"], &["kind", "by"]), events);
        assert_has(component(&server.site, &["status"]), &["new.wasm (ada)"]);
        if !config.is_empty() {
            crate::access::logged(&server, &["swapped the component", r#"by="ada""#]);
        }
    }
}

#[test]
fn a_swap_that_would_reach_no_server_is_an_error() {
    let site = Site::new().file("new.wasm", variant(2));
    assert_has(refused(&site, &["swap", "new.wasm"]), &["--config"]);
    let site = watching("state = 'DB.db/state'").file("new.wasm", variant(2));
    assert_has(refused(&site, &["swap", "new.wasm"]), &["component.state"]);
}

#[tokio::test]
async fn an_embedder_swaps_and_rolls_back() {
    let site = watching("");
    let host = Host::start(Config::parse(WATCHED, site.path("")).unwrap()).await.unwrap();
    let serving = || async {
        let request = http::Request::post("/mcp").body(PING.to_owned()).unwrap();
        host.service().answer(request).await.headers()["x-ivd-component"].clone()
    };
    assert_eq!(host.swap(variant(2)).await.unwrap().previous, Some(id(&variant(1))));
    assert!(host.swap("garbage").await.is_err());
    assert_eq!(serving().await, id(&variant(2)));
    assert_eq!(host.rollback().await.unwrap().component, id(&variant(1)));
    assert_eq!(serving().await, id(&variant(1)));

    let kinds: Vec<_> = host.status().components[0].history.iter().map(|it| it.kind).collect();
    use EventKind::*;
    assert_eq!(kinds, [Started, Swapped, Refused, RolledBack]);
}
