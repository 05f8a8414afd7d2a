//! The outside of a message: enough for the host's logs, allow-lists and own replies.
#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "some is for stdio alone"))]

use super::TOOLS_CALL;
use super::per_call::{ClientMeta, place_in};
use bytes::Bytes;
use http::header::{CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use ivd_protocol::{
    FIRST_MODERN_REVISION, INVALID_PARAMS, INVALID_REQUEST, PARSE_ERROR, without_byte_order_mark,
};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::ops::Range;

/// It is empty where the body is no JSON-RPC message. Saying so is the component's job.
#[derive(Default, Deserialize)]
pub struct Envelope<'a> {
    #[serde(borrow, default, deserialize_with = "even_null")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<Text<'a>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(skip)]
    known: KnownParams<'a>,
    /// The error code for a body that could not be read.
    #[serde(skip)]
    unreadable: Option<i32>,
}

#[derive(Default, Deserialize)]
struct KnownParams<'a> {
    #[serde(borrow)]
    name: Option<Text<'a>>,
    #[serde(borrow, rename = "_meta")]
    meta: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
struct Meta<'a> {
    #[serde(borrow, rename = "io.modelcontextprotocol/protocolVersion")]
    revision: Option<Text<'a>>,
    #[serde(borrow)]
    traceparent: Option<Text<'a>>,
    #[serde(borrow)]
    tracestate: Option<&'a RawValue>,
}

/// A string that is borrowed unless it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

fn even_null<'de, D: Deserializer<'de>>(json: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(json).map(Some)
}

/// Serde would fill a struct from an array too.
pub(super) fn from_object<'a, T: Deserialize<'a>>(json: &'a [u8]) -> Option<T> {
    json.trim_ascii_start().starts_with(b"{").then(|| serde_json::from_slice(json).ok())?
}

impl<'a> Envelope<'a> {
    pub fn read(body: &'a [u8]) -> Self {
        let body = without_byte_order_mark(body);
        match from_object::<Self>(body) {
            Some(envelope) => Self { known: envelope.params().unwrap_or_default(), ..envelope },
            None => {
                let is_json = serde_json::from_slice::<&RawValue>(body).is_ok();
                let code = if is_json { INVALID_REQUEST } else { PARSE_ERROR };
                Self { unreadable: Some(code), ..Self::default() }
            }
        }
    }

    /// As it was sent, if it is a string or a number.
    pub fn id(&self) -> Option<&'a RawValue> {
        self.id.filter(|id| id.get().starts_with(|it| matches!(it, '"' | '-' | '0'..='9')))
    }

    pub fn method(&self) -> Option<&str> {
        self.method.as_ref().map(|method| &*method.0)
    }

    /// Whether it is a notification or a client's response, neither of which is answered.
    pub fn needs_no_reply(&self) -> bool {
        self.unreadable.is_none() && (self.id.is_none() || self.method.is_none())
    }

    /// Its `params`, as any type.
    pub(super) fn params<T: Deserialize<'a>>(&self) -> Option<T> {
        from_object(self.params?.get().as_bytes())
    }

    /// The tool of a `tools/call`.
    pub fn tool(&self) -> Option<Cow<'a, str>> {
        self.name_for(TOOLS_CALL)
    }

    /// The prompt of a `prompts/get`.
    pub fn prompt(&self) -> Option<Cow<'a, str>> {
        self.name_for("prompts/get")
    }

    fn name_for(&self, method: &str) -> Option<Cow<'a, str>> {
        Some(self.known.name.as_ref().filter(|_| self.method() == Some(method))?.0.clone())
    }

    /// The URI of a request for a resource.
    pub fn resource(&self) -> Option<String> {
        #[derive(Deserialize)]
        struct Params {
            uri: String,
        }
        self.method()?.starts_with("resources/").then(|| self.params())?.map(|Params { uri }| uri)
    }

    /// The revision of the protocol that its `_meta` names.
    pub fn revision(&self) -> Option<Cow<'a, str>> {
        self.meta().revision.map(|text| text.0)
    }

    fn meta(&self) -> Meta<'a> {
        self.known.meta.and_then(|meta| from_object(meta.get().as_bytes())).unwrap_or_default()
    }

    pub(super) fn is_modern(&self) -> bool {
        self.meta().revision.is_some_and(|revision| &*revision.0 >= FIRST_MODERN_REVISION)
    }

    /// The trace context in its `_meta`, which is where a client with no headers puts it.
    pub fn traceparent(&self) -> Option<Cow<'a, str>> {
        self.meta().traceparent.map(|text| text.0)
    }

    pub fn tracestate(&self) -> Option<String> {
        serde_json::from_str(self.meta().tracestate?.get()).ok()
    }

    /// Where `body`, which it was read from, has its id and the client's own values in `_meta`, in
    /// order. There is none where a reply may hold these a second time, or where it is no request.
    pub fn per_call_parts(&self, body: &[u8]) -> Option<Vec<Range<usize>>> {
        self.method().filter(|method| *method != "subscriptions/listen")?;
        let meta = self.known.meta.and_then(|meta| from_object(meta.get().as_bytes()));
        let values = meta.map_or_else(Vec::new, |ClientMeta(values)| values);
        let mut parts: Vec<_> =
            values.into_iter().chain([self.id()?]).map(|value| place_in(body, value)).collect();
        parts.sort_unstable_by_key(|part| part.start);
        Some(parts)
    }

    /// Refuses a message in which a laxer parser might find a tool that we did not, as where a
    /// key is there twice. An allow-list holds only if no such message reaches the component.
    pub fn refuse_if_unclear(&self) -> Option<Response<Bytes>> {
        if let Some(code) = self.unreadable {
            let why =
                "This is no JSON-RPC message. Send one JSON object in UTF-8, with each key once.";
            return Some(self.error(StatusCode::BAD_REQUEST, code, why));
        }
        (self.method() == Some(TOOLS_CALL) && self.known.name.is_none()).then(|| {
            let why = "The request needs `name`, once and as a string: one from tools/list.";
            self.error(StatusCode::OK, INVALID_PARAMS, why)
        })
    }

    /// A JSON-RPC error in answer to this message. One that needs no reply just gets its 202,
    /// unless the status says that it was not taken.
    pub fn error(&self, status: StatusCode, code: i32, message: &str) -> Response<Bytes> {
        let mut response = Response::new(Bytes::new());
        if status.is_success() && self.needs_no_reply() {
            *response.status_mut() = StatusCode::ACCEPTED;
            return response;
        }
        *response.body_mut() = self.response("error", &json!({"code": code, "message": message}));
        *response.status_mut() = status;
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        response
    }

    /// The reply to a call of a tool that the host itself runs.
    pub fn tool_result(&self, text: Result<String, String>) -> Response<Bytes> {
        let (Ok(words) | Err(words)) = &text;
        let mut result = json!({"content": [{"type": "text", "text": words}]});
        if text.is_err() {
            result["isError"] = true.into();
        }
        if self.is_modern() {
            result["resultType"] = "complete".into();
        }
        Response::new(self.response("result", &result))
    }

    /// The response to this message, whose `key` is `result` or `error`.
    fn response(&self, key: &str, value: &Value) -> Bytes {
        let id = self.id().map_or("null", RawValue::get);
        format!(r#"{{"jsonrpc":"2.0","id":{id},"{key}":{value}}}"#).into()
    }
}

/// Refuses a request whose message was not read.
pub fn refusal(status: StatusCode, message: &str) -> Response<Bytes> {
    Envelope::default().error(status, INVALID_REQUEST, message)
}
