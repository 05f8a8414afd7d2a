//! The admin listener: health, metrics and swaps.

mod metrics;
#[cfg(unix)]
mod process;
mod readiness;
pub mod routes;

use crate::Host;
use crate::server::Listener;
use anyhow::{Context, Result};

/// Binds, if the config has `[admin]`. The future serves until it is dropped.
pub async fn open(host: &Host) -> Result<Option<impl Future<Output = ()> + use<>>> {
    let state = host.state();
    let Some(admin) = &state.config.admin else { return Ok(None) };
    let listener = Listener::bind(&admin.listen).await.context("[admin]")?;
    tracing::info!("admin listener at {}", listener.origin);
    let asked = host.clone();
    let answer = move |request, _| routes::answer(asked.clone(), request);
    let host = host.clone();
    Ok(Some(async move {
        let serve = listener.serve(host.clone(), answer, std::future::pending());
        tokio::join!(serve, readiness::follow_changes(&host));
    }))
}
