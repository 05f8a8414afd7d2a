//! Plugins: a few tools each, which come, change and fail by themselves.
//!
//! All are the guest in `tests/guests/plugin`. `authoring` has those of real toolchains.

mod bad_input;
mod calls;
mod commands;
mod kept;
mod names;
mod probation;
mod sources;
mod views;

use crate::access::logged;
use crate::support::*;
use crate::swap::{ADMIN, admin, await_log, id, replace, restart};

const SHOP: &str = r#"CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, secret TEXT);
    CREATE TABLE "order" (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer)"#;

/// The tools of the plugins `audit` and `other`.
const AUDIT: &str = "ivd__audit";
const OTHER: &str = "ivd__other";

fn with(settings: Value) -> Vec<u8> {
    ivd_testbed::guests::plugin(&settings).unwrap()
}

/// One with one tool, and these words for an answer.
pub fn plugin(tool: &str, says: &str) -> Vec<u8> {
    with(json!({"tools": [tool], "says": says}))
}

/// A site whose folder `plugins` has the first version of `audit`.
fn audited(config: &str) -> Site {
    let site = Site::new().file("plugins/audit.wasm", plugin(AUDIT, "v1"));
    site.config("plugins = 'plugins'").config(config).sqlite("DB", SHOP)
}

fn deed(name: &str) -> Value {
    json!({"do": name})
}

fn says(endpoint: &Endpoint, tool: &str) -> String {
    endpoint.text(tool, json!({}))
}

#[track_caller]
fn await_saying(endpoint: &Endpoint, tool: &str, words: &str) {
    eventually(words, || endpoint.call(tool, json!({}))["result"]["content"][0]["text"] == words);
}

/// The text of a result with `isError`.
#[track_caller]
fn refusal(endpoint: &Endpoint, tool: &str, arguments: Value) -> String {
    let reply = endpoint.call(tool, arguments);
    assert_eq!(reply["result"]["isError"], true, "{reply}");
    reply["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

fn listing(endpoint: &Endpoint) -> Vec<Value> {
    endpoint.rpc("tools/list", json!({}))["result"]["tools"].as_array().unwrap().clone()
}

/// The names of the listed tools that are the guest's.
fn plugin_tools(endpoint: &Endpoint) -> Vec<String> {
    let mut tools = listing(endpoint);
    tools.retain(|tool| tool["description"].as_str().unwrap().starts_with("Does the deed"));
    pick(&tools.into(), &["name"])
}

/// Posts to a route under `/plugin` of the admin listener, and gives the status and the body.
fn post(server: &Server, route: &str, body: impl AsRef<[u8]>) -> (u16, String) {
    let reply = admin(server, &format!("/plugin/{route}")).send("POST", body);
    (reply.status, reply.body)
}

#[track_caller]
fn add(server: &Server, name: &str, wasm: Vec<u8>) {
    let (status, body) = post(server, &format!("add?name={name}"), wasm);
    assert_eq!(status, 200, "{body}");
}

/// Runs `ivd-mcp plugin`, which must succeed, and gives what it printed.
#[track_caller]
pub fn command(site: &Site, arguments: &[&str]) -> String {
    let ran = site.run(&[&["plugin"], arguments].concat());
    assert!(ran.ok, "{ran:?}");
    ran.stdout
}

/// Runs `ivd-mcp plugin`, which must fail, and gives its error.
#[track_caller]
fn refused(site: &Site, arguments: &[&str]) -> String {
    let ran = site.run(&[&["plugin"], arguments].concat());
    assert!(!ran.ok, "{ran:?}");
    ran.stderr
}

/// What `plugin list` says of one.
pub fn status(site: &Site, name: &str) -> Value {
    let list: Value = serde_json::from_str(&command(site, &["list", "--json"])).unwrap();
    let found = list["plugins"].as_array().unwrap().iter().find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list}")).clone()
}
