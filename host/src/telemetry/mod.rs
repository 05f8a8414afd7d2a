//! OpenTelemetry spans, sent over OTLP where the `OTEL_*` variables ask for that.
//!
//! Until then a span costs one load of a static. Afterwards it goes into a bounded queue, which a
//! thread of its own sends, so a collector that is slow or gone holds up no call.

mod span;
mod variables;

use anyhow::{Context, Result};
use opentelemetry::trace::TracerProvider;
use opentelemetry::{InstrumentationScope, Key, KeyValue};
use opentelemetry_otlp::SpanExporter;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};
pub use span::{blocking_in_trace, in_trace, note, on_database, wait};
use std::sync::OnceLock;

const NAME: &str = env!("CARGO_PKG_NAME");
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// One for the process, as its variables are. It is not OpenTelemetry's global provider, which
/// belongs to whoever embeds us.
static EXPORT: OnceLock<(SdkTracerProvider, SdkTracer)> = OnceLock::new();

/// The export of the spans of every [`Host`](crate::Host) in the process. Dropping it flushes them.
#[must_use]
#[derive(Debug)]
pub struct Telemetry(());

impl Telemetry {
    /// Starts the export if `OTEL_EXPORTER_OTLP_ENDPOINT`, `OTEL_EXPORTER_OTLP_TRACES_ENDPOINT` or
    /// `OTEL_TRACES_EXPORTER=otlp` is set. It needs no runtime, and may be called again.
    ///
    /// It fails where the variables ask for anything but OTLP as `http/protobuf`.
    pub fn from_env() -> Result<Self> {
        if EXPORT.get().is_none() && variables::ask_for_traces()? {
            let exporter = SpanExporter::builder().with_http().build();
            let exporter = exporter.context("cannot export traces; check the OTEL_* variables")?;
            EXPORT.get_or_init(|| {
                let provider = SdkTracerProvider::builder().with_resource(resource());
                let provider = provider.with_batch_exporter(exporter).build();
                let scope = InstrumentationScope::builder(NAME).with_version(VERSION).build();
                let tracer = provider.tracer_with_scope(scope);
                (provider, tracer)
            });
        }
        Ok(Self(()))
    }

    /// Sends the spans that have ended. It blocks for five seconds at most.
    pub fn flush(&self) {
        if let Some(Err(error)) = EXPORT.get().map(|(provider, _)| provider.force_flush()) {
            tracing::warn!(%error, "the last spans were not sent");
        }
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        self.flush();
    }
}

/// There is none while traces are off.
pub fn tracer() -> Option<&'static SdkTracer> {
    EXPORT.get().map(|(_, tracer)| tracer)
}

/// What the variables say, over our own name and version.
fn resource() -> Resource {
    let given = Resource::builder().build();
    let mut resource = Resource::builder();
    for (key, ours) in [("service.name", NAME), ("service.version", VERSION)] {
        let value = given.get(&Key::from_static_str(key));
        if value.is_none_or(|value| value.as_str().starts_with("unknown_service")) {
            resource = resource.with_attribute(KeyValue::new(key, ours));
        }
    }
    resource.build()
}
