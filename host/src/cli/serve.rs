//! `ivd-mcp serve`

use super::signals;
use super::sources::Sources;
use crate::server::{Listener, descriptors};
use crate::{Config, Host};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    sources: Sources,
    #[command(flatten)]
    listen: Listen,
}

#[derive(clap::Args)]
pub struct Listen {
    /// The address to serve on: HOST:PORT or unix:PATH [default: 127.0.0.1:8787]
    #[arg(short, long, env = "IVD_MCP_LISTEN", value_name = "ADDR")]
    pub listen: Option<String>,
}

pub async fn run(args: Args) -> Result<()> {
    serve(args.sources.load(args.listen.listen)?, |_| Ok(())).await
}

/// Serves until a signal says to stop. `announce` gets the origin once it is bound.
pub async fn serve(config: Config, announce: impl FnOnce(&str) -> Result<()>) -> Result<()> {
    descriptors::raise_soft_limit();
    let host = Host::start_warm(config).await?;
    let stop = signals::until_stopped(&host)?;
    let listener = Listener::of(&host.state().config.http).await?;
    let _supervisor = host.supervise().await?;
    host.state().warm();
    announce(&listener.origin)?;
    tokio::spawn(warn_of_surprises(host.clone(), listener.is_local()));
    tracing::info!("listening on {}", listener.origin);

    let service = host.service().on_loopback(listener.is_on_loopback());
    let answer = move |request, peer| {
        let service = service.clone();
        async move { service.answer_peer(request, peer).await }
    };
    // As a task, it accepts on the thread that will serve the connection.
    tokio::spawn(listener.serve(host.clone(), answer, drained(host, stop))).await?;
    tracing::info!("stopped");
    Ok(())
}

/// Ends `drain_time` after `stop`, so that a balancer sees `/readyz` fail while we still serve.
/// Someone who presses Ctrl-C does not want to wait for that.
async fn drained(host: Host, stop: impl Future<Output = ()>) {
    let drain = async {
        stop.await;
        host.begin_drain();
        let time = host.state().config.http.drain_time;
        if !time.is_zero() {
            tracing::info!("draining for {}", humantime::format_duration(time));
            tokio::time::sleep(time).await;
        }
    };
    tokio::select! { biased; Ok(()) = tokio::signal::ctrl_c() => host.begin_drain(), () = drain => {} }
}

/// Says what an operator may not expect of the config, now and after each reload.
async fn warn_of_surprises(host: Host, is_local: bool) {
    let listener = |config: &Config| {
        (config.http.listen.clone(), config.http.socket_mode, config.http.tls.is_some())
    };
    let mut changes = host.changes();
    let bound = listener(&host.state().config);
    let mut said = Vec::new();
    loop {
        let config = host.state().config.clone();
        let mut warnings = Vec::from_iter(descriptors::shortage(&config.limits));
        if listener(&config) != bound {
            warnings
                .push("`listen`, `socket_mode` and whether TLS is on need a restart".to_owned());
        }
        let exposed = config.endpoints.iter().filter(|it| !is_local && it.access.is_anonymous());
        warnings.extend(exposed.map(|endpoint| {
            format!(
                "{} is anonymous on a listener that is not loopback, so whoever reaches it can read \
                 the catalog; give it [[endpoint.token]] or [endpoint.oauth]",
                endpoint.path
            )
        }));
        for warning in warnings.iter().filter(|warning| !said.contains(*warning)) {
            tracing::warn!("{warning}");
        }
        said = warnings;
        if changes.changed().await.is_err() {
            break;
        }
    }
}
