//! What a plugin is given, and what becomes of its answer.

use super::*;

#[test]
fn its_tool_is_listed_after_the_built_in_ones_and_takes_a_database() {
    let server = audited("").sqlite("SECOND", "CREATE TABLE lone (x)").serve();
    let tools = listing(&server);
    assert_eq!(pick(&tools.clone().into(), &["name"]).len(), listing(&serve(SHOP)).len() + 1);
    let last = tools.last().unwrap();
    assert_eq!(
        (&last["name"], &last["annotations"]["readOnlyHint"]),
        (&json!(AUDIT), &json!(true))
    );
    assert_eq!(last["inputSchema"]["properties"]["database"]["type"], "string");

    let tables = |database| json!({"do": "lists_tables", "database": database});
    assert_eq!(server.text(AUDIT, tables("db")), "customer order");
    assert_eq!(server.text(AUDIT, tables("second")), "lone");
    assert_eq!(
        server.error(AUDIT, tables("none")),
        server.error("ivd__list_tables", tables("none"))
    );
    logged(&server, &[AUDIT, r#"database="SECOND""#]);
}

#[test]
fn with_no_database_only_the_tools_that_need_none_are_listed() {
    let wasm = with(json!({"tools": [AUDIT, "help_audit"], "says": "v1"}));
    let server = Site::new().config("plugins = '.'").file("audit.wasm", wasm).serve();
    assert_eq!(plugin_tools(&server), ["help_audit"]);
    assert_eq!(says(&server, "help_audit"), "v1");
}

#[test]
fn arguments_are_held_to_its_schema_before_it_runs() {
    let properties = json!({
        "do": {"type": "string"},
        "limit": {"type": "integer", "maximum": 9, "default": 3},
        "kind": {"enum": ["TABLE", "VIEW"]},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["do"]});
    let wasm = with(json!({"tools": [AUDIT], "schema": schema.to_string()}));
    let server = audited("").file("plugins/audit.wasm", wasm).serve();
    assert_eq!(
        server.result(AUDIT, json!({"do": "echoes", "kind": "view", "unknown": 1})),
        json!({"do": "echoes", "kind": "VIEW", "limit": 3, "database": "DB"})
    );
    assert_eq!(server.result(AUDIT, json!({"do": "echoes", "limit": "7"}))["limit"], 7);
    for (arguments, why) in [
        (json!({}), "`do` is missing"),
        (json!({"do": "panics", "limit": 10}), "`limit` must be at most 9"),
        (json!({"do": "panics", "limit": [1]}), "`limit` must be of the type integer"),
        (json!({"do": "panics", "kind": "index"}), "`kind` must be one of"),
    ] {
        let (code, message) = server.error(AUDIT, arguments);
        assert_eq!(code, -32602);
        assert_has(message, &[why]);
    }
}

#[test]
fn the_toolkit_finds_quotes_joins_and_calls_the_built_in_tools() {
    let server = audited("").serve();
    assert_eq!(
        server.text(AUDIT, json!({"do": "writes_sql", "table": "ORDER"})),
        r#"SELECT id, customer_id FROM "order" JOIN customer ON "order".customer_id = customer.id"#
    );
    let misspelt = json!({"do": "writes_sql", "table": "custmer"});
    assert_has(refusal(&server, AUDIT, misspelt), &["custmer", "customer"]);
    let arguments = json!({"do": "calls_built_in", "tool": DESCRIBE, "table": "customer"});
    assert_eq!(server.result(AUDIT, arguments), server.describe("customer"));
    // A call that came round to a plugin again would have no end.
    let circle = json!({"do": "calls_built_in", "tool": AUDIT});
    assert_has(refusal(&server, AUDIT, circle), &["built-in tool", AUDIT]);
}

#[test]
fn its_error_is_a_result_its_long_answer_is_cut_and_its_log_lines_name_it() {
    let server = audited("[[endpoint]]\nstructured_output = true").serve();
    assert_eq!(refusal(&server, AUDIT, deed("refuses")), "Ask for another table.");
    assert!((90_000..=100_000).contains(&server.text(AUDIT, deed("answers_200_kb")).len()));
    assert_eq!(server.call(AUDIT, json!({}))["result"]["structuredContent"], json!({"text": "v1"}));
    server.text(AUDIT, deed("logs"));
    logged(&server, &["a word from the plugin", r#"plugin="audit""#]);
}

#[test]
fn its_index_is_made_once_for_each_version_and_snapshot_and_outlasts_a_restart() {
    let site = audited("cache.folder = 'cache'").with("max_age = 0\nmax_wait = '1m'");
    let server = site.serve();
    let index = |server: &Server| server.text(AUDIT, deed("reads_its_index"));
    let runs = |server: &Server| {
        // The log is written in order, so a later line shows that the earlier ones are there.
        server.text(AUDIT, deed("logs"));
        await_log(server, "a word from the plugin");
        server.process.log().matches("indexed the catalog").count()
    };
    assert_eq!([index(&server), index(&server)], ["v1: customer order"; 2]);
    assert_eq!(runs(&server), 1);

    server.site.execute("DB", "CREATE TABLE added (x)");
    assert_eq!(index(&server), "v1: added customer order");
    replace(&server.site, "plugins/audit.wasm", plugin(AUDIT, "v2"));
    await_log(&server, "swapped the plugin audit");
    assert_eq!(index(&server), "v2: added customer order");

    let server = restart(server);
    assert_eq!((&*index(&server), runs(&server)), ("v2: added customer order", 0));
}
