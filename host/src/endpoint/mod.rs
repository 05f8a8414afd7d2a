//! One endpoint: admits a message, has the component answer it, and logs how that went.

mod audit;
pub mod meter;
mod permits;
mod roles;
mod streak;
mod trace;

use crate::gate::Gate;
use crate::mcp::{Envelope, ReplyKind};
use crate::sandbox::{Environment, Message, Outcome};
use crate::swap::Slot;
use crate::telemetry;
use audit::{Call, Origin};
use bytes::Bytes;
use http::header::{HeaderName, HeaderValue, RETRY_AFTER};
use http::{Response, StatusCode};
use ivd_protocol::{INTERNAL_ERROR, unknown_tool};
use meter::{CallOutcome, Meter};
use permits::Permits;
use std::sync::Arc;
use std::time::Instant;

const COMPONENT_HEADER: HeaderName = HeaderName::from_static("x-ivd-component");

#[derive(Clone)]
pub struct Endpoint {
    pub environment: Arc<Environment>,
    pub slot: Arc<Slot>,
    /// Who may call it over HTTP.
    pub gate: Arc<Gate>,
    pub meter: Arc<Meter>,
    pub permits: Arc<Permits>,
    /// In the config's order.
    roles: Vec<Arc<Self>>,
}

impl Endpoint {
    /// `previous` had the same path before a reload. Its counts go on.
    pub fn new(
        environment: Arc<Environment>,
        slot: Arc<Slot>,
        gate: Gate,
        previous: Option<&Self>,
    ) -> Self {
        let permits = Permits::new(&environment.limits, previous.map(|it| &it.permits));
        let meter = previous.map(|it| Arc::clone(&it.meter)).unwrap_or_default();
        Self { environment, slot, gate: Arc::new(gate), meter, permits, roles: Vec::new() }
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
        let mut origin = Origin::default();

        let (response, outcome) = if self.config().tools.is_some()
            && let Some(refusal) = envelope.refuse_if_unclear()
        {
            (refusal, CallOutcome::NotOffered)
        } else if let Some(tool) = tool.as_deref().filter(|tool| !self.config().offers_tool(tool)) {
            let (code, why) = unknown_tool(tool, message.is_stdio);
            (envelope.error(StatusCode::OK, code, &why), CallOutcome::NotOffered)
        } else if let Some(_permit) = self.permits.take(self.environment.limits.time).await {
            let answer = self.slot.answer(&self.environment, message).await;
            let Outcome { reply, database, tables, was_kept } = answer.outcome;
            origin = Origin { component: Some(answer.component), database, tables, was_kept };
            if let Some(fault) = answer.fault {
                self.meter.count_fault(fault);
            }
            match reply {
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
        let endpoint = self.config();
        Call { endpoint, caller, message, envelope: &envelope, outcome, took, origin: &origin }
            .record();
        let (mut head, body) = response.into_parts();
        head.headers.extend(origin.component.map(|digest| (COMPONENT_HEADER, digest)));
        Response::from_parts(head, body)
    }
}

fn overloaded(envelope: &Envelope<'_>) -> Response<Bytes> {
    let why =
        "The server is busy: `limits.requests` and `limits.queue` are full. Try again in a second.";
    let mut response = envelope.error(StatusCode::SERVICE_UNAVAILABLE, INTERNAL_ERROR, why);
    response.headers_mut().insert(RETRY_AFTER, HeaderValue::from_static("1"));
    response
}
