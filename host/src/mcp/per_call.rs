//! The parts of a message that differ from one call to the next, and ask for nothing.

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;
use std::ops::Range;

/// Starts the keys of `_meta` that say how to answer, such as the revision.
const OWN_META_PREFIX: &str = "io.modelcontextprotocol/";

/// The values of a `_meta` that are the client's own: a progress token, a trace, a turn's number.
pub(super) struct ClientMeta<'a>(pub Vec<&'a RawValue>);

impl<'de> Deserialize<'de> for ClientMeta<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for ClientMeta<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'de>>(mut self, mut map: Map) -> Result<Self, Map::Error> {
        while let Some((key, value)) = map.next_entry::<String, &'de RawValue>()? {
            if !key.starts_with(OWN_META_PREFIX) {
                self.0.push(value);
            }
        }
        Ok(self)
    }
}

/// Whether an HTTP header is W3C's trace context.
pub fn is_trace_header(name: &http::HeaderName) -> bool {
    matches!(name.as_str(), "traceparent" | "tracestate")
}

/// `value` must have been read from `json`.
pub(super) fn place_in(json: &[u8], value: &RawValue) -> Range<usize> {
    let start = value.get().as_ptr().addr() - json.as_ptr().addr();
    start..start + value.get().len()
}
