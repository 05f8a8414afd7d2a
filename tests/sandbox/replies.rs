//! A kept reply is the one that a fresh instance would give.

use super::*;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

const NO_AGE: &str = "max_age = 0\nmax_wait = '1m'";

fn message(id: Value, tool: &str, arguments: Value, meta: Value) -> String {
    let params = json!({"_meta": meta, "name": tool, "arguments": arguments});
    json!({"method": "tools/call", "params": params, "jsonrpc": "2.0", "id": id}).to_string()
}

fn trace(number: usize) -> String {
    format!("00-{:032x}-00f067aa0ba902b7-01", number + 1)
}

#[test]
fn a_call_with_a_new_id_token_and_trace_gets_the_kept_reply_under_its_own_id() {
    let server = serve(SHOP);
    let ids = [json!(1), json!(1234567), json!("a \"quoted\" id"), json!(-0.5)];
    let replies = ids.iter().enumerate().map(|(at, id)| {
        let meta = json!({"progressToken": at, "traceparent": trace(at), "client/turn": [at]});
        let message = message(id.clone(), DESCRIBE, json!({"table": "sale"}), meta);
        let reply = server.with_header("traceparent", &trace(at)).send("POST", message);
        assert_eq!(reply.header("content-type"), Some("application/json"));
        assert!(reply.header("x-ivd-component").is_some());
        assert_eq!((reply.header("x-ivd-reusable"), &reply.json()["id"]), (None, id));
        reply.json()["result"].clone()
    });
    let replies: Vec<_> = replies.collect();
    assert!(replies.iter().all(|reply| *reply == replies[0] && reply["content"].is_array()));
    assert_eq!(were_kept(&server, 4), [false, true, true, true]);
    assert_has(&call_lines(&server, 4)[3], &[&trace(3), "database=\"DB\""]);
}

#[test]
fn a_component_that_promises_nothing_has_its_reply_kept_only_for_the_very_same_request() {
    let server = faulty_site().serve();
    let requests = [(1, 1, 1), (1, 1, 1), (2, 1, 1), (2, 2, 1), (2, 2, 2), (2, 2, 2)];
    for (id, token, traced) in requests {
        let arguments = json!({"fault": "repeats_its_request"});
        let message = message(json!(id), "help_index", arguments, json!({"progressToken": token}));
        let reply = server.with_header("traceparent", &trace(traced)).send("POST", &message).json();
        assert_eq!(reply["result"]["content"][0]["text"], format!("{message} {}", trace(traced)));
    }
    assert_eq!(were_kept(&server, 6), [false, true, false, false, false, true]);
}

#[test]
fn what_varies_is_never_kept() {
    let server = faulty_site().serve();
    for what in ["tells_the_time", "throws_dice"] {
        assert_ne!(order(&server, what), order(&server, what));
    }
    for what in ["prints_lines", "floods_the_log", "looks_around", "traps_at_once"] {
        assert_eq!(order(&server, what), order(&server, what));
    }
    assert_eq!(were_kept(&server, 12), [false; 12]);
}

#[test]
fn a_kept_reply_is_revalidated_and_neither_hides_an_outage_nor_outlasts_one() {
    let site = Site::new().sqlite("DB", SHOP).with(NO_AGE);
    let server =
        site.record("STALE", "sqlite:DB.db").with(NO_AGE).with("serve_stale = true").serve();
    let call = |name| server.call(DESCRIBE, json!({"database": name, "table": "sale"})).to_string();
    let before = [call("DB"), call("STALE")];
    std::fs::rename(server.site.path("DB.db"), server.site.path("away")).unwrap();
    assert_has(call("DB"), &["-32603", "does not connect"]);
    assert_has(call("STALE"), &["could not be checked"]);
    std::fs::rename(server.site.path("away"), server.site.path("DB.db")).unwrap();
    assert_eq!([call("DB"), call("STALE")], before);
    assert_eq!(were_kept(&server, 6), [false; 6]);
}

#[test]
fn a_kept_reply_still_needs_a_token_and_counts_against_the_rate() {
    let config = "[[endpoint]]\nrate_limit = {requests = 2, per = '10h'}
        token = [{name = 'a', value = '0123456789abcdef0123'}]";
    let server = Site::new().config(config).sqlite("DB", SHOP).serve();
    let known = server.with_header("authorization", "Bearer 0123456789abcdef0123");
    let message = Endpoint::tool_message(DESCRIBE, json!({"table": "sale"}));
    let statuses = [&known, &server, &known, &known].map(|it| it.send("POST", &message).status);
    assert_eq!(statuses, [200, 401, 200, 429]);
    assert_eq!(were_kept(&server, 2), [false, true]);
}

#[test]
fn no_more_are_kept_than_the_cap_allows() {
    for (cap, expected) in [("0", 0..1), ("'32 KiB'", 0..30), ("'16 MiB'", 60..61)] {
        let site = Site::new().config(&format!("limits.kept_replies = {cap}"));
        let server = site.sqlite("DB", SHOP).serve();
        for number in (0..60).chain(0..60) {
            server.text(DESCRIBE, json!({"table": "sale", "unknown": number}));
        }
        let kept = were_kept(&server, 120).into_iter().filter(|it| *it).count();
        assert!(expected.contains(&kept), "{kept} under {cap}");
    }
}

/// A server that keeps replies and one that does not, on one database.
struct Twins {
    servers: [Served; 2],
    reloads: usize,
}

impl Twins {
    fn start(database: &str, component: &[u8]) -> Self {
        let servers = ["'16 MiB'", "0"].map(|cap| {
            let site = Site::new().file("tools.wasm", component).file("cap", cap);
            site.write("ivd.toml", Self::config(&site, database, 0));
            site.serve()
        });
        Self { servers, reloads: 0 }
    }

    fn config(site: &Site, database: &str, version: usize) -> String {
        let cap = std::fs::read_to_string(site.path("cap")).unwrap();
        let hidden = ["customer", "sale", "customer.name"][version % 3];
        format!(
            "limits.kept_replies = {cap}\ncomponent.path = 'tools.wasm'
            [[endpoint]]\ninstructions = 'Version {version}.'\nstructured_output = {}
            [[endpoint]]\npath = '/narrow'\nexclude = '{hidden}'
            [[endpoint]]\npath = '/pinned'\ndatabase = 'COPY'
            [[database]]\nname = 'DB'\nurl = '{database}'\n{NO_AGE}
            [[database]]\nname = 'COPY'\nurl = '{database}'\n{NO_AGE}",
            version % 2 == 1
        )
    }

    fn replace(&self, name: &str, content: impl Fn(&Site) -> Vec<u8>) {
        for Served { site, .. } in &self.servers {
            site.write("next", content(site));
            std::fs::rename(site.path("next"), site.path(name)).unwrap();
        }
    }

    fn reload(&mut self, database: &str) {
        self.reloads += 1;
        self.replace("ivd.toml", |site| Self::config(site, database, self.reloads).into());
        let count = |it: &Served| it.process.log().matches("reloaded the config").count();
        eventually("the reload", || self.servers.iter().all(|it| count(it) >= self.reloads));
    }

    fn swap(&self, component: &[u8]) {
        use sha2::Digest;
        self.replace("tools.wasm", |_| component.to_vec());
        let id = hex::encode(&sha2::Sha256::digest(component)[..6]);
        let serves = |it: &Served| it.send("POST", PING).header("x-ivd-component") == Some(&id);
        eventually("the swap", || self.servers.iter().all(serves));
    }
}

#[test]
fn kept_replies_equal_fresh_ones_across_swaps_reloads_schema_changes_and_endpoints() {
    let data = Site::new().sqlite("DB", SHOP);
    let database = format!("sqlite:{}", data.path("DB.db").display());
    let built_in = ivd_testbed::workspace().join("host/assets/builtin.wasm");
    let components = [&*built_in, faulty()].map(|file| std::fs::read(file).unwrap());
    let mut twins = Twins::start(&database, &components[0]);
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[18; 32]);
    let tool = |name: &str, arguments: Value| {
        ("tools/call", json!({"name": name, "arguments": arguments}))
    };
    let requests = [
        tool(DESCRIBE, json!({"table": "customer"})),
        tool(DESCRIBE, json!({"table": "sale", "database": "copy"})),
        tool(SEARCH, json!({"text": "added"})),
        tool("ivd__find_tables", json!({"question": "added name"})),
        tool("help_index", json!({"fault": "tells_what_prepare_learned"})),
        ("tools/list", json!({})),
        ("initialize", json!({"protocolVersion": "2025-06-18"})),
    ];
    for round in 0..12 {
        for _ in 0..60 {
            let (method, mut params) = requests[random.random_range(0..requests.len())].clone();
            let path = ["/mcp", "/narrow", "/pinned"][random.random_range(0..3)];
            let id = [json!(1), json!(1), json!(random.random_range(0..9999)), json!("x")];
            if random.random_bool(0.2) {
                params["_meta"] = json!({"progressToken": random.random_range(0..3)});
            }
            let id = &id[random.random_range(0..id.len())];
            let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
            let [kept, fresh] = twins.servers.each_ref().map(|server| {
                let mut reply = server.at(path).send("POST", message.to_string());
                reply.headers.remove("date");
                (reply.status, reply.headers, reply.body)
            });
            assert_eq!(kept, fresh, "round {round}: {path} {message}");
        }
        match round {
            2 | 7 | 9 => twins.reload(&database),
            4 => twins.swap(&components[1]),
            6 => twins.swap(&components[0]),
            _ => data.execute(
                "DB",
                &format!("ALTER TABLE customer ADD added_{round}; CREATE TABLE added_{round} (a)"),
            ),
        }
    }
    let [kept, fresh] = twins.servers.each_ref().map(|it| were_kept(it, 720));
    assert!(kept.iter().filter(|it| **it).count() > 200 && !fresh.contains(&true));
}
