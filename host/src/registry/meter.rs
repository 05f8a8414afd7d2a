//! Counts, times and traces a record's probes and loads.

use crate::telemetry;
use ivd_databases::engines::Result;
use prometheus_client::metrics::histogram::Histogram;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// From a probe of a local file to the load of a large catalog over a slow line, in seconds.
const BUCKETS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 60.0];

pub const OUTCOMES: [&str; 3] = ["changed", "unchanged", "failed"];

pub struct Meter {
    pub probes: Step,
    pub loads: Step,
}

pub struct Step {
    name: &'static str,
    /// In the order of [`OUTCOMES`].
    pub outcomes: [AtomicU64; OUTCOMES.len()],
    pub seconds: Histogram,
}

impl Default for Meter {
    fn default() -> Self {
        let step =
            |name| Step { name, outcomes: Default::default(), seconds: Histogram::new(BUCKETS) };
        Self { probes: step("probe"), loads: step("load") }
    }
}

impl Step {
    pub fn has_run(&self) -> bool {
        self.outcomes.iter().any(|count| count.load(Relaxed) > 0)
    }

    /// `work` gives something where the catalog has changed.
    pub fn run<T>(
        &self,
        database: &str,
        work: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (span, start) = (telemetry::on_database(self.name, database), Instant::now());
        let outcome = work();
        self.seconds.observe(start.elapsed().as_secs_f64());
        let at = match &outcome {
            Ok(Some(_)) => 0,
            Ok(None) => 1,
            Err(_) => 2,
        };
        self.outcomes[at].fetch_add(1, Relaxed);
        span.end(OUTCOMES[at], outcome.as_ref().err().map(|error| error.text()));
        outcome
    }
}
