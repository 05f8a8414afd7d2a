//! One connection, from its handshake to its close.

use super::http2::{self, Session};
use super::pace::{Pace, Paced, Phase};
use super::socket::Stream;
use super::tls::{Certificate, Handshake};
use super::{ARRIVAL_TIME, MAX_HEAD_BYTES};
use crate::Host;
use crate::gate::{Peer, Refusal};
use bytes::Bytes;
use http::header::{CONNECTION, HeaderValue};
use http::{Request, Response, StatusCode};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::{Arc, Weak};
use std::time::Duration;
use tokio::io::AsyncWriteExt;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

/// How long a client may go on sending after its last reply.
const LINGER_TIME: Duration = Duration::from_secs(2);

pub struct Connection {
    pub host: Host,
    pub peer: Peer,
    /// Without room, its one request gets 503.
    pub has_room: bool,
    pub stopping: watch::Receiver<bool>,
    /// See [`Session::requests`].
    pub requests: Weak<()>,
}

impl Connection {
    pub async fn serve<A, F>(self, mut stream: Stream, tls: Option<Arc<Certificate>>, answer: A)
    where
        A: Fn(Request<Incoming>, Peer) -> F + Send + Sync,
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        let Self { host, peer, has_room, mut stopping, requests } = self;
        let (client_time, idle_time) = {
            let limits = &host.state().config.limits;
            (limits.client_time, limits.idle_time)
        };
        let mut refuse = (!has_room).then_some(no_room as fn() -> Refusal);
        if let Some(certificate) = tls {
            // Boxed, or every plain connection would carry its room too.
            match timeout(client_time, Box::pin(certificate.handshake(stream))).await {
                Ok(Ok(Handshake::Done(secured))) => stream = secured,
                Ok(Ok(Handshake::NotTls(plain))) => {
                    stream = plain;
                    refuse = Some(not_tls);
                }
                _ => return,
            }
        }

        let (pace, host, answer) = (&Pace::new(), &host, &answer);
        let first = tokio::select! {
            biased;
            first = timeout(client_time, http2::first_bytes(&mut stream)) => first,
            () = async { stopped(&mut stopping).await; sleep(ARRIVAL_TIME).await } => return,
        };
        let Ok(Ok(first)) = first else { return };
        if first.starts_with(http2::PREFACE) {
            let session = Session { host, stream: &mut stream, first, refuse, requests };
            let answer = move |request| answer(request, peer);
            // Boxed, as the handshake is.
            if Box::pin(session.serve(answer, stopped(&mut stopping))).await {
                linger(stream).await;
            }
            return;
        }

        let service = service_fn(move |request| async move {
            pace.enter(Phase::Answering);
            let mut response = match refuse {
                None => answer(request, peer).await,
                Some(refusal) => refusal().into(),
            };
            // A client that moves on now cannot send its next request into our close.
            if refuse.is_some() || host.is_draining() {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            pace.enter(Phase::Sending);
            Ok::<_, Infallible>(response.map(Full::new))
        });
        {
            let mut http = http1::Builder::new();
            http.max_header_size(MAX_HEAD_BYTES).max_buf_size(2 * MAX_HEAD_BYTES);
            let io = TokioIo::new(Paced { stream: &mut stream, first, pace });
            let mut http = pin!(http.serve_connection(io, service));
            let mut overdue = pin!(pace.overdue(client_time, idle_time));
            let stop = async {
                stopped(&mut stopping).await;
                if pace.phase() == Phase::Receiving {
                    sleep(ARRIVAL_TIME).await;
                }
            };
            tokio::select! {
                biased;
                _ = &mut http => {}
                () = &mut overdue => return,
                () = stop => {
                    http.as_mut().graceful_shutdown();
                    tokio::select! { _ = http => return, () = overdue => return }
                }
            }
        }
        linger(stream).await;
    }
}

async fn stopped(stopping: &mut watch::Receiver<bool>) {
    let _ = stopping.wait_for(|is_stopping| *is_stopping).await;
}

/// Closing on unread bytes resets the connection, which may wipe out a 413 on its way.
async fn linger(mut stream: Stream) {
    let _ = timeout(LINGER_TIME, async {
        stream.shutdown().await?;
        tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
    })
    .await;
}

fn no_room() -> Refusal {
    Refusal::busy("The server is busy: `limits.connections` are open. Try again in a second.")
}

fn not_tls() -> Refusal {
    Refusal::new(StatusCode::BAD_REQUEST, "This port speaks TLS. Use https:// in the URL.")
}
