//! Faulty components harm one caller, and nobody else.

use crate::support::*;

/// The faulty component at `/faulty`, beside the built-in one at `/mcp`.
fn beside_a_healthy_one(config: &str) -> Served {
    let faulty =
        format!("[[endpoint]]\n[[endpoint]]\npath = '/faulty'\ncomponent = {:?}", faulty());
    let site = Site::new().config(&faulty).config(config);
    site.sqlite("OWN", "CREATE TABLE shown (a); CREATE TABLE secret (b)")
        .sqlite("OTHER", "CREATE TABLE theirs (c)")
        .serve()
}

fn commit(server: &Server, fault: &str) -> ivd_testbed::HttpReply {
    server.at("/faulty").send("POST", Endpoint::tool_message("help_index", json!({"fault": fault})))
}

fn assert_contained(server: &Served, fault: &str, cause: &str) {
    let reply = std::thread::scope(|scope| {
        let faulty = scope.spawn(|| commit(server, fault));
        while !faulty.is_finished() {
            assert_eq!(server.describe("shown")["found"], true);
        }
        faulty.join().unwrap()
    });
    let body = reply.json();
    assert_eq!(
        (reply.status, &body["id"], &body["error"]["code"]),
        (200, &json!(1), &json!(-32603)),
        "{fault}"
    );
    assert_has(&body["error"]["message"], &[cause]);
    eventually("the fault in the log", || server.process.log().contains(cause));
    assert_eq!(server.at("/faulty").text("help_index", json!({})), "hello");
}

#[test]
fn each_fault_is_one_error_that_names_its_cause() {
    let server = beside_a_healthy_one("[limits]\ncompute = '1s'\ntime = '2m'\nreply = '256 KiB'");
    for (fault, cause) in [
        ("spins_forever", "limits.compute"),
        ("eats_memory", "limits.memory"),
        ("recurses", "limits.stack"),
        ("leaks_handles", "limits.handles"),
        ("streams_without_end", "limits.reply"),
        ("never_answers", "returned without a reply"),
        ("only_accepts", "gave no answer to a request"),
        ("traps_mid_body", "crashed"),
        ("answers_garbage", "no JSON-RPC response"),
    ] {
        assert_contained(&server, fault, cause);
    }
}

#[test]
fn a_guest_that_waits_is_stopped_by_the_clock() {
    assert_contained(
        &beside_a_healthy_one("[limits]\ntime = '5s'"),
        "sleeps_forever",
        "limits.time",
    );
}

#[test]
fn a_flood_of_log_lines_is_cut_and_cannot_forge_one() {
    let server = beside_a_healthy_one("");
    assert_has(commit(&server, "floods_the_log").body, &["done"]);
    eventually("the warning", || server.process.log().contains("limits.log"));
    let log = server.process.log();
    assert!((1..100).contains(&log.matches("flood\\n").count()), "{log}");
    assert!(!log.contains("\nERROR a forged line"));
}

#[test]
fn a_guest_sees_nothing_beyond_its_pin_and_patterns_and_no_credential() {
    let server = beside_a_healthy_one("database = 'OWN'\nexclude = 'secret'");
    let endpoint =
        server.at("/faulty").with_header("authorization", "Bearer x").with_header("cookie", "a=b");
    let seen = endpoint
        .with_header("x-api-key", "k")
        .with_header("mcp-note", "1")
        .text("help_index", json!({"fault": "looks_around"}));
    assert_eq!(
        seen,
        r#"other None, own Some(["shown"]), names ["OWN"] ["OWN"], headers ["mcp-note"]"#
    );
}

#[test]
fn prepare_learns_nothing_of_the_endpoint_that_asks_first() {
    let config = format!(
        "help = 'help'\ncomponent.path = {:?}\n[[endpoint]]\ninstructions = 'Ours alone.'
        structured_output = true\ntools = 'help_index'\n[[endpoint]]\npath = '/pinned'\ndatabase = 'OWN'",
        faulty()
    );
    let site = Site::new().config(&config).file("help/ours.md", "# Ours");
    let server = site.sqlite("OWN", "CREATE TABLE a (b)").sqlite("OTHER", "").serve();
    for path in ["/mcp", "/pinned"] {
        assert_eq!(
            server.at(path).text("help_index", json!({"fault": "tells_what_prepare_learned"})),
            "(1, None, false) ([], 0) (None, 0) [false, true] (0, 0)"
        );
    }
}

#[test]
fn the_hosts_work_for_a_guest_counts_against_it_and_huge_names_match_nothing() {
    let config = format!("component.path = {:?}\n[[endpoint]]\n[limits]\ntime = '2m'", faulty());
    let site = Site::new().config(&config);
    ivd_testbed::generated::write_sqlite(&site.path("large.db"), 1000).unwrap();
    let server = site.record("LARGE", "sqlite:large.db").serve();
    let found = server.text("help_index", json!({"fault": "passes_huge_names"}));
    assert_eq!(found, "[0, 0, 0, 0, 0, 0]");

    // The guest itself is interrupted once for each search, which would come to 90 ms.
    let config = std::fs::read_to_string(server.site.path("ivd.toml")).unwrap();
    server.site.write("ivd.toml", config.replace("[limits]", "[limits]\ncompute = '100ms'"));
    eventually("the reload", || server.process.log().contains("reloaded the config"));
    let (_, why) = server.error("help_index", json!({"fault": "keeps_the_host_busy"}));
    assert_has(why, &["limits.compute"]);
}

#[test]
fn nothing_survives_from_one_request_to_the_next() {
    let server = beside_a_healthy_one("[limits]\nkept_replies = 0");
    for _ in 0..20 {
        assert_eq!(
            server.at("/faulty").text("help_index", json!({"fault": "counts_its_calls"})),
            "0"
        );
    }
}

#[test]
fn a_full_endpoint_queues_and_then_refuses_while_another_answers() {
    let server = beside_a_healthy_one("[limits]\nrequests = 2\nqueue = 1\ntime = '1h'");
    let (sender, replies) = std::sync::mpsc::channel();
    for _ in 0..4 {
        let (endpoint, sender) = (server.at("/faulty"), sender.clone());
        let message = Endpoint::tool_message("help_index", json!({"fault": "sleeps_forever"}));
        std::thread::spawn(move || {
            endpoint.try_send("POST", message).map(|reply| sender.send(reply))
        });
    }
    let refused = replies.recv().unwrap();
    assert_eq!((refused.status, refused.header("retry-after")), (503, Some("1")));
    assert_has(refused.body, &["limits.queue"]);
    assert_eq!(server.describe("shown")["found"], true);
    assert!(replies.try_recv().is_err(), "two run and one waits");
}
