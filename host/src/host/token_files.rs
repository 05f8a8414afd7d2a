//! Reloads the config when a token that it took from a file has changed.
//!
//! The text is compared, so it does not matter how the file was replaced. A reload that fails
//! still withdraws the old token.

use super::Host;
use crate::swap::blocking;
use ivd_settings::Secret;
use std::time::Duration;
use tokio::time::sleep;

const LOOK_INTERVAL: Duration = Duration::from_secs(1);

/// How long a new text must stay as it is, since half a token may well be valid.
const QUIET: Duration = Duration::from_millis(100);

pub async fn follow(host: Host) {
    let (mut in_config, mut seen) = (Vec::new(), Vec::new());
    loop {
        sleep(LOOK_INTERVAL).await;
        let tokens = host.state().config.tokens_from_files.clone();
        if tokens != in_config {
            seen = tokens.iter().cloned().map(Some).collect();
        }
        in_config = tokens;
        if in_config.is_empty() {
            continue;
        }
        let now = read(&in_config).await;
        if now == seen {
            continue;
        }
        sleep(QUIET).await;
        if read(&in_config).await == now {
            seen = now;
            tracing::info!("a token's file has changed");
            host.reload_or_log().await;
        }
    }
}

async fn read(tokens: &[Secret]) -> Vec<Option<Secret>> {
    let tokens = tokens.to_vec();
    blocking(move || Ok(tokens.iter().map(Secret::reread).collect())).await.unwrap_or_default()
}
