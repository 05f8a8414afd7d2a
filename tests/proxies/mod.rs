//! Behind a proxy: sockets, prefixes, forwarded headers and the drain.

mod replicas;

use crate::access::{complaint, logged, ping, serve_on};
use crate::support::*;
pub use replicas::addresses;
use std::os::unix::fs::PermissionsExt;

const ADMIN_TOKEN: &str = "admin-0123456789abcdef";

fn behind(proxies: &str, endpoint: &str) -> Served {
    Site::new().config(&format!("trusted_proxies = {proxies}\n[[endpoint]]\n{endpoint}")).serve()
}

#[test]
fn a_prefix_moves_every_path_and_the_public_url_is_an_allowed_host_and_origin() {
    let config = "path_prefix = '/ai/tools/'\npublic_url = 'https://erp.test/ai/tools'";
    let server = Site::new().config(config).serve();
    let statuses = ["/ai/tools/mcp", "/ai/tools/mcp/", "/mcp", "/ai/toolsmcp", "/ai/tools"];
    assert_eq!(statuses.map(|path| ping(&server.at(path)).status), [200, 200, 404, 404, 404]);
    let public = server.at("/ai/tools/mcp").with_header("host", "erp.test");
    assert_eq!(ping(&public.with_header("origin", "https://erp.test")).status, 200);
    assert_eq!(ping(&public.with_header("origin", "http://erp.test")).status, 403);
}

#[test]
fn the_client_is_the_last_forwarded_address_that_a_trusted_proxy_wrote() {
    let once = "rate_limit = {requests = 1, per = '10h'}";
    let from = |server: &Server, hops| ping(&server.with_header("x-forwarded-for", hops)).status;
    let server = behind("['127.0.0.1', '10.0.0.0/8']", once);
    for (hops, status) in [
        ("192.0.2.1", 200),
        ("192.0.2.2", 200),
        ("192.0.2.3, 192.0.2.1", 429),
        ("192.0.2.4, 192.0.2.1:50000, 10.1.2.3", 429),
        ("::ffff:192.0.2.2", 429),
        ("2001:db8::1", 200),
        ("[2001:db8::2]:443", 429),
        ("192.0.2.5, unknown", 200),
        ("192.0.2.6, unknown", 429),
    ] {
        assert_eq!(from(&server, hops), status, "{hops}");
    }
    logged(&server, &["anonymous@192.0.2.2", "ping"]);

    let server = behind("['10.0.0.0/8', 'unix']", once);
    assert_eq!([from(&server, "192.0.2.1"), from(&server, "192.0.2.2")], [200, 429]);
}

#[test]
fn an_identity_header_counts_only_from_a_trusted_proxy() {
    let keys = "identity_header = 'X-Forwarded-User'";
    let named = |endpoint: &Endpoint, name| endpoint.with_header("x-forwarded-user", name);
    let server = behind("'127.0.0.0/8'", keys);
    assert_eq!(ping(&named(&server, "ayse")).status, 200);
    logged(&server, &[r#"caller="ayse""#]);
    for nameless in [server.at("/mcp"), named(&server, ""), named(&named(&server, "a"), "b")] {
        assert_eq!(ping(&nameless).status, 403);
    }
    let server = behind("'10.0.0.1'", keys);
    let reply = ping(&named(&server, "ayse").with_header("x-forwarded-for", "10.0.0.1"));
    assert_eq!(reply.status, 403);
    assert_has(reply.body, &["trusted_proxies"]);
}

#[test]
fn a_unix_socket_replaces_only_a_dead_one_and_is_removed_at_the_end() {
    let site = Site::new().config("socket_mode = '640'").file("notes.txt", "mine");
    let refusal = |address| site.run(&["serve", "--listen", address]).stderr;
    assert_has(refusal("unix:notes.txt"), &["not a socket"]);
    assert_eq!(std::fs::read(site.path("notes.txt")).unwrap(), b"mine");

    let killed = serve_on(&site, "unix:mcp.sock");
    assert_has(refusal("unix:mcp.sock"), &["another server listens there"]);
    drop(killed);
    let mut server = serve_on(&site, "unix:mcp.sock");
    assert_eq!(site.path("mcp.sock").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    server.process.signal("TERM").unwrap();
    assert!(server.process.wait().unwrap().success());
    assert!(!site.path("mcp.sock").exists());
    assert_has(complaint(&Site::new().config("listen = 'unix:'")), &["unix:PATH"]);
}

#[test]
fn after_sigterm_readyz_fails_while_calls_are_still_answered() {
    let [admin] = replicas::addresses();
    let config = format!("drain_time = '1h'\n[admin]\nlisten = '{admin}'\ntoken = '{ADMIN_TOKEN}'");
    let mut served = Site::new().config(&config).sqlite("DB", "CREATE TABLE t (id)").serve();
    let readiness = || Endpoint::new(format!("http://{admin}/readyz")).send("GET", "").status;
    eventually("readiness", || readiness() == 200);
    served.process.signal("TERM").unwrap();
    eventually("the drain", || readiness() == 503);
    let reply = ping(&served);
    assert_eq!((reply.status, reply.header("connection")), (200, Some("close")));
    served.process.signal("INT").unwrap();
    assert!(served.server.process.wait().unwrap().success());
}
