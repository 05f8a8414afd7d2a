//! A small MCP server that passes a host's trial, and commits a fault where the request or the
//! endpoint's `instructions` hold the fault's name.
#![cfg(target_arch = "wasm32")]
#![allow(unsafe_code, reason = "generated bindings")]

mod faults;
mod wasi;

use ivd_wit::guest::{endpoint, prepare, query};
use wasip2::clocks::{monotonic_clock, wall_clock};
use wasip2::http::types::{
    Fields, IncomingRequest, OutgoingBody, OutgoingResponse, ResponseOutparam,
};
use wasip2::io::streams::OutputStream;

const INITIALIZE: &str = r#"{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"faulty","version":"0"}}"#;
const TOOLS: &str = r#"{"tools":[{"name":"help_index","description":"Says hello.","inputSchema":{"type":"object"}}]}"#;

struct Faulty;

impl wasip2::exports::http::incoming_handler::Guest for Faulty {
    fn handle(request: IncomingRequest, outparam: ResponseOutparam) {
        let message = read(&request);
        let orders = endpoint::instructions().unwrap_or_default() + &message;
        let id = message.split_once(r#""id":"#).and_then(|(_, rest)| rest.split([',', '}']).next());
        let reply = Reply {
            outparam,
            id: id.unwrap_or("null").to_owned(),
            request,
            message: message.clone(),
        };
        match faults::ALL.iter().find(|(name, _)| orders.contains(name)) {
            Some((_, fault)) => fault(reply),
            None if message.contains(r#""initialize""#) => reply.result(INITIALIZE),
            None if message.contains(r#""tools/list""#) => reply.result(TOOLS),
            None => reply.text("hello"),
        }
    }
}

/// Its one blob holds all that it could learn.
impl prepare::Guest for Faulty {
    fn prepare(catalog: &query::Catalog) -> Vec<query::Blob> {
        let summary = catalog.summary();
        let own = (summary.table_count, summary.stale_seconds, query::Catalog::open(None).is_ok());
        let registry = (query::database_names(), query::survey().len());
        let words = (endpoint::instructions(), endpoint::help_topics().len());
        let flags = [endpoint::structured_output(), endpoint::offers_tool("withheld")];
        let clocks = (wall_clock::now().seconds, monotonic_clock::now());
        let learned = format!("{own:?} {registry:?} {words:?} {flags:?} {clocks:?}");
        vec![query::Blob { key: "learned".to_owned(), bytes: learned.into_bytes() }]
    }
}

fn read(request: &IncomingRequest) -> String {
    let body = request.consume().expect("a request has a body");
    let stream = body.stream().expect("a body has a stream");
    let chunks = std::iter::from_fn(|| stream.blocking_read(1 << 16).ok());
    String::from_utf8_lossy(&chunks.flatten().collect::<Vec<_>>()).into_owned()
}

/// The reply that is owed.
struct Reply {
    outparam: ResponseOutparam,
    id: String,
    request: IncomingRequest,
    message: String,
}

impl Reply {
    fn stream(self, write: impl FnOnce(&OutputStream)) {
        let response = OutgoingResponse::new(Fields::new());
        let body = response.body().expect("a new response has a body");
        ResponseOutparam::set(self.outparam, Ok(response));
        write(&body.write().expect("a new body has a stream"));
        OutgoingBody::finish(body, None).expect("the host reads");
    }

    fn result(self, result: &str) {
        let reply = format!(r#"{{"jsonrpc":"2.0","id":{},"result":{result}}}"#, self.id);
        self.stream(|stream| {
            stream.blocking_write_and_flush(reply.as_bytes()).expect("the host reads")
        });
    }

    fn text(self, text: &str) {
        self.result(&format!(r#"{{"content":[{{"type":"text","text":{text:?}}}]}}"#));
    }
}

wasip2::http::proxy::export!(Faulty);
ivd_wit::guest::export_prepare!(Faulty);
