//! The requests that the host itself makes of a component, and what it reads of the replies.

use super::TOOLS_CALL;
use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use serde_json::{Value, json};

const REQUEST_ID: u32 = 1;

/// A tool, as a component lists it.
pub struct ListedTool {
    pub name: String,
    pub input_schema: Value,
    /// The whole of it.
    pub listing: Value,
}

/// An error that a component gave in good form.
pub struct ErrorReply {
    /// Absent for a tool's result with `isError`.
    pub code: Option<i64>,
    pub message: String,
}

pub fn initialize() -> Bytes {
    let client = json!({"name": "ivd-mcp trial", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    request("initialize", params)
}

pub fn ping() -> Bytes {
    request("ping", json!({}))
}

pub fn list_tools() -> Bytes {
    request("tools/list", json!({}))
}

pub fn list_resources() -> Bytes {
    request("resources/list", json!({}))
}

pub fn call_tool(name: &str, arguments: &Value) -> Bytes {
    request(TOOLS_CALL, json!({"name": name, "arguments": arguments}))
}

fn request(method: &str, params: Value) -> Bytes {
    json!({"jsonrpc": "2.0", "id": REQUEST_ID, "method": method, "params": params})
        .to_string()
        .into()
}

/// The result in a reply to one of these requests. The outer error is that it is no such reply.
pub fn result_of(reply: &[u8]) -> Result<Result<Value, ErrorReply>> {
    let mut reply: Value = serde_json::from_slice(reply).context("its reply is not JSON")?;
    let (result, error) = (reply["result"].take(), &reply["error"]);
    // A message that was turned away unread has no id to give back.
    let is_refusal = result.is_null() && reply["id"].is_null();
    ensure!(reply["id"] == REQUEST_ID || is_refusal, "its reply does not carry the request's id");
    let message = match &result {
        Value::Null => error["message"].as_str(),
        _ if result["isError"] == true => text_in(&result),
        _ => return Ok(Ok(result)),
    };
    let message = message.unwrap_or("with no message").to_owned();
    Ok(Err(ErrorReply { code: error["code"].as_i64(), message }))
}

/// Fails unless this is a result of [`initialize`].
pub fn check_initialized(result: &Value) -> Result<()> {
    ensure!(result["protocolVersion"].is_string(), "it gives no protocolVersion");
    Ok(())
}

/// Fails unless this is a result of [`call_tool`].
pub fn check_called(result: &Value) -> Result<()> {
    ensure!(result["content"].is_array(), "its result has no content");
    Ok(())
}

pub fn text_in(result: &Value) -> Option<&str> {
    result["content"][0]["text"].as_str()
}

pub fn tools_in(result: &Value) -> Result<Vec<ListedTool>> {
    let tool = |listing: &Value| match (listing["name"].as_str(), &listing["inputSchema"]) {
        (Some(name), schema @ Value::Object(_)) => Ok(ListedTool {
            name: name.to_owned(),
            input_schema: schema.clone(),
            listing: listing.clone(),
        }),
        _ => bail!("it lists a tool without a name or an inputSchema"),
    };
    result["tools"].as_array().context("it gives no list of tools")?.iter().map(tool).collect()
}

pub fn first_resource_in(result: &Value) -> Option<&str> {
    result["resources"][0]["name"].as_str()
}
