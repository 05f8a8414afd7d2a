//! Whether the environment asks for traces, and in a form that we can send. The exporter reads the
//! other variables itself, but would pass over a protocol that it lacks in silence.

use anyhow::{Result, ensure};
use url::Url;

const PROTOCOL: &str = "http/protobuf";

pub fn ask_for_traces() -> Result<bool> {
    let endpoint = of_exporter("ENDPOINT");
    let exporters = value("OTEL_TRACES_EXPORTER").map(|it| it.to_ascii_lowercase());
    let is_disabled = value("OTEL_SDK_DISABLED").is_some_and(|it| it.eq_ignore_ascii_case("true"));
    match exporters.as_deref() {
        _ if is_disabled => return Ok(false),
        Some("none") => return Ok(false),
        None if endpoint.is_none() => return Ok(false),
        None => {}
        Some(exporters) => ensure!(
            exporters == "otlp",
            "OTEL_TRACES_EXPORTER is {exporters}, which ivd-mcp cannot export to; use otlp or none"
        ),
    }
    if let Some((name, protocol)) = of_exporter("PROTOCOL") {
        ensure!(
            protocol == PROTOCOL,
            "{name} is {protocol}, but ivd-mcp sends traces only as {PROTOCOL}; set it to that, \
             with the collector's HTTP port (4318 by default) as the endpoint"
        );
    }
    if let Some((name, url)) = endpoint {
        // It may hold a password, so it is not repeated.
        ensure!(
            Url::parse(&url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")),
            "{name} must be an http or https URL, such as http://localhost:4318"
        );
    }
    Ok(true)
}

/// A setting's variable and value: that for traces, or else that for every signal.
fn of_exporter(setting: &str) -> Option<(String, String)> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{setting}"));
    names.into_iter().find_map(|name| value(&name).map(|value| (name, value)))
}

/// An empty variable counts as one that is not set.
fn value(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}
