//! A call's span, by OpenTelemetry's semantic conventions for MCP. Arguments and results stay out.

use super::Endpoint;
use super::audit::clip;
use crate::mcp::{Envelope, ReplyKind, TOOLS_CALL, error_in};
use crate::sandbox::Message;
use bytes::Bytes;
use http::Response;
use opentelemetry::context::FutureExt;
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::{Link, SpanKind, SpanRef, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::SdkTracer;

/// The codes that blame the request, which the conventions do not count as a server's errors.
const CLIENT_ERRORS: [i64; 5] = [-32700, -32600, -32601, -32602, -32002];

/// W3C Trace Context asks for this much of either value to be passed on.
const MAX_CONTEXT_BYTES: usize = 512;

impl Endpoint {
    pub(super) async fn answer_in_span(
        &self,
        tracer: &SdkTracer,
        message: &Message,
        caller: &str,
    ) -> Response<Bytes> {
        let context = self.begin_span(tracer, message, caller);
        let response = self.respond(message, caller).with_context(context.clone()).await;
        let span = context.span();
        if span.is_recording() {
            note_failure(&span, response.body());
        }
        span.end();
        response
    }

    fn begin_span(&self, tracer: &SdkTracer, message: &Message, caller: &str) -> Context {
        let envelope = Envelope::read(&message.body);
        let header = |name: &str| message.headers.get(name)?.to_str().ok();
        let method = envelope.method().map_or("_OTHER", clip);
        let (tool, prompt, uri) = (envelope.tool(), envelope.prompt(), envelope.resource());
        let revision = envelope.revision();
        let attributes = [
            ("mcp.method.name", Some(method)),
            (
                "mcp.protocol.version",
                revision.as_deref().or_else(|| header("mcp-protocol-version")),
            ),
            ("mcp.resource.uri", uri.as_deref()),
            ("jsonrpc.request.id", envelope.id().map(|id| id.get().trim_matches('"'))),
            ("gen_ai.operation.name", (method == TOOLS_CALL).then_some("execute_tool")),
            ("gen_ai.tool.name", tool.as_deref()),
            ("gen_ai.prompt.name", prompt.as_deref()),
            ("network.transport", Some(if message.is_stdio { "pipe" } else { "tcp" })),
            ("network.protocol.name", (!message.is_stdio).then_some("http")),
            ("ivd_mcp.endpoint", Some(self.config().path.as_str())),
            ("ivd_mcp.caller", Some(caller)),
            ("ivd_mcp.role", self.config().role.as_deref()),
        ];
        let attributes = (attributes.into_iter())
            .filter_map(|(key, value)| Some(KeyValue::new(key, clip(value?).to_owned())));
        let name = match tool.as_deref().or(prompt.as_deref()) {
            Some(target) => format!("{method} {}", clip(target)),
            None => method.to_owned(),
        };

        // The message's own context is the parent. That of its HTTP request is then a link.
        let (parent, state) = (envelope.traceparent(), envelope.tracestate());
        let of_message = Carrier { parent: parent.as_deref(), state: state.as_deref() };
        let of_request = Carrier { parent: header("traceparent"), state: header("tracestate") };
        let around = of_request.over(&Context::current());
        let parent = of_message.over(&around);
        let linked = Some(around.span().span_context().clone())
            .filter(|around| around != parent.span().span_context());
        let span = (tracer.span_builder(name).with_kind(SpanKind::Server))
            .with_attributes(attributes)
            .with_links(linked.map(Link::with_context).into_iter().collect())
            .start_with_context(tracer, &parent);
        parent.with_span(span)
    }
}

fn note_failure(span: &SpanRef<'_>, reply: &[u8]) {
    if ReplyKind::of(reply) == Some(ReplyKind::ToolError) {
        span.set_attribute(KeyValue::new("error.type", "tool_error"));
        span.set_status(Status::error(""));
    } else if let Some((code, message)) = error_in(reply) {
        span.set_attribute(KeyValue::new("rpc.response.status_code", code.to_string()));
        if !CLIENT_ERRORS.contains(&code) {
            span.set_attribute(KeyValue::new("error.type", code.to_string()));
            span.set_status(Status::error(clip(&message).to_owned()));
        }
    }
}

/// A trace's context, as a client sent it.
struct Carrier<'a> {
    parent: Option<&'a str>,
    state: Option<&'a str>,
}

impl Carrier<'_> {
    /// It is `otherwise` where the client sent none, or none that is valid.
    fn over(&self, otherwise: &Context) -> Context {
        TraceContextPropagator::new().extract_with_context(otherwise, self)
    }
}

impl Extractor for Carrier<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        let value = if key == "traceparent" { self.parent } else { self.state };
        value.filter(|value| value.len() <= MAX_CONTEXT_BYTES)
    }

    fn keys(&self) -> Vec<&str> {
        vec!["traceparent", "tracestate"]
    }
}
