//! Notices when a swap or a reload changes what `tools/list` says. Most change only how tools work.

use super::View;
use crate::Host;
use crate::mcp::client;
use bytes::Bytes;
use tokio::sync::mpsc;

/// Gives one item for each change.
pub fn start(host: Host, view: View) -> mpsc::Receiver<()> {
    let (sender, receiver) = mpsc::channel(1);
    let mut changes = host.changes();
    let first = list(&host, &view);
    tokio::spawn(async move {
        let mut known = first.await;
        while changes.changed().await.is_ok() {
            let now = list(&host, &view).await;
            // Where a list could not be had, a needless notice is the smaller harm.
            if (now.is_none() || now != known) && sender.send(()).await.is_err() {
                return;
            }
            known = now;
        }
    });
    receiver
}

/// Asks the component that is in service at this call. No client asked, so it is not logged.
fn list(host: &Host, view: &View) -> impl Future<Output = Option<Bytes>> + use<> {
    let asked = view.endpoint(host).ok().map(|it| (it.slot.current(), it.environment.clone()));
    async move {
        let (component, environment) = asked?;
        let outcome = component.answer(&environment, &super::message(client::list_tools())).await;
        Some(outcome.reply.ok()?.response.into_body())
    }
}
