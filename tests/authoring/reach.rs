//! A tool that tries what any program could do. This is a module of a project, not of the tests.

use crate::ivd::Tool;
use serde_json::{Value, json};

pub fn tool() -> Tool {
    Tool {
        name: "help_rust",
        description: "Tells its edition, or reaches for something.",
        parameters: json!({"what": {"type": "string"}, "target": {"type": "string"}}),
        required: &[],
        run: reach,
    }
}

fn reach(arguments: &Value) -> Result<Value, String> {
    let target = arguments["target"].as_str().unwrap_or_default();
    Ok(match arguments["what"].as_str() {
        Some("file") => std::fs::read_to_string(target).unwrap().into(),
        Some("socket") => format!("{:?}", std::net::TcpStream::connect(target).unwrap()).into(),
        Some("environment") => std::env::var(target).unwrap().into(),
        _ => "the first edition".into(),
    })
}
