//! Huge catalogs and huge arguments give results of a bounded size, which say what they cut.

use crate::support::*;
use std::sync::LazyLock;

const MAX_BYTES: usize = 100_000;

/// `wordy` has more text than a guest has memory, and `many_*` more rows than a result holds.
static SERVER: LazyLock<Served> = LazyLock::new(|| {
    let numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)";
    let (long, prose) = ("x".repeat(220), "printf('fee %.*c', 140000, ' ') || i");
    let script = format!(
        "CREATE TABLE IVD$V_TABLES AS {numbers}
         SELECT 'many_{long}' || i TABLE_NAME, 'TABLE' TABLE_TYPE, NULL DESCRIPTION FROM n
         UNION ALL SELECT 'wordy', 'TABLE', printf('%.*c', 150000, '\"');
         CREATE VIEW IVD$V_COLUMNS AS {numbers}
         SELECT 'wordy' TABLE_NAME, 'c' || i COLUMN_NAME, i ORDINAL_POSITION, 'INT' DATA_TYPE,
           1 IS_NULLABLE, NULL DEFAULT_VALUE, NULL DESCRIPTION FROM n;
         CREATE VIEW IVD$OBJECTS AS {numbers}
         SELECT 'COLUMN' OBJECT_TYPE, 'c' || i OBJECT_NAME, 'wordy' PARENT_NAME,
           {prose} DESCRIPTION, 0 SYSTEM_FLAG FROM n;
         CREATE VIEW IVD$V_ATTRIBUTES AS {numbers}
         SELECT 'wordy' TABLE_NAME, NULL COLUMN_NAME, 'a' || i ATTRIBUTE_NAME,
           '{long}' ATTRIBUTE_VALUE, NULL FILTER_TEXT FROM n"
    );
    let site = Site::new().config("help = 'help'\nlimits = { compute = '100s', time = '100s' }");
    let site = site.file("help/long.md", "# Long\n".to_owned() + &"word ".repeat(100_000));
    site.sqlite("ERP", ERP).sqlite("HUGE", &script).with("max_age = '1h'").serve()
});

#[track_caller]
fn bounded(tool: &str, mut arguments: Value) -> Value {
    arguments["database"] = "HUGE".into();
    let text = SERVER.text(tool, arguments);
    assert!(text.len() <= MAX_BYTES, "{tool} gave {} bytes", text.len());
    serde_json::from_str(&text).unwrap_or(text.into())
}

#[test]
fn a_search_in_long_descriptions_shortens_them_and_pages_to_the_end() {
    let search = |limit, offset| {
        bounded(
            SEARCH,
            json!({"text": "fee", "scope": "DESCRIPTION", "limit": limit, "offset": offset}),
        )
    };
    let first = search(50, 0);
    assert_eq!(first["byDescription"].as_array().unwrap().len(), 50);
    assert_has(&first["notes"], &["texts over", "DESCRIPTION"]);

    let mut names = Vec::new();
    while names.len() < 500 {
        let page = search(500, names.len());
        names.extend(pick(&page["byDescription"], &["OBJECT_NAME"]));
        assert_eq!(page["truncated"], names.len() < 500);
        if names.len() < 500 {
            assert_has(&page["notes"], &[&format!("offset {}", names.len())]);
        }
    }
    names.sort();
    names.dedup();
    assert_eq!(names.len(), 500);
}

#[test]
fn lists_descriptions_attributes_and_guides_say_what_they_cut() {
    let listed = bounded("ivd__list_tables", json!({"limit": 500}));
    let rows = listed["tables"].as_array().unwrap().len();
    assert_has(&listed["notes"][0], &[&format!("Call again with offset {rows} ")]);
    for format in ["json", "ddl"] {
        assert_has(bounded(DESCRIBE, json!({"table": "wordy", "format": format})), &["…"]);
    }
    let attributes = bounded(EFFECTIVE, json!({"object": "wordy"}));
    assert_has(&attributes["notes"], &["attributes (500 rows in all)"]);
    assert_has(bounded("help_get", json!({"topic": "long"})), &["of 500007 bytes"]);
}

#[test]
fn resources_and_prompts_are_bounded_too() {
    let read = SERVER.rpc("resources/read", json!({"uri": "ivd://help/long"}));
    let question =
        json!({"name": "draft_query", "arguments": {"question": "why ".repeat(200_000)}});
    let prompt = SERVER.rpc("prompts/get", question);
    for text in [&read["result"]["contents"][0], &prompt["result"]["messages"][0]["content"]] {
        let text = text["text"].as_str().unwrap();
        assert!(text.len() <= MAX_BYTES && text.ends_with("bytes.]"), "{}", text.len());
    }

    let tables: String =
        (0..120).map(|n| format!("CREATE TABLE t{n}{} (a);", "x".repeat(2000))).collect();
    let server = serve(&tables);
    let (mut page, mut tables) = (json!({"nextCursor": ""}), 0);
    while page["nextCursor"].is_string() {
        page = server.rpc("resources/list", json!({"cursor": page["nextCursor"]}))["result"].take();
        assert!(page.to_string().len() <= MAX_BYTES + 1000);
        tables +=
            pick(&page["resources"], &["uri"]).iter().filter(|it| it.contains("table/")).count();
    }
    assert_eq!(tables, 120);
    let typed = json!({
        "ref": {"type": "ref/prompt", "name": "explain_table"},
        "argument": {"name": "table", "value": "t"},
    });
    let completion = &server.rpc("completion/complete", typed)["result"]["completion"];
    assert_eq!(
        (completion["values"].as_array().unwrap().len(), &completion["hasMore"]),
        (49, &json!(true))
    );
}

#[test]
fn no_long_argument_makes_a_tool_fault() {
    let fill = |letters: &str, bytes: usize| letters.repeat(bytes / letters.len());
    let mut texts = Vec::new();
    for letters in ["a", "ş", "\u{307}", "*a", "a.", "\"", "a "] {
        texts.extend([fill(letters, 1000), fill(letters, 2000), fill(letters, 190_000)]);
        for name in [fill(letters, 4098), fill(letters, 90_000)] {
            let name = format!("\"{}\"", name.replace('"', ""));
            texts.push(format!("SELECT {name}, {name}() FROM HESAP"));
            texts.push(format!("SELECT 1 FROM {name} JOIN {name}.HESAP"));
        }
    }
    for tool in SERVER.rpc("tools/list", json!({}))["result"]["tools"].as_array().unwrap() {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        let required = schema["required"].as_array().into_iter().flatten();
        let usual: Value = required.map(|key| (key.as_str().unwrap(), "HESAP")).collect();
        for (key, property) in schema["properties"].as_object().unwrap() {
            let is_text = property["type"] != "integer" && property["enum"].is_null();
            // Only SQL may be long enough for the last of these to get past the first check.
            for text in texts.iter().filter(|text| is_text && (key == "sql" || text.len() <= 2000))
            {
                let mut arguments = usual.clone();
                arguments[key] = json!(text);
                let reply = SERVER.call(name, arguments);
                assert_ne!(reply["error"]["code"], -32603, "{name}, {key} = {text:.40}: {reply}");
            }
        }
    }
}
