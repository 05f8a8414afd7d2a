//! `/metrics`, for Prometheus.

use crate::Host;
use crate::endpoint::meter::{BUCKETS, OUTCOMES, Series};
use crate::host::State;
use crate::registry::Record;
use crate::registry::meter::{self, Meter, Step};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric, NoLabelSet, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;
type Samples<Metric> = Vec<(Labels, Metric)>;

/// One metric, as it stood at the scrape.
#[derive(Debug)]
struct Family<Metric> {
    name: &'static str,
    help: &'static str,
    samples: Samples<Metric>,
}

#[derive(Debug)]
struct Latency {
    seconds: f64,
    buckets: Vec<(f64, u64)>,
}

struct Page<'a>(&'a mut Registry);

pub fn render(host: &Host) -> anyhow::Result<String> {
    let (state, mut registry) = (host.state(), Registry::default());
    let mut page = Page(registry.sub_registry_with_prefix("ivd_mcp"));
    page.calls(&state);
    page.changes(host, &state);
    page.plugins(host);
    page.databases(&state.registry.known());
    #[cfg(unix)]
    super::process::register(registry.sub_registry_with_prefix("process"));
    let mut text = String::new();
    text::encode(&mut text, &registry)?;
    Ok(text)
}

impl Page<'_> {
    fn add<Metric: EncodeMetric + fmt::Debug + Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        help: &'static str,
        samples: impl IntoIterator<Item = (Labels, Metric)>,
    ) {
        let samples = samples.into_iter().collect();
        self.0.register_collector(Box::new(Family { name, help, samples }));
    }

    fn calls(&mut self, state: &State) {
        let (mut calls, mut latencies, mut faults) = (Vec::new(), Vec::new(), Vec::new());
        let (mut in_flight, mut queued) = (Vec::new(), Vec::new());
        for endpoint in &state.endpoints {
            let path = ("endpoint", endpoint.config().path.as_str());
            for (method, tool, series) in endpoint.meter.series() {
                let call = [path, ("method", method), ("tool", tool)];
                latencies.push((labels(call), Latency::of(series)));
                for (outcome, count) in OUTCOMES.iter().zip(&series.outcomes) {
                    let call = call.into_iter().chain([("outcome", outcome.label())]);
                    calls.push((labels(call), counter(count)));
                }
            }
            for (fault, count) in endpoint.meter.faults.lock().iter() {
                faults.push((labels([path, ("fault", *fault)]), ConstCounter::new(*count)));
            }
            let (running, waiting) = endpoint.permits.load();
            in_flight.push((labels([path]), ConstGauge::new(running as i64)));
            queued.push((labels([path]), ConstGauge::new(waiting as i64)));
        }
        self.add("calls", "Messages, by how they ended.", calls);
        self.add("call_duration_seconds", "From a whole request to its whole reply.", latencies);
        self.add("faults", "Faults of the component in service.", faults);
        self.add("requests_in_flight", "Requests that are being answered.", in_flight);
        self.add("requests_queued", "Requests that wait for their turn.", queued);
    }

    fn changes(&mut self, host: &Host, state: &State) {
        let (journal, reloads) = (host.journal(), host.reloads());
        let by_outcome = |(outcome, count)| (labels([("outcome", outcome)]), counter(count));
        let swaps = [
            ("swapped", &journal.swaps),
            ("refused", &journal.refusals),
            ("rolled_back", &journal.rollbacks),
        ];
        self.add("swaps", "Changes of a component.", swaps.map(by_outcome));
        let reloads = [("applied", &reloads.applied), ("refused", &reloads.refused)];
        self.add("reloads", "Reloads of the config.", reloads.map(by_outcome));
        let components = state.endpoints.iter().map(|endpoint| {
            let (path, digest) = (&endpoint.config().path, endpoint.slot.current().digest);
            let names = [("endpoint", path.as_str()), ("component", &digest.to_string())];
            (labels(names), ConstGauge::new(1_i64))
        });
        self.add("component_in_service", "The component that answers an endpoint.", components);
    }

    fn plugins(&mut self, host: &Host) {
        let in_service = host.plugins().plugins.into_iter().filter_map(|it| {
            Some((vec![("plugin", it.name), ("component", it.plugin?)], ConstGauge::new(1_i64)))
        });
        self.add("plugin_in_service", "The version of a plugin that answers.", in_service);
        let faults = host.journal().plugin_faults.lock().clone().into_iter();
        let faults = faults.map(|((plugin, fault), count)| {
            (labels([("plugin", plugin.as_str()), ("fault", fault)]), ConstCounter::new(count))
        });
        self.add("plugin_faults", "Faults of a plugin.", faults);
    }

    fn databases(&mut self, records: &[Arc<Record>]) {
        let connected =
            records.iter().map(|it| (name(it), ConstGauge::new(i64::from(it.is_connected()))));
        self.add("database_connected", "1 while the host has a connection to it.", connected);
        let ages = records.iter().filter_map(|record| {
            Some((name(record), ConstGauge::new(record.snapshot_age()?.as_secs_f64())))
        });
        self.add("snapshot_age_seconds", "Since its snapshot was last known to be right.", ages);

        let (probes, seconds) = steps(records, |meter| &meter.probes);
        self.add("probes", "Looks at whether a catalog has changed.", probes);
        self.add("probe_duration_seconds", "How long those took, with any login.", seconds);
        let (loads, seconds) = steps(records, |meter| &meter.loads);
        self.add("loads", "Readings of a catalog.", loads);
        self.add("load_duration_seconds", "How long those took.", seconds);
    }
}

/// The counts and the times of one step. Most of a large registry may never have had it.
fn steps(
    records: &[Arc<Record>],
    of: fn(&Meter) -> &Step,
) -> (Samples<ConstCounter>, Samples<Histogram>) {
    let (mut counts, mut times) = (Vec::new(), Vec::new());
    for record in records.iter().filter(|record| of(&record.meter).has_run()) {
        let step = of(&record.meter);
        for (outcome, count) in meter::OUTCOMES.into_iter().zip(&step.outcomes) {
            counts.push(([name(record), labels([("outcome", outcome)])].concat(), counter(count)));
        }
        times.push((name(record), step.seconds.clone()));
    }
    (counts, times)
}

fn name(record: &Record) -> Labels {
    labels([("database", record.config().name.as_str())])
}

fn labels<'a>(pairs: impl IntoIterator<Item = (&'static str, &'a str)>) -> Labels {
    pairs.into_iter().map(|(name, value)| (name, value.to_owned())).collect()
}

fn counter(count: &AtomicU64) -> ConstCounter {
    ConstCounter::new(count.load(Ordering::Relaxed))
}

impl Latency {
    fn of(series: &Series) -> Self {
        let seconds = |micros: u64| micros as f64 / 1e6;
        let bounds = BUCKETS.into_iter().map(seconds).chain([f64::INFINITY]);
        let counts = series.buckets.iter().map(|count| count.load(Ordering::Relaxed));
        let buckets = bounds.zip(counts).collect();
        Self { seconds: seconds(series.micros.load(Ordering::Relaxed)), buckets }
    }
}

impl EncodeMetric for Latency {
    fn encode(&self, mut encoder: prometheus_client::encoding::MetricEncoder<'_>) -> fmt::Result {
        let count = self.buckets.iter().map(|(_, count)| count).sum();
        encoder.encode_histogram::<NoLabelSet>(self.seconds, count, &self.buckets, None)
    }

    fn metric_type(&self) -> MetricType {
        MetricType::Histogram
    }
}

impl<Metric: EncodeMetric + fmt::Debug + Send + Sync + 'static> Collector for Family<Metric> {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let Some((_, first)) = self.samples.first() else { return Ok(()) };
        let mut family =
            encoder.encode_descriptor(self.name, self.help, None, first.metric_type())?;
        for (labels, metric) in &self.samples {
            metric.encode(family.encode_family(labels)?)?;
        }
        Ok(())
    }
}
