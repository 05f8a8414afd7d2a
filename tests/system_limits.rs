//! A system that gives little.

use crate::access::{logged, ping};
use crate::support::*;
use std::process::Command;

fn site() -> Site {
    Site::new().config(&format!("component.path = {:?}", faulty())).sqlite("DB", ERP)
}

fn serve_under(site: &Site, ulimit: &str) -> Server {
    let serve = site.command(&["serve"]);
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!(r#"ulimit {ulimit} && exec "$0" serve"#)]).arg(serve.get_program());
    site.start(shell.envs(serve.get_envs().filter_map(|(name, value)| Some((name, value?)))))
}

#[test]
fn with_4_gb_of_address_space_components_run_and_keep_their_limits() {
    let site = site();
    let server = serve_under(&site, "-v 4000000");
    logged(&server, &["WARN", "ulimit -v"]);
    let call = |fault| server.call("help_index", json!({"fault": fault}));
    assert_has(call("tells_what_prepare_learned"), &["None"]);
    assert_has(call("eats_memory"), &["limits.memory"]);
}

#[test]
fn with_few_files_the_start_says_what_to_change_and_connections_leave_some_free() {
    let site = site();
    let server = serve_under(&site, "-n 200");
    logged(&server, &["WARN", "only 100 of the 4096", "`ulimit -n` to 4352"]);
    let address = server.origin.trim_start_matches("http://");
    let held: Vec<_> = (0..100).map(|_| std::net::TcpStream::connect(address).unwrap()).collect();
    assert_eq!(ping(&server).status, 503);
    drop(held);
    eventually("room", || ping(&server).status == 200);
}

#[test]
fn a_low_soft_limit_on_files_is_raised() {
    let site = site().config("limits.connections = 256");
    let server = serve_under(&site, "-S -n 100");
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", server.process.id())).unwrap();
    let line = limits.lines().find_map(|line| line.strip_prefix("Max open files")).unwrap();
    let [soft, hard, _] = line.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{line}") };
    assert_eq!(soft, hard);
}
