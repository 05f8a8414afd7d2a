//! Swaps inside Envoy.

use super::*;
use crate::embedding::inside_envoy;
use crate::plugins::{self, plugin};

#[test]
fn a_watched_file_and_the_admin_listener_swap_under_load_with_no_failed_request() {
    let envoy = inside_envoy(watching(ADMIN));
    let hello = || assert_eq!(envoy.text("help_index", json!({})), "hello");
    under_load(4, hello, || {
        for number in 2..5 {
            replace(&envoy.site, "tools.wasm", variant(number));
            await_serving(&envoy, &variant(number));
        }
        let reply = admin(&envoy, "/component/swap").send("POST", variant(5));
        assert_eq!((reply.status, serving(&envoy)), (200, id(&variant(5))), "{reply:?}");
        component(&envoy.site, &["rollback"]);
        await_serving(&envoy, &variant(4));
    });
}

#[test]
fn plugins_come_change_and_go_under_load_with_no_failed_request() {
    const TOOL: &str = "ivd__audit";
    let site = Site::new().config("plugins = 'plugins'").config(ADMIN).sqlite("DB", SHOP);
    let envoy = inside_envoy(site.file("plugins/audit.wasm", plugin(TOOL, "v1")));
    let says = || envoy.text(TOOL, json!({}));
    let has_other = || envoy.rpc("tools/list", json!({})).to_string().contains("ivd__other");
    let calls = || {
        assert!(["v1", "v2", "v3"].contains(&says().as_str()));
        assert_eq!(envoy.describe("customer")["found"], true);
    };
    under_load(2, calls, || {
        replace(&envoy.site, "plugins/audit.wasm", plugin(TOOL, "v2"));
        eventually("the new file", || says() == "v2");
        let reply = admin(&envoy, "/plugin/add?name=audit").send("POST", plugin(TOOL, "v3"));
        assert_eq!((reply.status, says().as_str()), (200, "v3"), "{reply:?}");
        plugins::command(&envoy.site, &["rollback", "audit"]);
        eventually("the rollback", || says() == "v2");

        replace(&envoy.site, "plugins/other.wasm", plugin("ivd__other", "hello"));
        eventually("a second plugin", has_other);
        std::fs::remove_file(envoy.site.path("plugins/other.wasm")).unwrap();
        eventually("its removal", || !has_other());
    });
}
