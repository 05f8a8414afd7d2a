//! `ivd-mcp plugin new`, and the projects that it writes.

mod languages;
pub mod projects;
mod scaffold;

/// Optimising JavaScript's and Python's runtimes would take this unoptimised build minutes.
pub const COMPILER: &str = "winch";
