//! Slow, idle and too many clients, and those who are there when the server stops.
//! Each limit that is not under test is an hour, so the wrong one cannot end a test.

use super::*;
use ivd_testbed::process::TIMEOUT;
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::Duration;

const GET: &str = "GET /mcp HTTP/1.1\r\n\r\n";

fn limited(limits: &str) -> Site {
    Site::new().config(&format!("[limits]\n{limits}"))
}

fn post_head(length: usize) -> String {
    format!("POST /mcp HTTP/1.1\r\nContent-Length: {length}\r\n\r\n")
}

fn sending(server: &Server, text: &str) -> TcpStream {
    let mut socket = TcpStream::connect(server.origin.trim_start_matches("http://")).unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    socket.write_all(text.as_bytes()).unwrap();
    socket
}

fn read_through(socket: &mut TcpStream, end: &str) -> String {
    let mut bytes = Vec::new();
    while !bytes.ends_with(end.as_bytes()) {
        bytes.push(0);
        socket.read_exact(bytes.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    String::from_utf8(bytes).unwrap()
}

/// A connection that has had a reply.
fn idle(server: &Server) -> TcpStream {
    let mut socket = sending(server, GET);
    read_through(&mut socket, "}}");
    socket
}

/// A connection whose body the server is waiting for.
fn in_flight(server: &Server) -> TcpStream {
    let head = post_head(PING.len()).replace("\r\n\r\n", "\r\nExpect: 100-continue\r\n\r\n");
    let mut socket = sending(server, &head);
    read_through(&mut socket, "Continue\r\n\r\n");
    socket
}

fn until_closed(mut socket: TcpStream) -> String {
    let mut text = String::new();
    socket.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_client_that_is_slow_with_a_head_or_a_body_is_dropped_and_an_idle_one_is_not() {
    let server = limited("client_time = '2s'\nidle_time = '1h'").serve();
    let (mut resting, mut dripping) = (idle(&server), idle(&server));
    let (silent, half_head) = (sending(&server, ""), sending(&server, "POST /mcp HT"));
    let half_body = sending(&server, &(post_head(100) + "{"));
    dripping.write_all(b"POST /mcp HTTP/1.1\r\nX-Slow: ").unwrap();
    eventually("a steady drip to be cut off", || dripping.write_all(b"a").is_err());
    assert_eq!([until_closed(silent), until_closed(half_head)], ["", ""]);
    assert_has(until_closed(half_body), &["408", "limits.client_time"]);
    resting.write_all(GET.as_bytes()).unwrap();
    assert_has(read_through(&mut resting, "}}"), &["405"]);
}

#[test]
fn a_client_that_takes_no_replies_is_dropped() {
    // A Unix socket's buffers are small.
    let site = limited("client_time = '1s'\nidle_time = '1h'");
    let _server = serve_on(&site, "unix:mcp.sock");
    let mut socket = UnixStream::connect(site.path("mcp.sock")).unwrap();
    socket.set_write_timeout(Some(TIMEOUT)).unwrap();
    let error = std::iter::repeat(GET).find_map(|get| socket.write_all(get.as_bytes()).err());
    assert_ne!(error.unwrap().kind(), ErrorKind::WouldBlock);
}

#[test]
fn an_idle_connection_is_closed() {
    let server = limited("client_time = '1h'\nidle_time = '300ms'").serve();
    assert_eq!(until_closed(idle(&server)), "");
}

#[test]
fn a_connection_over_the_limit_gets_503_until_another_closes() {
    let server = limited("connections = 2\nclient_time = '1h'\nidle_time = '1h'").serve();
    let (first, _second) = (idle(&server), idle(&server));
    let reply = ping(&server);
    assert_eq!((reply.status, reply.header("retry-after")), (503, Some("1")));
    assert_has(reply.body, &["limits.connections"]);
    drop(first);
    eventually("a free place", || ping(&server).status == 200);
}

#[test]
fn large_bodies_that_never_end_leave_room_for_small_ones() {
    let server = limited("client_time = '1h'").serve();
    let large = PING.to_owned() + &" ".repeat(70_000);
    let unfinished = post_head(large.len() + 1) + &large;
    let held: Vec<_> = (0..65).map(|_| sending(&server, &unfinished)).collect();
    // Nothing else is sent before one is refused, so the other 64 hold every place.
    held.iter().for_each(|socket| socket.set_nonblocking(true).unwrap());
    eventually("a refusal", || held.iter().any(|socket| socket.peek(&mut [0]).is_ok()));
    assert_eq!([server.send("POST", &large).status, ping(&server).status], [503, 200]);
    drop(held);
    eventually("room again", || server.send("POST", &large).status == 200);
}

#[test]
fn a_refusal_keeps_the_connection_and_a_huge_head_is_431() {
    let server = limited("client_time = '1h'").serve();
    let mut socket = sending(&server, &post_head(PING.len()).replace("/mcp", "/other"));
    std::thread::sleep(Duration::from_millis(100));
    socket.write_all((PING.to_owned() + GET).as_bytes()).unwrap();
    assert_has(read_through(&mut socket, "}}"), &["404"]);
    assert_has(read_through(&mut socket, "}}"), &["405"]);
    let huge = format!("POST /mcp HTTP/1.1\r\nX-Long: {}\r\n\r\n", "a".repeat(70_000));
    assert_has(until_closed(sending(&server, &huge)), &["431"]);
}

#[test]
fn a_stop_answers_the_request_in_flight_and_waits_for_no_idle_client() {
    for (signal, drain_time) in [("TERM", "0s"), ("INT", "1h")] {
        let limits = "[limits]\nclient_time = '1h'\nidle_time = '1h'";
        let mut served =
            Site::new().config(&format!("drain_time = '{drain_time}'\n{limits}")).serve();
        let (resting, mut busy) = (idle(&served), in_flight(&served));
        served.process.signal(signal).unwrap();
        assert_eq!(until_closed(resting), "");
        busy.write_all(PING.as_bytes()).unwrap();
        assert_has(until_closed(busy), &["200 OK", "connection: close", r#""result":{}"#]);
        assert!(served.server.process.wait().unwrap().success());
    }
}
