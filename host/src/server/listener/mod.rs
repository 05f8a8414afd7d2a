//! Accepts connections, up to a limit, and lets their requests finish at the end.

mod connection;
pub mod descriptors;
mod http2;
mod pace;
mod socket;
mod streams;
mod tls;
#[cfg(unix)]
mod unix;

use crate::Host;
use crate::config::http::{Address, Http};
use crate::gate::Peer;
use anyhow::{Context, Result};
use bytes::Bytes;
use connection::Connection;
use http::{Request, Response};
use hyper::body::Incoming;
use socket::Socket;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tls::Certificate;
use tokio::sync::watch;

/// Connections over the limit that are kept just long enough to be told so. More are closed.
const MAX_TURNED_AWAY: usize = 64;

/// Trouble with accepting comes in floods, and is logged once in this time.
const WARNING_PAUSE: Duration = Duration::from_secs(10);

/// A request's line and headers. A JWT with many groups takes a fifth of it.
const MAX_HEAD_BYTES: usize = 64 * 1024;

/// At a stop, a request that has begun to arrive gets this long to do so.
const ARRIVAL_TIME: Duration = Duration::from_secs(1);

pub struct Listener {
    socket: Socket,
    certificate: Option<Arc<Certificate>>,
    /// Such as `http://127.0.0.1:8787` or `unix:/run/ivd-mcp.sock`.
    pub origin: String,
}

impl Listener {
    /// A listener without TLS.
    pub async fn bind(address: &Address) -> Result<Self> {
        Self::open(address, None, None).await
    }

    /// The listener that the top of a config describes.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "an embedder has its own"))]
    pub async fn of(config: &Http) -> Result<Self> {
        let certificate = config.tls.as_ref().map(Certificate::load).transpose()?;
        Self::open(&config.listen, config.socket_mode, certificate).await
    }

    async fn open(
        address: &Address,
        socket_mode: Option<u32>,
        certificate: Option<Arc<Certificate>>,
    ) -> Result<Self> {
        let socket = Socket::bind(address, socket_mode).await.with_context(|| {
            format!("cannot listen on {address}; choose another `listen` address")
        })?;
        let scheme = if certificate.is_some() { "https" } else { "http" };
        let origin = socket.address().map_or(address.to_string(), |it| format!("{scheme}://{it}"));
        Ok(Self { socket, certificate, origin })
    }

    /// Whether it is a TCP listener on loopback, which a web page on this machine could reach.
    pub fn is_on_loopback(&self) -> bool {
        self.socket.address().is_some_and(|address| address.ip().to_canonical().is_loopback())
    }

    /// Whether only this machine can reach it.
    pub fn is_local(&self) -> bool {
        self.socket.address().is_none() || self.is_on_loopback()
    }

    /// Serves under the host's limits until `stop` is ready, and then until the requests in
    /// flight are answered. A body that `answer` reads is its own to limit.
    pub async fn serve<A, F>(self, host: Host, answer: A, stop: impl Future<Output = ()>)
    where
        A: Fn(Request<Incoming>, Peer) -> F + Clone + Send + Sync + 'static,
        F: Future<Output = Response<Bytes>> + Send + 'static,
    {
        let Self { socket, certificate, .. } = self;
        // Each connection holds a receiver, so these count them too.
        let (served, turned_away) = (watch::Sender::new(false), watch::Sender::new(false));
        let multiplexed = Arc::new(());
        let mut renewals = pin!(async {
            match &certificate {
                Some(certificate) => certificate.follow(&host).await,
                None => std::future::pending().await,
            }
        });
        let (mut stop, mut warnings) = (pin!(stop), Warnings(None));
        loop {
            let accepted = tokio::select! {
                biased;
                () = &mut stop => break,
                () = &mut renewals => break,
                accepted = socket.accept() => accepted,
            };
            let (stream, peer) = match accepted {
                Ok(accepted) => accepted,
                Err(error) => {
                    warnings.log(&format!("{error}; is `ulimit -n` above `limits.connections`?"));
                    tokio::time::sleep(Duration::from_millis(50)).await;
                    continue;
                }
            };
            let most = descriptors::max_connections(&host.state().config.limits);
            let has_room = served.receiver_count() < most as usize;
            if !has_room {
                warnings.log("`limits.connections` are open");
                if turned_away.receiver_count() >= MAX_TURNED_AWAY {
                    continue;
                }
            }
            let stopping = if has_room { &served } else { &turned_away }.subscribe();
            let requests = Arc::downgrade(&multiplexed);
            let connection = Connection { host: host.clone(), peer, has_room, stopping, requests };
            tokio::spawn(connection.serve(stream, certificate.clone(), answer.clone()));
        }
        drop(socket);
        served.send_replace(true);
        turned_away.send_replace(true);
        // A request may wait in the queue for as long as it may run.
        let limits = host.state().config.limits.clone();
        let longest_request = 2 * limits.time + limits.client_time;
        if tokio::time::timeout(longest_request, served.closed()).await.is_err() {
            tracing::warn!(
                connections = served.receiver_count(),
                "stopping with requests unanswered"
            );
        }
    }
}

/// When the last one was logged.
struct Warnings(Option<Instant>);

impl Warnings {
    fn log(&mut self, cause: &str) {
        if self.0.is_none_or(|last| last.elapsed() >= WARNING_PAUSE) {
            self.0 = Some(Instant::now());
            tracing::warn!(cause, "cannot take a connection");
        }
    }
}
