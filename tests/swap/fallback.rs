//! What a new replica, which has no history, can go back to.

use super::*;

fn replica(wasm: impl AsRef<[u8]>, config: &str) -> Site {
    let site = watching("fallback = 'good.wasm'").config(config);
    site.file("good.wasm", variant(1)).file("tools.wasm", wasm)
}

#[test]
fn a_component_that_is_refused_at_the_start_leaves_the_fallback_in_service() {
    let fails_its_trial = format!("[[endpoint]]\ninstructions = '{POISON}'");
    for (wasm, why) in [(b"garbage".to_vec(), "not WebAssembly"), (poisoned(), "fails the trial")] {
        let server = replica(wasm, &fails_its_trial).serve();
        await_log(&server, why);
        assert_eq!(serving(&server), id(&variant(1)));
        let server = restart(server);
        assert_eq!(serving(&server), id(&variant(1)));
        replace(&server.site, "tools.wasm", variant(2));
        await_serving(&server, &variant(2));
    }
}

#[test]
fn one_that_passes_is_on_probation_from_the_start_and_fails_no_caller() {
    let server = replica(poisoned(), "").serve();
    for _ in 0..3 {
        assert_eq!(serving(&server), id(&poisoned()));
        assert_eq!(server.text("help_index", json!({"fault": POISON})), "hello");
    }
    assert_eq!(serving(&server), id(&variant(1)));
    await_log(&server, "rolled back");
    let server = restart(server);
    assert_eq!(serving(&server), id(&variant(1)));
    let kinds = pick(&status(&server.site)["history"], &["kind"]);
    assert_eq!(kinds, ["started", "swapped", "rolled_back"]);
}

#[test]
fn the_built_in_component_can_be_the_fallback() {
    let server = watching("fallback = 'built-in'").serve();
    assert_eq!(serving(&server), id(&variant(1)));
    component(&server.site, &["rollback"]);
    assert_eq!(server.describe("customer")["found"], true);
}

#[test]
fn a_fallback_that_could_not_serve_is_a_mistake() {
    let ran = replica(variant(2), "").file("good.wasm", "garbage").run(&["serve"]);
    assert_has(ran.stderr, &["`component.fallback`", "good.wasm", "not WebAssembly"]);
    let ran = watching("fallback = 'oci://registry.invalid/tools:1'").run(&["serve"]);
    assert_has(ran.stderr, &["must be built-in or a file"]);
}
