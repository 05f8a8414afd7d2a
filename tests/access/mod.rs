//! Who may call, how often, and for how long they may keep the server waiting.

mod clients;
mod console;
mod http2;
mod isolation;
mod issuer;
mod oauth;
mod roles;
mod tls;
mod tokens;

use crate::support::*;
use ivd_testbed::HttpReply;

const ALICE: &str = "alice-0123456789abcdef";
const BOB: &str = "bob-0123456789abcdef";

/// The keys that let Alice and Bob into the last endpoint.
fn two_tokens() -> String {
    format!("token = [{{name = 'alice', value = '{ALICE}'}}, {{name = 'bob', value = '{BOB}'}}]")
}

fn bearing(endpoint: &Endpoint, token: &str) -> Endpoint {
    endpoint.with_header("authorization", &format!("Bearer {token}"))
}

pub fn ping(endpoint: &Endpoint) -> HttpReply {
    endpoint.send("POST", PING)
}

/// Waits for a line of the log that has all of `parts`.
#[track_caller]
pub fn logged(server: &Server, parts: &[&str]) -> String {
    let line = ivd_testbed::process::wait_for("a log line", || {
        let log = server.process.log();
        let mut whole_lines = log.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines.find(|line| parts.iter().all(|part| line.contains(part))).map(str::to_owned)
    });
    line.unwrap_or_else(|_| panic!("no line with {parts:?} in: {}", server.process.log()))
}

/// Serves on an address of the test's choice.
pub fn serve_on(site: &Site, address: &str) -> Server {
    site.start(&mut site.command(&["serve", "--listen", address]))
}

/// What a server says when it will not start.
pub fn complaint(site: &Site) -> String {
    let mut serve = site.command(&["serve", "--listen", "127.0.0.1:0"]);
    let outcome = Server::start(&mut serve, &site.path("complaint.log"));
    outcome.err().expect("the server started").to_string()
}
