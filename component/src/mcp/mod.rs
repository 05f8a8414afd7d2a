//! MCP over JSON-RPC: one message in, one reply out.

mod completion;
mod error;
mod lifecycle;
mod message;
mod prompts;
mod reply;
mod resources;
mod revision;
mod tools;
mod uri;

use crate::endpoint;
use crate::error::excerpt;
use crate::json::Members;
use crate::toolbox::Toolbox;
use error::RpcError;
use ivd_protocol::METHOD_NOT_FOUND;
use message::{Call, Message};
pub use reply::Reply;
use reply::{Lifetime, Responder};
use revision::Era;

/// What the transport delivers.
pub struct Request<'a> {
    pub headers: &'a [(String, Vec<u8>)],
    pub body: &'a [u8],
}

pub fn answer(request: &Request<'_>, toolbox: Toolbox) -> Reply {
    match Message::parse(request.body) {
        Ok(Message::Call(call)) => answer_call(request, &call, toolbox)
            .unwrap_or_else(|error| Reply::error(Some(call.id), &error)),
        Ok(Message::NeedsNoReply) => Reply::accepted(),
        Err(refusal) => refusal,
    }
}

fn answer_call(
    request: &Request<'_>,
    call: &Call<'_>,
    toolbox: Toolbox,
) -> Result<Reply, RpcError> {
    let params = message::object("params", call.params);
    let era = Era::of(request, &call.method, params.as_ref().unwrap_or(&Members::default()))?;
    dispatch(&call.method, &params?, Responder { id: call.id, era }, toolbox)
}

fn dispatch(
    method: &str,
    params: &Members<'_>,
    to: Responder<'_>,
    toolbox: Toolbox,
) -> Result<Reply, RpcError> {
    // Every list refuses a cursor that is not ours, although only one has a second page.
    let start = if method.ends_with("/list") { message::cursor(params)? } else { 0 };
    Ok(match (method, to.era) {
        ("tools/call", _) => to.result(&tools::call(params, toolbox)?),
        ("tools/list", _) => to.cacheable(&tools::list(toolbox), Lifetime::Setup),
        ("resources/list", _) => to.cacheable(&resources::list(start, toolbox), Lifetime::Catalog),
        ("resources/templates/list", _) => {
            to.cacheable(&resources::templates(toolbox), Lifetime::Setup)
        }
        ("resources/read", era) => {
            to.cacheable(&resources::read(params, era, toolbox)?, Lifetime::Catalog)
        }
        ("prompts/list", _) => to.cacheable(&prompts::list(toolbox), Lifetime::Setup),
        ("prompts/get", _) => to.result(&prompts::get(params, toolbox)?),
        ("completion/complete", _) => to.result(&completion::complete(params, toolbox)?),
        ("initialize", Era::Legacy) => to.result(&lifecycle::initialize(params, toolbox)),
        ("ping", Era::Legacy) => to.result(&serde_json::json!({})),
        ("server/discover", Era::Modern) => {
            to.cacheable(&lifecycle::discover(toolbox), Lifetime::Setup)
        }
        // The host sends the notifications, and keeps this reply until the subscription ends.
        ("subscriptions/listen", Era::Modern) if endpoint::is_stdio() => to.end_of_subscription(),
        (_, era) => return Err(unknown_method(method, era)),
    })
}

fn unknown_method(method: &str, era: Era) -> RpcError {
    // A 404 would make a legacy client think that its session is gone, and start over.
    let (status, first) = match era {
        Era::Legacy => (200, "initialize"),
        Era::Modern => (404, "server/discover"),
    };
    let message = format!(
        "There is no method {} in this request's revision of MCP. Start with {first} or tools/list.",
        excerpt(method)
    );
    RpcError::new(METHOD_NOT_FOUND, message).with_status(status)
}
