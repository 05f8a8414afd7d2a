//! The provider's side of `plugins`, of which it has none.

use crate::Provider;
use ivd_wit::provider::plugins::{Failure, Guest, PluginTool};

impl Guest for Provider {
    fn list_tools() -> Vec<PluginTool> {
        Vec::new()
    }

    fn find_tool(_: String) -> Option<PluginTool> {
        None
    }

    fn call_tool(name: String, _: String) -> Result<String, Failure> {
        Err(Failure::Fault(format!("No plugin has the tool {name}.")))
    }
}
