//! Files that were built or packed earlier still work. The fixtures must never be changed.

use super::{RELEASED, SHOP, select_of_order};
use crate::pack::OUTPUT;
use crate::pack::runtime::serve_packed;
use crate::support::*;

#[test]
fn a_plugin_that_was_built_for_the_first_world_answers() {
    let site = Site::new().config("plugins = 'plugins'").sqlite("SHOP", SHOP);
    let served = site.file("plugins/reports.wasm", RELEASED).serve();
    assert_eq!(served.result("ivd__reports_select", json!({"table": "order"})), select_of_order());
}

/// It holds the component of `swap-1`, whose one tool can name the tables that it sees.
#[test]
fn a_packed_component_of_format_1_answers_on_another_runtime_and_on_ours() {
    let site = Site::new().file(OUTPUT, include_bytes!("../fixtures/compat/packed-1.wasm"));
    let (_runtime, packed) = serve_packed(&site);
    let ours = site.start(&mut site.command(&["serve", "--component", OUTPUT]));
    for endpoint in [&packed, &*ours] {
        let seen = endpoint.text("help_index", json!({"fault": "looks_around"}));
        assert_has(seen, &[r#"["customer", "order"]"#]);
    }
}
