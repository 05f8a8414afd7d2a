//! Anonymous callers, static tokens, CORS, rate limits and the log.

use super::*;
use crate::swap::{ADMIN, admin};

const TRACEPARENT: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

fn guarded() -> Site {
    Site::new().config(&format!(
        "allowed_origins = ['https://App.test:443/']
        [[endpoint]]\n{}\n[[endpoint]]\npath = '/open'",
        two_tokens()
    ))
}

#[test]
fn only_a_listed_token_opens_its_endpoint() {
    let server = guarded().serve();
    let missing = ping(&server);
    assert_eq!(missing.status, 401);
    assert_eq!(missing.header("www-authenticate"), Some(r#"Bearer realm="ivd-mcp""#));
    assert_has(missing.body, &["Authorization: Bearer"]);
    for wrong in
        ["nobody-0123456789abcdef", &ALICE[1..], &format!("{ALICE}0"), &ALICE.to_uppercase()]
    {
        let reply = ping(&bearing(&server, wrong));
        assert_eq!(reply.status, 401, "{wrong}");
        assert_has(reply.header("www-authenticate").unwrap(), &[r#"error="invalid_token""#]);
    }
    assert_eq!(ping(&server.at(&format!("/mcp?access_token={ALICE}"))).status, 401);
    assert_eq!(ping(&server.with_header("authorization", ALICE)).status, 401);
    assert_eq!(ping(&server.with_header("authorization", &format!("bEARER  {BOB}"))).status, 200);
    assert_eq!(ping(&bearing(&server, ALICE)).status, 200);
    assert_eq!(ping(&server.at("/open")).status, 200);
    // A client that found metadata would begin an OAuth flow.
    assert_eq!(server.at("/.well-known/oauth-protected-resource/mcp").send("GET", "").status, 404);
}

#[test]
fn the_log_names_the_caller_and_the_trace_and_never_a_token() {
    let site = guarded().sqlite("DB", "CREATE TABLE t (id INTEGER)");
    for format in ["text", "json"] {
        let server = site.start(&mut site.command(&["serve", "--log-format", format]));
        ping(&bearing(&server, "wrong-0123456789abcdef"));
        bearing(&server, BOB).with_header("traceparent", TRACEPARENT).describe("t");
        let line = logged(&server, &[TRACEPARENT]);
        if format == "json" {
            let line = json!([serde_json::from_str::<Value>(&line).unwrap()]);
            let fields = pick(&line, &["caller", "tool", "database", "outcome", "traceparent"]);
            assert_eq!(fields, [format!("bob {DESCRIBE} DB ok {TRACEPARENT}")]);
        } else {
            assert_has(line, &[r#"caller="bob""#, DESCRIBE, "traceparent="]);
        }
        logged(&server, &["refused", "anonymous@127.0.0.1", "401"]);
        assert!(!server.process.log().contains("0123456789abcdef"));
    }
}

#[test]
fn an_allowed_page_may_ask_first_and_read_every_reply() {
    let server = guarded().serve();
    let asking = |origin| {
        let page = server.with_header("origin", origin);
        page.with_header("access-control-request-method", "POST")
            .with_header("access-control-request-headers", "authorization,mcp-param-table")
            .send("OPTIONS", "")
    };
    let allowed = asking("https://app.test");
    assert_eq!(allowed.status, 204);
    assert_eq!(
        allowed.header("access-control-allow-headers"),
        Some("authorization,mcp-param-table")
    );
    let page = server.with_header("origin", "https://app.test");
    for reply in [allowed, ping(&page), ping(&bearing(&page, ALICE))] {
        assert_eq!(reply.header("access-control-allow-origin"), Some("https://app.test"));
        assert_eq!(reply.header("access-control-allow-credentials"), None);
        assert_has(reply.header("access-control-expose-headers").unwrap(), &["www-authenticate"]);
    }
    let foreign = asking("https://other.test");
    assert_eq!((foreign.status, foreign.header("access-control-allow-origin")), (403, None));
}

#[test]
fn a_caller_over_the_rate_limit_is_told_how_long_to_wait_and_a_reload_forgives_nothing() {
    let limited =
        format!("[[endpoint]]\n{}\nrate_limit = {{requests = 2, per = '10h'}}", two_tokens());
    let server = Site::new().config(&limited).serve();
    let (alice, bob) = (bearing(&server, ALICE), bearing(&server, BOB));
    assert_eq!([(); 3].map(|()| ping(&alice).status), [200, 200, 429]);
    let wait: u32 = ping(&alice).header("retry-after").unwrap().parse().unwrap();
    assert!((4 * 3600..=5 * 3600).contains(&wait), "{wait}");
    assert_eq!(ping(&bob).status, 200);

    server.site.write("ivd.toml", limited.replace(BOB, "renewed-0123456789abcdef"));
    server.process.signal("HUP").unwrap();
    eventually("Bob's old token to lapse", || ping(&bob).status == 401);
    assert_eq!(ping(&alice).status, 429);
}

#[test]
fn taking_away_the_last_token_closes_an_endpoint_and_does_not_open_it() {
    let server = guarded().serve();
    server.site.write("ivd.toml", "[[endpoint]]");
    logged(&server, &["/mcp would become anonymous"]);
    assert_eq!([ping(&server).status, ping(&bearing(&server, ALICE)).status], [401, 401]);

    // Nor does a second try open it.
    server.site.write("ivd.toml", "[[endpoint]]\n[[endpoint]]\npath = '/open'");
    eventually("a refusal", || server.process.log().matches("would become").count() > 1);
    assert_eq!(ping(&server).status, 401);
    server.site.write("ivd.toml", format!("[[endpoint]]\n{}", two_tokens()));
    eventually("Alice's token to count again", || ping(&bearing(&server, ALICE)).status == 200);
}

#[test]
fn a_token_in_a_file_follows_that_file_and_lapses_with_it() {
    const NEXT: &str = "next-0123456789abcdef";
    let tokens = two_tokens().replace(ALICE, "${file:alice}");
    let site = Site::new().config(&ADMIN.replace("sesame", "${file:admin}"));
    let site = site.config(&format!("[[endpoint]]\n{tokens}")).file("admin", "first");
    let server = site.file("alice", format!("{ALICE}\n")).serve();
    let statuses = || [ALICE, NEXT, BOB].map(|token| ping(&bearing(&server, token)).status);
    let metrics = || admin(&server, "/metrics").send("GET", "").status;
    assert_eq!((statuses(), metrics()), ([200, 401, 200], 401));

    server.site.write("alice", NEXT);
    eventually("the new token", || statuses() == [401, 200, 200]);
    server.site.write("admin", "sesame");
    eventually("the new admin token", || metrics() == 200);

    server.site.write("admin", " \n");
    logged(&server, &["the reload failed", "`token` in [admin]: must not be empty"]);
    assert_eq!(metrics(), 401);
    server.site.write("admin", "sesame");
    eventually("the admin token to be back", || metrics() == 200);

    std::fs::remove_file(server.site.path("alice")).unwrap();
    logged(&server, &["the reload failed", "cannot read the file alice"]);
    assert_eq!((statuses(), ping(&server).status), ([401, 401, 200], 401));
    server.site.write("alice", ALICE);
    eventually("the file to count again", || statuses() == [200, 401, 200]);
    assert!(!server.process.log().contains("0123456789abcdef"));
}

#[test]
fn a_caller_who_waits_is_served_again() {
    let server =
        Site::new().config("[[endpoint]]\nrate_limit = {requests = 1, per = '1s'}").serve();
    eventually("the limit", || ping(&server).status == 429);
    eventually("a new allowance", || ping(&server).status == 200);
}

#[test]
fn an_anonymous_endpoint_draws_a_warning_only_off_loopback() {
    let site = guarded();
    let open = serve_on(&site, "0.0.0.0:0");
    logged(&open, &["WARN", "/open is anonymous"]);
    assert!(!open.process.log().contains("/mcp is anonymous"));
    drop(open);
    let local = site.serve();
    ping(&local.at("/open"));
    logged(&local, &["ping"]);
    assert!(!local.process.log().contains("is anonymous"));
}

#[test]
fn every_mistake_in_the_access_keys_is_named_and_no_token_is_repeated() {
    let site = Site::new().config(&format!(
        "listen = '8787'\nallowed_origins = ['*']\ntrusted_proxies = ['proxy.test']
        public_url = 'example.test'\npath_prefix = 'tools'\nsocket_mode = '999'
        [[endpoint]]\nrate_limit = {{requests = 0}}\nidentity_header = 'Authorization'
        token = [{{name = 'a', value = 'hunter2'}}, {{name = 'b', value = '{BOB}'}}, {{name = 'c', value = '{BOB}'}}]
        oauth = {{issuer = 'http://issuer.test', scopes = 'read write'}}
        [[endpoint]]\npath = '/empty'\ntoken = []"
    ));
    let said = complaint(&site);
    assert_has(&said, &["13 problems", "HOST:PORT", "b has this token too", "lists no token"]);
    assert!(!said.contains("hunter2") && !said.contains(BOB), "{said}");
    for (keys, remedy) in [
        ("identity_header = 'x-user'", "`trusted_proxies`"),
        ("oauth.issuer = 'https://issuer.test'", "`public_url`"),
    ] {
        assert_has(complaint(&Site::new().config(&format!("[[endpoint]]\n{keys}"))), &[remedy]);
    }
}
