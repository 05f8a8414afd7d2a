//! Which revision of MCP a request speaks, and whether it keeps that revision's rules.

use super::Request;
use super::error::RpcError;
use crate::endpoint;
use crate::error::excerpt;
use crate::json::{Members, kind_of};
use base64::prelude::{BASE64_STANDARD, Engine};
use ivd_protocol::FIRST_MODERN_REVISION;
use serde_json::json;
use std::borrow::Cow;

const HEADER_MISMATCH: i32 = -32020;
const UNSUPPORTED_REVISION: i32 = -32022;

/// Newest first.
pub const REVISIONS: [&str; 5] =
    [FIRST_MODERN_REVISION, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

/// Those that begin with `initialize`.
pub const LEGACY_REVISIONS: &[&str] = REVISIONS.split_at(1).1;

const REVISION_HEADER: &str = "MCP-Protocol-Version";
const REVISION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Era {
    Legacy,
    /// Each request says in `_meta` what `initialize` used to.
    Modern,
}

impl Era {
    pub fn of(request: &Request<'_>, method: &str, params: &Members<'_>) -> Result<Self, RpcError> {
        let meta = Members::of(params.get("_meta")).unwrap_or_default();
        let Some(revision) = meta.text(REVISION_KEY) else {
            let is_modern = match request.header(REVISION_HEADER).next() {
                _ if meta.get(REVISION_KEY).or(meta.get(CAPABILITIES_KEY)).is_some() => true,
                // `initialize` agrees on a revision in its body, so any header is but a wish.
                Some(header) if method != "initialize" => {
                    Self::named(&String::from_utf8_lossy(header))? == Self::Modern
                }
                _ => false,
            };
            return if is_modern {
                Err(meta_lacks(REVISION_KEY, "a string"))
            } else {
                Ok(Self::Legacy)
            };
        };

        let has_headers = request.header(REVISION_HEADER).next().is_some() || !endpoint::is_stdio();
        if has_headers {
            request.expect(REVISION_HEADER, &revision, |value| Some(value.into()))?;
        }
        if Self::named(&revision)? == Self::Legacy {
            return Ok(Self::Legacy);
        }
        if meta.get(CAPABILITIES_KEY).map(kind_of) != Some("an object") {
            return Err(meta_lacks(CAPABILITIES_KEY, "an object"));
        }
        if has_headers {
            request.expect("Mcp-Method", method, |value| Some(value.into()))?;
            if let Some(name) = name_key(method).and_then(|key| params.text(key)) {
                request.expect("Mcp-Name", &name, decode)?;
            }
        }
        Ok(Self::Modern)
    }

    fn named(revision: &str) -> Result<Self, RpcError> {
        if LEGACY_REVISIONS.contains(&revision) {
            return Ok(Self::Legacy);
        }
        if REVISIONS.contains(&revision) {
            return Ok(Self::Modern);
        }
        let requested = excerpt(revision);
        let message =
            format!("MCP {requested} is not supported. Use one of {}.", REVISIONS.join(", "));
        let data = json!({"supported": REVISIONS, "requested": requested});
        Err(RpcError::new(UNSUPPORTED_REVISION, message).with_status(400).with_data(data))
    }
}

impl Request<'_> {
    fn header(&self, name: &str) -> impl Iterator<Item = &[u8]> {
        let named = self.headers.iter().filter(move |(key, _)| key.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.trim_ascii())
    }

    /// A proxy may have routed by any one of a header's values, so each must be the body's.
    fn expect(
        &self,
        name: &str,
        in_body: &str,
        read: fn(&[u8]) -> Option<Cow<'_, [u8]>>,
    ) -> Result<(), RpcError> {
        let mut values = self.header(name).peekable();
        let problem = if values.peek().is_none() {
            "is missing"
        } else if values.all(|value| read(value).as_deref() == Some(in_body.as_bytes())) {
            return Ok(());
        } else {
            "differs from the body"
        };
        let message = format!("The header {name} {problem}. Send it as {}.", excerpt(in_body));
        Err(RpcError::new(HEADER_MISMATCH, message).with_status(400))
    }
}

/// The member of `params` that `Mcp-Name` repeats.
fn name_key(method: &str) -> Option<&'static str> {
    match method {
        "tools/call" | "prompts/get" => Some("name"),
        "resources/read" => Some("uri"),
        _ => None,
    }
}

/// A name that a header cannot hold comes as `=?base64?…?=`.
fn decode(value: &[u8]) -> Option<Cow<'_, [u8]>> {
    match value.strip_prefix(b"=?base64?").and_then(|rest| rest.strip_suffix(b"?=")) {
        Some(encoded) => BASE64_STANDARD.decode(encoded).ok().map(Cow::Owned),
        None => value.is_ascii().then_some(value.into()),
    }
}

fn meta_lacks(key: &str, kind: &str) -> RpcError {
    let message = format!("Since MCP 2026-07-28, `params._meta` needs \"{key}\", as {kind}.");
    RpcError::invalid_params(message).with_status(400)
}
