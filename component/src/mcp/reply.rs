//! JSON-RPC responses, and the HTTP status that each goes out with.

use super::error::RpcError;
use super::revision::Era;
use crate::json::to_json_bytes;
use ivd_protocol::INVALID_REQUEST;
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

pub const SERVER: ServerInfo = ServerInfo { name: "ivd-mcp", version: env!("CARGO_PKG_VERSION") };

#[derive(Serialize)]
pub struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

pub struct Reply {
    pub status: u16,
    /// JSON, or empty.
    pub body: Vec<u8>,
}

impl Reply {
    pub fn accepted() -> Self {
        Self { status: 202, body: Vec::new() }
    }

    pub fn error(id: Option<&RawValue>, error: &RpcError) -> Self {
        #[derive(Serialize)]
        struct Failure<'a> {
            jsonrpc: &'static str,
            id: Option<&'a RawValue>,
            error: &'a RpcError,
        }
        let body = to_json_bytes(&Failure { jsonrpc: "2.0", id, error });
        Self { status: error.status, body }
    }

    /// Refuses something that is no JSON-RPC request.
    pub fn refusal(status: u16, why: &str) -> Self {
        Self::error(None, &RpcError::new(INVALID_REQUEST, why).with_status(status))
    }
}

/// How long a client may keep a result, in milliseconds.
#[derive(Clone, Copy)]
pub enum Lifetime {
    /// It changes only with the component or the config.
    Setup = 60_000,
    /// It follows the database, as a snapshot does by default.
    Catalog = 2_000,
}

/// Gives one request its result, in the form of its era.
#[derive(Clone, Copy)]
pub struct Responder<'a> {
    pub id: &'a RawValue,
    pub era: Era,
}

#[derive(Serialize)]
struct Success<'a, T> {
    jsonrpc: &'static str,
    id: &'a RawValue,
    result: WithModernFields<'a, T>,
}

#[derive(Serialize)]
struct WithModernFields<'a, T> {
    #[serde(flatten)]
    result: &'a T,
    #[serde(flatten)]
    modern: Option<ModernFields<'a>>,
}

/// What the modern era adds to a result.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct ModernFields<'a> {
    result_type: ResultType,
    #[serde(skip_serializing_if = "Option::is_none")]
    ttl_ms: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_scope: Option<&'static str>,
    #[serde(rename = "_meta")]
    meta: Meta<'a>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "snake_case")]
enum ResultType {
    #[default]
    Complete,
}

#[derive(Serialize)]
struct Meta<'a> {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server: ServerInfo,
    #[serde(rename = "io.modelcontextprotocol/subscriptionId")]
    #[serde(skip_serializing_if = "Option::is_none")]
    subscription: Option<&'a RawValue>,
}

impl Default for Meta<'_> {
    fn default() -> Self {
        Self { server: SERVER, subscription: None }
    }
}

impl<'a> Responder<'a> {
    pub fn result(self, result: &impl Serialize) -> Reply {
        self.send(result, ModernFields::default())
    }

    pub fn cacheable(self, result: &impl Serialize, lifetime: Lifetime) -> Reply {
        // We never learn whether the caller had to sign in, so no shared cache may keep it.
        let cache_scope = Some("private");
        let modern =
            ModernFields { ttl_ms: Some(lifetime as u32), cache_scope, ..ModernFields::default() };
        self.send(result, modern)
    }

    pub fn end_of_subscription(self) -> Reply {
        let meta = Meta { subscription: Some(self.id), ..Meta::default() };
        self.send(&json!({}), ModernFields { meta, ..ModernFields::default() })
    }

    fn send(self, result: &impl Serialize, modern: ModernFields<'a>) -> Reply {
        let result =
            WithModernFields { result, modern: (self.era == Era::Modern).then_some(modern) };
        let response = Success { jsonrpc: "2.0", id: self.id, result };
        Reply { status: 200, body: to_json_bytes(&response) }
    }
}
