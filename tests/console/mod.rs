//! The web console, in real Chromium. This starts the servers, and the scripts beside it take the
//! steps. They leave a picture of each page, wide and narrow, in `target/screenshots`.

use crate::support::*;
use ivd_testbed::databases::postgres;
use ivd_testbed::{guests, install, process, workspace};
use std::process::Command;

const CONSOLE: &str = "[[endpoint]]\nconsole = true";

#[test]
fn a_person_gets_from_a_question_to_a_checked_query_in_a_browser() {
    let database = postgres::database().unwrap();
    database.execute(include_str!("schemas.sql")).unwrap();
    let schemas = Site::new().config(CONSOLE).record("SHOP", &database.url()).serve();
    let (demo, large) = (demo(), large());
    let mut node = script("pages.mjs");
    node.env("DEMO", &demo.url).env("SCHEMAS", &schemas.url).env("LARGE", &large.url);
    assert_has(process::output(&mut node).unwrap(), &["fail 0"]);
}

#[test]
fn the_console_asks_for_a_token_and_outlasts_a_restart() {
    let token = "[[endpoint.token]]\nname = 'reader'\nvalue = 'a-token-for-the-console'";
    let guarded = Site::new().config("path_prefix = '/catalog'\ncomponent.path = 'tools.wasm'");
    let guarded = guarded.config("plugins = 'plugins'").file("plugins/notes.txt", "");
    let guarded = guarded.file("audit.wasm", plugin());
    let guarded = guarded.config(CONSOLE).config(token).sqlite("ERP", ERP);
    assert!(guarded.run(&["component", "export", "tools.wasm"]).ok);
    let guarded = guarded.serve();
    // The script starts and stops this one.
    let restarted = Site::new()
        .config(CONSOLE)
        .config(&format!("{CONSOLE}\npath = '/limited'\nrate_limit = {{ requests = 10 }}"))
        .sqlite("FIRST", "CREATE TABLE sale (only_in_first INT)")
        .sqlite("SECOND", "CREATE TABLE sale (only_in_second INT)");
    let server = ivd_mcp();

    let mut node = script("connection.mjs");
    node.env("GUARDED", guarded.at("/catalog/mcp").url);
    node.env("WATCHED", guarded.site.path("tools.wasm")).env("OTHER_COMPONENT", faulty());
    node.env("PLUGIN", guarded.site.path("audit.wasm"));
    node.env("PLUGINS", guarded.site.path("plugins"));
    node.env("BINARY", server.get_program()).env("SITE", restarted.path(""));
    node.envs(server.get_envs().filter_map(|(name, value)| Some((name, value?))));
    node.env("IVD_MCP_LISTEN", format!("127.0.0.1:{}", process::free_port().unwrap()));
    assert_has(process::output(&mut node).unwrap(), &["fail 0"]);
}

/// Its tool has an argument for each kind of field.
fn plugin() -> Vec<u8> {
    let properties = json!({
        "do": {"type": "string", "enum": ["echoes"]},
        "paid": {"type": ["boolean", "null"]},
        "year": {"type": ["integer", "null"]},
        "firms": {"type": "array", "items": {"type": "integer"}},
    });
    let schema = json!({"type": "object", "properties": properties, "required": ["do"]});
    guests::plugin(&json!({"tools": ["ivd__audit"], "schema": schema.to_string()})).unwrap()
}

/// A table of 600 described columns, a hub with 2,999 referrers, and the cases of `odd.sql`.
fn large() -> Served {
    let columns: Vec<_> = (1..=600).map(|n| format!("field_{n:03} INT")).collect();
    let referrers = (1..=2_999).map(|n| format!("CREATE TABLE spoke_{n:04} (hub REFERENCES hub);"));
    let script = format!(
        "{} CREATE TABLE wide ({}); CREATE TABLE hub (id INTEGER PRIMARY KEY); {}",
        include_str!("odd.sql"),
        columns.join(", "),
        referrers.collect::<String>()
    );
    let words = "One of many, described at some length. ".repeat(8);
    let described =
        (1..=600).map(|n| format!("table.wide.column.field_{n:03}.description = '{words}'\n"));
    let annotations = described.collect::<String>() + include_str!("odd.toml");
    let few_tools = "path = '/few'\ntools = ['ivd__describe_table', 'ivd__search_objects']";
    let site = Site::new().config(CONSOLE).config(CONSOLE).config(few_tools);
    site.sqlite("LARGE", &script).file("a.toml", annotations).with("annotations = 'a.toml'").serve()
}

/// Node, ready to run one of the scripts, with Playwright and Chromium at hand.
fn script(name: &str) -> Command {
    let packages = install::npm("playwright", &["playwright-core@1.64.1"]).unwrap();
    let root = install::debian("chromium", &["chromium", "fonts-dejavu-core"]).unwrap();
    let libraries = install::debian_libraries(&root);
    let libraries = std::env::join_paths([libraries.join("pulseaudio"), libraries]).unwrap();
    let mut node = install::with_node("node").unwrap();
    node.arg(workspace().join("tests/console").join(name));
    node.env("NODE_PATH", packages.join("node_modules")).env("LD_LIBRARY_PATH", libraries);
    node.env("CHROMIUM", root.join("usr/lib/chromium/chromium"));
    node.env("SCREENSHOTS", workspace().join("target/screenshots"));
    node
}
