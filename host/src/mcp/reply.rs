//! What the host reads of a component's reply to a client.

use super::envelope::{Envelope, from_object};
use super::per_call::place_in;
use serde::Deserialize;
use std::ops::Range;

/// Where a reply has its id, if that is spelled as `id`.
pub fn id_in_reply(reply: &[u8], id: &str) -> Option<Range<usize>> {
    let found = Envelope::read(reply).id().filter(|found| found.get() == id)?;
    Some(place_in(reply, found))
}

/// The code and the message of a reply that is a JSON-RPC error.
pub fn error_in(reply: &[u8]) -> Option<(i64, String)> {
    #[derive(Deserialize)]
    struct Reply {
        error: Error,
    }
    #[derive(Deserialize)]
    struct Error {
        code: i64,
        message: String,
    }
    from_object(reply).map(|Reply { error }| (error.code, error.message))
}

/// How a component answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReplyKind {
    Ok,
    /// A result with `isError`.
    ToolError,
    /// A JSON-RPC error.
    Error,
}

impl ReplyKind {
    /// There is none where the body is no JSON-RPC response.
    pub fn of(reply: &[u8]) -> Option<Self> {
        #[derive(Deserialize)]
        struct Reply {
            result: Option<Flagged>,
            error: Option<serde::de::IgnoredAny>,
        }
        #[derive(Deserialize)]
        struct Flagged {
            #[serde(default, rename = "isError")]
            is_error: bool,
        }
        // Serde checks the UTF-8 of only those strings that it keeps.
        match from_object(std::str::from_utf8(reply).ok()?.as_bytes())? {
            Reply { error: Some(_), .. } => Some(Self::Error),
            Reply { result, .. } => Some(if result?.is_error { Self::ToolError } else { Self::Ok }),
        }
    }

    /// For logs and metrics.
    pub fn label(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::ToolError => "tool_error",
            Self::Error => "error",
        }
    }
}
