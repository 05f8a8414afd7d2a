//! The module inside real Envoy, with `examples/envoy/module.yaml`. `tests/http.rs` runs on it too.

mod clients;
mod lifecycle;

use crate::proxies::addresses;
use crate::support::*;
use ivd_testbed::envoy::{self, MODULE};
use std::io::Write;
use std::net::{SocketAddr, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

/// What Envoy's other routes lead to.
static APP: LazyLock<Served> =
    LazyLock::new(|| Site::new().config("[[endpoint]]\npath = '/app'").sqlite("APP", SHOP).serve());

const SHOP: &str = "CREATE TABLE item (id)";

/// Cargo builds the module beside this test, as a dependency. It is linked to from elsewhere, since
/// the build of an example may write it again.
pub static SEARCH_PATH: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("envoy-module");
    std::fs::create_dir_all(&folder).unwrap();
    let _ = std::fs::remove_file(folder.join(MODULE));
    let built = std::env::current_exe().unwrap().with_file_name(MODULE);
    std::fs::hard_link(built, folder.join(MODULE)).unwrap();
    folder
});

fn command(version: &str) -> Command {
    let mut command = envoy::command(version).unwrap();
    command.envs(ivd_mcp().get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("ENVOY_DYNAMIC_MODULES_SEARCH_PATH", &*SEARCH_PATH).args(["--concurrency", "2"]);
    command
}

fn example() -> (String, SocketAddr) {
    let [front] = addresses();
    (envoy::with_module(front, &APP).unwrap(), front)
}

fn start(site: &Site, command: &mut Command, (yaml, front): (String, SocketAddr)) -> Server {
    envoy::start(command, &site.path(""), &yaml, front).unwrap()
}

/// As [`Site::serve`], inside Envoy.
pub fn inside_envoy(site: Site) -> Served {
    let site = site.config("");
    let server = start(&site, &mut command(envoy::VERSION), example());
    await_start(&server);
    Served { server, site }
}

/// On a busy machine, compiling may take longer than a request waits.
fn await_start(envoy: &Server) {
    eventually("the host to start", || envoy.send("GET", "").status != 503);
}

/// Sends a POST that declares `length` bytes, whatever its body has.
fn post(envoy: &Server, path: &str, length: usize, body: &str) -> TcpStream {
    let mut socket = TcpStream::connect(envoy.origin.trim_start_matches("http://")).unwrap();
    let head = format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}");
    socket.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
    socket
}

fn fault(name: &str) -> String {
    Endpoint::tool_message("help_index", json!({"fault": name}))
}

#[track_caller]
fn assert_other_routes_go_on(envoy: &Server) {
    assert_eq!(envoy.at("/app").describe("item")["database"], "APP");
}
