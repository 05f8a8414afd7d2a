//! Components change under a running server, and no caller is the worse for it.

mod admin;
mod commands;
mod envoy;
mod fallback;
mod files;
pub mod oci;
mod readiness;
mod reload;
mod rollback;
pub mod trust;
mod withdrawal;

use crate::support::*;
use sha2::{Digest, Sha256};
use std::sync::atomic::{AtomicBool, Ordering};

const SHOP: &str = "CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT)";
const WATCHED: &str = "[component]\npath = 'tools.wasm'";
pub const ADMIN: &str = "[admin]\nlisten = '127.0.0.1:0'\ntoken = 'sesame'";

/// The faulty guest, which compiles in a moment, with a digest of its own.
fn variant(number: u8) -> Vec<u8> {
    ivd_testbed::guests::variant(&std::fs::read(faulty()).unwrap(), number.into())
}

/// A variant with one of its texts replaced by another of the same length.
fn patched(number: u8, from: &str, to: &str) -> Vec<u8> {
    with_text(variant(number), from, to)
}

fn with_text(mut wasm: Vec<u8>, from: &str, to: &str) -> Vec<u8> {
    let before = wasm.clone();
    while let Some(at) = wasm.windows(from.len()).position(|bytes| bytes == from.as_bytes()) {
        wasm[at..at + from.len()].copy_from_slice(to.as_bytes());
    }
    assert!(wasm != before, "the guest has no {from}");
    wasm
}

/// The only variant that traps where a request, or the endpoint's instructions, hold [`POISON`].
fn poisoned() -> Vec<u8> {
    patched(0, "traps_at_once", POISON)
}

const POISON: &str = "poisoned_well";

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// As `x-ivd-component` gives it.
pub fn id(wasm: &[u8]) -> String {
    sha256(wasm)[..12].to_owned()
}

fn serving(endpoint: &Endpoint) -> String {
    let reply = endpoint.send("POST", PING);
    assert!(reply.json()["result"].is_object(), "{reply:?}");
    reply.header("x-ivd-component").unwrap().to_owned()
}

#[track_caller]
fn await_serving(endpoint: &Endpoint, wasm: &[u8]) {
    eventually("the component to serve", || serving(endpoint) == id(wasm));
}

#[track_caller]
pub fn await_log(server: &Server, text: &str) {
    eventually(text, || server.process.log().contains(text));
}

/// A site that serves the first variant from `tools.wasm`. `config` continues `[component]`.
fn watching(config: &str) -> Site {
    Site::new().file("tools.wasm", variant(1)).config(WATCHED).config(config).sqlite("DB", SHOP)
}

/// Replaces a file in one step.
pub fn replace(site: &Site, name: &str, content: impl AsRef<[u8]>) {
    site.write("next", content);
    std::fs::rename(site.path("next"), site.path(name)).unwrap();
}

/// Kills the server, and starts another in its folder.
pub fn restart(Served { server, site }: Served) -> Served {
    drop(server);
    site.serve()
}

/// A route of the admin listener, without the token.
fn probe(server: &Server, path: &str) -> Endpoint {
    await_log(server, "admin listener at ");
    let log = server.process.log();
    let origin = log.split_once("admin listener at ").unwrap().1.split_whitespace().next().unwrap();
    Endpoint::new(format!("{origin}{path}"))
}

pub fn admin(server: &Server, path: &str) -> Endpoint {
    probe(server, path).with_header("authorization", "Bearer sesame")
}

/// Runs `ivd-mcp component`, which must succeed, and gives what it printed.
#[track_caller]
fn component(site: &Site, arguments: &[&str]) -> String {
    let ran = site.run(&[&["component"], arguments].concat());
    assert!(ran.ok, "{ran:?}");
    ran.stdout
}

/// Runs `ivd-mcp component`, which must fail, and gives its error.
#[track_caller]
fn refused(site: &Site, arguments: &[&str]) -> String {
    let ran = site.run(&[&["component"], arguments].concat());
    assert!(!ran.ok, "{ran:?}");
    ran.stderr
}

/// What `component status` says of the first slot.
fn status(site: &Site) -> Value {
    let status: Value = serde_json::from_str(&component(site, &["status", "--json"])).unwrap();
    status["components"][0].clone()
}

/// Runs `work` while each of `connections` threads repeats `request`.
pub fn under_load(connections: usize, request: impl Fn() + Sync, work: impl FnOnce()) {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let _also_on_a_panic = Stop(&is_done);
        for _ in 0..connections {
            scope.spawn(|| {
                request();
                while !is_done.load(Ordering::Relaxed) {
                    request();
                }
            });
        }
        work();
    });
}
