//! `ivd-mcp`

use anyhow::Result;
use bytes::Bytes;
use http::{Request, Response};
use http_body_util::Full;
use ivd_mcp::{
    ComponentStatus, Config, ConfigError, Event, EventKind, Host, Service, Status, Supervisor,
    SwapOptions, SwapReport, ToolChange,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::convert::Infallible;
use std::fmt::{Debug, Display};

type Str = &'static str;

fields! {
    SwapReport {
        component: String, previous: Option<String>, changes: Vec<ToolChange>, notes: Vec<String>
    }
    ToolChange { tool: String, change: String, details: Vec<String> }
    Status { components: Vec<ComponentStatus> }
    ComponentStatus {
        endpoints: Vec<String>, component: String, sha256: String, origin: String, source: String,
        previous: Option<String>, on_probation: bool, history: Vec<Event>
    }
    Event {
        time: String, kind: EventKind, component: Option<String>, origin: String,
        reason: Option<String>
    }
}

implements! {
    [Clone + Debug + Send + Sync] Config, Host, SwapOptions;
    [Clone + Debug + Serialize + DeserializeOwned]
        SwapReport, ToolChange, Status, ComponentStatus, Event, EventKind;
    [Display] SwapReport, ComponentStatus, Event;
    [Default] SwapReport, SwapOptions;
    [Eq] ToolChange, Event, EventKind;
    [Copy] EventKind;
    [Debug + Send + Sync] Supervisor;
    [std::error::Error + Send + Sync] ConfigError;
    [Clone + Send + Sync + tower_service::Service<
        Request<Full<Bytes>>, Response = Response<Full<Bytes>>, Error = Infallible, Future: Send
    >] Service;
}

typed! {
    Config::load => fn(Str) -> Result<Config>;
    Config::parse => fn(&str, Str) -> Result<Config, ConfigError>;
    Config::from_urls => fn([Str; 1]) -> Result<Config>;
    Config::schema => fn() -> serde_json::Value;
    |it| it.problems().collect() => fn(&ConfigError) -> Vec<(usize, &str)>;
    Host::service => fn(&Host) -> Service;
    Host::status => fn(&Host) -> Status;
    Host::begin_drain => fn(&Host);
    Service::on_loopback => fn(Service, bool) -> Service;
    Service::serves => fn(&Service, &str) -> bool;
    [SwapOptions::endpoint, SwapOptions::signature, SwapOptions::origin]
        => [fn(SwapOptions, Str) -> SwapOptions; 3];
    [EventKind::Started, EventKind::Swapped, EventKind::Refused, EventKind::RolledBack]
        => [EventKind; 4];
    ivd_mcp::cli::main => fn() -> std::process::ExitCode;
}

/// An embedder may spawn any of these.
fn embed(config: Config, request: Request<Full<Bytes>>) -> impl Future<Output = Result<()>> + Send {
    let wasm: &[u8] = &[];
    async move {
        let host: Host = Host::start(config).await?;
        let _: Supervisor = host.supervise().await?;
        let _: Response<Bytes> = host.service().answer(request).await;
        let _: SwapReport = host.swap(wasm).await?;
        let _: SwapReport = host.swap_with(wasm, SwapOptions::default()).await?;
        let _: SwapReport = host.rollback().await?;
        let _: SwapReport = host.rollback_endpoint("/mcp").await?;
        host.reload().await
    }
}
