//! Spans, as a collector gets them over OTLP.

use crate::support::*;
use crate::swap::{ADMIN, admin};
use axum::body::Bytes;
use axum::http::HeaderMap;
use opentelemetry_proto::tonic::collector::trace::v1::ExportTraceServiceRequest;
use opentelemetry_proto::tonic::common::v1::KeyValue;
use opentelemetry_proto::tonic::common::v1::any_value::Value::StringValue;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode;
use opentelemetry_proto::tonic::trace::v1::{ResourceSpans, Span};
use parking_lot::Mutex;
use prost::Message;
use std::process::Command;
use std::sync::Arc;

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const CLIENT_SPAN: &str = "00f067aa0ba902b7";
const SHOP: &str = "CREATE TABLE customer (id INTEGER PRIMARY KEY)";
const ALWAYS_PROBED: &str = "max_age = 0\nmax_wait = '1m'";

struct Collector {
    url: String,
    received: Arc<Mutex<Vec<(HeaderMap, ResourceSpans)>>>,
    _runtime: tokio::runtime::Runtime,
}

impl Collector {
    fn start() -> Self {
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let shared = Arc::clone(&received);
        let export = axum::routing::post(move |headers: HeaderMap, body: Bytes| {
            let batches = ExportTraceServiceRequest::decode(body).unwrap().resource_spans;
            shared.lock().extend(batches.into_iter().map(|batch| (headers.clone(), batch)));
            std::future::ready(())
        });
        let app = axum::Router::new().route("/v1/traces", export);
        runtime.spawn(axum::serve(listener, app).into_future());
        Self { url, received, _runtime: runtime }
    }

    /// Nothing is sent before the command ends.
    fn command(&self, site: &Site, arguments: &[&str]) -> Command {
        let mut command = site.command(arguments);
        command.env(ENDPOINT, &self.url).env("OTEL_BSP_SCHEDULE_DELAY", "3600000");
        command.env("NO_PROXY", "*");
        command
    }

    fn spans(&self) -> Vec<Span> {
        let received = self.received.lock();
        let scopes = received.iter().flat_map(|(_, batch)| &batch.scope_spans);
        scopes.flat_map(|scope| scope.spans.clone()).collect()
    }

    fn trace(&self, number: u8) -> Vec<Span> {
        self.spans().into_iter().filter(|span| span.trace_id == [number; 16]).collect()
    }

    fn call_in(&self, number: u8) -> Span {
        let is_call = |span: &Span| span.kind() == SpanKind::Server;
        self.trace(number).into_iter().find(is_call).unwrap_or_else(|| panic!("no trace {number}"))
    }

    /// The name and any outcome of each child of a trace's call, in the order of their names.
    fn steps_in(&self, number: u8) -> Vec<String> {
        let call = self.call_in(number);
        assert_eq!(hex::encode(&call.parent_span_id), CLIENT_SPAN);
        let children = self.trace(number).into_iter().filter(|it| it.span_id != call.span_id);
        let mut steps: Vec<_> = children
            .map(|span| {
                assert_eq!(span.parent_span_id, call.span_id, "{}", span.name);
                let outcome = text(&span.attributes, "ivd_mcp.outcome");
                outcome.map_or(span.name.clone(), |outcome| format!("{}: {outcome}", span.name))
            })
            .collect();
        steps.sort();
        steps
    }
}

fn traceparent(number: u8) -> String {
    format!("00-{}-{CLIENT_SPAN}-01", hex::encode([number; 16]))
}

fn in_trace(server: &Server, number: u8) -> Endpoint {
    server.with_header("traceparent", &traceparent(number))
}

fn text<'a>(attributes: &'a [KeyValue], key: &str) -> Option<&'a str> {
    match attributes.iter().find(|it| it.key == key)?.value.as_ref()?.value.as_ref()? {
        StringValue(text) => Some(text),
        _ => None,
    }
}

fn stop(mut server: Server) {
    server.process.signal("TERM").unwrap();
    assert!(server.process.wait().unwrap().success());
}

#[test]
fn a_call_is_a_span_of_the_clients_trace_from_its_header_or_its_meta() {
    let (collector, site) = (Collector::start(), Site::new().sqlite("DB", SHOP));
    let mut serve = collector.command(&site, &["serve"]);
    let server = site.start(serve.env("OTEL_EXPORTER_OTLP_HEADERS", "x-key=sesame"));
    in_trace(&server, 1).describe("customer");
    let meta = json!({"traceparent": traceparent(2), "tracestate": "vendor=1"});
    in_trace(&server, 3).rpc("tools/list", json!({"_meta": meta}));
    in_trace(&server, 4).rpc("ping", json!({"_meta": {"traceparent": "00-broken"}}));
    let unsampled = traceparent(5).replace("-01", "-00");
    server.with_header("traceparent", &unsampled).describe("customer");
    stop(server);

    let call = collector.call_in(1);
    assert_eq!(call.name, "tools/call ivd__describe_table");
    for (key, value) in [
        ("mcp.method.name", "tools/call"),
        ("gen_ai.tool.name", DESCRIBE),
        ("gen_ai.operation.name", "execute_tool"),
        ("jsonrpc.request.id", "1"),
        ("network.transport", "tcp"),
        ("ivd_mcp.database", "DB"),
    ] {
        assert_eq!(text(&call.attributes, key), Some(value), "{key}");
    }
    for trace in [1, 2, 4] {
        assert_eq!(hex::encode(collector.call_in(trace).parent_span_id), CLIENT_SPAN);
    }
    let listed = collector.call_in(2);
    assert_eq!((&*listed.name, &*listed.trace_state), ("tools/list", "vendor=1"));
    assert_eq!(listed.links[0].trace_id, [3; 16]);
    assert_eq!(collector.spans().iter().filter(|it| it.kind() == SpanKind::Server).count(), 3);
    let (headers, batch) = collector.received.lock()[0].clone();
    assert_eq!(headers["x-key"], "sesame");
    assert_eq!(text(&batch.resource.unwrap().attributes, "service.name"), Some("ivd-mcp"));
}

#[test]
fn a_calls_waits_its_probe_and_its_load_are_in_the_clients_trace_and_in_the_metrics() {
    let site = Site::new().config("drain_time = 0\n[cache]\nsnapshots = false").config(ADMIN);
    let (collector, site) = (Collector::start(), site.sqlite("DB", SHOP).with(ALWAYS_PROBED));
    let server = site.start(&mut collector.command(&site, &["serve"]));
    server.describe("customer");
    in_trace(&server, 1).describe("customer");
    site.execute("DB", "CREATE TABLE sale (id INTEGER)");
    in_trace(&server, 2).result("ivd__find_tables", json!({"question": "sale"}));
    let page = admin(&server, "/metrics").send("GET", "").body;
    stop(server);

    assert_eq!(collector.steps_in(1), ["probe DB: unchanged", "wait catalog"]);
    let kept = collector.call_in(1).attributes;
    assert_eq!(text(&kept, "ivd_mcp.kept"), Some("true"));
    assert_eq!(text(&kept, "ivd_mcp.tables"), Some("customer"));
    assert_eq!(
        collector.steps_in(2),
        ["load DB: changed", "probe DB: changed", "wait catalog", "wait index"]
    );
    assert_has(
        &page,
        &[
            r#"ivd_mcp_probes_total{database="DB",outcome="changed"} 2"#,
            r#"ivd_mcp_loads_total{database="DB",outcome="changed"} 2"#,
            r#"ivd_mcp_loads_total{database="DB",outcome="failed"} 0"#,
            r#"ivd_mcp_load_duration_seconds_count{database="DB"} 2"#,
            r#"ivd_mcp_probe_duration_seconds_bucket{le="+Inf",database="DB"} "#,
        ],
    );
    for name in ["cpu_seconds_total", "resident_memory_bytes", "open_fds", "start_time_seconds"] {
        let value = page.lines().find_map(|line| line.strip_prefix(&format!("process_{name} ")));
        assert!(value.is_some_and(|it| it.parse::<f64>().unwrap() > 0.0), "{name} in {page}");
    }
}

#[test]
fn a_wait_in_the_queue_and_a_probe_that_fails_have_their_spans() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://reader:hunter2@{}/erp", silent.local_addr().unwrap());
    let site = Site::new().config("drain_time = 0\n[limits]\nrequests = 1\ntime = '1m'");
    let site = site.config(ADMIN).sqlite("DB", SHOP).record("SILENT", &url);
    let (collector, site) = (Collector::start(), site.with("connect_timeout = '1m'"));
    let server = site.start(&mut collector.command(&site, &["serve"]));
    let (first, second) = (in_trace(&server, 1), in_trace(&server, 2));
    std::thread::scope(|scope| {
        scope.spawn(|| first.error(DESCRIBE, json!({"database": "SILENT", "table": "customer"})));
        let connection = silent.accept().unwrap();
        scope.spawn(|| second.send("POST", PING));
        let page = || admin(&server, "/metrics").send("GET", "").body;
        eventually("the queue", || page().contains(r#"queued{endpoint="/mcp"} 1"#));
        drop((silent, connection));
    });
    stop(server);

    assert_eq!(collector.steps_in(1), ["probe SILENT: failed", "wait catalog"]);
    assert_eq!(collector.steps_in(2), ["wait queue"]);
    let probe = collector.trace(1).into_iter().find(|it| it.name == "probe SILENT").unwrap();
    assert_eq!(probe.status.unwrap().code(), StatusCode::Error);
    assert!(!format!("{:?}", collector.spans()).contains("hunter2"));
}

#[test]
fn what_a_plugin_reads_is_in_its_callers_trace() {
    let site = Site::new().config("plugins = '.'").file("audit.wasm", AUDIT_PLUGIN);
    let (collector, site) = (Collector::start(), site.sqlite("DB", SHOP).with(ALWAYS_PROBED));
    let server = site.start(&mut collector.command(&site, &["serve"]));
    let select =
        |it: &Endpoint, table| it.text("ivd__audit", json!({"do": "writes_sql", "table": table}));
    assert_eq!(select(&server, "customer"), select(&in_trace(&server, 1), "customer"));
    site.execute("DB", "CREATE TABLE sale (id INTEGER)");
    select(&in_trace(&server, 2), "sale");
    stop(server);

    assert_eq!(collector.steps_in(2), ["load DB: changed", "probe DB: changed", "wait catalog"]);
    for (trace, table) in [(1, "customer"), (2, "sale")] {
        assert_eq!(text(&collector.call_in(trace).attributes, "ivd_mcp.tables"), Some(table));
    }
}

#[test]
fn a_servers_error_marks_the_span_and_a_clients_does_not() {
    let (collector, site) = (Collector::start(), Site::new().record("DB", "sqlite:absent.db"));
    let server = site.start(&mut collector.command(&site, &["serve"]));
    in_trace(&server, 1).error(DESCRIBE, json!({"table": "customer"}));
    in_trace(&server, 2).error(DESCRIBE, json!({}));
    stop(server);
    for (trace, code, is_error) in [(1, "-32603", true), (2, "-32602", false)] {
        let call = collector.call_in(trace);
        assert_eq!(text(&call.attributes, "rpc.response.status_code"), Some(code));
        assert_eq!(text(&call.attributes, "error.type"), is_error.then_some(code));
        assert_eq!(call.status.unwrap_or_default().code() == StatusCode::Error, is_error);
    }
}

#[test]
fn a_collector_that_is_silent_or_gone_harms_no_call() {
    let (silent, site) = (std::net::TcpListener::bind("127.0.0.1:0").unwrap(), Site::new());
    let mut serve = site.command(&["serve"]);
    serve.env(ENDPOINT, format!("http://{}", silent.local_addr().unwrap())).env("NO_PROXY", "*");
    serve.env("OTEL_BSP_SCHEDULE_DELAY", "10").env("OTEL_BSP_MAX_QUEUE_SIZE", "4");
    let server = site.start(&mut serve);
    let pings = || (0..50).all(|_| server.send("POST", PING).status == 200);
    assert!(pings());
    drop(silent);
    assert!(pings());
    eventually("the failure in the log", || server.process.log().contains("ExportError"));
    stop(server);
}

#[test]
fn the_variables_turn_it_off_or_are_refused_where_they_ask_for_another_protocol() {
    let (collector, site) = (Collector::start(), Site::new());
    let run = |name, value| {
        Ran::from(
            collector.command(&site, &["call", "help_index"]).env(name, value).output().unwrap(),
        )
    };
    for (name, value) in
        [("OTEL_SDK_DISABLED", "true"), ("OTEL_TRACES_EXPORTER", "none"), (ENDPOINT, "")]
    {
        assert!(run(name, value).ok && collector.spans().is_empty(), "{name}");
    }
    for (name, value, remedy) in [
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "http/protobuf"),
        ("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL", "http/json", "http/protobuf"),
        ("OTEL_TRACES_EXPORTER", "zipkin", "otlp or none"),
        (ENDPOINT, "localhost:4318", "http or https URL"),
    ] {
        let ran = run(name, value);
        assert!(!ran.ok);
        assert_has(ran.stderr, &[name, remedy]);
    }
    assert!(run("OTEL_SERVICE_NAME", "catalog").ok);
    let resource = collector.received.lock()[0].1.resource.clone().unwrap();
    assert_eq!(text(&resource.attributes, "service.name"), Some("catalog"));
}
