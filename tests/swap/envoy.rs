//! Swaps inside Envoy.

use super::*;
use crate::embedding::inside_envoy;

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
