//! MCP on standard input and output: a message a line, each answered as it is over HTTP.
//!
//! One loop owns all that the connection remembers, so a reply cannot race its cancellation.

mod pipes;
mod tool_watch;

use crate::Host;
use crate::endpoint::Endpoint;
use crate::mcp::{Envelope, RequestId, Subscriptions, refusal};
use crate::sandbox::Message;
use anyhow::{Context, Result};
use bytes::Bytes;
use http::{Response, StatusCode};
use ivd_protocol::{INTERNAL_ERROR, RELOAD_TOOL, TOO_LARGE};
use pipes::{Line, Output};
use serde_json::json;
use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use tokio::task::{self, AbortHandle, JoinError, JoinSet};

/// Who is calling, for the log.
const CALLER: &str = "stdio";

/// An endpoint and a role, by the names that outlast a reload.
#[derive(Clone)]
pub struct View {
    pub path: String,
    pub role: Option<String>,
}

impl View {
    pub fn endpoint(&self, host: &Host) -> Result<Arc<Endpoint>> {
        let (state, path) = (host.state(), &self.path);
        let gone = || format!("the config no longer has the endpoint {path}");
        state.endpoint(path).with_context(gone)?.for_role(self.role.as_deref()).cloned()
    }
}

/// Serves the view until the input ends and every reply is sent.
pub async fn serve(host: Host, view: View) -> Result<()> {
    let (mut reloads, mut tool_changes) =
        (host.changes(), tool_watch::start(host.clone(), view.clone()));
    let mut lines = pipes::read_lines();
    let mut session = Session {
        host,
        view,
        output: Output::start(),
        queue: VecDeque::new(),
        tasks: JoinSet::new(),
        running: HashMap::new(),
        subscriptions: Subscriptions::default(),
    };
    let mut is_reading = true;
    while (is_reading || !session.tasks.is_empty()) && !session.output.is_closed() {
        tokio::select! {
            line = lines.recv(), if is_reading && session.has_room() => match line {
                Some(line) => session.take(line?).await,
                None => is_reading = false,
            },
            Some(done) = session.tasks.join_next_with_id() => session.finish(done).await,
            Some(()) = tool_changes.recv() => {
                session.output.send_all(session.subscriptions.tools_changed()).await;
            }
            // The limits may be higher now.
            Ok(()) = reloads.changed() => {}
        }
        session.start_queued();
    }
    session.output.send_all(session.subscriptions.close()).await;
    session.output.finish().await
}

struct Session {
    host: Host,
    view: View,
    output: Output,
    /// Calls wait here, so that the endpoint never has to turn one away as busy.
    queue: VecDeque<Call>,
    tasks: JoinSet<Response<Bytes>>,
    /// The tasks whose replies are still wanted.
    running: HashMap<task::Id, (Call, AbortHandle)>,
    subscriptions: Subscriptions,
}

struct Call {
    id: Option<RequestId>,
    message: Bytes,
}

impl Session {
    /// Past this the client's lines wait in the pipe, where over HTTP they would be refused.
    fn has_room(&self) -> bool {
        let limits = &self.host.state().config.limits;
        self.tasks.len() + self.queue.len() < (limits.requests + limits.queue) as usize
    }

    async fn take(&mut self, line: Line) {
        let Line::Message(message) = line else {
            let reply = refusal(StatusCode::PAYLOAD_TOO_LARGE, TOO_LARGE);
            return self.output.send(reply.into_body()).await;
        };
        let envelope = Envelope::read(&message);
        if let Some(id) = RequestId::cancelled_by(&envelope) {
            return self.cancel(&id);
        }
        self.subscriptions.note(&envelope);
        let call = Call { id: RequestId::of(&envelope), message: message.clone() };
        let may_reload = self
            .view
            .endpoint(&self.host)
            .ok()
            .is_none_or(|it| it.config().offers_tool(RELOAD_TOOL));
        if may_reload && call.id.is_some() && envelope.tool().as_deref() == Some(RELOAD_TOOL) {
            // It does not queue, so that it works where the component is stuck.
            self.start(call, reload(self.host.clone(), self.view.clone(), message.clone()));
        } else {
            self.queue.push_back(call);
        }
    }

    fn start_queued(&mut self) {
        while self.tasks.len() < self.host.state().config.limits.requests as usize
            && let Some(call) = self.queue.pop_front()
        {
            let reply = answer(self.host.clone(), self.view.clone(), call.message.clone());
            self.start(call, reply);
        }
    }

    fn start(&mut self, call: Call, reply: impl Future<Output = Response<Bytes>> + Send + 'static) {
        let task = self.tasks.spawn(reply);
        self.running.insert(task.id(), (call, task));
    }

    fn cancel(&mut self, id: &RequestId) {
        self.subscriptions.cancel(id);
        self.queue.retain(|call| call.id.as_ref() != Some(id));
        for (_, (_, task)) in self.running.extract_if(|_, (call, _)| call.id.as_ref() == Some(id)) {
            task.abort();
            tracing::info!(caller = CALLER, "a call was cancelled");
        }
    }

    async fn finish(&mut self, done: Result<(task::Id, Response<Bytes>), JoinError>) {
        let task = done.as_ref().map_or_else(JoinError::id, |(task, _)| *task);
        let Some((call, _)) = self.running.remove(&task) else { return };
        let envelope = Envelope::read(&call.message);
        let response = done.map_or_else(
            |_| envelope.error(StatusCode::OK, INTERNAL_ERROR, "The server failed. See its log."),
            |(_, response)| response,
        );
        // A 400 says that it was no notification after all.
        if !envelope.needs_no_reply() || response.status() == StatusCode::BAD_REQUEST {
            self.output.send(self.subscriptions.intercept(&envelope, response.into_body())).await;
        }
    }
}

async fn answer(host: Host, view: View, body: Bytes) -> Response<Bytes> {
    match view.endpoint(&host) {
        Ok(endpoint) => endpoint.answer(&message(body), CALLER).await,
        Err(error) => {
            let why = format!("After a reload, {error}. Put it back, or restart.");
            Envelope::read(&body).error(StatusCode::OK, INTERNAL_ERROR, &why)
        }
    }
}

async fn reload(host: Host, view: View, body: Bytes) -> Response<Bytes> {
    let outcome = host.reload().await;
    let component = view.endpoint(&host).ok().map(|it| it.slot.current().digest.to_string());
    tracing::info!(
        caller = CALLER,
        reloaded = outcome.is_ok(),
        component,
        "{RELOAD_TOOL} was called"
    );
    Envelope::read(&body).tool_result(match outcome {
        Ok(()) => Ok(json!({"reloaded": true, "component": component}).to_string()),
        Err(error) => Err(format!("The reload failed: {error:#}")),
    })
}

fn message(body: Bytes) -> Message {
    Message { body, is_stdio: true, ..Message::default() }
}
