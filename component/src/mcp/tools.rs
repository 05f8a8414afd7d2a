//! `tools/list` and `tools/call`.

use super::error::RpcError;
use super::message::{object, required_text};
use crate::json::Members;
use crate::tool::InputSchema;
use crate::toolbox::Toolbox;
use crate::{Arguments, Tool, ToolError, endpoint, plugin};
use ivd_protocol::RELOAD_TOOL;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};
use std::borrow::Cow;

const HINTS: Hints = Hints { read_only_hint: true, idempotent_hint: true, open_world_hint: false };

#[derive(Serialize)]
pub struct ToolList {
    tools: Vec<Listing>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Schema {
    Own(InputSchema),
    OfPlugin(Box<RawValue>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Listing {
    name: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<Cow<'static, str>>,
    description: Cow<'static, str>,
    input_schema: Schema,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_schema: Option<Value>,
    annotations: Hints,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Hints {
    read_only_hint: bool,
    idempotent_hint: bool,
    open_world_hint: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CallResult {
    content: [TextBlock; 1],
    #[serde(skip_serializing_if = "Option::is_none")]
    structured_content: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_error: bool,
}

#[derive(Serialize)]
struct TextBlock {
    r#type: &'static str,
    text: String,
}

pub fn list(toolbox: Toolbox) -> ToolList {
    // Rows carry whatever further columns a catalog has, so no closed schema would hold.
    let output_schema = endpoint::structured_output().then(|| json!({"type": "object"}));
    let listing = |tool: &Tool| Listing {
        name: tool.name.into(),
        title: Some(tool.title.into()),
        description: tool.description.into(),
        input_schema: Schema::Own(InputSchema::of(tool.parameters)),
        output_schema: output_schema.clone(),
        annotations: HINTS,
    };
    let mut tools: Vec<Listing> = toolbox.listed().map(listing).collect();
    let own = tools.len();
    for tool in plugin::listed() {
        let Ok(schema) = RawValue::from_string(tool.input_schema) else { continue };
        let listing = Listing {
            name: tool.name.into(),
            title: tool.title.map(Cow::Owned),
            description: tool.description.into(),
            input_schema: Schema::OfPlugin(schema),
            output_schema: output_schema.clone(),
            annotations: HINTS,
        };
        match tools[..own].iter().position(|it| it.name == listing.name) {
            Some(replaced) => tools[replaced] = listing,
            None => tools.push(listing),
        }
    }
    if endpoint::is_stdio() && endpoint::offers_tool(RELOAD_TOOL) {
        tools.push(Listing {
            name: RELOAD_TOOL.into(),
            title: Some("Reload the tools".into()),
            description: "Loads the server's tool component again, after its file has changed."
                .into(),
            input_schema: Schema::Own(InputSchema::of(&[])),
            output_schema: None,
            annotations: HINTS,
        });
    }
    ToolList { tools }
}

pub fn call(params: &Members<'_>, toolbox: Toolbox) -> Result<CallResult, RpcError> {
    let name = required_text(params, "name", "one from tools/list")?;
    let arguments = || object("arguments", params.get("arguments")).map(Arguments);
    let outcome = match plugin::find(&name) {
        Some(tool) => plugin::call(&tool, &arguments()?),
        None => toolbox.find(&name).ok_or_else(|| unknown_tool(&name))?.call(&arguments()?),
    };
    let (text, is_error) = match outcome {
        Ok(text) => (text, false),
        Err(ToolError::QueryFailed(why)) => (why, true),
        Err(error) => return Err(error.into()),
    };
    let is_structured = !is_error && endpoint::structured_output();
    let structured_content = is_structured.then(|| as_object(&text)).flatten();
    Ok(CallResult { content: [TextBlock { r#type: "text", text }], structured_content, is_error })
}

/// A result that is no JSON object, such as a guide, goes under the key `text`.
fn as_object(text: &str) -> Option<Box<RawValue>> {
    let object = text.starts_with('{').then(|| serde_json::from_str(text).ok()).flatten();
    object.or_else(|| to_raw_value(&json!({"text": text})).ok())
}

fn unknown_tool(name: &str) -> RpcError {
    let (code, message) = ivd_protocol::unknown_tool(name, endpoint::is_stdio());
    RpcError::new(code, message)
}
