//! `reload_tools`, and word of changed tools.

use super::*;
use crate::plugins::plugin;
use crate::swap::replace;

const CHANGED: &str = "notifications/tools/list_changed";
const SUBSCRIPTION: &str = "io.modelcontextprotocol/subscriptionId";

/// A client of the built-in component, which is served from the file `tools.wasm`.
fn start() -> (Site, Client) {
    let site = erp();
    let built_in = ivd_testbed::workspace().join("host/assets/builtin.wasm");
    let under_test = std::env::var_os("IVD_MCP_COMPONENT").map_or(built_in, Into::into);
    std::fs::copy(under_test, site.path("tools.wasm")).unwrap();
    let client = Client::of(&mut site.command(&["stdio", "--component", "tools.wasm"]));
    (site, client)
}

fn replace_component(site: &Site) {
    replace(site, "tools.wasm", std::fs::read(faulty()).unwrap());
}

fn reload() -> Value {
    json!({"name": "reload_tools"})
}

#[test]
fn reload_tools_takes_up_a_new_component_and_tells_of_its_tools_once() {
    let (site, mut client) = start();
    assert_has(client.rpc("tools/call", reload()), &[r#"\"reloaded\":true"#]);
    assert_eq!(client.tool_names().len(), 15);

    replace_component(&site);
    client.request(1, "tools/call", reload());
    let mut messages = [client.next(), client.next()];
    messages.sort_by_key(|message| message["id"].is_null());
    assert_has(&messages[0], &[r#"\"reloaded\":true"#]);
    assert_eq!(messages[1], json!({"jsonrpc": "2.0", "method": CHANGED}));
    assert_eq!(client.tool_names(), ["help_index"]);
    assert_eq!(client.finish(), [Value::Null; 0]);
}

#[test]
fn a_client_is_told_when_a_plugin_comes_changes_its_tools_or_goes() {
    let site = erp().file("plugins/.keep", "").config("plugins = 'plugins'");
    let mut client = Client::start(&site);
    let built_in = client.tool_names();
    let mut tools_after_notice = || {
        assert_eq!(client.next(), json!({"jsonrpc": "2.0", "method": CHANGED}));
        let mut tools = client.tool_names();
        tools.retain(|tool| !built_in.contains(tool));
        tools
    };
    for tool in ["ivd__one", "ivd__two"] {
        replace(&site, "plugins/audit.wasm", plugin(tool, "v1"));
        assert_eq!(tools_after_notice(), [tool]);
    }
    std::fs::remove_file(site.path("plugins/audit.wasm")).unwrap();
    assert_eq!(tools_after_notice(), [""; 0]);
    assert_eq!(client.finish(), [Value::Null; 0]);
}

#[test]
fn a_failed_reload_says_why_and_keeps_the_tools() {
    let (site, mut client) = start();
    let before = client.tool_names();
    site.write("tools.wasm", "no component");
    let result = client.rpc("tools/call", with_meta(reload()))["result"].take();
    assert_eq!([&result["isError"], &result["resultType"]], [&json!(true), &json!("complete")]);
    assert_has(result, &["The reload failed", "component"]);
    assert_eq!(client.tool_names(), before);
}

#[test]
fn a_reload_raises_and_lowers_the_requests_in_flight() {
    let config = |limits: &str| format!("component.path = {:?}\n[limits]\n{limits}", faulty());
    let sleeper = || json!({"name": "sleeps_forever"});
    let site = Site::new().config(&config("requests = 1\ntime = '1h'"));
    let mut client = Client::start(&site);
    client.request("stuck", "tools/call", sleeper());
    client.request("queued", "ping", json!({}));
    client.rpc("tools/call", reload());
    site.write("ivd.toml", config("requests = 2\ntime = '1h'"));
    assert_eq!(client.next()["id"], "queued");

    client.cancel("stuck");
    site.write("ivd.toml", config("requests = 1\ntime = '1s'"));
    client.rpc("tools/call", reload());
    client.request("slow", "tools/call", sleeper());
    client.request("behind", "ping", json!({}));
    let replies = client.finish().into_iter().filter(|message| !message["id"].is_null());
    assert_eq!(pick(&replies.collect(), &["id"]), ["slow", "behind"]);
}

#[test]
fn a_modern_client_hears_of_a_swap_on_the_subscriptions_that_asked() {
    let (site, mut client) = start();
    let tools = json!({"toolsListChanged": true});
    for (id, asked, granted) in [
        ("tools", json!({"toolsListChanged": true, "promptsListChanged": true}), &tools),
        ("cancelled", tools.clone(), &tools),
        ("prompts", json!({"promptsListChanged": true}), &json!({})),
    ] {
        client.request(id, "subscriptions/listen", with_meta(json!({"notifications": asked})));
        let first = client.next();
        assert_eq!(first["method"], "notifications/subscriptions/acknowledged");
        assert_eq!(first["params"], json!({"_meta": {SUBSCRIPTION: id}, "notifications": granted}));
    }
    client.cancel("cancelled");
    assert_eq!(client.rpc("subscriptions/listen", with_meta(json!({})))["error"]["code"], -32602);

    replace_component(&site);
    let params = json!({"_meta": {SUBSCRIPTION: "tools"}});
    assert_eq!(client.next(), json!({"jsonrpc": "2.0", "method": CHANGED, "params": params}));
    let closings = client.finish();
    assert_eq!(pick(&json!(closings), &["id"]), ["tools", "prompts"]);
    assert!(closings.iter().all(|reply| reply["result"]["_meta"][SUBSCRIPTION] == reply["id"]));
}

#[test]
fn subscriptions_have_a_limit() {
    let site = erp();
    let mut client = Client::start(&site);
    let params = with_meta(json!({"notifications": {}}));
    for id in 0..64 {
        client.request(id, "subscriptions/listen", params.clone());
        assert_eq!(client.next()["params"]["_meta"][SUBSCRIPTION], id);
    }
    assert_has(client.rpc("subscriptions/listen", params), &["64 subscriptions are open"]);
}
