//! What `serve` does, for a module inside a proxy, which owns the process and the listener.
//!
//! The proxy has other routes to serve. So the host starts in the background, and what would make
//! `serve` exit is logged and tried again.

use super::{log, log_queue};
use crate::gate::{Peer, Refusal};
use crate::host::watch::Stamp;
use crate::swap::blocking;
use crate::{Config, Host, Service, Telemetry};
use anyhow::Result;
use bytes::Bytes;
use clap::Parser;
use http::{Request, Response, StatusCode};
use http_body::Body;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

/// How long a request waits for a host that is still compiling its components.
const MAX_WAIT_FOR_START: Duration = Duration::from_secs(30);

/// How often a broken config's file, or a taken admin port, is looked at.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);

/// A start that failed for another cause than the config is tried again this often.
const RETRY_INTERVAL: Duration = Duration::from_secs(10);

static TELEMETRY: OnceLock<Telemetry> = OnceLock::new();

/// The host of one config file. Dropping it stops its watchers and its admin listener.
pub struct Embedded {
    shared: Arc<Shared>,
    runtime: Handle,
    supervision: JoinSet<()>,
}

struct Shared {
    service: OnceLock<Service>,
    /// What holds until there is a service.
    start: watch::Sender<Start>,
}

struct Start {
    /// The endpoints' paths, as far as the config can be read.
    paths: Vec<String>,
    is_under_way: bool,
}

/// What a request came in on.
#[derive(Clone, Copy)]
pub enum Connection {
    /// A TCP or QUIC connection.
    Tcp {
        /// The other end.
        peer: SocketAddr,
        /// The proxy's end.
        local: SocketAddr,
    },
    /// A Unix socket.
    Unix,
    /// Something inside the proxy.
    Other,
}

impl Embedded {
    /// It reads the file, and leaves the rest of the start to `runtime`.
    pub fn start(file: &Path, runtime: &Handle) -> Self {
        let mut host = Self::unstarted(file, runtime);
        host.supervision.spawn_on(run(Arc::clone(&host.shared), file.to_owned()), runtime);
        host
    }

    /// For a proxy that only checks its own config.
    pub fn unstarted(file: &Path, runtime: &Handle) -> Self {
        let start = watch::Sender::new(Start { paths: paths_in(file), is_under_way: true });
        let shared = Arc::new(Shared { service: OnceLock::new(), start });
        Self { shared, runtime: runtime.clone(), supervision: JoinSet::new() }
    }

    /// Where [`Self::answer`] must run.
    pub fn runtime(&self) -> &Handle {
        &self.runtime
    }

    /// Whether a request for this URL path is ours.
    pub fn serves(&self, path: &str) -> bool {
        match self.shared.service.get() {
            Some(service) => service.serves(path),
            None => {
                let path = path.strip_suffix('/').unwrap_or(path);
                self.shared.start.borrow().paths.iter().any(|ours| ours == path)
            }
        }
    }

    /// Answers a request that is ours.
    pub async fn answer(
        &self,
        request: Request<impl Body<Data = Bytes>>,
        connection: Connection,
    ) -> Response<Bytes> {
        if self.shared.service.get().is_none() {
            let mut start = self.shared.start.subscribe();
            let _ = timeout(MAX_WAIT_FOR_START, start.wait_for(|it| !it.is_under_way)).await;
        }
        let Some(service) = self.shared.service.get() else {
            let why = "The server has not started; the proxy's log says why. Try again later.";
            return Refusal::busy(why).into();
        };
        let (peer, is_loopback) = match connection {
            Connection::Tcp { peer, local } => {
                (peer.into(), local.ip().to_canonical().is_loopback())
            }
            Connection::Unix => (Peer::Unix, false),
            Connection::Other => (Peer::Unknown, false),
        };
        service.clone().on_loopback(is_loopback).answer_peer(request, peer).await
    }
}

/// The reply to a request that the proxy let in, and that is no valid HTTP to us.
pub fn malformed() -> Response<Bytes> {
    let why = "The URL or a header has a character that HTTP does not allow. Escape it.";
    Refusal::new(StatusCode::BAD_REQUEST, why).into()
}

/// The reply to a request whose task ended without one.
pub fn broken_off() -> Response<Bytes> {
    Refusal::busy("The server broke off its answer. Try again.").into()
}

/// A broken config still claims its paths, or their tokens would go to some other route.
fn paths_in(file: &Path) -> Vec<String> {
    let config = Config::read_file(Some(file), Default::default());
    let Ok((config, _)) = config.or_else(|_| Config::read_file(None, Default::default())) else {
        return Vec::new();
    };
    let paths = config.endpoints.iter().map(|it| &it.path).filter(|path| !path.is_empty());
    paths.map(|path| format!("{}{}", config.http.path_prefix, path.trim_end_matches('/'))).collect()
}

async fn run(shared: Arc<Shared>, file: PathBuf) {
    let mut said = String::new();
    let host = loop {
        let stamp = Stamp::of(std::slice::from_ref(&file));
        // As a task, so that a panic is one more failure.
        let attempt = tokio::spawn(start(Arc::clone(&shared), file.clone())).await;
        let cause = match attempt.unwrap_or_else(|error| Err(error.into())) {
            Ok(host) => break host,
            Err(error) => format!("{error:#}"),
        };
        shared.start.send_modify(|start| start.is_under_way = false);
        if cause != said {
            tracing::error!("the endpoints answer 503 until this is mended: {cause}");
            said = cause;
        }
        until_changed(&file, stamp).await;
    };
    shared.service.get_or_init(|| host.service());
    shared.start.send_modify(|start| start.is_under_way = false);
    host.state().warm();
    tracing::info!("serving {}", file.display());
    supervise(&host).await;
}

async fn start(shared: Arc<Shared>, file: PathBuf) -> Result<Host> {
    let load = move || {
        let paths = paths_in(&file);
        shared.start.send_modify(|start| start.paths = paths);
        Config::load(file)
    };
    Host::start(blocking(load).await?).await
}

/// Ends once the file has changed and then stayed as it is, since half a config may be valid.
async fn until_changed(file: &Path, mut last: Stamp) {
    let mut retry = Instant::now() + RETRY_INTERVAL;
    loop {
        sleep(LOOK_INTERVAL).await;
        let now = Stamp::of(&[file.to_owned()]);
        if now != last {
            (last, retry) = (now, Instant::now());
        } else if retry <= Instant::now() {
            return;
        }
    }
}

/// In a hot restart, the old process keeps the admin port for as long as it drains.
async fn supervise(host: &Host) {
    let mut without_admin = None;
    let _supervisor = loop {
        match host.supervise().await {
            Ok(supervisor) => break supervisor,
            Err(error) if without_admin.is_none() => {
                tracing::error!("no admin listener until this is mended: {error:#}");
                without_admin = Some(host.supervise_files());
            }
            Err(_) => {}
        }
        sleep(LOOK_INTERVAL).await;
    };
    drop(without_admin);
    std::future::pending().await
}

/// Starts the log on standard error, and traces, by the variables that `serve` reads. Call it once.
pub fn start_log_and_traces() {
    #[derive(Parser)]
    struct Variables {
        #[command(flatten)]
        log: log::Args,
    }
    let parse = |arguments: &[&str]| Variables::try_parse_from(arguments);
    let given = parse(&["ivd-mcp"]);
    if let Ok(variables) = given.as_ref().or(parse(&["ivd-mcp", "--log-format=text"]).as_ref()) {
        log::start(&variables.log, true);
    }
    if given.is_err() {
        tracing::warn!("IVD_MCP_LOG_FORMAT must be text or json");
    }
    match Telemetry::from_env() {
        Ok(telemetry) => drop(TELEMETRY.set(telemetry)),
        Err(error) => tracing::error!("no traces: {error:#}"),
    }
}

/// Gives the last lines and spans a moment to leave, before the process ends.
pub fn flush() {
    // At exit, the main thread has lost its thread-locals already.
    let flush = std::thread::spawn(|| {
        TELEMETRY.get().inspect(|telemetry| telemetry.flush());
        log_queue::drain();
    });
    let _ = flush.join();
}
