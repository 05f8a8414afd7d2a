//! HTTP, as Netsim's clients and plain curl speak it: to `serve`, and to the module in Envoy.

use crate::support::*;
use std::io::{Read, Write};

const BODY_LIMIT: usize = 4 * 1024 * 1024;

type Serve = fn(Site) -> Served;

macro_rules! on_both_hosts {
    ($($test:ident),* $(,)?) => {
        mod serve { $(#[test] fn $test() { super::$test(super::Site::serve) })* }
        mod envoy { $(#[test] fn $test() { super::$test(crate::embedding::inside_envoy) })* }
    };
}

on_both_hosts![
    a_request_gets_json_and_no_session,
    an_id_comes_back_as_it_was_sent,
    notifications_and_responses_get_an_empty_202,
    other_methods_and_paths_are_refused,
    a_body_that_is_no_message_is_400,
    the_body_limit_is_exact_whether_declared_or_chunked,
    a_foreign_origin_or_host_is_403_and_names_the_key,
];

/// The status of a request that is written out by hand.
fn raw_status(server: &Server, head: &str, body: &[u8]) -> u16 {
    let mut socket =
        std::net::TcpStream::connect(server.origin.trim_start_matches("http://")).unwrap();
    // The server may answer and close before it has all of a body that it refuses.
    let _ = socket
        .write_all(&[format!("POST /mcp HTTP/1.1\r\n{head}\r\n\r\n").as_bytes(), body].concat());
    let mut line = [0; 12];
    socket.read_exact(&mut line).unwrap();
    std::str::from_utf8(&line[9..]).unwrap().parse().unwrap()
}

fn padded(length: usize) -> String {
    PING.to_owned() + &" ".repeat(length - PING.len())
}

fn a_request_gets_json_and_no_session(serve: Serve) {
    let reply = serve(Site::new()).send("POST", PING);
    assert_eq!((reply.status, reply.header("content-type")), (200, Some("application/json")));
    assert_eq!(reply.header("mcp-session-id"), None);
    assert_eq!(reply.body, r#"{"jsonrpc":"2.0","id":1,"result":{}}"#);
}

fn an_id_comes_back_as_it_was_sent(serve: Serve) {
    let server = serve(Site::new());
    for id in ["0", "-7", "\"0\"", "\"çay\"", "123456789012345678901234567890"] {
        let reply =
            server.send("POST", format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#));
        assert_has(reply.body, &[&format!("\"id\":{id},")]);
    }
}

fn notifications_and_responses_get_an_empty_202(serve: Serve) {
    let server = serve(Site::new());
    for body in [
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
        r#"{"jsonrpc":"2.0","id":4,"result":{}}"#,
    ] {
        let reply = server.send("POST", body);
        assert_eq!((reply.status, reply.body.as_str()), (202, ""));
    }
}

fn other_methods_and_paths_are_refused(serve: Serve) {
    let server = serve(Site::new());
    for method in ["GET", "PUT", "DELETE", "OPTIONS"] {
        let reply = server.send(method, "");
        assert_eq!((reply.status, reply.header("allow")), (405, Some("POST")), "{method}");
    }
    assert_eq!(server.at("/other").send("POST", PING).status, 404);
    assert_eq!(server.at("/.well-known/oauth-protected-resource").send("GET", "").status, 404);
}

fn a_body_that_is_no_message_is_400(serve: Serve) {
    let server = serve(Site::new());
    assert_eq!(server.send("POST", "").status, 400);
    let batch = format!("[{PING}]");
    for (body, code) in
        [("{", -32700), ("ping", -32700), (&batch, -32600), ("{}", -32600), ("null", -32600)]
    {
        let reply = server.send("POST", body);
        assert_eq!((reply.status, &reply.json()["error"]["code"]), (400, &json!(code)), "{body}");
    }
}

fn the_body_limit_is_exact_whether_declared_or_chunked(serve: Serve) {
    let server = serve(Site::new());
    assert_eq!(server.send("POST", padded(BODY_LIMIT)).status, 200);
    // No body follows, so a server that waited for it would never answer.
    assert_eq!(
        raw_status(&server, &format!("Host: localhost\r\nContent-Length: {}", BODY_LIMIT + 1), b""),
        413
    );
    for (length, status) in [(BODY_LIMIT, 200), (BODY_LIMIT + 1, 413)] {
        let body = format!("{length:x}\r\n{}\r\n0\r\n\r\n", padded(length));
        assert_eq!(
            raw_status(&server, "Host: localhost\r\nTransfer-Encoding: chunked", body.as_bytes()),
            status
        );
    }
}

fn a_foreign_origin_or_host_is_403_and_names_the_key(serve: Serve) {
    let server = serve(
        Site::new().config("allowed_hosts = ['mcp.test']\nallowed_origins = ['https://app.test']"),
    );
    let ask = |name, value| server.with_header(name, value).send("POST", PING);
    for origin in ["http://localhost:5173", "http://[::1]", "http://127.0.0.2", "https://app.test"]
    {
        assert_eq!(ask("origin", origin).status, 200, "{origin}");
    }
    for origin in
        ["http://localhost.test", "http://app.test", "null", "http://localhost@other.test"]
    {
        assert_eq!(ask("origin", origin).status, 403, "{origin}");
    }
    assert_eq!([ask("host", "MCP.test:443").status, ask("host", "other.test").status], [200, 403]);
    assert_has(ask("origin", "null").body, &["allowed_origins"]);
    assert_has(ask("host", "other.test").body, &["allowed_hosts"]);
}
