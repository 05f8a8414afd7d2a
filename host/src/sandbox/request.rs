//! One message through one fresh instance.

use super::answering::Answering;
use super::budget::Budget;
use super::code::Ready;
use super::store::{Guest, Role};
use super::{Component, Environment, Fault, Input, Reads};
use crate::mcp::{Envelope, ReplyKind, is_own_header, is_trace_header};
use bytes::Bytes;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::{Method, Request, Response, StatusCode, Uri};
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use ivd_protocol::REUSABLE_HEADER;
use std::sync::Arc;
use tokio::sync::oneshot;
use wasmtime::Store;
use wasmtime_wasi_http::WasiHttpView;
use wasmtime_wasi_http::p2::bindings::ProxyPre;
use wasmtime_wasi_http::p2::bindings::http::types::{ErrorCode, Scheme};
use wasmtime_wasi_http::p2::body::HyperOutgoingBody;

/// One MCP message, as a client sent it.
#[derive(Clone, Default)]
pub struct Message {
    pub body: Bytes,
    /// The component sees only those that [`Self::shown_headers`] gives.
    pub headers: HeaderMap,
    pub is_stdio: bool,
}

/// A whole JSON-RPC response, or an empty 202.
pub struct Reply {
    pub response: Response<Bytes>,
    pub kind: ReplyKind,
    /// Whether it came with [`REUSABLE_HEADER`].
    pub is_reusable: bool,
}

pub struct Outcome {
    pub reply: Result<Reply, Fault>,
    /// The database that the component opened first.
    pub database: Option<String>,
    /// The tables that it read, as the log names them.
    pub tables: Option<Arc<str>>,
    /// Whether it is that of an earlier instance.
    pub was_kept: bool,
}

type Head = Result<Response<HyperOutgoingBody>, ErrorCode>;

type Handler = Ready<ProxyPre<Guest<Answering>>>;

impl Message {
    /// By a list of what may pass, since a proxy may carry credentials in any header.
    pub fn shown_headers(&self) -> impl Iterator<Item = (&HeaderName, &HeaderValue)> {
        self.headers.iter().filter(|(name, _)| {
            is_own_header(name) || is_trace_header(name) || **name == header::ACCEPT_LANGUAGE
        })
    }
}

impl Component {
    /// Dropping the future drops the instance.
    pub async fn answer(&self, environment: &Arc<Environment>, message: &Message) -> Outcome {
        self.answer_with(environment, message, &Arc::default()).await
    }

    /// As [`Self::answer`], and notes in `reads` what the guest reads.
    pub async fn answer_with(
        &self,
        environment: &Arc<Environment>,
        message: &Message,
        reads: &Arc<Reads>,
    ) -> Outcome {
        let limits = &environment.limits;
        let run = self.handler.run(limits.time, |handler| async move {
            let budget = Budget::for_request(limits);
            let role = Answering::new(environment, &self.preparer, message.is_stdio, reads);
            let store = handler.store(role.reaching_plugins(self.toolkit.clone()), limits, &budget);
            let (sender, receiver) = oneshot::channel();
            let guest = handle(&handler, store, message, sender);
            // The guest goes first, so that its fault is reported, and not the broken reply that
            // it left.
            let both = async {
                let collect = async {
                    match collect(receiver, limits.reply.as_u64() as usize).await {
                        Err(over @ Fault::Limit(_)) => Err(over),
                        reply => Ok(reply),
                    }
                };
                tokio::try_join!(biased; guest, collect)?.1
            };
            budget.enforce(both).await
        });
        let reply = run.await;
        let is_owed = || !Envelope::read(&message.body).needs_no_reply();
        let reply = reply.and_then(|reply| match reply.response.body().is_empty() && is_owed() {
            true => Err(Fault::BadReply("gave no answer to a request")),
            false => Ok(reply),
        });
        Outcome { reply, database: reads.database(), tables: reads.tables(), was_kept: false }
    }

    /// Whether a guest would read the same now. It revalidates and waits as the guest would, and
    /// leaves what it opened in `reads`, so that a guest that runs next does not wait again.
    pub async fn would_read(
        &self,
        inputs: &[Input],
        environment: &Arc<Environment>,
        reads: &Arc<Reads>,
    ) -> bool {
        let mut role = Answering::new(environment, &self.preparer, false, reads);
        for input in inputs {
            let is_same = match input {
                Input::DatabaseNames(names) => role.database_names().await == *names,
                Input::Catalog { asked, database, snapshot } => {
                    let asked = asked.as_deref();
                    reads.open(asked, role.open(asked)).await.is_ok_and(|now| {
                        let is_same = Arc::as_ptr(&now.snapshot) == snapshot.as_ptr();
                        is_same && now.database == *database && now.stale.is_none()
                    })
                }
            };
            if !is_same {
                return false;
            }
        }
        true
    }
}

/// Owns the store, so that a guest that returns without a reply closes the channel.
async fn handle(
    handler: &Handler,
    mut store: Store<Guest<Answering>>,
    message: &Message,
    head: oneshot::Sender<Head>,
) -> Result<(), Fault> {
    let mut request = Request::new(Full::new(message.body.clone()));
    *request.method_mut() = Method::POST;
    *request.uri_mut() = Uri::from_static("http://localhost/mcp");
    for (name, value) in message.shown_headers() {
        request.headers_mut().append(name, value.clone());
    }
    let request = store.data_mut().http().new_incoming_request(Scheme::Http, request)?;
    let response = store.data_mut().http().new_response_outparam(head)?;
    let instance = handler.exports.instantiate_async(&mut store).await?;
    Ok(instance.wasi_http_incoming_handler().call_handle(&mut store, request, response).await?)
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
    Ok(Reply { response: reply, kind, is_reusable: head.headers.contains_key(REUSABLE_HEADER) })
}
