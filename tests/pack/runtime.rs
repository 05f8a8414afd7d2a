//! Runtimes that are not ours.

use super::OUTPUT;
use crate::support::*;
use ivd_testbed::install;
use ivd_testbed::process::{Daemon, free_port};
use std::ffi::OsString;
use std::process::Command;

const JCO: &str = "@bytecodealliance/jco@1.35.0";
const WORKERD: &str = "workerd@1.20261211.1";

pub const TOKEN: &str = "0123456789abcdef-worker";

/// Serves a site's packed file on loopback: with jco, or with the `wasmtime` that
/// `cargo xtask wasmtime-serve` names.
pub fn serve_packed(site: &Site) -> (Daemon, Endpoint) {
    serve_with(site, &[])
}

/// Likewise, with a fresh instance for each request, which only `wasmtime` gives unasked.
pub fn serve_packed_isolated(site: &Site) -> (Daemon, Endpoint) {
    serve_with(site, &["--isolate-requests=instance"])
}

fn serve_with(site: &Site, jco_flags: &[&str]) -> (Daemon, Endpoint) {
    let port = free_port().unwrap();
    let mut command = match std::env::var_os("IVD_TEST_WASMTIME") {
        Some(program) => wasmtime(program, port),
        None => jco(site, port, jco_flags),
    };
    let mut daemon =
        Daemon::start(command.arg(site.path(OUTPUT)), &site.path("runtime.log")).unwrap();
    let endpoint = Endpoint::new(format!("http://127.0.0.1:{port}/mcp"));
    daemon.wait_until(|_| endpoint.try_send("POST", PING).ok()).unwrap();
    (daemon, endpoint)
}

/// Runs `pack --target workers` with jco on the PATH.
pub fn pack_worker(site: &Site, folder: &str) -> Ran {
    let jco = install::npm("jco", &[JCO]).unwrap().join("node_modules/.bin");
    let node = install::with_node("node").unwrap();
    let path = node.get_envs().find_map(|(name, value)| value.filter(|_| name == "PATH")).unwrap();
    let path = std::env::join_paths([jco].into_iter().chain(std::env::split_paths(path))).unwrap();
    let mut pack = site.command(&["pack", "--target", "workers", "--output", folder]);
    pack.env("PATH", path).output().unwrap().into()
}

/// Serves a site's folder `worker` as it is, but for the port.
pub fn workerd(site: &Site, secrets: &[(&str, &str)]) -> Server {
    let modules = install::npm("workerd", &[WORKERD]).unwrap().join("node_modules");
    let mut workerd = install::with_node(modules.join(".bin/workerd")).unwrap();
    let [address] = crate::proxies::addresses();
    workerd.arg("serve").arg(site.path("worker/config.capnp")).envs(secrets.iter().copied());
    workerd.args(["--socket-addr", &format!("http={address}")]);
    let log = site.path(&format!("workerd-{}.log", address.port()));
    let mut daemon = Daemon::start(&mut workerd, &log).unwrap();
    let probe = Endpoint::new(format!("http://{address}/mcp"));
    daemon.wait_until(|_| probe.try_send("GET", "").ok()).unwrap();
    Server::of(daemon, format!("http://{address}"))
}

fn jco(site: &Site, port: u16, flags: &[&str]) -> Command {
    let modules = install::npm("jco", &[JCO]).unwrap().join("node_modules");
    let mut jco = install::with_node(modules.join(".bin/jco")).unwrap();
    jco.args(["serve", "--host", "127.0.0.1", "--port", &port.to_string()]).args(flags);
    // A killed jco would leave its temporary folder behind.
    jco.arg("--jco-dir").arg(site.path("jco"));
    jco
}

fn wasmtime(program: OsString, port: u16) -> Command {
    let mut wasmtime = Command::new(program);
    wasmtime.args(["serve", "--addr", &format!("127.0.0.1:{port}")]);
    // Cranelift at its quickest, since this build of it is not optimised.
    wasmtime.args(["-O", "opt-level=0,regalloc-algorithm=single-pass"]);
    wasmtime
}
