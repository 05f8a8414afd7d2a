//! The list of tools, and an endpoint's options for them.

use super::*;

#[test]
fn the_list_of_tools_is_under_9000_bytes_in_both_eras() {
    for reply in
        [post(&SERVER, &[], "tools/list", json!({})), modern(&SERVER, "tools/list", json!({}))]
    {
        assert_eq!(reply.json()["result"]["tools"].as_array().unwrap().len(), 14);
        assert!(reply.body.len() < 9_000, "it has {} bytes", reply.body.len());
    }
}

#[test]
fn every_tool_is_listed_as_the_strictest_clients_want() {
    let hints = json!({"readOnlyHint": true, "idempotentHint": true, "openWorldHint": false});
    for tool in SERVER.rpc("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        assert!(
            name.len() <= 64 && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
        );
        assert_eq!(keys(tool), ["name", "title", "description", "inputSchema", "annotations"]);
        assert_eq!(tool["annotations"], hints);
        assert_eq!(tool["inputSchema"]["type"], "object");
        for (key, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let is_flat = match schema["type"].as_str().unwrap() {
                "array" => schema["items"]["type"] == "string",
                kind => ["string", "integer", "boolean"].contains(&kind),
            };
            assert!(is_flat, "{name} {key}: {schema}");
        }
    }
}

#[test]
fn structured_content_is_an_endpoints_option() {
    let (structured, table) = (SERVER.at("/structured"), json!({"table": "HESAP"}));
    assert_eq!(keys(&SERVER.call(DESCRIBE, table.clone())["result"]), ["content"]);
    let result = &structured.call(DESCRIBE, table)["result"];
    assert_eq!(result["structuredContent"], SERVER.describe("HESAP"));
    assert_eq!(result["structuredContent"].to_string(), result["content"][0]["text"]);

    let guide = &structured.call("help_get", json!({"topic": "iade"}))["result"];
    assert_eq!(guide["structuredContent"], json!({"text": guide["content"][0]["text"]}));
    assert_eq!(listed(&structured, "tools/list", "outputSchema"), [r#"{"type":"object"}"#; 14]);
}

#[test]
fn the_instructions_end_with_what_is_special_about_an_endpoint() {
    let instructions = |path: &str| {
        let reply = SERVER.at(path).rpc("initialize", json!({}));
        reply["result"]["instructions"].as_str().unwrap().to_owned()
    };
    let usual = instructions("/mcp");
    assert_eq!(instructions("/structured"), format!("{usual}\n\nAmounts are in lira."));
    assert_eq!(
        instructions("/describe"),
        format!("{usual}\n\nThis endpoint offers only {DESCRIBE}.")
    );
}

#[test]
fn a_withheld_tool_looks_like_one_that_does_not_exist() {
    let endpoint = SERVER.at("/describe");
    assert_eq!(listed(&endpoint, "tools/list", "name"), [DESCRIBE]);
    let (code, unknown) = SERVER.error("ivd__nothing", json!({}));
    let withheld = endpoint.error(SEARCH, json!({"text": "HESAP"}));
    assert_eq!(withheld, (code, unknown.replace("ivd__nothing", SEARCH)));
}

#[test]
fn a_key_given_twice_carries_no_withheld_tool_to_the_component() {
    for (rest, want) in [
        (
            r#""method":"tools/call","params":{"name":"ivd__describe_table","name":"help_index"}"#,
            (200, -32602),
        ),
        (r#""method":"ping","method":"tools/call","params":{"name":"help_index"}"#, (400, -32600)),
    ] {
        let reply =
            SERVER.at("/describe").send("POST", format!(r#"{{"jsonrpc":"2.0","id":1,{rest}}}"#));
        assert_eq!(outcome(&reply), want);
        assert_eq!(reply.header("x-ivd-component"), None);
    }
}

#[test]
fn without_a_database_only_the_guides_are_offered() {
    let empty = Site::new().config("").serve();
    assert_eq!(listed(&empty, "resources/templates/list", "name"), ["help"]);
    assert_eq!(listed(&empty, "prompts/list", "name"), [""; 0]);
    assert!(listed(&empty, "resources/list", "uri").contains(&"ivd://help/start".to_owned()));
}
