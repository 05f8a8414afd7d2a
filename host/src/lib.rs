//! The ivd-mcp host: it owns database access, and runs a WebAssembly component that speaks MCP.
//!
//! ```no_run
//! # async fn example() -> anyhow::Result<()> {
//! let host = ivd_mcp::Host::start(ivd_mcp::Config::load("ivd.toml")?).await?;
//! let service = host.service(); // a `tower::Service` that answers the config's endpoints
//! # Ok(()) }
//! ```
//!
//! A request goes one way through the modules:
//!
//! | Module | Its job |
//! |---|---|
//! | `server`, `stdio` | Take a message from a client. |
//! | `gate` | Turns away those who may not ask. |
//! | `endpoint` | Admits the message, and logs its outcome. |
//! | `swap` | Knows which component is in service. |
//! | `replies` | Gives its last reply again, where it would give the same. |
//! | `sandbox` | Runs that component in a fresh instance, under limits. |
//! | `registry` | Gives it a fresh snapshot of a database that its endpoint may see. |
//! | `cache` | Keeps snapshots and their indexes, once for each content, in memory and on disk. |
//!
//! The crate `ivd-databases` makes those snapshots.
//!
//! `host` puts them together from a `config`, and `supervisor` keeps them up to date. All that they
//! know of MCP is in `mcp`, and `telemetry` sends their spans.

mod admin;
mod cache;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod config;
mod endpoint;
mod gate;
mod help;
mod host;
mod mcp;
mod own_thread;
#[cfg(feature = "cli")]
mod pack;
mod registry;
mod replies;
mod sandbox;
mod server;
#[cfg(feature = "cli")]
mod stdio;
mod supervisor;
mod swap;
mod telemetry;

pub use config::{Config, ConfigError};
pub use host::*;
pub use server::Service;
pub use supervisor::Supervisor;
pub use telemetry::Telemetry;
