//! What any part of the host may add to the trace of the call that it is working for.

use super::tracer;
use opentelemetry::trace::{TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::trace::Span;

/// A span that ends when it is dropped. Boxed, to keep every request's future small.
#[must_use]
pub struct Waiting {
    _span: Option<Box<Span>>,
}

/// Begins the span `wait WHAT`, if a call is being traced.
pub fn wait(what: &'static str) -> Waiting {
    let tracer = tracer().filter(|_| Context::map_current(|it| it.span().is_recording()));
    Waiting { _span: tracer.map(|tracer| Box::new(tracer.start(format!("wait {what}")))) }
}

/// Adds those of these attributes that have a value to the call's span.
pub fn note<const N: usize>(attributes: [(&'static str, Option<&str>); N]) {
    if tracer().is_some() {
        let attribute =
            |(key, value): (_, Option<&str>)| Some(KeyValue::new(key, value?.to_owned()));
        Context::current().span().set_attributes(attributes.into_iter().filter_map(attribute));
    }
}
