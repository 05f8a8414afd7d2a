//! Who asked what, and which tables that read: a call's line in the log, and the same on its span.

use super::meter::CallOutcome;
use crate::config::endpoint::Endpoint;
use crate::mcp::Envelope;
use crate::sandbox::Message;
use crate::telemetry;
use http::HeaderValue;
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

/// A client's words are cut to this in the log and on a span.
const MAX_WORD_BYTES: usize = 128;

/// A call that has been answered.
pub struct Call<'a> {
    pub endpoint: &'a Endpoint,
    pub caller: &'a str,
    pub message: &'a Message,
    pub envelope: &'a Envelope<'a>,
    pub outcome: CallOutcome,
    pub took: Duration,
    pub origin: &'a Origin,
}

/// Where a reply came from. It is empty for one that the host made up itself.
#[derive(Default)]
pub struct Origin {
    pub component: Option<HeaderValue>,
    pub database: Option<String>,
    pub tables: Option<Arc<str>>,
    pub was_kept: bool,
}

impl Call<'_> {
    pub fn record(&self) {
        let Origin { component, database, tables, was_kept } = self.origin;
        let component = component.as_ref().and_then(|digest| digest.to_str().ok());
        tracing::info!(
            target: "ivd_mcp::call",
            caller = self.caller,
            role = self.endpoint.role.as_deref(),
            endpoint = self.endpoint.path,
            method = self.envelope.method().map(clip),
            tool = self.envelope.tool().as_deref().map(clip),
            database,
            tables = tables.as_deref(),
            us = self.took.as_micros() as u64,
            outcome = self.outcome.label(),
            kept = was_kept.then_some(true),
            component,
            traceparent = self.traceparent().as_deref().map(clip),
            "call",
        );
        telemetry::note([
            ("ivd_mcp.outcome", Some(self.outcome.label())),
            ("ivd_mcp.database", database.as_deref()),
            ("ivd_mcp.tables", tables.as_deref()),
            ("ivd_mcp.kept", was_kept.then_some("true")),
            ("ivd_mcp.component", component),
        ]);
    }

    /// The message's own wins, as it does for the call's span.
    fn traceparent(&self) -> Option<Cow<'_, str>> {
        let header = || self.message.headers.get("traceparent")?.to_str().ok().map(Cow::Borrowed);
        self.envelope.traceparent().or_else(header)
    }
}

pub fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_WORD_BYTES)]
}
