//! One request that is ours, from its headers to its reply.

use crate::{body, wake};
use bytes::Bytes;
use http::header::{CONNECTION, CONTENT_LENGTH, HOST, HeaderName, HeaderValue};
use http::{Method, Request, Response, StatusCode};
use ivd_mcp::cli::embedded::{self, Connection, Embedded};
use std::cell::RefCell;
use std::sync::Arc;
use tokio::sync::oneshot;
use tokio::task::AbortHandle;

/// Envoy makes one for each stream, and calls it from that stream's worker alone.
pub struct Filter {
    host: Arc<Embedded>,
    state: RefCell<State>,
}

enum State {
    /// The request is for another route.
    Passing,
    Asked(Exchange),
    Answered,
}

/// Dropping it ends the host's work on the request, as when the client hangs up.
struct Exchange {
    body: Option<body::Sender>,
    reply: oneshot::Receiver<Response<Bytes>>,
    task: AbortHandle,
    _wake: wake::Permit,
    is_head: bool,
}

/// What Envoy knows of a request before its body.
pub struct Head<'a> {
    /// With `:method`, `:path` and `:authority`.
    pub headers: Vec<(&'a [u8], &'a [u8])>,
    /// The two ends of the connection, as Envoy spells addresses.
    pub peer: &'a [u8],
    pub local: &'a [u8],
    pub has_body: bool,
}

impl Filter {
    pub fn new(host: Arc<Embedded>) -> Self {
        Self { host, state: RefCell::new(State::Passing) }
    }

    pub fn serves(&self, target: &[u8]) -> bool {
        let path = target.split(|byte| *byte == b'?').next().unwrap_or_default();
        std::str::from_utf8(path).is_ok_and(|path| self.host.serves(path))
    }

    pub fn is_passing(&self) -> bool {
        matches!(*self.state.borrow(), State::Passing)
    }

    /// Hands the request to the host. It calls `wake`, from any thread, when
    /// [`Self::take_reply`] is due: after a panic too, and never after the filter's end.
    pub fn begin(&self, head: &Head<'_>, wake: impl Fn() + Send + 'static) {
        let (request, connection) = (request(head), connection(head));
        let declared = request.as_ref().and_then(|request| match head.has_body {
            true => request.headers().get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok(),
            false => Some(0),
        });
        let is_head = request.as_ref().is_some_and(|request| request.method() == Method::HEAD);
        let ((sender, body), (answer, reply)) = (body::channel(declared), oneshot::channel());
        let (host, (permit, on_drop)) = (Arc::clone(&self.host), wake::pair(wake));
        let task = self.host.runtime().spawn(async move {
            let _wake = on_drop;
            let _ = answer.send(match request {
                Some(request) => host.answer(request.map(|()| body), connection).await,
                None => embedded::malformed(),
            });
        });
        let (body, task) = (head.has_body.then_some(sender), task.abort_handle());
        self.state.replace(State::Asked(Exchange { body, reply, task, _wake: permit, is_head }));
    }

    pub fn push(&self, piece: Vec<u8>, is_last: bool) {
        let State::Asked(exchange) = &mut *self.state.borrow_mut() else { return };
        let Some(body) = &exchange.body else { return };
        if !piece.is_empty() && !body.send(piece) {
            // No answer to a body with a gap may reach the client.
            exchange.task.abort();
            exchange.reply.close();
        } else if is_last {
            exchange.body = None;
        }
    }

    /// The reply as Envoy is to send it, once.
    pub fn take_reply(&self) -> Option<Response<Bytes>> {
        let State::Asked(mut exchange) = self.state.replace(State::Answered) else { return None };
        let reply = exchange.reply.try_recv().unwrap_or_else(|_| embedded::broken_off());
        let (mut head, body) = reply.into_parts();
        // The connection is Envoy's business.
        head.headers.remove(CONNECTION);
        if head.status != StatusCode::NO_CONTENT {
            head.headers.insert(CONTENT_LENGTH, body.len().into());
        }
        Some(Response::from_parts(head, if exchange.is_head { Bytes::new() } else { body }))
    }

    /// Envoy has answered by itself, as after a timeout of its own.
    pub fn give_up(&self) {
        if !self.is_passing() {
            self.state.replace(State::Answered);
        }
    }
}

impl Drop for Exchange {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn request(head: &Head<'_>) -> Option<Request<()>> {
    let mut request = Request::new(());
    for &(name, value) in &head.headers {
        let name = match name {
            b":method" => {
                *request.method_mut() = value.try_into().ok()?;
                continue;
            }
            b":path" => {
                *request.uri_mut() = value.try_into().ok()?;
                continue;
            }
            b":authority" => HOST,
            [b':', ..] => continue,
            name => HeaderName::from_bytes(name).ok()?,
        };
        request.headers_mut().try_append(name, HeaderValue::from_bytes(value).ok()?).ok()?;
    }
    Some(request)
}

fn connection(head: &Head<'_>) -> Connection {
    let ip = |address| std::str::from_utf8(address).ok()?.parse().ok();
    match (ip(head.peer), ip(head.local), head.local) {
        (Some(peer), Some(local), _) => Connection::Tcp { peer, local },
        (_, _, [b'/' | b'@' | b'.', ..]) => Connection::Unix,
        _ => Connection::Other,
    }
}
