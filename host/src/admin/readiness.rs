//! `/readyz`: whether a balancer should send requests here.
//!
//! A database that is down does not count, since it is down for every replica.

use crate::Host;
use crate::endpoint::Endpoint;
use crate::mcp::client;
use crate::sandbox::{Fault, Message};
use futures_util::future::join_all;
use tokio::sync::Mutex;

/// Whoever reaches the listener may ask, and must not take more than one instance an endpoint.
static ONE_AT_A_TIME: Mutex<()> = Mutex::const_new(());

/// Whether it is ready, and the words for that. One endpoint that works is worth the requests.
pub async fn check(host: &Host) -> (bool, String) {
    if host.is_draining() {
        return (false, "draining\n".to_owned());
    }
    let _turn = ONE_AT_A_TIME.lock().await;
    let state = host.state();
    let verdicts = join_all(state.endpoints.iter().map(|it| serves_only_faults(it))).await;
    let failing = state.endpoints.iter().zip(verdicts).filter(|(_, fails)| *fails);
    let paths: Vec<_> = failing.map(|(endpoint, _)| endpoint.config().path.as_str()).collect();
    match paths.len() {
        0 => (true, "ok\n".to_owned()),
        count if count < state.endpoints.len() => {
            (true, format!("ok, but only faults on {}\n", paths.join(", ")))
        }
        _ => (false, format!("only faults on {}; see the log\n", paths.join(", "))),
    }
}

/// A replica that gets no requests has only the ping to go by.
async fn serves_only_faults(endpoint: &Endpoint) -> bool {
    if endpoint.meter.streak.is_long() {
        return true;
    }
    let ping = Message { body: client::ping(), ..Message::default() };
    let reply = endpoint.slot.current().answer(&endpoint.environment, &ping).await.reply;
    reply.is_err_and(|fault| !matches!(fault, Fault::NoInstance(_)))
}

/// A component that has just come into service is not to blame for its predecessor's faults.
pub async fn follow_changes(host: &Host) {
    let mut changes = host.changes();
    while changes.changed().await.is_ok() {
        host.state().endpoints.iter().for_each(|endpoint| endpoint.meter.streak.end());
    }
}
