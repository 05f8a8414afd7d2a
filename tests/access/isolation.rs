//! Searches all that one role gets for what only another may see.

use super::roles::{COMPANY, LIST, ROLES, config};
use super::*;

const AUDIT: &str = "ivd__audit";

/// Those of the plugin that read the catalog, its own index and the toolkit.
const DEEDS: [&str; 5] =
    ["lists_tables", "lists_columns", "reads_its_index", "writes_sql", "calls_built_in"];

const ANNOTATIONS: &str = "
    [table.staff]\nfilter = 'zqsalary > 0'
    [table.staff.column.zqsalary]\nvalues = '1=zqlow|2=zqhigh'\ncaption.en = 'zqwage'
    [table.orders.column.staff_id]\nattributes.ns.lookup = 'zqpayroll.zqnet'
    [term.zqgross]\ndefinition = 'The zqnet before tax'\nsynonyms = ['salary']\ntables = ['zqpayroll']";

const SAVED_SQL: &str = "-- Which staff have a zqbonus?
    SELECT name FROM staff s JOIN zqpayroll p ON p.zqnet = s.zqsalary;";

/// Those with `xq` are a letter from a hidden name, which a suggestion would give.
const TEXTS: [&str; 10] = [
    "staff",
    "orders",
    "costs",
    "paid",
    "salary",
    "q",
    "xqpayroll",
    "staff.xqsalary",
    "SELECT xqsalary FROM staff",
    "SELECT * FROM xqpayroll",
];

/// What tells the one who may see it all. Without these, the search would prove nothing.
const WAYS: [&str; 12] = [
    "initialize",
    "resources/list",
    "resources/read",
    "prompts/get",
    "completion/complete",
    DESCRIBE,
    SEARCH,
    LIST,
    "ivd__find_tables",
    "ivd__overview",
    "ivd__check_sql",
    "ivd__join_path",
];

fn listed(endpoint: &Endpoint, method: &str, key: &str) -> Vec<Value> {
    endpoint.rpc(method, json!({}))["result"][key].as_array().unwrap().clone()
}

/// Every tool with every text for each argument that it needs, in each of its forms.
fn tool_calls(endpoint: &Endpoint) -> Vec<String> {
    let forms = [("", ""), ("scope", "ALL"), ("sections", "all"), ("format", "ddl")];
    let mut calls = Vec::new();
    for tool in listed(endpoint, "tools/list", "tools") {
        let schema = &tool["inputSchema"];
        let takes = |name: &str| name.is_empty() || schema["properties"][name].is_object();
        for (text, (option, choice)) in TEXTS.iter().flat_map(|it| forms.map(|form| (it, form))) {
            let mut arguments = json!({ option: choice });
            for name in schema["required"].as_array().into_iter().flatten() {
                let name = name.as_str().unwrap();
                let is_list = schema["properties"][name]["type"] == "array";
                arguments[name] = if is_list { json!([text, "orders"]) } else { json!(text) };
            }
            let call = || Endpoint::tool_message(tool["name"].as_str().unwrap(), arguments);
            calls.extend(takes(option).then(call));
        }
    }
    for (deed, text) in DEEDS.iter().flat_map(|deed| TEXTS.map(|text| (deed, text))) {
        let tool = if text == "q" { "ivd__overview" } else { DESCRIBE };
        let arguments = json!({"do": deed, "table": text, "tool": tool});
        calls.push(Endpoint::tool_message(AUDIT, arguments));
    }
    calls
}

fn other_requests(endpoint: &Endpoint) -> Vec<String> {
    let mut requests = Vec::new();
    let mut ask = |method, params| requests.push(Endpoint::message(method, params));
    let mut references = Vec::new();
    for prompt in listed(endpoint, "prompts/list", "prompts") {
        for text in TEXTS {
            let names = pick(prompt.get("arguments").unwrap_or(&json!([])), &["name"]);
            let value = |name: &str| json!(if name == "database" { "DB" } else { text });
            let arguments = Value::Object(names.iter().map(|it| (it.clone(), value(it))).collect());
            ask("prompts/get", json!({"name": prompt["name"], "arguments": arguments}));
        }
        references.push(json!({"type": "ref/prompt", "name": prompt["name"]}));
    }
    for template in listed(endpoint, "resources/templates/list", "resourceTemplates") {
        references.push(json!({"type": "ref/resource", "uri": template["uriTemplate"]}));
    }
    for (reference, name) in references.iter().flat_map(|it| [(it, "table"), (it, "column")]) {
        let context = json!({"arguments": {"database": "DB", "table": "staff"}});
        let argument = json!({"name": name, "value": ""});
        let params = json!({"ref": reference, "argument": argument, "context": context});
        ask("completion/complete", params);
    }
    for path in ["table/DB/staff", "table/DB/xqpayroll", "column/DB/staff/xqsalary"] {
        ask("resources/read", json!({"uri": format!("ivd://{path}")}));
    }
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    for method in ["tools/list", "prompts/list", "resources/list", "resources/templates/list"] {
        ask(method, json!({}));
    }
    requests
}

/// The narrow role asks each thing right after the wide one, whose index and kept reply are then
/// there to be had.
#[track_caller]
fn search(server: &Server, [wide, narrow]: [&str; 2]) {
    let console = bearing(&server.at("/mcp/console/mcp"), narrow);
    let (wide, narrow) = (bearing(server, wide), bearing(server, narrow));
    let mut requests = [tool_calls(&wide), other_requests(&wide)].concat();
    requests.sort();
    requests.dedup();
    requests.retain(|request| {
        let all = wide.send("POST", request).body;
        for reply in [&narrow, &console].map(|it| it.send("POST", request)) {
            let whole = format!("{reply:?}").to_lowercase();
            assert!(reply.status == 200 && !whole.contains("zq"), "{request} gave {whole}");
            assert!(!whole.contains("vault") && !all.contains("vault"), "{request}");
        }
        assert_eq!(wide.send("POST", request).body, all, "{request}");
        all.contains("zq")
    });
    assert_has(requests.concat(), &[&WAYS[..], &DEEDS].concat());
    assert_eq!(narrow.describe("zqpayroll")["found"], false);
}

#[test]
fn nothing_that_one_role_gets_holds_what_only_another_may_see() {
    let site = Site::new()
        .config("plugins = 'plugins'\n[cache]\nfolder = 'cache'")
        .config(&config(ROLES))
        .file("plugins/audit.wasm", AUDIT_PLUGIN)
        .file("a.toml", ANNOTATIONS)
        .file("sql/bonus.sql", SAVED_SQL)
        .sqlite("DB", COMPANY)
        .with("annotations = 'a.toml'\nsaved_sql = 'sql'\nmax_wait = '1m'");
    assert!(site.run(&["check"]).ok);
    let start = || site.start(&mut site.command(&["serve"]));

    let server = start();
    search(&server, [ALICE, BOB]);
    logged(&server, &[r#"caller="bob""#, r#"role="sales""#, "kept=true"]);
    // Each role's copy and indexes are now made ahead, from those of the last snapshot.
    site.execute("DB", "CREATE TABLE memo (slip_id INTEGER REFERENCES zqpayroll)");
    eventually("the new table", || bearing(&server, BOB).describe("memo")["found"] == true);
    search(&server, [ALICE, BOB]);
    drop(server);

    // The two change places, and all that they get comes from the disk.
    let swapped = std::fs::read_to_string(site.path("ivd.toml"))
        .unwrap()
        .replace("['alice']", "['bob']")
        .replace("'hr'", "'@'")
        .replace("'sales'", "'hr'")
        .replace("'@'", "'sales'");
    site.write("ivd.toml", swapped);
    let server = start();
    search(&server, [BOB, ALICE]);
    let log = server.process.log();
    assert_has(&log, &["found a snapshot on disk"]);
    assert!(!log.contains("loaded the catalog") && !log.contains("indexed the catalog"), "{log}");
}
