//! Reads one JSON-RPC message.

use super::error::RpcError;
use super::reply::Reply;
use crate::json::{Members, kind_of};
use ivd_protocol::{INVALID_REQUEST, PARSE_ERROR, without_byte_order_mark};
use serde_json::value::RawValue;
use std::borrow::Cow;

pub enum Message<'a> {
    Call(Call<'a>),
    /// A notification, or a client's response.
    NeedsNoReply,
}

pub struct Call<'a> {
    /// Unparsed, so that it goes back exactly as it came.
    pub id: &'a RawValue,
    pub method: Cow<'a, str>,
    pub params: Option<&'a RawValue>,
}

impl<'a> Message<'a> {
    pub fn parse(body: &'a [u8]) -> Result<Self, Reply> {
        let body = without_byte_order_mark(body);
        let members: Members<'a> = serde_json::from_slice(body).map_err(|_| unreadable(body))?;
        let id = members.get("id").filter(|id| matches!(kind_of(id), "a string" | "a number"));
        let invalid =
            |why: &str| Reply::error(id, &RpcError::new(INVALID_REQUEST, why).with_status(400));
        if members.text("jsonrpc").as_deref() != Some("2.0") {
            return Err(invalid("This is no JSON-RPC message: it needs \"jsonrpc\": \"2.0\"."));
        }
        let is_response = members.raw("result").is_some() || members.raw("error").is_some();
        match (members.text("method"), id) {
            (Some(method), Some(id)) => {
                Ok(Self::Call(Call { id, method, params: members.get("params") }))
            }
            (Some(_), None) if members.raw("id").is_some() => {
                Err(invalid("A request's id must be a string or a number."))
            }
            (Some(_), None) => Ok(Self::NeedsNoReply),
            (None, _) if is_response && members.raw("method").is_none() => Ok(Self::NeedsNoReply),
            (None, _) => Err(invalid("A request needs a method, as a string, such as tools/list.")),
        }
    }
}

/// Tells broken JSON from JSON that is no message.
fn unreadable(body: &[u8]) -> Reply {
    match serde_json::from_slice::<&RawValue>(body) {
        Ok(json) => {
            let why = Members::of(Some(json)).err().unwrap_or_default();
            Reply::refusal(400, &format!("This is no JSON-RPC message: {why}. Send one object."))
        }
        Err(error) => {
            let message =
                format!("The body is not JSON: {error}. Send one JSON-RPC message in UTF-8.");
            Reply::error(None, &RpcError::new(PARSE_ERROR, message).with_status(400))
        }
    }
}

/// Reads a member that must be an object, if it is there.
pub fn object<'a>(name: &str, value: Option<&'a RawValue>) -> Result<Members<'a>, RpcError> {
    Members::of(value)
        .map_err(|why| RpcError::invalid_params(format!("`{name}` must be an object, but {why}.")))
}

/// Reads a member that must be a string. `remedy` says what belongs there.
pub fn required_text<'a>(
    members: &Members<'a>,
    name: &str,
    remedy: &str,
) -> Result<Cow<'a, str>, RpcError> {
    members.text(name).ok_or_else(|| {
        RpcError::invalid_params(format!("The request needs `{name}`, as a string: {remedy}."))
    })
}

/// Where the page of a list starts.
pub fn cursor(params: &Members<'_>) -> Result<u32, RpcError> {
    match params.get("cursor").map(|raw| raw.get().trim_matches('"')) {
        None | Some("") => Ok(0),
        Some(cursor) => cursor.parse().map_err(|_| {
            RpcError::invalid_params("That `cursor` is no `nextCursor` of ours. Leave it out.")
        }),
    }
}
