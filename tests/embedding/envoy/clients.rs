//! What clients get from the module, the careless ones too.

use super::*;
use crate::access::{logged, ping};
use crate::embedding::client::assert_answers_the_official_client;
use std::io::Read;

const TOKEN: &str = "alice-0123456789abcdef";

static ENVOY: LazyLock<Served> = LazyLock::new(|| {
    let config = format!(
        "trusted_proxies = ['10.0.0.1']
        [limits]\nclient_time = '3s'\ncompute = '1s'\nrequests = 4
        [[endpoint]]\nconsole = true
        [[endpoint]]\npath = '/faulty'\ncomponent = {:?}
        [[endpoint]]\npath = '/guarded'\ntoken = [{{name = 'alice', value = '{TOKEN}'}}]
        [[endpoint]]\npath = '/once'\nrate_limit = {{requests = 1, per = '10h'}}
        [[endpoint]]\npath = '/named'\nidentity_header = 'X-User'",
        faulty()
    );
    inside_envoy(Site::new().config(&config).sqlite("DB", ERP))
});

#[test]
fn it_answers_the_official_client_and_lets_other_paths_pass() {
    assert_answers_the_official_client(&ENVOY.url);
    assert_other_routes_go_on(&ENVOY);
    assert_eq!(ENVOY.at("/mcp/?client=test").describe("HESAP")["database"], "DB");
}

#[test]
fn it_answers_over_http2_and_serves_the_console() {
    let client = reqwest::blocking::Client::builder().no_proxy().http2_prior_knowledge();
    let client = client.build().unwrap();
    let reply = client.post(&ENVOY.url).body(PING).send().unwrap();
    assert_eq!((reply.status().as_u16(), reply.version()), (200, reqwest::Version::HTTP_2));
    let console = format!("{}/console/", ENVOY.url);
    let page = client.get(&console).send().unwrap().text().unwrap();
    assert_has(&page, &["<html"]);
    let head = client.head(&console).send().unwrap();
    assert_eq!(head.headers()["content-length"], page.len().to_string());
}

#[test]
fn tokens_hold_and_the_peer_is_the_connections_own_whatever_it_claims() {
    let guarded = ENVOY.at("/guarded");
    assert_has(ping(&guarded).header("www-authenticate").unwrap(), &["Bearer"]);
    let alice = guarded.with_header("authorization", &format!("Bearer {TOKEN}"));
    assert_eq!(ping(&alice).status, 200);
    logged(&ENVOY, &[r#"caller="alice""#, "ping"]);

    let from = |path, address| ENVOY.at(path).with_header("x-forwarded-for", address);
    assert_eq!(["192.0.2.1", "192.0.2.2"].map(|it| ping(&from("/once", it)).status), [200, 429]);
    logged(&ENVOY, &["anonymous@127.0.0.1", "/once"]);
    assert_eq!(ping(&from("/named", "10.0.0.1").with_header("x-user", "ayse")).status, 403);
}

#[test]
fn a_slow_body_gets_408_and_holds_up_no_worker() {
    let slow = [(); 8].map(|()| post(&ENVOY, "/mcp", PING.len(), "{"));
    assert_other_routes_go_on(&ENVOY);
    for mut socket in slow {
        let mut reply = String::new();
        socket.read_to_string(&mut reply).unwrap();
        assert_has(reply, &["HTTP/1.1 408", "limits.client_time"]);
    }
}

/// Traps arrive as signals, for which Envoy has a handler that ends the process.
#[test]
fn a_faulty_component_or_a_client_that_hangs_up_costs_one_request() {
    let endpoint = ENVOY.at("/faulty");
    for (name, cause) in [
        ("traps_at_once", "crashed"),
        ("recurses", "limits.stack"),
        ("eats_memory", "limits.memory"),
        ("spins_forever", "limits.compute"),
    ] {
        let reply = endpoint.send("POST", fault(name));
        assert_eq!((reply.status, &reply.json()["error"]["code"]), (200, &json!(-32603)));
        assert_has(reply.body, &[cause]);
    }

    // Twice as many as `limits.requests`. Each would keep its place, if it were not cancelled.
    let sleep = fault("sleeps_forever");
    let sleepers = [(); 8].map(|()| post(&ENVOY, "/faulty", sleep.len(), &sleep));
    assert_other_routes_go_on(&ENVOY);
    drop(sleepers);
    for sent in (0..200).map(|number| &PING[..PING.len() - number % 2]) {
        drop(post(&ENVOY, "/faulty", PING.len(), sent));
    }
    assert_eq!(endpoint.text("help_index", json!({})), "hello");
    assert!(!ENVOY.process.log().contains("limits.time"), "{}", ENVOY.process.log());
}
