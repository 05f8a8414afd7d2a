//! HTTP/2, with the checks and limits of HTTP/1.1. Each limit that is not under test is an hour.

use super::*;
use bytes::Bytes;
use h2::client::{Builder, ResponseFuture, SendRequest};
use ivd_testbed::process::TIMEOUT;
use std::io::{Read, Write};
use tokio::task::JoinHandle;

struct Client {
    requests: SendRequest<Bytes>,
    connection: JoinHandle<Result<(), h2::Error>>,
}

impl Client {
    async fn new(server: &Server) -> Self {
        Self::with(server, &Builder::new()).await
    }

    async fn with(server: &Server, settings: &Builder) -> Self {
        let address = server.origin.trim_start_matches("http://");
        let socket = tokio::net::TcpStream::connect(address).await.unwrap();
        let (requests, connection) = settings.handshake(socket).await.unwrap();
        Self { requests, connection: tokio::spawn(connection) }
    }

    /// Sends a request's head, and leaves its body open.
    async fn begin(
        &self,
        head: ::http::request::Builder,
    ) -> (ResponseFuture, h2::SendStream<Bytes>) {
        let mut ready = self.requests.clone().ready().await.unwrap();
        ready.send_request(head.body(()).unwrap(), false).unwrap()
    }

    async fn send(&self, head: ::http::request::Builder, body: impl Into<Bytes>) -> (u16, String) {
        let (response, mut stream) = self.begin(head).await;
        stream.send_data(body.into(), true).unwrap();
        whole(response).await
    }

    async fn closed(self) {
        let _ = tokio::time::timeout(TIMEOUT, self.connection).await.expect("it is still open");
    }
}

fn post() -> ::http::request::Builder {
    ::http::Request::post("http://localhost/mcp")
}

async fn whole(response: ResponseFuture) -> (u16, String) {
    let response = tokio::time::timeout(TIMEOUT, response).await.unwrap().unwrap();
    let (status, mut body, mut bytes) =
        (response.status().as_u16(), response.into_body(), Vec::new());
    while let Some(Ok(piece)) = body.data().await {
        body.flow_control().release_capacity(piece.len()).unwrap();
        bytes.extend_from_slice(&piece);
    }
    (status, String::from_utf8(bytes).unwrap())
}

fn limited(limits: &str) -> Served {
    Site::new().config(&format!("[limits]\n{limits}")).serve()
}

#[tokio::test]
async fn one_connection_carries_many_calls_at_once_and_each_gets_the_answer_of_http_1() {
    let server = serve(ERP);
    let client = Client::with(&server, Builder::new().initial_max_send_streams(100)).await;
    let call = Endpoint::tool_message(DESCRIBE, json!({"table": "CARI"}));
    let calls = (0..150).map(|_| client.send(post(), call.clone()));
    let replies = futures_util::future::join_all(calls).await;
    let expected = (200, server.send("POST", &call).body);
    assert_eq!(replies, vec![expected; 150]);
}

#[tokio::test]
async fn a_bad_request_is_refused_and_the_connection_goes_on() {
    let server = Site::new().config("[[endpoint]]\nconsole = true").serve();
    let client = Client::new(&server).await;
    let large = " ".repeat(4 * 1024 * 1024) + PING;
    for (head, body, status, cause) in [
        (
            post().uri("http://rebound.test/mcp").header("host", "localhost"),
            PING,
            403,
            "allowed_hosts",
        ),
        (post().header("origin", "https://other.test"), PING, 403, "allowed_origins"),
        (post().uri("http://localhost/other"), PING, 404, "No endpoint"),
        (post().method("GET"), "", 405, "POST"),
        (post(), "", 400, "empty"),
        (post(), large.as_str(), 413, "error"),
        (post().header("content-length", large.len()), large.as_str(), 413, "error"),
        (post().header("x-long", "a".repeat(70_000)), PING, 431, ""),
        (post(), PING, 200, "result"),
    ] {
        let reply = client.send(head, body.to_owned()).await;
        assert!(reply.0 == status && reply.1.contains(cause), "{status}: {reply:?}");
    }
    let page = ::http::Request::head("http://localhost/mcp/console");
    assert_eq!(client.send(page, "").await, (200, String::new()));
}

#[tokio::test]
async fn a_slow_body_gets_408_and_a_client_that_takes_no_reply_is_dropped() {
    let server = limited("client_time = '1s'\nidle_time = '1h'");
    let (slow, silent) = (Client::new(&server).await, Client::new(&server).await);
    let deaf = Client::with(&server, Builder::new().initial_window_size(0)).await;
    let (_unread, mut stream) = deaf.begin(post()).await;
    stream.send_data(PING.into(), true).unwrap();
    let (response, _unfinished) = slow.begin(post()).await;
    assert_eq!(whole(response).await.0, 408);
    deaf.closed().await;
    silent.closed().await;
    assert_eq!(slow.send(post(), PING).await.0, 200);
}

#[tokio::test]
async fn an_idle_connection_is_closed_but_not_one_with_a_request_open() {
    let server = limited("client_time = '1h'\nidle_time = '300ms'");
    let (busy, idle) = (Client::new(&server).await, Client::new(&server).await);
    let (response, mut stream) = busy.begin(post()).await;
    assert_eq!(idle.send(post(), PING).await.0, 200);
    idle.closed().await;
    stream.send_data(PING.into(), true).unwrap();
    assert_eq!(whole(response).await.0, 200);
}

#[tokio::test]
async fn connections_and_their_open_requests_are_limited() {
    let server = limited("connections = 2\nclient_time = '1h'\nidle_time = '1h'");
    let (first, second) = (Client::new(&server).await, Client::new(&server).await);
    assert_eq!(first.send(post(), PING).await.0, 200);
    assert_eq!(first.requests.current_max_send_streams(), 100);
    let third = Client::new(&server).await;
    assert_has(third.send(post(), PING).await.1, &["`limits.connections` are open"]);
    third.closed().await;

    let held = futures_util::future::join_all((0..99).map(|_| first.begin(post()))).await;
    // Its answer shows that the server has seen the heads before it.
    assert_eq!(first.send(post(), PING).await.0, 200);
    let _last = second.begin(post()).await;
    assert_eq!(second.send(post(), PING).await.0, 503);
    drop(held);
}

#[tokio::test]
async fn a_stop_answers_the_request_in_flight_and_waits_for_no_idle_client() {
    let mut served = limited("client_time = '1h'\nidle_time = '1h'");
    let (busy, idle) = (Client::new(&served).await, Client::new(&served).await);
    let (response, mut stream) = busy.begin(post()).await;
    assert_eq!([busy.send(post(), PING).await.0, idle.send(post(), PING).await.0], [200, 200]);
    served.process.signal("TERM").unwrap();
    idle.closed().await;
    stream.send_data(PING.into(), true).unwrap();
    assert_eq!(whole(response).await.0, 200);
    busy.closed().await;
    assert!(served.server.process.wait().unwrap().success());
}

#[test]
fn first_bytes_that_come_one_by_one_are_taken_for_the_right_protocol() {
    let server = Site::new().serve();
    let settings_frame = b"\0\0\0\x04\0\0\0\0\0";
    let preface = [&b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"[..], settings_frame].concat();
    for (sent, at, expected) in [(&preface[..], 3, 4), (&b"PUT /mcp HTTP/1.1\r\n\r\n"[..], 0, b'H')]
    {
        let address = server.origin.trim_start_matches("http://");
        let mut socket = std::net::TcpStream::connect(address).unwrap();
        socket.set_nodelay(true).unwrap();
        for byte in sent {
            socket.write_all(&[*byte]).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        let mut reply = [0; 4];
        socket.read_exact(&mut reply).unwrap();
        assert_eq!(reply[at], expected);
    }
}
