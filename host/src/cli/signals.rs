//! What the operating system asks of a server.

use crate::Host;
use anyhow::Result;

/// Listens from now on. The future reloads on SIGHUP, and ends at SIGINT or SIGTERM.
#[cfg(unix)]
pub fn until_stopped(host: &Host) -> Result<impl Future<Output = ()> + use<>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut hangup = signal(SignalKind::hangup())?;
    let host = host.clone();
    tokio::spawn(async move {
        while hangup.recv().await.is_some() {
            host.reload_or_log().await;
        }
    });
    Ok(async move {
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    })
}

/// The future ends at Ctrl-C.
#[cfg(not(unix))]
pub fn until_stopped(_: &Host) -> Result<impl Future<Output = ()> + use<>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
