//! A version that passes its trial, and then fails.

use super::*;

const NOVEL: &str = "ivd__novel";

/// `audit` is in its second version, which has one more tool and panics on poison.
fn on_probation(config: &str) -> Served {
    let server = audited(config).file("plugins/other.wasm", plugin(OTHER, "other")).serve();
    let second = with(json!({"tools": [AUDIT, NOVEL], "says": "v2", "on_poison": "panics"}));
    replace(&server.site, "plugins/audit.wasm", second);
    await_log(&server, "swapped the plugin audit");
    server
}

#[test]
fn the_previous_version_answers_for_it_until_it_alone_is_rolled_back_for_good() {
    let server = on_probation("");
    assert_eq!(status(&server.site, "audit")["on_probation"], true);
    for _ in 0..3 {
        assert_eq!(says(&server, AUDIT), "v2");
        assert_eq!(server.text(AUDIT, deed("poison")), "v1");
    }
    assert_eq!(says(&server, AUDIT), "v1");
    await_log(&server, "rolled back");

    let server = restart(server);
    assert_eq!(says(&server, AUDIT), "v1");
    let history = &status(&server.site, "audit")["history"];
    assert_eq!(pick(history, &["kind"]), ["started", "swapped", "rolled_back"]);
    assert_has(&history[2]["reason"], &["it failed 3 of", "the well is dry"]);
    assert_eq!(pick(&status(&server.site, "other")["history"], &["kind"]), ["started"]);
}

#[test]
fn a_tool_that_only_the_faulting_version_has_is_never_called_unknown() {
    let server = restart(on_probation(""));
    let told = |server: &Server, words| {
        let (code, message) = server.error(NOVEL, deed("poison"));
        assert_eq!(code, -32603);
        assert_has(message, &["The plugin audit", words]);
    };
    (0..3).for_each(|_| told(&server, "the well is dry"));
    told(&server, "was rolled back");
    assert_eq!(plugin_tools(&server), [AUDIT, OTHER]);
    await_log(&server, "rolled back");
    told(&server, "was rolled back");
    let server = restart(server);
    told(&server, "was rolled back");

    replace(&server.site, "plugins/audit.wasm", plugin(NOVEL, "v3"));
    await_saying(&server, NOVEL, "v3");
}

#[test]
fn a_call_that_fails_both_versions_or_that_it_only_refuses_unseats_neither() {
    let server = on_probation("");
    for _ in 0..4 {
        assert_has(server.error(AUDIT, deed("panics")).1, &["the well is dry"]);
        refusal(&server, AUDIT, deed("refuses"));
    }
    assert_eq!(says(&server, AUDIT), "v2");
}

#[test]
fn without_a_probation_a_fault_is_an_error_and_no_more() {
    let server = on_probation("component.probation = 0");
    (0..4).for_each(|_| assert_eq!(server.error(AUDIT, deed("poison")).0, -32603));
    assert_eq!(says(&server, AUDIT), "v2");
}
