//! Uses the WASI that language runtimes import.

use crate::Reply;
use wasip2::cli::{environment, exit, stderr, stdin, stdout, terminal_stdout};
use wasip2::clocks::monotonic_clock;
use wasip2::filesystem::preopens;
use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, OutgoingRequest, Scheme};
use wasip2::random::random;
use wasip2::sockets::network::{ErrorCode, IpAddressFamily::Ipv4};
use wasip2::sockets::{instance_network, ip_name_lookup, tcp_create_socket, udp_create_socket};

pub fn tells_its_surroundings(reply: Reply) {
    let folders = preopens::get_directories().len();
    let process = (environment::get_environment(), environment::get_arguments());
    let (folder, input) = (environment::initial_cwd(), stdin::get_stdin().blocking_read(1).ok());
    let terminal = terminal_stdout::get_terminal_stdout().is_some();
    reply.text(&format!("{folders} {process:?} {folder:?} {input:?} {terminal}"));
}

/// Its request names a port of the test's own, as `port=1234`.
pub fn calls_the_test(reply: Reply) {
    let port = reply.message.split_once("port=").and_then(|(_, rest)| rest.split('"').next());
    let request = OutgoingRequest::new(Fields::new());
    let authority = format!("127.0.0.1:{}", port.expect("there is a port"));
    request.set_scheme(Some(&Scheme::Http)).expect("it is a scheme");
    request.set_authority(Some(&authority)).expect("it is an authority");
    request.set_path_with_query(Some("/")).expect("it is a path");
    let response = outgoing_handler::handle(request, None).expect("it is a request");
    response.subscribe().block();
    let network = instance_network::instance_network();
    let sockets = [
        tcp_create_socket::create_tcp_socket(Ipv4).err(),
        udp_create_socket::create_udp_socket(Ipv4).err(),
        ip_name_lookup::resolve_addresses(&network, "localhost").err(),
    ];
    reply.text(&format!("{:?} {:?}", sockets.map(|it| it.map(name)), response.get()));
}

fn name(error: ErrorCode) -> &'static str {
    error.name()
}

pub fn prints_lines(reply: Reply) {
    for part in ["one ", "line\nERROR a forged", " line\n"] {
        stdout::get_stdout().blocking_write_and_flush(part.as_bytes()).expect("it is open");
    }
    stderr::get_stderr().blocking_write_and_flush(b"last \xFFwords").expect("it is open");
    reply.text("done");
}

pub fn floods_its_output(reply: Reply) {
    let output = stdout::get_stdout();
    (0..1000).for_each(|_| output.blocking_write_and_flush(&[b'~'; 4096]).expect("it is open"));
    reply.text("done");
}

pub fn exits_early(_: Reply) {
    exit::exit(Err(()));
}

pub fn tells_the_time(reply: Reply) {
    reply.text(&monotonic_clock::now().to_string());
}

pub fn throws_dice(reply: Reply) {
    reply.text(&random::get_random_u64().to_string());
}

pub fn repeats_its_request(reply: Reply) {
    let trace = reply.request.headers().get("traceparent").concat();
    let text = format!("{} {}", reply.message, String::from_utf8_lossy(&trace));
    reply.text(&text);
}
