//! Why a request is turned away before its message is read.

use bytes::Bytes;
use http::header::{HeaderName, HeaderValue, RETRY_AFTER};
use http::{Response, StatusCode};

pub struct Refusal {
    pub status: StatusCode,
    /// The cause and the remedy. Being a constant, it repeats nothing that a client sent.
    pub why: &'static str,
    header: Option<(HeaderName, HeaderValue)>,
}

impl Refusal {
    pub fn new(status: StatusCode, why: &'static str) -> Self {
        Self { status, why, header: None }
    }

    /// A 503 that passes by itself.
    pub fn busy(why: &'static str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, why).with(RETRY_AFTER, 1.into())
    }

    pub fn with(self, name: HeaderName, value: HeaderValue) -> Self {
        Self { header: Some((name, value)), ..self }
    }
}

impl From<Refusal> for Response<Bytes> {
    fn from(refusal: Refusal) -> Self {
        let mut response = crate::mcp::refusal(refusal.status, refusal.why);
        response.headers_mut().extend(refusal.header);
        response
    }
}
