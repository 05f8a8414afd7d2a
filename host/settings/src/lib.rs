//! Reads the files that operators edit: the config, annotations and secrets.
//!
//! It knows no key of any of them. A caller asks a [`reader::Section`] for each, and gets every
//! mistake of the file at once, with its line.
#![allow(missing_docs, reason = "only ivd-mcp uses this crate, and its API may change")]

pub mod problems;
pub mod reader;
mod secret;
pub mod setting;
mod template;
pub mod text_file;
mod variables;

pub use problems::ConfigError;
pub use secret::Secret;
pub use template::Template;
