//! HTTP/2 on one connection, under the limits that HTTP/1.1 has.

use super::socket::Stream;
use super::streams::Streams;
use super::{ARRIVAL_TIME, MAX_HEAD_BYTES};
use crate::Host;
use crate::gate::Refusal;
use bytes::Bytes;
use http::header::CONTENT_LENGTH;
use http::{Method, Request, Response};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use std::convert::Infallible;
use std::io::{self, Cursor};
use std::pin::pin;
use std::sync::{Arc, Weak};
use tokio::io::AsyncReadExt;
use tokio::sync::Notify;

/// What a client sends first, with TLS or without (RFC 9113, section 3.4).
pub const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// Requests at once on one connection. The RFC asks for no fewer.
const MAX_STREAMS: u32 = 100;

/// Most first requests fit, so that telling the protocols apart costs no further read.
const FIRST_READ_BYTES: usize = 2048;

/// Reads until the bytes are the preface, or cannot become it.
pub async fn first_bytes(stream: &mut Stream) -> io::Result<Bytes> {
    let mut bytes = Vec::with_capacity(FIRST_READ_BYTES);
    while bytes.len() < PREFACE.len()
        && PREFACE.starts_with(&bytes)
        && stream.read_buf(&mut bytes).await? > 0
    {}
    Ok(bytes.into())
}

pub struct Session<'a> {
    pub host: &'a Host,
    pub stream: &'a mut Stream,
    /// What has been read of the stream already.
    pub first: Bytes,
    /// What every request gets in place of an answer.
    pub refuse: Option<fn() -> Refusal>,
    /// The listener holds it, and so does each open request. That counts them.
    pub requests: Weak<()>,
}

impl Session<'_> {
    /// Serves until the client leaves, or until `stop` is ready and the open requests are answered.
    /// False where the client was dropped for keeping us waiting.
    pub async fn serve<F>(
        self,
        answer: impl Fn(Request<Incoming>) -> F + Send,
        stop: impl Future<Output = ()>,
    ) -> bool
    where
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        let Self { host, stream, first, refuse, requests } = self;
        let limits = host.state().config.limits.clone();
        let (streams, last_reply) = (Arc::new(Streams::new()), Arc::new(Notify::new()));
        // An open request may hold as much memory as a connection of HTTP/1.1.
        let most = limits.connections.max(MAX_STREAMS) as usize;
        let service = service_fn({
            let (host, streams) = (host.clone(), Arc::clone(&streams));
            let last_reply = Arc::clone(&last_reply);
            move |request: Request<Incoming>| {
                let (open, is_head) = (streams.open(), request.method() == Method::HEAD);
                let is_full = requests.strong_count() > most;
                let counted = requests.upgrade();
                let answered = match refuse.or(is_full.then_some(too_many as fn() -> Refusal)) {
                    None => Ok(answer(request)),
                    Some(refusal) => Err(refusal),
                };
                if refuse.is_some() || host.is_draining() {
                    last_reply.notify_one();
                }
                async move {
                    let mut response = match answered {
                        Ok(response) => response.await,
                        Err(refusal) => refusal().into(),
                    };
                    drop(counted);
                    // hyper leaves the body out for HTTP/1.1 alone.
                    if is_head {
                        let length = std::mem::take(response.body_mut()).len();
                        response.headers_mut().insert(CONTENT_LENGTH, length.into());
                    }
                    Ok::<_, Infallible>(response.map(|body| Full::new(open.sending(body))))
                }
            }
        });
        let (reader, writer) = tokio::io::split(stream);
        let io = TokioIo::new(tokio::io::join(Cursor::new(first).chain(reader), writer));
        let mut http = http2::Builder::new(TokioExecutor::new());
        http.max_concurrent_streams(MAX_STREAMS).max_header_list_size(MAX_HEAD_BYTES as u32);
        let mut http = pin!(http.serve_connection(io, service));
        tokio::select! {
            biased;
            _ = &mut http => return true,
            () = streams.stalled(limits.client_time) => return false,
            () = streams.idle(limits.client_time, limits.idle_time) => {}
            () = last_reply.notified() => {}
            () = stop => {}
        }
        // GOAWAY tells the client which requests were taken, so it loses none that is on its way.
        http.as_mut().graceful_shutdown();
        let unheeded = async {
            tokio::time::sleep(ARRIVAL_TIME).await;
            if refuse.is_none() {
                streams.idle(ARRIVAL_TIME, ARRIVAL_TIME).await;
            }
        };
        tokio::select! {
            biased;
            _ = http => true,
            () = streams.stalled(limits.client_time) => false,
            () = unheeded => false,
        }
    }
}

fn too_many() -> Refusal {
    Refusal::busy(
        "The server is busy: it holds `limits.connections` requests. Try again in a second.",
    )
}
