//! `ivd-mcp plugin`, and the same from Rust.

use super::*;
use ivd_mcp::{Config, Host, SwapOptions};

fn with_files(config: &str) -> Site {
    let site = Site::new().config(config).sqlite("DB", SHOP).file("bad.wasm", "bad");
    site.file("audit.wasm", plugin(AUDIT, "v1")).file("next.wasm", plugin(AUDIT, "v2"))
}

#[test]
fn check_shows_the_tools_and_leaves_no_trace() {
    let site = with_files("");
    let report = command(&site, &["check", "audit.wasm"]);
    assert_has(report, &["Passes", "the plugin audit", "added   ivd__audit"]);
    assert_has(refused(&site, &["check", "bad.wasm"]), &["the plugin bad", "not WebAssembly"]);
    assert_has(refused(&site, &["check", "absent.wasm"]), &["absent.wasm", "cannot read it"]);
    assert_eq!(command(&site, &["list"]).trim(), "There are no plugins.");
    assert!(!site.path("ivd.state").exists());

    std::fs::remove_file(site.path("ivd.toml")).unwrap();
    let report = command(&site, &["check", "audit.wasm", "--url", "DB.db"]);
    assert!(report.contains("Passes") && !report.contains("not tried"), "{report}");
    assert_has(refused(&site, &["add", "audit.wasm"]), &["--config"]);
}

#[test]
fn the_commands_reach_a_server_by_its_admin_listener_or_by_its_state_folder() {
    // Only the admin listener can do it where the state folder cannot be written.
    let by_admin = "component.state = 'DB.db/x'\n[admin]\nlisten = 'unix:admin.sock'\ntoken = 't'";
    for config in [by_admin, ""] {
        let server = with_files(config).serve();
        let site = &server.site;
        assert_has(command(site, &["add", "audit.wasm"]), &["In service", "added   ivd__audit"]);
        assert_eq!(says(&server, AUDIT), "v1");
        assert_has(refused(site, &["rollback", "audit"]), &["no earlier plugin audit"]);
        assert_has(refused(site, &["remove", "audti"]), &["no plugin is called audti", "audit"]);
        assert_has(refused(site, &["add", "bad.wasm", "--name", "audit"]), &["is refused"]);

        let mut swap = site.command(&["plugin", "add", "next.wasm", "--name", "audit"]);
        ivd_testbed::process::output(swap.env("IVD_MCP_USER", "ada")).unwrap();
        assert_eq!(says(&server, AUDIT), "v2");
        let now = status(site, "audit");
        let versions = ["v2", "v1"].map(|words| json!(id(&plugin(AUDIT, words))));
        assert_eq!([&now["plugin"], &now["previous"]], versions.each_ref());
        assert_eq!(pick(&now["history"], &["kind"]), ["started", "refused", "swapped"]);
        assert_has(command(site, &["list"]), &[AUDIT, "/mcp", "on probation", "next.wasm (ada)"]);

        assert_has(command(site, &["remove", "audit"]), &["Removed the plugin audit"]);
        assert_eq!(plugin_tools(&server), [""; 0]);
        assert_has(refused(site, &["remove", "audit"]), &["is not in service"]);
        for words in ["v2", "v1"] {
            command(site, &["rollback", "audit"]);
            assert_eq!(says(&server, AUDIT), words);
        }
    }
}

#[test]
fn a_change_with_no_server_running_holds_from_the_next_start_until_the_file_changes() {
    let site = audited("").file("other.wasm", plugin(OTHER, "other"));
    assert_has(command(&site, &["add", "other.wasm"]), &["No server is running"]);
    assert_has(command(&site, &["remove", "audit"]), &["will not serve the plugin audit"]);
    std::fs::remove_file(site.path("other.wasm")).unwrap();
    assert_eq!(site.run(&["call", OTHER]).stdout.trim(), "other");
    let server = site.serve();
    assert_eq!(plugin_tools(&server), [OTHER]);
    replace(&server.site, "plugins/audit.wasm", plugin(AUDIT, "v2"));
    await_saying(&server, AUDIT, "v2");
}

#[tokio::test]
async fn an_embedder_adds_rolls_back_and_removes() {
    let site = Site::new();
    let host = Host::start(Config::parse("", site.path("")).unwrap()).await.unwrap();
    let reply = || async {
        let message = Endpoint::tool_message("help_audit", json!({}));
        let reply = host.service().answer(http::Request::post("/mcp").body(message).unwrap()).await;
        String::from_utf8(reply.into_body().into()).unwrap()
    };
    host.add_plugin("audit", plugin("help_audit", "v1")).await.unwrap();
    let by_ada = SwapOptions::default().by("ada");
    host.add_plugin_with("audit", plugin("help_audit", "v2"), by_ada).await.unwrap();
    assert_has(reply().await, &[r#""text":"v2""#]);
    assert_eq!(host.plugins().plugins[0].history[1].by.as_deref(), Some("ada"));
    host.rollback_plugin("audit").await.unwrap();
    assert_has(reply().await, &[r#""text":"v1""#]);
    host.remove_plugin("audit").await.unwrap();
    assert_has(reply().await, &["-32602"]);
}
