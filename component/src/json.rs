//! JSON that is read one level at a time, so that neither depth nor bulk costs memory.

use crate::json_buffer::JsonBuffer;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::borrow::Cow;
use std::fmt;

/// No MCP object comes near this.
const MAX_MEMBERS: usize = 256;

/// Compact JSON, with text beyond ASCII left as it is.
pub fn to_json(value: &impl Serialize) -> String {
    String::from_utf8(to_json_bytes(value)).expect("JSON is UTF-8")
}

pub fn to_json_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut buffer = JsonBuffer::default();
    serde_json::to_writer(&mut buffer, value).expect("results have only string keys");
    buffer.into_bytes()
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// The members of an object, with their values still unparsed.
#[derive(Default)]
pub struct Members<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Members<'a> {
    /// Reads an object. An absent one is empty. The error says what is wrong with it.
    pub fn of(object: Option<&'a RawValue>) -> Result<Self, String> {
        match object {
            None => Ok(Self::default()),
            Some(raw) if !raw.get().starts_with('{') => Err(format!("it is {}", kind_of(raw))),
            Some(raw) => serde_json::from_str(raw.get()).map_err(|error| error.to_string()),
        }
    }

    /// A member as it was sent, null too.
    pub fn raw(&self, name: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(key, _)| key == name).map(|(_, value)| *value)
    }

    /// A member that is not null.
    pub fn get(&self, name: &str) -> Option<&'a RawValue> {
        self.raw(name).filter(|value| value.get() != "null")
    }

    /// A member that is a string.
    pub fn text(&self, name: &str) -> Option<Cow<'a, str>> {
        serde_json::from_str(self.get(name)?.get()).ok().map(|Text(text)| text)
    }
}

/// What sort of value this is, for an error.
pub fn kind_of(value: &RawValue) -> &'static str {
    match value.get().as_bytes().first() {
        Some(b'{') => "an object",
        Some(b'[') => "an array",
        Some(b'"') => "a string",
        Some(b't' | b'f') => "a boolean",
        Some(b'n') => "null",
        _ => "a number",
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<Map: MapAccess<'de>>(mut self, mut map: Map) -> Result<Self, Map::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            // A proxy that reads the first of two keys must not be told apart from us.
            if self.raw(&key).is_some() {
                return Err(de::Error::custom("a key is there twice"));
            }
            if self.0.len() == MAX_MEMBERS {
                return Err(de::Error::custom(format_args!("it has over {MAX_MEMBERS} keys")));
            }
            self.0.push((key, value));
        }
        Ok(self)
    }
}
