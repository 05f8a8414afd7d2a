//! Loading the module, reloading its listener, and ending.

use super::*;
use crate::access::{logged, ping};
use crate::swap::under_load;

/// The last release before Envoy promised to keep its ABI.
const OLDER_ENVOY: &str = "1.39.3";

const BROKEN: &str = "[[endpoint]]\npath = '/tools'\nexcluded = ['secret']";

fn validate(version: &str, site: &Site, yaml: &str) -> Ran {
    site.write("envoy.yaml", yaml);
    let mut envoy = command(version);
    envoy.args(["--mode", "validate"]).current_dir(site.path("")).output().unwrap().into()
}

#[test]
fn validation_refuses_a_broken_config_a_missing_path_and_an_older_envoy() {
    let (sound, yaml) = (Site::new().sqlite("DB", SHOP), example().0);
    let accepted = validate(envoy::VERSION, &sound, &yaml);
    assert!(accepted.ok, "{accepted:?}");
    for (ran, cause) in [
        (validate(envoy::VERSION, &Site::new().config(BROKEN), &yaml), "line 3: "),
        (validate(envoy::VERSION, &sound, &yaml.replace("e: ivd.toml", "e: ''")), "filter_config"),
        (validate(OLDER_ENVOY, &sound, &yaml), "needs Envoy 1.40 or later"),
    ] {
        assert!(!ran.ok, "{ran:?}");
        assert_has(ran.stderr, &[cause]);
    }
}

#[test]
fn a_broken_config_closes_only_its_endpoints_and_only_until_it_is_mended() {
    let site = Site::new().config(BROKEN).sqlite("DB", SHOP);
    let envoy = start(&site, &mut command(envoy::VERSION), example());
    let tools = envoy.at("/tools");
    assert_eq!(ping(&tools).status, 503);
    assert_other_routes_go_on(&envoy);
    let complaint = site.run(&["check"]).stderr;
    logged(&envoy, &[complaint.split_once("line 3: ").unwrap().1.lines().next().unwrap()]);

    let broken = std::fs::read_to_string(site.path("ivd.toml")).unwrap();
    site.write("ivd.toml", broken.replace("excluded", "exclude"));
    eventually("the mended config", || ping(&tools).status == 200);
    site.write("ivd.toml", broken);
    logged(&envoy, &["the reload failed"]);
    assert_eq!(ping(&tools).status, 200);
}

#[test]
fn the_host_outlasts_a_reloaded_listener_and_comes_back_with_a_removed_one() {
    let ([admin], (yaml, front)) = (addresses(), example());
    let site = Site::new().config(&format!("[admin]\nlisten = '{admin}'\ntoken = 'sesame'"));
    let site = site.sqlite("DB", SHOP);
    let (listeners, clusters) = yaml.split_once("  clusters:").unwrap();
    let listener = listeners.split_once("    - name: front").unwrap().1;
    let publish = |server_name: Option<&str>| {
        let kind = "'@type': type.googleapis.com/envoy.config.listener.v3.Listener";
        let resources = server_name.map_or(" []".to_owned(), |name| {
            let named = format!("stat_prefix: front\n{:16}server_name: {name}", "");
            let listener = listener.replace("stat_prefix: front", &named);
            format!("\n    - {kind}\n      name: front{listener}")
        });
        site.write("next.yaml", format!("resources:{resources}"));
        std::fs::rename(site.path("next.yaml"), site.path("lds.yaml")).unwrap();
    };
    let bootstrap = format!(
        "node: {{id: test, cluster: test}}\n\
         dynamic_resources: {{lds_config: {{path_config_source: {{path: ./lds.yaml}}}}}}\n\
         static_resources:\n  clusters:{clusters}"
    );
    publish(Some("first"));
    let mut command = command(envoy::VERSION);
    command.args(["--drain-time-s", "2", "--drain-strategy", "immediate"]);
    let mut envoy = start(&site, &mut command, (bootstrap, front));
    await_start(&envoy);
    let await_listener = |name| {
        let is_it = |reply: ivd_testbed::HttpReply| reply.header("server") == Some(name);
        eventually(name, || Endpoint::new(&envoy.url).try_send("POST", PING).is_ok_and(is_it));
    };
    let starts = || envoy.process.log().matches("admin listener at").count();

    let describe = || assert_eq!(envoy.describe("item")["found"], true);
    under_load(2, describe, || {
        for name in ["second", "third"] {
            publish(Some(name));
            await_listener(name);
        }
    });
    assert_eq!(starts(), 1);

    publish(None);
    eventually("the admin port to close", || TcpStream::connect(admin).is_err());
    publish(Some("fourth"));
    await_listener("fourth");
    eventually("a second start", || starts() == 2);
    assert_eq!(Endpoint::new(&envoy.url).describe("item")["found"], true);

    envoy.process.signal("TERM").unwrap();
    assert!(envoy.process.wait().unwrap().success(), "{}", envoy.process.log());
}

#[test]
fn envoy_ends_cleanly_with_calls_under_way() {
    let site = Site::new().config(&format!("[component]\npath = {:?}", faulty()));
    let Served { server: mut envoy, site: _site } = inside_envoy(site);
    let calls = ["sleeps_forever", "spins_forever"].map(fault);
    let _callers = calls.map(|call| [(); 2].map(|()| post(&envoy, "/mcp", call.len(), &call)));
    let _slow = post(&envoy, "/mcp", PING.len(), "{");
    assert_eq!(ping(&envoy).status, 200);

    envoy.process.signal("TERM").unwrap();
    assert!(envoy.process.wait().unwrap().success(), "{}", envoy.process.log());
}
