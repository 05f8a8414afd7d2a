//! How two answers to `tools/list` differ.

use crate::mcp::client::ListedTool;
use crate::swap::report::{ToolChange, printable};
use serde_json::Value;

/// A longer value, such as a description, is only said to have changed.
const MAX_SHOWN_BYTES: usize = 60;
const MAX_DETAILS: usize = 50;

pub fn between(old: &[ListedTool], new: &[ListedTool]) -> Vec<ToolChange> {
    let namesake =
        |all: &[ListedTool], tool: &ListedTool| all.iter().position(|it| it.name == tool.name);
    let change = |tool: &ListedTool, change: &str, details| ToolChange {
        tool: printable(&tool.name),
        change: change.to_owned(),
        details,
    };
    let mut changes = Vec::new();
    for tool in new {
        match namesake(old, tool).map(|at| &old[at].listing) {
            None => changes.push(change(tool, "added", Vec::new())),
            Some(before) if *before == tool.listing => {}
            Some(before) => {
                let mut details = Vec::new();
                compare("", Some(before), Some(&tool.listing), &mut details);
                changes.push(change(tool, "changed", details));
            }
        }
    }
    let removed = old.iter().filter(|tool| namesake(new, tool).is_none());
    changes.extend(removed.map(|tool| change(tool, "removed", Vec::new())));
    changes
}

fn compare(path: &str, old: Option<&Value>, new: Option<&Value>, details: &mut Vec<String>) {
    let how = match (old, new) {
        _ if old == new || details.len() == MAX_DETAILS => return,
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
                let path = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
                compare(&path, old.get(key), new.get(key), details);
            }
            return;
        }
        (None, _) => "added".to_owned(),
        (_, None) => "removed".to_owned(),
        (Some(old), Some(new)) => Some(format!("{old} -> {new}"))
            .filter(|both| both.len() <= 2 * MAX_SHOWN_BYTES)
            .unwrap_or_else(|| "changed".to_owned()),
    };
    details.push(printable(&format!("{path}: {how}")));
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn it_names_each_tool_and_each_place_in_a_schema_that_differs() {
        let tool = |properties| json!({"name": "b", "inputSchema": {"properties": properties}});
        let old = [json!({"name": "a"}), tool(json!({"limit": {"maximum": 500}, "x": {}}))];
        let new = [tool(json!({"limit": {"maximum": 100}, "y": {}})), json!({"name": "c"})];
        let [old, new] = [old, new].map(|listings| {
            listings.map(|listing| ListedTool {
                name: listing["name"].as_str().unwrap().to_owned(),
                input_schema: listing["inputSchema"].clone(),
                listing,
            })
        });
        let changes = between(&old, &new);
        let told: Vec<_> = changes.iter().map(|it| format!("{} {}", it.change, it.tool)).collect();
        assert_eq!(told, ["changed b", "added c", "removed a"]);
        let details = ["limit.maximum: 500 -> 100", "x: removed", "y: added"];
        assert_eq!(changes[0].details, details.map(|it| format!("inputSchema.properties.{it}")));
        assert_eq!(between(&old, &old), []);
    }
}
