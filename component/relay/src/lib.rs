//! Adds one plugin to the `plugins` of a packed component.
//!
//! Each plugin has a relay, and they form a chain that ends in the provider, which has no tools.
#![cfg(target_arch = "wasm32")]

use bindings::exports::ivd::mcp::plugins::{Failure, Guest, PluginTool};
use bindings::ivd::mcp::{plugins as earlier, tools};
use serde::Deserialize;

#[allow(unsafe_code, reason = "generated bindings")]
mod bindings {
    wit_bindgen::generate!({
        path: "../../wit/mcp",
        inline: "
            package ivd:pack;
            world relay {
                import ivd:mcp/tools@0.1.0;
                import ivd:mcp/plugins@0.1.0;
                export ivd:mcp/plugins@0.1.0;
            }
        ",
        generate_all,
        additional_derives: [serde::Deserialize],
    });

    use super::Relay;
    export!(Relay with_types_in self);
}

struct Relay;

/// The tools are those that `pack` checked and the endpoint offers. Listing them runs no plugin.
#[derive(Deserialize)]
struct Plugin {
    name: String,
    tools: Vec<PluginTool>,
}

impl Guest for Relay {
    fn list_tools() -> Vec<PluginTool> {
        earlier::list_tools().into_iter().map(passed_on).chain(plugin().tools).collect()
    }

    fn find_tool(name: String) -> Option<PluginTool> {
        let own = plugin().tools.into_iter().find(|tool| tool.name == name);
        own.or_else(|| earlier::find_tool(&name).map(passed_on))
    }

    fn call_tool(name: String, arguments: String) -> Result<String, Failure> {
        let plugin = plugin();
        if plugin.tools.iter().all(|tool| tool.name != name) {
            return earlier::call_tool(&name, &arguments).map_err(|failure| match failure {
                earlier::Failure::Refused(why) => Failure::Refused(why),
                earlier::Failure::Fault(why) => Failure::Fault(why),
            });
        }
        match tools::call_tool(&name, &arguments) {
            Ok(text) | Err(text) if text.trim().is_empty() => {
                Err(Failure::Fault(format!("The plugin {} answered with no text.", plugin.name)))
            }
            result => result.map_err(Failure::Refused),
        }
    }
}

fn passed_on(tool: earlier::PluginTool) -> PluginTool {
    let earlier::PluginTool { name, title, description, input_schema } = tool;
    PluginTool { name, title, description, input_schema }
}

#[allow(unsafe_code, reason = "the JSON lies outside every Rust allocation")]
fn plugin() -> Plugin {
    unsafe extern "C" {
        /// Where the linker ended the memory, as in the provider.
        static __heap_end: u8;
    }
    let length = std::ptr::with_exposed_provenance::<[u8; 4]>((&raw const __heap_end).addr());
    // SAFETY: `pack` put a length and that much JSON here, and nothing writes to them. In a relay
    // that was never packed the address is out of bounds, which traps.
    let json = unsafe {
        std::slice::from_raw_parts(length.add(1).cast(), u32::from_le_bytes(length.read()) as usize)
    };
    serde_json::from_slice(json).expect("`pack` wrote it")
}
