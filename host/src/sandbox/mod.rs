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
mod linker;
mod output;
mod prepare;
mod reads;
mod request;
mod store;
mod ticker;

pub use answering::Environment;
pub use code_cache::cache_folder;
pub use component::{Component, Sandbox};
pub use digest::Digest;
pub use fault::Fault;
pub use reads::{Input, Reads};
pub use request::{Message, Outcome, Reply};
