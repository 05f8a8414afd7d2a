//! What makes two calls the same.

use crate::mcp::{Envelope, is_trace_header};
use crate::sandbox::{Component, Environment, Message};
use http::{HeaderName, HeaderValue};
use std::ops::Range;
use std::sync::Arc;

/// A longer message is seldom sent twice.
const MAX_MESSAGE_BYTES: usize = 16 * 1024;

/// For all of a key but its body.
const HEAD_BYTES: usize = 160;

/// It ends each part, and is in no valid JSON and no header.
const END: u8 = 0;

/// All that a guest is given, but for the parts that a client changes with each call.
pub struct Key<'a> {
    pub bytes: Vec<u8>,
    /// As it was sent.
    pub id: &'a str,
    message: &'a Message,
    /// Those parts of the body, in order.
    gaps: Vec<Range<usize>>,
}

impl<'a> Key<'a> {
    /// There is none for a message whose reply is not to be kept.
    pub fn of(
        component: &Component,
        environment: &Arc<Environment>,
        message: &'a Message,
    ) -> Option<Self> {
        let body = &message.body[..];
        if body.len() > MAX_MESSAGE_BYTES {
            return None;
        }
        let envelope = Envelope::read(body);
        let (id, gaps) = (envelope.id()?.get(), envelope.per_call_parts(body)?);
        let mut bytes = Vec::with_capacity(HEAD_BYTES + body.len());
        bytes.extend(component.digest.0);
        bytes.extend(Arc::as_ptr(environment).addr().to_le_bytes());
        bytes.extend(environment.plugins.generation().to_le_bytes());
        bytes.push(message.is_stdio.into());
        add_headers(&mut bytes, message.shown_headers().filter(|it| !is_trace_header(it.0)));
        let mut from = 0;
        for gap in &gaps {
            bytes.extend_from_slice(&body[from..gap.start]);
            bytes.push(END);
            from = gap.end;
        }
        bytes.extend_from_slice(&body[from..]);
        Some(Self { bytes, id, message, gaps })
    }

    /// With these, it is all that a guest is given.
    pub fn left_out(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        add_headers(&mut bytes, self.message.shown_headers());
        for gap in &self.gaps {
            bytes.extend_from_slice(&self.message.body[gap.clone()]);
            bytes.push(END);
        }
        bytes
    }
}

fn add_headers<'a>(
    bytes: &mut Vec<u8>,
    headers: impl Iterator<Item = (&'a HeaderName, &'a HeaderValue)>,
) {
    for (name, value) in headers {
        for part in [name.as_str().as_bytes(), value.as_bytes()] {
            bytes.extend_from_slice(part);
            bytes.push(END);
        }
    }
    bytes.push(END);
}
