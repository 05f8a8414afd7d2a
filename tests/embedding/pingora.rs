//! The Pingora example.

use super::{build, example};
use crate::embedding::client::assert_answers_the_official_client;
use crate::support::*;
use ivd_testbed::install;
use ivd_testbed::process::{self, Daemon};
use sha2::{Digest, Sha256};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};

const BUILT_IN: &[u8] = include_bytes!("../../host/assets/builtin.wasm");
const CALLERS: usize = 4;

struct Proxy {
    mcp: Endpoint,
    other: Endpoint,
    site: Site,
    _servers: (Daemon, Served),
}

static PROXY: LazyLock<Proxy> = LazyLock::new(|| {
    let upstream = Site::new().config("[[endpoint]]\npath = '/other'");
    let upstream = upstream.sqlite("UPSTREAM", "CREATE TABLE behind (id)").serve();
    let site = Site::new().file("tools.wasm", BUILT_IN).config("[component]\npath = 'tools.wasm'");
    let site = site.sqlite("DB", ERP);

    let mut command = example(&program(), &site);
    let address = format!("127.0.0.1:{}", process::free_port().unwrap());
    command.args([&address, upstream.origin.trim_start_matches("http://")]);
    let mut daemon = Daemon::start(&mut command, &site.path("pingora.log")).unwrap();
    let [mcp, other] =
        ["mcp", "other"].map(|path| Endpoint::new(format!("http://{address}/{path}")));
    daemon.wait_until(|_| mcp.try_send("POST", PING).ok()).unwrap();
    Proxy { mcp, other, site, _servers: (daemon, upstream) }
});

fn program() -> PathBuf {
    // Pingora builds zlib-ng with CMake.
    let cmake = install::pip("cmake", &["cmake==4.1.2"]).unwrap().join("bin");
    let path = std::env::var_os("PATH").unwrap();
    let mut cargo = process::cargo();
    cargo.env("PATH", std::env::join_paths(std::env::split_paths(&path).chain([cmake])).unwrap());
    // A lock file that is resolved anew may have Cranelift compiled a second time: see the manifest.
    cargo.args(["build", "--locked", "--manifest-path", "examples/pingora/Cargo.toml"]);
    // With the workspace's profiles, what is built for the workspace serves here too.
    cargo.args(["--config", "Cargo.toml"]);
    build(cargo).join("ivd-pingora")
}

#[test]
fn it_answers_a_real_mcp_client() {
    assert_answers_the_official_client(&PROXY.mcp.url);
}

#[test]
fn it_forwards_other_paths_and_keeps_the_http_rules_on_its_own() {
    assert_eq!(PROXY.other.describe("behind")["database"], "UPSTREAM");
    let mcp = Endpoint::new(&PROXY.mcp.url).with_header("connection", "close");
    assert_eq!(mcp.send("GET", "").status, 405);
    assert_eq!(mcp.send("POST", "").status, 400);
    assert_eq!(mcp.send("POST", vec![b' '; (4 << 20) + 1]).status, 413);
}

#[test]
fn it_swaps_its_component_under_load_with_no_failed_request() {
    // The same tools, with an empty custom section that gives them another digest.
    let marked = [BUILT_IN, b"\0\x02\x01x"].concat();
    let (proxy, is_done) = (&*PROXY, AtomicBool::new(false));
    let answerers = [(); CALLERS].map(|()| Mutex::new(String::new()));
    let message = Endpoint::tool_message(DESCRIBE, json!({"table": "HESAP"}));
    let call = |answerer: &Mutex<String>| {
        let mcp = Endpoint::new(&proxy.mcp.url);
        while !is_done.load(Ordering::Relaxed) {
            let reply = mcp.send("POST", &message);
            assert!(reply.status == 200 && reply.body.contains("storage_table"), "{reply:?}");
            *answerer.lock().unwrap() = reply.header("x-ivd-component").unwrap().to_owned();
            // Leaves a core for the compiler.
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    };

    std::thread::scope(|scope| {
        let callers = answerers.each_ref().map(|answerer| scope.spawn(|| call(answerer)));
        let swaps = [BUILT_IN, &marked].repeat(3).into_iter().try_for_each(|wasm| {
            proxy.site.write("tools.wasm", wasm);
            let digest = hex::encode(&Sha256::digest(wasm)[..6]);
            process::wait_for("every caller to meet the new component", || {
                let has_met = answerers.iter().all(|it| *it.lock().unwrap() == digest);
                (has_met || callers.iter().any(|caller| caller.is_finished())).then_some(())
            })
        });
        is_done.store(true, Ordering::Relaxed);
        swaps.unwrap();
    });
}
