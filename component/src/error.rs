//! The ways in which a tool fails.

pub(crate) use ivd_sql::excerpt;

/// Why a tool has no result. Each text names the cause and the remedy: it is all that a model sees.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolError {
    /// The caller can mend it: JSON-RPC -32602.
    InvalidArgument(String),
    /// No database answers: JSON-RPC -32603.
    Unavailable(String),
    /// The catalog lacks what the tool needs: a result with `isError`.
    QueryFailed(String),
}

impl ToolError {
    pub(crate) fn into_text(self) -> String {
        let (Self::InvalidArgument(why) | Self::Unavailable(why) | Self::QueryFailed(why)) = self;
        why
    }
}
