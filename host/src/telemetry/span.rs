//! What any part of the host may add to the trace of the call that it is working for.

use super::tracer;
use opentelemetry::context::FutureExt;
use opentelemetry::trace::{Span as _, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};

/// It ends when it is dropped. Boxed, to keep every request's future small.
#[must_use]
pub struct Span(Option<Box<opentelemetry_sdk::trace::Span>>);

/// Begins the span `wait WHAT`, if a call is being traced.
pub fn wait(what: &'static str) -> Span {
    let tracer = tracer().filter(|_| Context::map_current(|it| it.span().is_recording()));
    Span(tracer.map(|tracer| Box::new(tracer.start(format!("wait {what}")))))
}

/// Begins the span `STEP DATABASE`. With no call to belong to, it is a trace of its own.
pub fn on_database(step: &str, database: &str) -> Span {
    Span(tracer().map(|tracer| {
        let mut span = tracer.start(format!("{step} {database}"));
        span.set_attribute(KeyValue::new("ivd_mcp.database", database.to_owned()));
        Box::new(span)
    }))
}

/// Adds those of these attributes that have a value to the call's span.
pub fn note<const N: usize>(attributes: [(&'static str, Option<&str>); N]) {
    if tracer().is_some() {
        let attribute =
            |(key, value): (_, Option<&str>)| Some(KeyValue::new(key, value?.to_owned()));
        Context::current().span().set_attributes(attributes.into_iter().filter_map(attribute));
    }
}

/// For a task that a call begins: the spans of `work` are that call's.
pub fn in_trace<Work: Future>(work: Work) -> impl Future<Output = Work::Output> {
    work.with_current_context()
}

/// As [`in_trace`], for a thread.
pub fn blocking_in_trace<T>(work: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let context = Context::current();
    move || {
        let _attached = context.attach();
        work()
    }
}

impl Span {
    pub fn end(self, outcome: &'static str, failure: Option<&str>) {
        let Some(mut span) = self.0 else { return };
        span.set_attribute(KeyValue::new("ivd_mcp.outcome", outcome));
        if let Some(cause) = failure {
            span.set_attribute(KeyValue::new("error.type", "_OTHER"));
            span.set_status(Status::error(cause.to_owned()));
        }
    }
}
