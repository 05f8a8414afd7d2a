//! `initialize` and `server/discover`: what the server is, and how to use it.

use super::reply::SERVER;
use super::revision::{LEGACY_REVISIONS, REVISIONS};
use crate::json::Members;
use crate::toolbox::Toolbox;
use crate::{endpoint, plugin};
use serde_json::{Value, json};

const INSTRUCTIONS: &str = include_str!("../../guides/instructions.txt");

pub fn initialize(params: &Members<'_>, toolbox: Toolbox) -> Value {
    let asked = params.text("protocolVersion");
    let revision = asked.as_deref().filter(|asked| LEGACY_REVISIONS.contains(asked));
    json!({
        "protocolVersion": revision.unwrap_or(LEGACY_REVISIONS[0]),
        "capabilities": capabilities(),
        "serverInfo": SERVER,
        "instructions": instructions(toolbox),
    })
}

pub fn discover(toolbox: Toolbox) -> Value {
    json!({
        "supportedVersions": REVISIONS,
        "capabilities": capabilities(),
        "instructions": instructions(toolbox),
    })
}

fn capabilities() -> Value {
    json!({
        "tools": {"listChanged": endpoint::is_stdio()},
        "resources": {},
        "prompts": {},
        "completions": {},
    })
}

/// Ours, then what of ours does not hold here, then the operator's.
fn instructions(toolbox: Toolbox) -> String {
    let mut paragraphs = vec![INSTRUCTIONS.trim_end().to_owned()];
    let mut offered: Vec<String> = toolbox.offered().map(|tool| tool.name.to_owned()).collect();
    let is_narrowed = offered.len() < toolbox.all().count();
    for tool in plugin::listed() {
        if !offered.contains(&tool.name) {
            offered.push(tool.name);
        }
    }
    if is_narrowed && !offered.is_empty() {
        paragraphs.push(format!("This endpoint offers only {}.", offered.join(", ")));
    }
    paragraphs.extend(endpoint::instructions());
    paragraphs.join("\n\n")
}
