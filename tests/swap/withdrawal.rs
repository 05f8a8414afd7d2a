//! Taking away a key, a token or a table takes effect, whatever else the same edit gets wrong.

use super::reload::reconfigure;
use super::trust::{new_key, sign};
use super::*;
use base64::prelude::{BASE64_STANDARD, Engine};

/// Each ends a config, and makes its reload fail at another step.
const MISTAKES: [&str; 6] = [
    "[limits]\nmemroy = 1",
    "[limits\nmemory = ",
    "[[database]]\nname = 'NEW'\nurl = '${NOT_SET}'",
    "[[endpoint]]\npath = '/new'\ncomponent = 'absent.wasm'",
    "[[endpoint]]\npath = '/new'\nidentity_header = 'x-user'",
    "[[endpoint]]\npath = '/new'\noauth.issuer = 'https://issuer.test'",
];

const RECORDS: &str = "[[database]]\nname = 'DB'\nurl = 'sqlite:DB.db'\n";
const OTHER: &str = "[[database]]\nname = 'OTHER'\nurl = 'sqlite:OTHER.db'\n";

fn tokens(names: &[&str]) -> String {
    let token = |name| format!("{{name = '{name}', value = '{name}-0123456789abcdef'}}");
    format!("token = [{}]", names.iter().map(token).collect::<Vec<_>>().join(", "))
}

fn as_caller(endpoint: &Endpoint, name: &str) -> Endpoint {
    endpoint.with_header("authorization", &format!("Bearer {name}-0123456789abcdef"))
}

fn tables(endpoint: &Endpoint) -> Vec<String> {
    pick(&endpoint.result("ivd__list_tables", json!({}))["tables"], &["TABLE_NAME"])
}

fn with_three_tables() -> Served {
    let site =
        Site::new().sqlite("DB", "CREATE TABLE a (x); CREATE TABLE b (x); CREATE TABLE c (x)");
    site.sqlite("OTHER", SHOP).serve()
}

#[test]
fn a_failed_reload_takes_away_tokens_and_tables_and_grants_none() {
    let server = with_three_tables();
    let config = |names: &[&str], hidden| {
        format!("{RECORDS}[[endpoint]]\n{}\nexclude = '{hidden}'\n", tokens(names))
    };
    let statuses =
        || ["ann", "bob", "eve"].map(|it| as_caller(&server, it).send("POST", PING).status);
    for mistake in MISTAKES {
        reconfigure(&server, &config(&["ann", "bob"], "a"));
        assert_eq!(statuses(), [200, 200, 401]);
        assert_eq!(tables(&as_caller(&server, "bob")), ["b", "c"]);

        reconfigure(&server, &(config(&["bob", "eve"], "b") + mistake));
        assert_eq!(statuses(), [401, 200, 401], "{mistake}");
        assert_eq!(tables(&as_caller(&server, "bob")), ["c"], "{mistake}");
    }
    assert_eq!(server.process.log().matches("the reload failed").count(), MISTAKES.len());
}

#[test]
fn an_endpoint_that_is_pasted_in_a_second_time_still_guards_and_hides() {
    let server = with_three_tables();
    let twice = |first: &str, second: &str| {
        reconfigure(&server, &format!("{RECORDS}[[endpoint]]\n{first}\n[[endpoint]]\n{second}"));
    };
    twice("", "exclude = 'a'");
    assert_eq!(tables(&server), ["b", "c"]);
    twice("", &tokens(&["ann"]));
    assert_eq!(server.send("POST", PING).status, 401);
    twice(&tokens(&["ann"]), "exclude = 'b'");
    assert_eq!(tables(&as_caller(&server, "ann")), ["c"]);
}

#[test]
fn every_other_way_to_narrow_an_endpoint_holds_in_a_failed_reload() {
    let server = with_three_tables();
    let edit = |before: &str, after: &str| {
        reconfigure(&server, &format!("{RECORDS}{OTHER}[[endpoint]]\n{before}"));
        reconfigure(&server, &format!("{after}\n{}", MISTAKES[0]));
    };
    let narrow = |before, after| edit(before, &format!("{RECORDS}{OTHER}[[endpoint]]\n{after}"));
    let other = || server.call(DESCRIBE, json!({"table": "customer", "database": "OTHER"}));

    narrow("include = ['a', 'b']", "include = ['b', 'c']");
    assert_eq!(tables(&server), ["b"]);
    narrow("", "database = 'DB'");
    assert_has(other(), &["database bulunamadi"]);
    narrow("", "tools = 'help_index'");
    assert_has(other(), &["There is no tool"]);
    edit("", RECORDS);
    assert_has(other(), &["database bulunamadi"]);

    server.site.execute("DB", "CREATE VIEW v AS SELECT x FROM a WHERE x = 'marked'");
    narrow("show_source = true\nconsole = true", "");
    eventually("the view", || server.describe("v")["found"] == true);
    assert!(!server.text("ivd__describe_object", json!({"name": "v"})).contains("marked"));
    assert_eq!(server.at("/mcp/console").send("GET", "").status, 404);

    edit("[[endpoint]]\npath = '/gone'", RECORDS);
    assert_eq!([&server.at("/gone"), &**server].map(|it| it.send("POST", PING).status), [401, 200]);
    narrow("", &tokens(&["ann"]));
    assert_eq!(server.send("POST", PING).status, 401);
}

#[test]
fn a_deleted_secret_is_withdrawn_and_a_garbled_file_withdraws_nothing() {
    let config = "[admin]\nlisten = '127.0.0.1:0'\ntoken = '${file:admin}'\n[[endpoint]]
        token = [{name = 'ann', value = '${file:ann}'}, {name = 'bob', value = 'bob-0123456789abcdef'}]";
    let site = Site::new().file("admin", "sesame").file("ann", "ann-0123456789abcdef");
    let server = site.config(config).sqlite("DB", SHOP).serve();
    let statuses = || {
        let callers = ["ann", "bob"].map(|it| as_caller(&server, it).send("POST", PING).status);
        (callers, admin(&server, "/metrics").send("GET", "").status)
    };
    reconfigure(&server, "this is [no TOML");
    assert_eq!(statuses(), ([200, 200], 200));

    for secret in ["ann", "admin"] {
        std::fs::remove_file(server.site.path(secret)).unwrap();
    }
    reconfigure(&server, &format!("{config}\n{}", RECORDS.replace("DB.db", "${NOT_SET}")));
    assert_eq!(statuses(), ([401, 200], 401));
    assert_eq!(tables(&as_caller(&server, "bob")), ["customer"]);
}

/// A server that trusts the keys `k1` and `k2`, and serves a file that `k1` signed.
struct Signed {
    server: Served,
    keys: [String; 2],
    built_in: Vec<u8>,
}

impl Signed {
    fn start() -> Self {
        let site = Site::new().file("tools.wasm", variant(1));
        let keys = ["k1", "k2"].map(|it| new_key(&site, it).split('"').nth(1).unwrap().to_owned());
        component(&site, &["sign", "tools.wasm", "--key", "k1"]);
        component(&site, &["export", "built-in.wasm"]);
        let built_in = std::fs::read(site.path("built-in.wasm")).unwrap();
        site.execute("DB", SHOP);
        Self { server: site.config(&trusting(&keys)).serve(), keys, built_in }
    }

    fn swap(&self, wasm: &[u8], key: &str) -> u16 {
        let signature = BASE64_STANDARD.encode(sign(&self.server.site, wasm, key));
        let route =
            admin(&self.server, "/component/swap").with_header("x-ivd-signature", &signature);
        route.send("POST", wasm).status
    }
}

fn trusting(keys: &[String]) -> String {
    format!("{WATCHED}\ntrusted_keys = {keys:?}\n{ADMIN}\n{RECORDS}[[endpoint]]\n")
}

#[test]
fn a_retired_keys_component_gives_way_to_the_built_in_one_until_it_is_signed_anew() {
    let signed = Signed::start();
    reconfigure(&signed.server, &(trusting(&signed.keys[1..]) + "exclude = 'customer'"));
    assert_eq!(serving(&signed.server), id(&signed.built_in));
    assert_eq!(signed.server.describe("customer")["found"], false);
    assert_eq!(signed.swap(&variant(2), "k1"), 422);
    assert_eq!(admin(&signed.server, "/component/rollback").send("POST", "").status, 422);

    let server = restart(signed.server);
    assert_eq!(serving(&server), id(&signed.built_in));
    assert_has(
        &status(&server.site)["history"],
        &["rolled_back", "not in `component.trusted_keys`"],
    );
    component(&server.site, &["sign", "tools.wasm", "--key", "k2"]);
    await_serving(&server, &variant(1));
}

#[test]
fn the_last_trusted_component_serves_after_a_failed_reload_or_a_restart() {
    for is_restart in [false, true] {
        let signed = Signed::start();
        for (number, key) in [(2, "k2"), (3, "k1"), (4, "k1")] {
            assert_eq!(signed.swap(&variant(number), key), 200);
        }
        let (config, mut server) = (trusting(&signed.keys[1..]), signed.server);
        if is_restart {
            drop(server.server);
            server = server.site.file("ivd.toml", config).serve();
        } else {
            reconfigure(&server, &(config + MISTAKES[0]));
        }
        assert_eq!(serving(&server), id(&variant(2)));
        assert_has(admin(&server, "/component/rollback").send("POST", "").body, &["trusted_keys"]);
    }
}

#[test]
fn a_retired_key_answers_for_no_probation_and_a_rollback_passes_over_it() {
    let signed = Signed::start();
    for (wasm, key) in [(variant(2), "k2"), (variant(3), "k1"), (poisoned(), "k2")] {
        assert_eq!(signed.swap(&wasm, key), 200);
    }
    let server = &signed.server;
    let trap = || server.send("POST", Endpoint::tool_message("help_index", json!(POISON)));
    assert_eq!(trap().header("x-ivd-component"), Some(&*id(&variant(3))));
    reconfigure(server, &trusting(&signed.keys[1..]));
    assert_eq!(trap().header("x-ivd-component"), Some(&*id(&poisoned())));
    assert_eq!(admin(server, "/component/rollback").send("POST", "").status, 200);
    assert_eq!(serving(server), id(&variant(2)));
}

#[test]
fn taking_away_the_last_key_trusts_none_and_does_not_trust_all() {
    let signed = Signed::start();
    reconfigure(&signed.server, &trusting(&[]));
    assert_eq!(serving(&signed.server), id(&signed.built_in));
    assert_eq!(signed.swap(&variant(2), "k1"), 422);
    assert_eq!(admin(&signed.server, "/component/swap").send("POST", variant(2)).status, 422);
}
