//! All that the host knows of MCP. The component speaks the rest, and alone knows a tool's
//! arguments. A rule that both must apply is in the crate `ivd-protocol`.

pub mod client;
mod envelope;
mod per_call;
mod reply;
#[cfg(feature = "cli")]
mod subscriptions;

pub use envelope::{Envelope, refusal};
pub use per_call::is_trace_header;
pub use reply::{ReplyKind, error_in, id_in_reply};
#[cfg(feature = "cli")]
pub use subscriptions::{RequestId, Subscriptions};

/// The method whose calls are counted and logged by tool.
pub const TOOLS_CALL: &str = "tools/call";

/// Those that have a label of their own in the metrics.
pub const COMMON_METHODS: [&str; 6] = [
    TOOLS_CALL,
    "tools/list",
    "initialize",
    "server/discover",
    "ping",
    "notifications/initialized",
];

/// Whether an HTTP header belongs to MCP.
pub fn is_own_header(name: &http::HeaderName) -> bool {
    name.as_str().starts_with("mcp-")
}
