//! One endpoint: admits a message, has the component answer it, and logs how that went.

pub mod meter;
mod roles;
mod streak;
mod trace;

use crate::gate::Gate;
use crate::mcp::{Envelope, ReplyKind};
use crate::sandbox::{Environment, Message};
use crate::swap::Slot;
use crate::telemetry;
use bytes::Bytes;
use http::header::{HeaderName, HeaderValue, RETRY_AFTER};
use http::{Response, StatusCode};
use ivd_protocol::{INTERNAL_ERROR, unknown_tool};
use meter::{CallOutcome, Meter};
use std::borrow::Cow;
use std::sync::Arc;
use std::time::Instant;
use tokio::sync::{Semaphore, SemaphorePermit};

const COMPONENT_HEADER: HeaderName = HeaderName::from_static("x-ivd-component");

/// A client's words are cut to this in the log.
const MAX_LOGGED_BYTES: usize = 128;

#[derive(Clone)]
pub struct Endpoint {
    pub environment: Arc<Environment>,
    pub slot: Arc<Slot>,
    /// Who may call it over HTTP.
    pub gate: Arc<Gate>,
    pub meter: Arc<Meter>,
    permits: Arc<Permits>,
    /// In the config's order.
    roles: Vec<Arc<Self>>,
}

/// Each endpoint has its own, so that a stuck one starves no other.
struct Permits {
    in_flight: Semaphore,
    queued: Semaphore,
}

impl Endpoint {
    /// `previous` had the same path before a reload. Its counts go on, and its requests still
    /// hold their permits.
    pub fn new(
        environment: Arc<Environment>,
        slot: Arc<Slot>,
        gate: Gate,
        previous: Option<&Self>,
    ) -> Self {
        let sizes = |it: &Environment| (it.limits.requests as usize, it.limits.queue as usize);
        let (requests, queue) = sizes(&environment);
        let permits = match previous.filter(|it| sizes(&it.environment) == (requests, queue)) {
            Some(previous) => Arc::clone(&previous.permits),
            None => Arc::new(Permits {
                in_flight: Semaphore::new(requests),
                queued: Semaphore::new(queue),
            }),
        };
        let meter = previous.map(|it| Arc::clone(&it.meter)).unwrap_or_default();
        Self { environment, slot, gate: Arc::new(gate), meter, permits, roles: Vec::new() }
    }

    /// How many requests are being answered, and how many wait for their turn.
    pub fn load(&self) -> (usize, usize) {
        let (limits, permits) = (&self.environment.limits, &self.permits);
        (
            limits.requests as usize - permits.in_flight.available_permits(),
            limits.queue as usize - permits.queued.available_permits(),
        )
    }

    pub fn config(&self) -> &crate::config::endpoint::Endpoint {
        &self.environment.endpoint
    }

    /// The reply is well-formed whatever the component does. `caller` is for the log.
    pub async fn answer(&self, message: &Message, caller: &str) -> Response<Bytes> {
        match telemetry::tracer() {
            // Boxed, to keep the future of an untraced call small.
            Some(tracer) => Box::pin(self.answer_in_span(tracer, message, caller)).await,
            None => self.respond(message, caller).await,
        }
    }

    async fn respond(&self, message: &Message, caller: &str) -> Response<Bytes> {
        let start = Instant::now();
        let envelope = Envelope::read(&message.body);
        let tool = envelope.tool();
        let (mut database, mut tables, mut component) = (None, None, None);
        let mut was_kept = false;

        let (response, outcome) = if self.config().tools.is_some()
            && let Some(refusal) = envelope.refuse_if_unclear()
        {
            (refusal, CallOutcome::NotOffered)
        } else if let Some(tool) = tool.as_deref().filter(|tool| !self.config().offers_tool(tool)) {
            let (code, why) = unknown_tool(tool, message.is_stdio);
            (envelope.error(StatusCode::OK, code, &why), CallOutcome::NotOffered)
        } else if let Some(_permit) = self.admit().await {
            let answer = self.slot.answer(&self.environment, message).await;
            (database, tables) = (answer.outcome.database, answer.outcome.tables);
            (component, was_kept) = (Some(answer.component), answer.outcome.was_kept);
            if let Some(fault) = answer.fault {
                self.meter.count_fault(fault);
            }
            match answer.outcome.reply {
                Ok(reply) => (reply.response, CallOutcome::Answered(reply.kind)),
                Err(fault) => {
                    let why = format!(
                        "The server's tool component {fault}. If this repeats, tell its operator."
                    );
                    (envelope.error(StatusCode::OK, INTERNAL_ERROR, &why), CallOutcome::Fault)
                }
            }
        } else {
            (overloaded(&envelope), CallOutcome::Overloaded)
        };

        let took = start.elapsed();
        let has_result =
            matches!(outcome, CallOutcome::Answered(ReplyKind::Ok | ReplyKind::ToolError))
                && !response.body().is_empty();
        self.meter.count((envelope.method(), tool.as_deref()), outcome, has_result, took);
        let digest = component.as_ref().and_then(|digest| digest.to_str().ok());
        tracing::info!(
            target: "ivd_mcp::call",
            caller,
            role = self.config().role.as_deref(),
            endpoint = self.config().path,
            method = envelope.method().map(clip),
            tool = tool.as_deref().map(clip),
            database,
            tables = tables.as_deref(),
            us = took.as_micros() as u64,
            outcome = outcome.label(),
            kept = was_kept.then_some(true),
            component = digest,
            traceparent = traceparent(message, &envelope).as_deref().map(clip),
            "call",
        );
        telemetry::note([
            ("ivd_mcp.outcome", Some(outcome.label())),
            ("ivd_mcp.database", database.as_deref()),
            ("ivd_mcp.tables", tables.as_deref()),
            ("ivd_mcp.kept", was_kept.then_some("true")),
            ("ivd_mcp.component", digest),
        ]);
        let (mut head, body) = response.into_parts();
        head.headers.extend(component.map(|digest| (COMPONENT_HEADER, digest)));
        Response::from_parts(head, body)
    }

    async fn admit(&self) -> Option<SemaphorePermit<'_>> {
        if let Ok(permit) = self.permits.in_flight.try_acquire() {
            return Some(permit);
        }
        let _in_queue = self.permits.queued.try_acquire().ok()?;
        let _waiting = telemetry::wait("queue");
        tokio::time::timeout(self.environment.limits.time, self.permits.in_flight.acquire())
            .await
            .ok()?
            .ok()
    }
}

fn overloaded(envelope: &Envelope<'_>) -> Response<Bytes> {
    let why =
        "The server is busy: `limits.requests` and `limits.queue` are full. Try again in a second.";
    let mut response = envelope.error(StatusCode::SERVICE_UNAVAILABLE, INTERNAL_ERROR, why);
    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
    response
}

/// The message's own wins, as it does for the call's span.
fn traceparent<'a>(message: &'a Message, envelope: &Envelope<'a>) -> Option<Cow<'a, str>> {
    let header = message.headers.get("traceparent").and_then(|value| value.to_str().ok());
    envelope.traceparent().or(header.map(Cow::Borrowed))
}

fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_LOGGED_BYTES)]
}
