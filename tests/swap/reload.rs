//! The config changes under a running server.

use super::*;

const ONE: &str = "[[database]]\nname = 'DB'\nurl = 'sqlite:DB.db'";

/// Replaces the config, and waits until the server has dealt with it.
pub fn reconfigure(server: &Served, config: &str) {
    let tries = || {
        let log = server.process.log();
        log.matches("reloaded the config").count() + log.matches("the reload failed").count()
    };
    let before = tries();
    replace(&server.site, "ivd.toml", config);
    eventually("a reload", || tries() > before);
}

#[test]
fn databases_endpoints_and_limits_change_with_no_request_dropped() {
    let server = serve(SHOP);
    server.site.execute("NEW", "CREATE TABLE fresh (a)");
    let two = format!("{ONE}\n[[database]]\nname = 'NEW'\nurl = 'sqlite:NEW.db'");
    let pinned = format!("{two}\n[[endpoint]]\n[[endpoint]]\npath = '/new'\ndatabase = 'NEW'");
    let request = || assert_eq!(server.describe("customer")["found"], true);
    under_load(2, request, || {
        reconfigure(&server, &two);
        assert_eq!(
            server.result(DESCRIBE, json!({"table": "fresh", "database": "NEW"}))["found"],
            true
        );
        // A second endpoint needs a larger pool, and so a new sandbox.
        reconfigure(&server, &pinned);
        assert_eq!(server.at("/new").describe("fresh")["found"], true);

        let own = "[[endpoint]]\n[[endpoint]]\npath = '/new'\ncomponent = 'tools.wasm'";
        server.site.write("tools.wasm", variant(1));
        reconfigure(&server, &format!("{ONE}\n{own}\n[limits]\nlog = 0\nhandles = 32"));
        assert_eq!(serving(&server.at("/new")), id(&variant(1)));
        component(&server.site, &["rollback", "--endpoint", "/new"]);
        assert_eq!(serving(&server.at("/new")), serving(&server));

        reconfigure(&server, ONE);
        assert_eq!(server.at("/new").send("POST", PING).status, 404);
    });
    let log = server.process.log();
    let loads = log.lines().filter(|it| it.contains("loaded the catalog") && it.contains("\"DB\""));
    assert_eq!(loads.count(), 1, "an unchanged record keeps its snapshot:\n{log}");
}

#[test]
fn a_request_in_flight_ends_as_it_began_and_the_next_has_the_new_limits() {
    let server = watching(&format!("{ADMIN}\n[limits]\ntime = '3s'")).serve();
    let sleeper = || server.send("POST", Endpoint::tool_message("x", json!("sleeps_forever")));
    std::thread::scope(|scope| {
        let in_flight = scope.spawn(sleeper);
        eventually("the request to be in flight", || {
            let page = admin(&server, "/metrics").send("GET", "").body;
            page.contains(r#"in_flight{endpoint="/mcp"} 1"#) || in_flight.is_finished()
        });
        server.site.write("other.wasm", variant(2));
        reconfigure(&server, "[component]\npath = 'other.wasm'\n[limits]\nreply = '1 KiB'");
        assert_eq!(serving(&server), id(&variant(2)));
        let reply = in_flight.join().unwrap();
        assert_eq!(reply.header("x-ivd-component"), Some(&*id(&variant(1))));
        assert_has(reply.body, &["limits.time"]);
    });
    let (_, why) = server.error("help_index", json!({"fault": "streams_without_end"}));
    assert_has(why, &["limits.reply"]);
    assert_eq!(admin(&server, "/metrics").send("GET", "").status, 401);
}

#[test]
fn a_bad_config_keeps_the_old_one_whole() {
    let server = watching("").file("good.wasm", variant(2)).file("bad.wasm", "bad").serve();
    let half_good = "[component]\npath = 'good.wasm'\n[[endpoint]]\n\
        [[endpoint]]\npath = '/b'\ncomponent = 'bad.wasm'";
    for (config, why) in [
        ("listen = ", "line 1"),
        ("[limits]\nmemroy = 1", "did you mean `memory`"),
        ("[component]\npath = 'oci://UPPER/Case'", "must be oci://REGISTRY"),
        ("[component]\npath = 'absent.wasm'", "absent.wasm"),
        (half_good, "bad.wasm: it is not WebAssembly"),
    ] {
        reconfigure(&server, config);
        assert_has(server.process.log(), &[why]);
        assert_eq!(serving(&server), id(&variant(1)));
    }
    assert!(!server.process.log().contains("reloaded the config"));
    assert_eq!(server.at("/b").send("POST", PING).status, 404);
    replace(&server.site, "tools.wasm", variant(3));
    await_serving(&server, &variant(3));
}

#[test]
fn a_file_that_keeps_its_size_and_time_is_read_again() {
    let site =
        watching("[[endpoint]]\npath = '/one'\ntoken = [{name = 'a', value = '${file:token}'}]");
    let server = site.file("token", "1".repeat(16)).serve();
    let rewrite = |name: &str, content: &[u8]| {
        let path = server.site.path(name);
        let before = path.metadata().unwrap();
        assert_eq!(before.len(), content.len() as u64);
        let mut file = std::fs::File::options().write(true).open(path).unwrap();
        std::io::Write::write_all(&mut file, content).unwrap();
        file.set_modified(before.modified().unwrap()).unwrap();
    };
    let at = |path, digit: &str| {
        server.at(path).with_header("authorization", &format!("Bearer {}", digit.repeat(16)))
    };
    rewrite("tools.wasm", &variant(2));
    await_serving(&at("/one", "1"), &variant(2));

    let config = std::fs::read_to_string(server.site.path("ivd.toml")).unwrap();
    rewrite("token", "2".repeat(16).as_bytes());
    rewrite("ivd.toml", config.replace("/one", "/two").as_bytes());
    eventually("the new path and token", || at("/two", "2").send("POST", PING).status == 200);
}

#[test]
fn sighup_reads_the_help_folder_again_and_tries_a_refused_file_again() {
    let site = Site::new().file("help/first.md", "# One").config("help = 'help'");
    let server = site.serve();
    server.site.write("help/second.md", "# Two");
    server.process.signal("HUP").unwrap();
    await_log(&server, "reloaded the config");
    assert_has(server.text("help_get", json!({"topic": "second"})), &["Two"]);

    let site = watching("[[endpoint]]\ninstructions = '${file:words}'").file("words", POISON);
    let server = site.serve();
    replace(&server.site, "tools.wasm", poisoned());
    await_log(&server, "fails the trial");
    server.site.write("words", "harmless");
    server.process.signal("HUP").unwrap();
    await_serving(&server, &poisoned());
}
