//! A packed component answers as the live host does, byte for byte.

use super::pack;
use super::runtime::{TOKEN, pack_worker, serve_packed, workerd};
use crate::support::*;
use ivd_testbed::process::Daemon;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// One endpoint of one config, live and packed.
struct Twins {
    live: Endpoint,
    packed: Endpoint,
    /// On workerd.
    worker: Option<(Endpoint, Server)>,
    _servers: (Daemon, Served),
}

/// With one plugin, as `plugin new` writes it.
static DEMO: LazyLock<Twins> = LazyLock::new(|| {
    let site = Site::new().config("plugins = 'plugins'");
    let site = site.config(include_str!("../../host/assets/demo.toml"));
    let plugin = include_bytes!("../fixtures/compat/scaffold-1.wasm");
    let site = site.file("plugins/reports.wasm", plugin);
    site.write("annotations.toml", include_str!("../../host/assets/demo-annotations.toml"));
    site.write("queries.sql", include_str!("../../host/assets/demo-queries.sql"));
    site.execute("demo", include_str!("../../host/assets/demo.sql"));
    let ran = pack_worker(&site, "worker");
    assert!(ran.ok, "{ran:?}");
    let workerd = workerd(&site, &[("IVD_MCP_TOKEN", TOKEN)]);
    let worker = workerd.with_header("authorization", &format!("Bearer {TOKEN}"));
    Twins { worker: Some((worker, workerd)), ..Twins::new(site, "/mcp") }
});

impl Twins {
    fn new(site: Site, path: &str) -> Self {
        pack(&site, &["--endpoint", path]);
        let (runtime, packed) = serve_packed(&site);
        let served = site.serve();
        Self { live: served.at(path), packed, worker: None, _servers: (runtime, served) }
    }

    /// The reply, which all must have spelled alike.
    #[track_caller]
    fn rpc(&self, method: &str, params: Value) -> Value {
        let message = Endpoint::message(method, params);
        let live = self.live.send("POST", &message);
        for twin in [&self.packed].into_iter().chain(self.worker.as_ref().map(|it| &it.0)) {
            let reply = twin.send("POST", &message);
            assert_eq!((reply.status, &reply.body), (live.status, &live.body), "{message}");
        }
        live.json()
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        self.rpc("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    /// The text of a call that must succeed.
    #[track_caller]
    fn text(&self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments);
        text_of(&reply).unwrap_or_else(|| panic!("{tool} failed: {reply}")).to_owned()
    }

    fn tools(&self) -> BTreeSet<String> {
        pick(&self.rpc("tools/list", json!({}))["result"]["tools"], &["name"]).into_iter().collect()
    }

    fn initialize(&self) -> Value {
        let client = json!({"name": "test", "version": "1"});
        let params =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        self.rpc("initialize", params)
    }
}

fn text_of(reply: &Value) -> Option<&str> {
    reply["result"]["content"][0]["text"].as_str().filter(|_| reply["result"]["isError"] != true)
}

/// As the database itself lists them.
fn demo_tables() -> Vec<String> {
    let database = rusqlite::Connection::open(DEMO._servers.1.site.path("demo.db")).unwrap();
    let sql = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view')";
    let mut names = database.prepare(sql).unwrap();
    names.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn calls_about(table: &str) -> Vec<(&'static str, Value)> {
    vec![
        (DESCRIBE, json!({"table": table})),
        (DESCRIBE, json!({"table": table.to_lowercase(), "format": "ddl"})),
        (DESCRIBE, json!({"table": format!("{table}X")})),
        (EFFECTIVE, json!({"object": table})),
        (SEARCH, json!({"text": table, "scope": "ALL"})),
        ("ivd__list_tables", json!({"pattern": format!("{table}*")})),
        ("ivd__find_tables", json!({"question": table})),
        ("ivd__overview", json!({"area": table})),
        ("ivd__join_path", json!({"tables": [table, "CARI"]})),
        ("ivd__diagram", json!({"tables": [table]})),
        ("ivd__check_sql", json!({"sql": format!("SELECT ADI, TARIHH FROM \"{table}\"")})),
        ("ivd__describe_object", json!({"name": table})),
        ("ivd__reports_select", json!({"table": table})),
    ]
}

#[test]
fn every_tool_gives_the_live_hosts_bytes_for_every_table_of_the_demo() {
    let tables = demo_tables();
    assert!(tables.len() > 30, "{tables:?}");
    let others = [
        ("help_index", json!({})),
        ("help_get", json!({"topic": "view-first"})),
        ("help_search", json!({"text": "view"})),
        ("ivd__list_databases", json!({})),
        ("ivd__overview", json!({})),
        ("ivd__find_tables", json!({"question": "müşterilerin ödenmemiş faturaları"})),
        ("ivd__describe_object", json!({"name": "TR_FATURA_SATIR_TOPLAM"})),
        ("ivd__describe_object", json!({"name": "IX_FATURA_ACIK"})),
        (EFFECTIVE, json!({"object": "FATURA.VADE"})),
        (DESCRIBE, json!({"table": "CARI", "database": "elsewhere"})),
    ];
    let mut succeeded = BTreeSet::new();
    for (tool, arguments) in tables.iter().flat_map(|table| calls_about(table)).chain(others) {
        if text_of(&DEMO.call(tool, arguments)).is_some() {
            succeeded.insert(tool.to_owned());
        }
    }
    assert_eq!(succeeded, DEMO.tools(), "every tool needs a call here that succeeds");
}

#[test]
fn the_methods_beside_the_tools_give_the_live_hosts_bytes() {
    assert!(DEMO.initialize()["result"]["instructions"].is_string());
    for method in ["ping", "resources/list", "resources/templates/list", "prompts/list"] {
        assert!(DEMO.rpc(method, json!({}))["result"].is_object(), "{method}");
    }
}

#[test]
fn the_http_rules_hold_without_our_host() {
    let packed = Endpoint::new(&DEMO.packed.url).with_header("connection", "close");
    let get = packed.send("GET", "");
    assert_eq!((get.status, get.header("allow")), (405, Some("POST")));
    assert_eq!(packed.send("POST", "").status, 400);
    let garbled = packed.send("POST", "{");
    assert_eq!((garbled.status, &garbled.json()["error"]["code"]), (400, &json!(-32700)));
    let notification = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;
    assert_eq!(packed.send("POST", notification).status, 202);

    let padded = |bytes: usize| PING.to_owned() + &" ".repeat(bytes - PING.len());
    assert_eq!(packed.send("POST", padded(4 << 20)).status, 200);
    assert_eq!(packed.send("POST", padded((4 << 20) + 1)).status, 413);
    assert_eq!(packed.send("POST", PING).header("content-type"), Some("application/json"));
}

#[test]
fn the_chosen_endpoints_settings_and_own_component_are_packed_with_it() {
    let config = r#"
        help = "help"
        [[endpoint]]
        path = "/mcp"
        [[endpoint]]
        path = "/partners"
        default_database = "shop"
        exclude = ["payroll"]
        tools = ["ivd__describe_table", "ivd__describe_object", "ivd__list_databases", "help_get",
                 "ivd__undocumented_columns"]
        component = "own.wasm"
        instructions = "Prices are in lira."
        structured_output = true
    "#;
    let shop = "CREATE TABLE item (id, price); CREATE TABLE payroll (id);
                CREATE VIEW cheap AS SELECT id FROM item WHERE price < 4711";
    let own = std::fs::read(ivd_testbed::guests::build("custom-tool").unwrap()).unwrap();
    let site = Site::new()
        .file("own.wasm", own)
        .file("help/returns.md", "# Returns\n\nWithin 14 days.")
        .config(config);
    let twins = Twins::new(site.sqlite("ERP", ERP).sqlite("SHOP", shop), "/partners");

    assert_has(twins.initialize(), &["Prices are in lira."]);
    assert_eq!(twins.tools().len(), 5);
    assert_eq!(twins.call(SEARCH, json!({"text": "item"}))["error"]["code"], -32602);
    assert_has(twins.text("help_get", json!({"topic": "returns"})), &["Within 14 days."]);
    assert_has(twins.text("ivd__list_databases", json!({})), &["ERP", "SHOP"]);
    assert_has(twins.text("ivd__undocumented_columns", json!({"table": "item"})), &["price"]);
    let item = twins.call(DESCRIBE, json!({"table": "item"}));
    assert_eq!(item["result"]["structuredContent"]["database"], "SHOP");
    assert_has(twins.text(DESCRIBE, json!({"table": "payroll"})), &[r#""found":false"#]);
    let other = twins.text(DESCRIBE, json!({"table": "HESAP", "database": "erp"}));
    assert_has(other, &[r#""database":"ERP""#, "NS_HESAP"]);
    let view = twins.call("ivd__describe_object", json!({"name": "cheap"}));
    assert!(!view.to_string().contains("4711"), "{view}");
}
