//! Runs components: a fresh instance for each request, under limits, with nothing to reach but
//! the `ivd:mcp` imports.
//!
//! An instance has one of two roles, each with a store of its own type: `answering` a request, or
//! running `prepare`.

mod answering;
mod budget;
mod code;
mod code_cache;
mod compiler;
mod component;
mod digest;
mod engine;
mod fault;
mod imports;
mod language;
mod linker;
mod out_of_reach;
mod output;
mod plugin_tools;
mod prepare;
mod reads;
mod request;
mod store;
mod ticker;

pub use answering::{
    Environment, FoundTool, Plugin, PluginCall, PluginResult, PluginSlot, Plugins,
};
pub use code_cache::cache_folder;
pub use component::{Component, Sandbox};
pub use digest::{BUILT_IN, Digest};
pub use fault::Fault;
#[cfg(feature = "cli")]
pub use prepare::Prepared;
pub use reads::{Input, Reads};
pub use request::{Message, Outcome, Reply};
