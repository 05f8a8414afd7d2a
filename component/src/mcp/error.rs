//! JSON-RPC errors.

use crate::ToolError;
use ivd_protocol::{INTERNAL_ERROR, INVALID_PARAMS};
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Serialize)]
pub struct RpcError {
    #[serde(skip)]
    pub status: u16,
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
}

impl RpcError {
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { status: 200, code, message: message.into(), data: None }
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(INVALID_PARAMS, message)
    }

    pub fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data), ..self }
    }
}

impl From<ToolError> for RpcError {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::InvalidArgument(why) => Self::invalid_params(why),
            ToolError::Unavailable(why) | ToolError::QueryFailed(why) => {
                Self::new(INTERNAL_ERROR, why)
            }
        }
    }
}
