//! `pack --target workers`, and its folder on workerd.

use super::runtime::{TOKEN, pack_worker, workerd};
use crate::access::ping;
use crate::support::*;
use std::io::{Read, Write};
use std::sync::LazyLock;

/// It has the faulty component, which can tell what it remembers.
static SITE: LazyLock<Site> = LazyLock::new(|| {
    let config = format!(
        "allowed_origins = ['https://app.test']
        [limits]\nclient_time = '2s'\nreply = '256 KiB'
        [component]\npath = {:?}",
        faulty()
    );
    let site = Site::new().config(&config).sqlite("DB", "CREATE TABLE item (id)");
    let ran = pack_worker(&site, "worker");
    assert!(ran.ok, "{ran:?}");
    site
});

fn bearing(endpoint: &Endpoint, token: &str) -> Endpoint {
    endpoint.with_header("authorization", &format!("Bearer {token}"))
}

#[test]
fn a_worker_asks_for_its_token_and_serves_nobody_until_it_has_one_or_is_told_to() {
    let worker = workerd(&SITE, &[("IVD_MCP_TOKEN", TOKEN), ("IVD_MCP_ANONYMOUS", "true")]);
    assert_eq!(ping(&bearing(&worker, TOKEN)).status, 200);
    assert_eq!(ping(&bearing(&worker, &TOKEN[1..])).status, 401);
    assert_eq!(ping(&worker).header("www-authenticate"), Some(r#"Bearer realm="ivd-mcp""#));

    for secrets in [&[][..], &[("IVD_MCP_TOKEN", "")], &[("IVD_MCP_TOKEN", "short")]] {
        let worker = workerd(&SITE, secrets);
        let reply = ping(&bearing(&worker, "short"));
        assert_eq!(reply.status, 503, "{secrets:?}");
        assert_has(reply.body, &["IVD_MCP_TOKEN", "IVD_MCP_ANONYMOUS"]);
    }
    assert_eq!(ping(&workerd(&SITE, &[("IVD_MCP_ANONYMOUS", "true")])).status, 200);
}

#[test]
fn a_worker_checks_the_origin_the_path_the_method_and_the_body() {
    let worker = workerd(&SITE, &[("IVD_MCP_ANONYMOUS", "true")]);
    let from = |origin| worker.with_header("origin", origin);
    for origin in ["http://localhost:5173", "http://[::1]", "https://app.test"] {
        assert_eq!(ping(&from(origin)).header("access-control-allow-origin"), Some(origin));
    }
    for origin in ["http://localhost.test", "http://app.test", "null", "http://localhost@b.test"] {
        assert_has(ping(&from(origin)).body, &["allowed_origins"]);
    }
    let asks = from("https://app.test").with_header("access-control-request-method", "POST");
    assert_eq!(asks.send("OPTIONS", "").status, 204);
    assert_eq!(ping(&worker.at("/other")).status, 404);
    assert_eq!(worker.send("GET", "").header("allow"), Some("POST"));

    let padded = |bytes: usize| PING.to_owned() + &" ".repeat(bytes - PING.len());
    let bodies = [String::new(), padded(4 << 20), padded((4 << 20) + 1)];
    assert_eq!(bodies.map(|body| worker.send("POST", body).status), [400, 200, 413]);
    let mut slow = std::net::TcpStream::connect(&worker.origin["http://".len()..]).unwrap();
    slow.write_all(b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{").unwrap();
    let mut line = [0; 12];
    slow.read_exact(&mut line).unwrap();
    assert_eq!(&line, b"HTTP/1.1 408");
}

#[test]
fn each_request_gets_a_fresh_instance_that_sees_no_token_and_whose_fault_is_one_error() {
    let server = workerd(&SITE, &[("IVD_MCP_TOKEN", TOKEN)]);
    let worker = bearing(&server, TOKEN);
    for fault in ["traps_mid_body", "recurses", "streams_without_end", "sleeps_forever"] {
        assert_eq!(worker.error("help_index", json!({"fault": fault})).0, -32603, "{fault}");
        assert_eq!(worker.text("help_index", json!({"fault": "counts_its_calls"})), "0");
    }
    assert_has(worker.text("help_index", json!({"fault": "looks_around"})), &["headers []"]);
}

#[test]
fn pack_replaces_only_its_own_files_and_says_where_jco_is_missing() {
    let site = Site::new().config(&format!("[component]\npath = {:?}", faulty()));
    let site = site.sqlite("DB", "CREATE TABLE item (id)").file("mine/worker.js", "mine");
    assert_has(pack_worker(&site, "mine").stderr, &["new or an empty folder"]);
    assert_eq!(std::fs::read(site.path("mine/worker.js")).unwrap(), b"mine");

    let mut bare = site.command(&["pack", "--target", "workers", "--output", "worker"]);
    let ran = Ran::from(bare.env("PATH", site.path("mine")).output().unwrap());
    assert_has(ran.stderr, &["needs jco", "npm install"]);
    assert!(!ran.ok && !site.path("worker").exists());

    site.write("worker/worker.js", std::fs::read(SITE.path("worker/worker.js")).unwrap());
    let (stale, own) = ("worker/component.core99.wasm", "worker/wrangler.toml");
    let site = site.file(stale, "").file(own, "");
    assert!(pack_worker(&site, "worker").ok);
    assert_eq!([stale, own].map(|name| site.path(name).exists()), [false, true]);
}
