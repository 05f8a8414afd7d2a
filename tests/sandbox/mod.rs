//! What a guest can reach, how its code is compiled, and what the host makes of its reading.

mod audit;
mod inert;
mod replies;
mod tiers;

use crate::access::logged;
use crate::support::*;

const SHOP: &str = "CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE sale (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customer)";

/// Serves the faulty guest from `tools.wasm`.
fn faulty_site() -> Site {
    let site = Site::new().file("tools.wasm", std::fs::read(faulty()).unwrap());
    site.config("component.path = 'tools.wasm'").sqlite("DB", SHOP)
}

/// Has the faulty guest do something.
fn order(endpoint: &Endpoint, what: &str) -> Value {
    endpoint.call("help_index", json!({"fault": what}))
}

/// The log's line for each of the first `count` calls.
fn call_lines(server: &Server, count: usize) -> Vec<String> {
    let lines = || -> Vec<_> {
        let log = server.process.log();
        let whole = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.filter(|line| line.contains(" outcome=")).map(str::to_owned).collect()
    };
    eventually("the calls in the log", || lines().len() >= count);
    lines()
}

/// For each of them, whether a kept reply answered it.
pub fn were_kept(server: &Server, count: usize) -> Vec<bool> {
    call_lines(server, count).iter().map(|line| line.contains(" kept=true")).collect()
}
