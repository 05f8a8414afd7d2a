//! Builds the plugin, and calls it through `ivd-mcp` on the tables of `schema.sql`.

use serde_json::{Value, json};
use std::process::{Command, Output};
use std::sync::Once;

fn call(tool: &str, arguments: &[&str]) -> Output {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let build = ["build", "--release", "--target", "wasm32-unknown-unknown"];
        assert!(Command::new(env!("CARGO")).args(build).status().unwrap().success());
    });
    let mut server = Command::new(std::env::var_os("IVD_MCP").unwrap_or("ivd-mcp".into()));
    server.args(["call", tool, "--config", "ivd.toml"]).args(arguments);
    let called = server.output().expect("put ivd-mcp on the PATH, or set IVD_MCP to its path");
    let warnings = String::from_utf8_lossy(&called.stderr);
    assert!(!warnings.contains("was refused"), "{warnings}");
    called
}

#[test]
fn it_writes_a_select_and_its_joins() {
    let called = call("ivd__my_plugin_select", &["table=order"]);
    assert!(called.status.success(), "{}", String::from_utf8_lossy(&called.stderr));
    let expected = json!({
        "select": r#"SELECT id, customer_id, total FROM "order""#,
        "joins": [r#"JOIN customer ON "order".customer_id = customer.id"#],
    });
    assert_eq!(serde_json::from_slice::<Value>(&called.stdout).unwrap(), expected);
}
