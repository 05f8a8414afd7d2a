//! One message through one fresh instance.

use super::answering::Answering;
use super::budget::Budget;
use super::store::{Guest, new_store};
use super::{Component, Environment, Fault};
use crate::mcp::{Envelope, ReplyKind, is_own_header};
use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Method, Request, Response, StatusCode, Uri};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use std::sync::Arc;
use tokio::sync::oneshot;
use wasmtime::Store;
use wasmtime_wasi_http::WasiHttpView;
use wasmtime_wasi_http::p2::bindings::http::types::{ErrorCode, Scheme};
use wasmtime_wasi_http::p2::body::HyperOutgoingBody;

/// One MCP message, as a client sent it.
#[derive(Clone, Default)]
pub struct Message {
    pub body: Bytes,
    /// The component sees only those that [`is_for_component`] lets through.
    pub headers: HeaderMap,
    pub is_stdio: bool,
}

/// A whole JSON-RPC response, or an empty 202.
pub struct Reply {
    pub response: Response<Bytes>,
    pub kind: ReplyKind,
}

pub struct Outcome {
    pub reply: Result<Reply, Fault>,
    /// The database that the component opened first.
    pub database: Option<String>,
}

type Head = Result<Response<HyperOutgoingBody>, ErrorCode>;

impl Component {
    /// Dropping the future drops the instance.
    pub async fn answer(&self, environment: &Arc<Environment>, message: &Message) -> Outcome {
        let limits = &environment.limits;
        let budget = Budget::for_request(limits);
        let role = Answering::new(environment, &self.preparer, message.is_stdio);
        let database = Arc::clone(&role.first_database);
        let store = new_store(&self.runtime, self.digest, role, limits, &budget);

        let (sender, receiver) = oneshot::channel();
        let guest = self.handle(store, message, sender);
        // The guest goes first, so that its fault is reported, and not the broken reply that it left.
        let both = async {
            let collect = async {
                match collect(receiver, limits.reply.as_u64() as usize).await {
                    Err(over @ Fault::Limit(_)) => Err(over),
                    reply => Ok(reply),
                }
            };
            tokio::try_join!(biased; guest, collect)?.1
        };
        let reply = budget.enforce(both).await;
        let is_owed = || !Envelope::read(&message.body).needs_no_reply();
        let reply = reply.and_then(|reply| match reply.response.body().is_empty() && is_owed() {
            true => Err(Fault::BadReply("gave no answer to a request")),
            false => Ok(reply),
        });
        Outcome { reply, database: database.get().cloned() }
    }

    /// Owns the store, so that a guest that returns without a reply closes the channel.
    async fn handle(
        &self,
        mut store: Store<Guest<Answering>>,
        message: &Message,
        head: oneshot::Sender<Head>,
    ) -> Result<(), Fault> {
        let mut request = Request::new(Full::new(message.body.clone()));
        *request.method_mut() = Method::POST;
        *request.uri_mut() = Uri::from_static("http://localhost/mcp");
        let shown = message.headers.iter().filter(|(name, _)| is_for_component(name));
        request.headers_mut().extend(shown.map(|(name, value)| (name.clone(), value.clone())));

        let request = store.data_mut().http().new_incoming_request(Scheme::Http, request)?;
        let response = store.data_mut().http().new_response_outparam(head)?;
        let instance = self.handler.instantiate_async(&mut store).await?;
        Ok(instance.wasi_http_incoming_handler().call_handle(&mut store, request, response).await?)
    }
}

/// A list of what may pass, since a proxy may carry credentials in any header.
fn is_for_component(name: &HeaderName) -> bool {
    is_own_header(name) || matches!(name.as_str(), "accept-language" | "traceparent" | "tracestate")
}

/// Buffers the whole reply, so that a client never gets a part of one.
async fn collect(head: oneshot::Receiver<Head>, max_bytes: usize) -> Result<Reply, Fault> {
    let head = head.await.map_err(|_| Fault::BadReply("returned without a reply"))?;
    let (head, body) =
        head.map_err(|_| Fault::BadReply("replied with an HTTP error code"))?.into_parts();
    let body = Limited::new(body, max_bytes).collect().await.map_err(|error| match error
        .is::<LengthLimitError>(
    ) {
        true => Fault::Limit("reply"),
        false => Fault::BadReply("broke off its reply"),
    })?;
    let body = body.to_bytes();
    if !head.status.is_success() && !head.status.is_client_error() {
        return Err(Fault::BadReply("replied with a status that MCP does not use"));
    }
    let kind = match head.status {
        StatusCode::ACCEPTED if body.is_empty() => ReplyKind::Ok,
        _ => ReplyKind::of(&body).ok_or(Fault::BadReply("replied with no JSON-RPC response"))?,
    };

    // Cookies, CORS and content types are the host's business.
    let mut reply = Response::new(body);
    *reply.status_mut() = head.status;
    let kept = head.headers.iter().filter(|(name, _)| is_own_header(name));
    reply.headers_mut().extend(kept.map(|(name, value)| (name.clone(), value.clone())));
    if !reply.body().is_empty() {
        reply
            .headers_mut()
            .insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    }
    Ok(Reply { response: reply, kind })
}
