//! Reads databases and their dictionaries into snapshots. It knows no WebAssembly and no MCP.
//!
//! [`engines`] talk to the databases. [`loader`] makes a snapshot of an engine's own catalog, the
//! `IVD$` views and annotations, as a record's [`options`] say.
#![allow(missing_docs, reason = "only ivd-mcp uses this crate, and its API may change")]

pub mod engines;
pub mod loader;
pub mod options;

/// The target of this crate's log lines. Operators' filters go by the program's name.
const LOG: &str = "ivd_mcp::loader";
