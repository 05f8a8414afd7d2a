//! A bad plugin is refused or contained, in words that name it.

use super::*;

const STRICT: &str = "[[plugin]]\nname = 'audit'
    limits = { compute = '200ms', memory = '4 MiB', prepare_memory = '4 MiB' }";

#[test]
fn a_fault_fails_its_own_call_alone_and_says_what_to_do() {
    let site = audited(STRICT).config(ADMIN).file("plugins/other.wasm", plugin(OTHER, "other"));
    let server = site.serve();
    for (fault, words) in [
        ("spins", &["`limits.compute`", "[plugin.limits] can raise it"][..]),
        ("eats_memory", &["`limits.memory`", "[plugin.limits] can raise it"]),
        ("takes_8_mib", &["`limits.memory`"]),
        ("panics", &["the well is dry", "deeds.rs", "in Rust"]),
        ("answers_no_text", &["answered with no text", "in Rust, return Ok with some text"]),
        ("answers_2_mb", &["over 1 MiB"]),
    ] {
        let (code, message) = server.error(AUDIT, deed(fault));
        assert_eq!(code, -32603);
        assert_has(message, &[&["The plugin audit"], words].concat());
        assert_eq!([says(&server, AUDIT), says(&server, OTHER)], ["v1", "other"]);
        assert_eq!(server.describe("customer")["found"], true);
    }
    // The limits are that plugin's alone, and its faults are not the component's.
    assert_eq!(server.text(OTHER, deed("takes_8_mib")), (8 << 20).to_string());
    (0..6).for_each(|_| drop(server.error(AUDIT, deed("panics"))));
    assert_eq!(admin(&server, "/readyz").send("GET", "").body, "ok\n");
    logged(&server, &[r#"plugin="audit""#, r#"fault="compute""#]);
}

#[test]
fn one_that_sleeps_has_a_time_limit_of_its_own() {
    let config = "[[plugin]]\nname = 'audit'\nlimits.time = '2s'\n[limits]\ntime = '1h'";
    let server = audited(config).serve();
    assert_has(server.error(AUDIT, deed("sleeps")).1, &["The plugin audit", "`limits.time`"]);
}

#[test]
fn what_is_no_plugin_lists_bad_tools_or_fails_its_trial_is_refused_and_the_old_one_stays() {
    let server = audited(STRICT).config(ADMIN).serve();
    let one_tool = |key: &str, value: &str| with(json!({"tools": [AUDIT], key: value}));
    let schema = |text| one_tool("schema", text);
    for (wasm, why) in [
        (b"<html>".to_vec(), "it is not WebAssembly"),
        (wat::parse_str("(component)").unwrap(), "does not export ivd:mcp/tools"),
        (std::fs::read(faulty()).unwrap(), "`ivd-mcp component swap` takes those"),
        (with(json!({"tools": []})), "it lists no tools"),
        (
            with(json!({"tools": ["t"], "count": 10_000, "schema": "{}", "description": "d"})),
            "it lists 10000 tools",
        ),
        (with(json!({"tools": [AUDIT, AUDIT]})), "twice"),
        (plugin("two words", ""), "the name must be"),
        (plugin("reload_tools", ""), "the host's own tool"),
        (one_tool("description", " "), "no description"),
        (schema("{"), "the input schema is not JSON"),
        (schema(r#"{"type":"array"}"#), "the input schema must have"),
        (schema(r#"{"type":"object","properties":{"a":{"type":"text"}}}"#), "/properties/a/type"),
        (schema(r#"{"type":"object","required":["a"]}"#), "names from `properties`"),
        (one_tool("on_list", "spins"), "asked for its tools, it went over the limit"),
        (one_tool("on_list", "lists_built_in"), "outside a tool's call"),
        (one_tool("on_prepare", "eats_memory"), "indexing DB: it went over the limit"),
        (one_tool("on_call", "panics"), "the well is dry"),
        (one_tool("on_call", "refuses"), "it answers with the error"),
        (plugin(AUDIT, ""), "answered with no text"),
    ] {
        let (status, body) = post(&server, "add?name=audit", wasm);
        assert_eq!(status, 422, "{why}: {body}");
        assert_has(body, &["the plugin audit is refused", why]);
        assert_eq!(says(&server, AUDIT), "v1");
    }
    let swap = admin(&server, "/component/swap").send("POST", plugin(AUDIT, "v1"));
    assert_has(swap.body, &["`ivd-mcp plugin add` takes those"]);
    assert_has(post(&server, "add?name=../up", plugin(OTHER, "other")).1, &["a plugin's name"]);
    assert_eq!(post(&server, "add", plugin(OTHER, "other")).0, 400);
}

#[test]
fn an_index_that_cannot_be_made_fails_only_the_calls_that_read_it() {
    let wasm = with(json!({"tools": [AUDIT], "says": "v1", "on_prepare": "eats_memory"}));
    let server = audited(STRICT).file("plugins/audit.wasm", wasm).serve();
    let why = refusal(&server, AUDIT, deed("reads_its_index"));
    assert_has(why, &["the plugin audit", "`limits.prepare_memory`"]);
    assert_eq!(says(&server, AUDIT), "v1");
    assert_has(server.text("ivd__find_tables", json!({"question": "customer"})), &["customer"]);
}

#[test]
fn the_mistakes_of_a_config_are_named() {
    let config = "[[plugin]]\nname = 'a b'\n[[plugin]]\nname = 'c'\npath = 'https://example.com/c'
        [[plugin]]\nname = 'c'\nlimits.memory = '1 KiB'\n[[plugin]]\npath = 'd.wasm'";
    let problems =
        ["a plugin's name", "start with oci://", "another plugin", "1 MiB", "is missing"];
    assert_has(Site::new().config(config).run(&["serve"]).stderr, &problems);
}
