//! The few rules of MCP that the host and the component must apply alike.
//!
//! The component speaks MCP. The host answers only where it keeps a message from the component,
//! and a caller must not be able to tell the two apart.

/// The body is not JSON.
pub const PARSE_ERROR: i32 = -32700;
/// It is no JSON-RPC message.
pub const INVALID_REQUEST: i32 = -32600;
/// The method, or over HTTP the tool, does not exist.
pub const METHOD_NOT_FOUND: i32 = -32601;
/// The caller can mend it.
pub const INVALID_PARAMS: i32 = -32602;
/// The caller cannot.
pub const INTERNAL_ERROR: i32 = -32603;

/// Netsim's "4 MB".
pub const MAX_MESSAGE_BYTES: usize = 4 * 1024 * 1024;
/// The refusal of a larger one.
pub const TOO_LARGE: &str = "The message is over 4,194,304 bytes. Send less.";

/// From this revision on, each request says in `_meta` what `initialize` used to.
pub const FIRST_MODERN_REVISION: &str = "2026-07-28";

/// The component lists this tool on stdio. The host answers it, since a component cannot replace
/// itself.
pub const RELOAD_TOOL: &str = "reload_tools";

/// With this header on a reply, a component promises that the reply would be the same, but for its
/// own `id`, whatever the request's id, its trace headers, and the values in its `params._meta`
/// whose keys are not MCP's own. The host may then give it again to requests that differ in those.
pub const REUSABLE_HEADER: &str = "x-ivd-reusable";

/// What `survey` gives as `query-failed` for a database that connects, and whose catalog nobody
/// has asked for. A component that does not know these words passes them on, and they still hold.
pub const NOT_LOADED: &str = "Not loaded yet. Any call that names this database loads it.";
/// Likewise, for one whose turn to be tried has not come.
pub const NOT_TRIED: &str =
    "Not loaded yet, and not yet tried. Any call that names this database loads it.";

/// Windows tools put one before UTF-8, and RFC 8259 lets a parser ignore it.
pub fn without_byte_order_mark(message: &[u8]) -> &[u8] {
    message.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(message)
}

/// The argument by which a call chooses its database.
pub const DATABASE_ARGUMENT: &str = "database";

/// Whether a tool is of no use on an endpoint that has no database.
pub fn needs_database(tool: &str) -> bool {
    tool.starts_with("ivd__")
}

/// The error's code and message for a tool that does not exist, or that an endpoint withholds.
pub fn unknown_tool(name: &str, is_stdio: bool) -> (i32, String) {
    if is_stdio || needs_database(name) || name.starts_with("help_") {
        let more = if name.chars().nth(80).is_some() { "…" } else { "" };
        return (
            INVALID_PARAMS,
            format!("There is no tool {name:.80}{more}. tools/list names them."),
        );
    }
    // Netsim's words for the tools that it keeps off HTTP, which its clients match on.
    (METHOD_NOT_FOUND, "MCP araci HTTP uzerinden sunulmuyor".to_owned())
}
