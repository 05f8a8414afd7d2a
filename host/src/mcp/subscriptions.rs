//! What a stdio connection remembers between messages: who wants to hear that the tools have
//! changed (any legacy client, and a modern one that asked), and what has been cancelled.

use super::{Envelope, ReplyKind};
use bytes::Bytes;
use http::StatusCode;
use ivd_protocol::INVALID_PARAMS;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

/// A client needs one.
const MAX_SUBSCRIPTIONS: usize = 64;

const TOOLS_CHANGED: &str = "notifications/tools/list_changed";

#[derive(Default)]
pub struct Subscriptions {
    has_legacy_client: bool,
    open: Vec<Subscription>,
}

struct Subscription {
    id: RequestId,
    /// What it is sent when the tools change, if it asked for that.
    on_change: Option<Bytes>,
    /// The reply to its request, which tells a client that it has ended.
    on_close: Bytes,
}

#[derive(Deserialize)]
struct Listen {
    notifications: Filter,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Filter {
    tools_list_changed: Option<bool>,
}

/// An id in a form that compares equal however a string's letters were escaped.
#[derive(PartialEq)]
pub struct RequestId(String);

impl RequestId {
    fn new(id: &RawValue) -> Self {
        let text = serde_json::from_str(id.get()).map(Value::String);
        Self(text.map_or_else(|_| id.get().to_owned(), |text| text.to_string()))
    }

    /// The id that a reply to this message will carry.
    pub fn of(message: &Envelope<'_>) -> Option<Self> {
        message.id().filter(|_| !message.needs_no_reply()).map(Self::new)
    }

    /// The id of the request that this message cancels.
    pub fn cancelled_by(message: &Envelope<'_>) -> Option<Self> {
        let is_one =
            message.method() == Some("notifications/cancelled") && message.needs_no_reply();
        is_one.then(|| message.params())?.map(|Cancellation { request_id }| Self::new(request_id))
    }
}

#[derive(Deserialize)]
struct Cancellation<'a> {
    #[serde(borrow, rename = "requestId")]
    request_id: &'a RawValue,
}

impl Subscriptions {
    /// Learns the client's era from a message of its.
    pub fn note(&mut self, message: &Envelope<'_>) {
        let is_request = message.id().is_some() && message.method().is_some();
        self.has_legacy_client = self.has_legacy_client || (is_request && !message.is_modern());
    }

    /// Gives what to send for the component's reply to a request. Where that accepts a
    /// subscription, it is kept until the subscription ends, and an acknowledgement goes first.
    pub fn intercept(&mut self, request: &Envelope<'_>, reply: Bytes) -> Bytes {
        let subscribes = request.method() == Some("subscriptions/listen")
            && ReplyKind::of(&reply) == Some(ReplyKind::Ok);
        let Some(id) = request.id().filter(|_| subscribes) else { return reply };
        let refuse = |why: &str| request.error(StatusCode::OK, INVALID_PARAMS, why).into_body();
        let Some(Listen { notifications }) = request.params() else {
            return refuse(
                r#"The request needs `notifications`, such as {"toolsListChanged": true}."#,
            );
        };
        if self.open.len() == MAX_SUBSCRIPTIONS {
            return refuse(&format!(
                "{MAX_SUBSCRIPTIONS} subscriptions are open. Cancel one first."
            ));
        }
        let wants_tools = notifications.tools_list_changed == Some(true);
        self.open.push(Subscription {
            id: RequestId::new(id),
            on_change: wants_tools.then(|| notification(TOOLS_CHANGED, id, "")),
            on_close: reply,
        });
        let granted = match wants_tools {
            true => r#","notifications":{"toolsListChanged":true}"#,
            false => r#","notifications":{}"#,
        };
        notification("notifications/subscriptions/acknowledged", id, granted)
    }

    pub fn cancel(&mut self, id: &RequestId) {
        self.open.retain(|subscription| subscription.id != *id);
    }

    /// What to send now that the tools have changed.
    pub fn tools_changed(&self) -> Vec<Bytes> {
        let legacy = || format!(r#"{{"jsonrpc":"2.0","method":"{TOOLS_CHANGED}"}}"#).into();
        let modern = self.open.iter().filter_map(|it| it.on_change.clone());
        self.has_legacy_client.then(legacy).into_iter().chain(modern).collect()
    }

    /// What to send before the process ends.
    pub fn close(&mut self) -> Vec<Bytes> {
        self.open.drain(..).map(|subscription| subscription.on_close).collect()
    }
}

/// Written as text, so that the subscription's id goes back exactly as it came.
fn notification(method: &str, subscription: &RawValue, more_params: &str) -> Bytes {
    let meta = format!(r#"{{"io.modelcontextprotocol/subscriptionId":{subscription}}}"#);
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{{"_meta":{meta}{more_params}}}}}"#)
        .into()
}
