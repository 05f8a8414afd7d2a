//! The WASI that language runtimes import is there, and leads nowhere.

use super::*;
use std::io::{ErrorKind, Write};
use std::process::Stdio;

#[test]
fn a_guest_has_no_folder_variable_argument_or_input() {
    let site = faulty_site();
    let server = site.start(site.command(&["serve"]).env("SECRET", "sesame"));
    let seen = server.text("help_index", json!({"fault": "tells_its_surroundings"}));
    assert_eq!(seen, "0 ([], []) None None false");
}

#[test]
fn a_guest_gets_no_socket_and_its_request_never_arrives() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let fault = format!("calls_the_test port={}", listener.local_addr().unwrap().port());
    let seen = faulty_site().serve().text("help_index", json!({"fault": fault}));
    let sockets =
        r#"[Some("access-denied"), Some("access-denied"), Some("permanent-resolver-failure")]"#;
    assert_has(seen, &[sockets, "HttpRequestDenied"]);
    listener.set_nonblocking(true).unwrap();
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn what_a_guest_prints_goes_to_the_log_in_whole_quoted_lines_and_never_to_a_stdio_client() {
    let site = faulty_site();
    let mut command = site.command(&["stdio"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut server = command.spawn().unwrap();
    let message = Endpoint::tool_message("help_index", json!({"fault": "prints_lines"}));
    writeln!(server.stdin.take().unwrap(), "{message}").unwrap();
    let ran = Ran::from(server.wait_with_output().unwrap());
    let reply: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(reply["result"]["content"][0]["text"], "done");
    assert_has(
        ran.stderr,
        &[r#"text="one line""#, r#"text="ERROR a forged line""#, "text=\"last \u{FFFD}words\""],
    );
}

#[test]
fn a_flood_of_output_is_cut_and_an_exit_fails_one_call() {
    let server = faulty_site().serve();
    assert_has(order(&server, "floods_its_output"), &["done"]);
    logged(&server, &["WARN", "limits.log"]);
    assert!(server.process.log().matches('~').count() <= 8192);
    assert_has(order(&server, "exits_early"), &["-32603", "exit status 1"]);
    assert_has(order(&server, "nothing"), &["hello"]);
}
